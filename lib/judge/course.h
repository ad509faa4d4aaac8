/* The exercises, as found on disk, and the workspace that holds a learner's copies of them.
 * docs/exercises.md describes the files. */
#ifndef WARPSCHOOL_JUDGE_COURSE_H
#define WARPSCHOOL_JUDGE_COURSE_H

#include "base/files.h"

enum { COURSE_FORMAT = 1 };

typedef enum { ASPECT_VALUE, ASPECT_SAFETY, ASPECT_TECHNIQUE, ASPECTS } Aspect;
#define ASPECT_KEYS ((const char *const[]){"value", "safety", "technique", NULL})

typedef struct Part Part; /* terms.h */

/* How a whole program's output is compared. */
typedef struct {
    double tolerance;
    GRegex *ignored, *kept; /* lines, or NULL; the second are the only ones that count */
    bool in_any_order;
} OutputRules;

/* Paths are absolute, and lists end in NULL. */
typedef struct {
    char *name, *chapter; /* "vector_add", "01-first-steps" */
    int order;
    double points, weights[ASPECTS]; /* the weights are in any unit */

    char *root;      /* holds the three trees */
    char *folder;    /* ROOT/exercises/CHAPTER/NAME: README.md, hints.md and given files */
    char *reference; /* ROOT/reference/CHAPTER/NAME */
    char *pristine;  /* its stub.cu */
    char *solution;  /* its solution.cu, which a handout lacks */
    char *suite;
    char *file; /* the learner's copy */

    char *entry;
    GStrv sources, flags, other_archs;
    char *module;           /* or NULL */
    int gpus;               /* that are simulated */
    int gpu_arch;           /* or 0 */
    char *needs_arch;       /* or NULL; such an exercise counts towards no default score */
    bool needs_real_gpu;    /* that architecture is beyond the simulator */
    char *tuned_needs_arch; /* or NULL; the same for its tuned.cu alone */
    char *bench;            /* its workload for `warpschool bench`, or NULL */
    char *stub_fails;       /* or NULL */
    int budget;             /* millions of warp instructions before the suite counts as hung */

    GStrv files;        /* the names of those that the learner edits; the first is file's */
    GStrv given;        /* what the lesson's folder gives, besides what is seen to be needed */
    char *given_folder; /* where the given files lie, as they were given */
    GStrv allowed;      /* libraries */
    bool is_program, needs_c_linkage;
    OutputRules output;
    GPtrArray *parts; /* of Part; at least one */
} Exercise;

typedef struct {
    GPtrArray *exercises; /* of Exercise, in order */
    char *workspace;      /* NULL for an installed copy that is run outside any */
} Course;

/* The stock exercises, and those under each of extra_roots (which may be NULL) and
 * $WARPSCHOOL_EXERCISES. The workspace is $WARPSCHOOL_WORKSPACE, or the one around the working
 * folder, or the source tree. */
Course *course_load(const char *const *extra_roots, GError **error);
void course_free(Course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Course, course_free)

/* By name, by a unique prefix, or by the path of its folder or a file in it. */
const Exercise *course_find(const Course *course, const char *word, GError **error);

/* The exercises that the words name, in course order; a word may also be a chapter, with or without
 * its number, or several words with spaces or commas between. No words select all. A word that
 * is no full name reaches the stock chapters from 13 on only if it fits nothing else. */
GPtrArray *course_select(const Course *course, const char *const *words, GError **error);

bool exercise_is_stock(const Exercise *exercise);
char *exercise_title(const Exercise *exercise);

/* The candidate that a mistyped word most likely meant, or NULL. */
const char *nearest_word(const char *word, const char *const *candidates);

#define WORKSPACE_STATE ".warpschool"
#define WORKSPACE_MARKER WORKSPACE_STATE "/workspace.ini"

#endif
