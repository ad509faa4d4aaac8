/* The one place that runs nvcc. Results are cached by content, headers included. A source that
 * does not compile gives BASE_ERROR_COMPILE, with the words of a plain nvcc run. */
#ifndef WARPSCHOOL_JUDGE_NVCC_H
#define WARPSCHOOL_JUDGE_NVCC_H

#include "base/process.h"

typedef struct {
    char *folder; /* in the cache */
    char *binary;
    char *warnings;
    char *ptxas; /* the whole log, for ptxas_read_usage */
    bool is_temporary;
} Built;

void built_free(Built *built);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Built, built_free)

#define NVCC_DEFAULT_TARGET 80
bool nvcc_chooses_target(const char *const *flags);

/* An executable from .cu, .c and .cpp files, named from the working folder. It has -lineinfo, host
 * line tables, uncompressed PTX, and -cudart shared with no rpath. Unless the flags choose a
 * target it is sm_80. The flags come last, so they may name libraries. */
Built *nvcc_program(const char *const *sources, const char *const *flags, const Context *context,
                    GError **error);

/* A shared object for the harness, from files that are copied into a private folder. */
typedef struct {
    const char *name;         /* of the learner's first file in that folder */
    GBytes *source;           /* all of them, as answer.h packs them */
    const char *given_folder; /* may be NULL */
    const char *const *given; /* its files to copy too */
    const char *const *units; /* the files to compile; NULL for the first alone */
    bool is_program;          /* so it is an executable instead */
    const char *const *flags;
    const char *arch; /* "80", "90a" */
    /* Device code that is compiled to PTX only, alongside: "debug" for -G, or a target. */
    const char *const *variants;
} Library;

Built *nvcc_library(const Library *library, const Context *context, GError **error);

/* A library's PTX, a text for each of its .cu files. A NULL variant is the optimised code. */
GStrv built_ptx(const Built *built, const char *variant);

/* nvcc, with the configured host compiler and flags. */
GPtrArray *nvcc_command(void);

#endif
