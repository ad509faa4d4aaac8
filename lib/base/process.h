/* Runs a compiler, or anything else that may be slow, noisy or untrusted. */
#ifndef WARPSCHOOL_BASE_PROCESS_H
#define WARPSCHOOL_BASE_PROCESS_H

#include "base/files.h"

typedef enum {
    PHASE_COMPILE,
    PHASE_RUN,
    PHASE_RUN_PROGRAM, /* a whole program, which may write in its folder */
    PHASE_RUN_ON_GPU,
} Phase;

/* How work is done. All zeros is the user's cache, no sandbox and no cancelling. */
typedef struct {
    const char *cache;   /* a folder for builds and scratch files */
    bool forgets_builds; /* a library is built for one use, and removed by built_free */

    /* Returns a new command that runs argv in a sandbox, with folder as its working folder and
     * every descriptor passed on. Compiling writes to folder alone, and reads it and the toolkit;
     * running reads it, the harness and the runtime. Every command that sees a learner's code
     * goes through this. */
    GStrv (*wrap)(Phase phase, const char *folder, const char *const *argv, void *data);

    bool (*cancelled)(void *data); /* polled often */
    void *data;
    bool is_patient; /* a command may take any time, as one that waits in a queue does */
} Context;

bool context_cancelled(const Context *context);
GStrv context_wrap(const Context *context, Phase phase, const char *folder,
                   const char *const *argv);

/* Runs argv, as it is, in a folder (NULL for ours), and returns what it wrote to stdout and stderr,
 * cut off if huge. NULL if it could not start, stalled or was cancelled. */
char *process_run(const char *const *argv, const char *folder, const Context *context,
                  bool *succeeded, GError **error);

/* Appends each of a list's words to an array of strings; the list may be NULL. */
void words_append(GPtrArray *words, const char *const *list);
GPtrArray *words_new(const char *first, ...) G_GNUC_NULL_TERMINATED;
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool words_have(GPtrArray *words, const char *word);
int words_compare(const void *a, const void *b); /* for sorting an array of strings */

/* The array as an argv, which it still owns. */
const char *const *words_argv(GPtrArray *words);

#endif
