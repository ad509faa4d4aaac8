/* Builds one file, runs an exercise's suite on it, and gives a verdict: the one path under
 * `make check`, check, watch and grade. It keeps global state while it works, as Check does, so
 * judge in parallel with processes, not threads. */
#ifndef WARPSCHOOL_JUDGE_H
#define WARPSCHOOL_JUDGE_H

#include "device/device.h"
#include "judge/answer.h"
#include "judge/nvcc.h"

#include <jansson.h>

typedef enum { BACKEND_AUTO, BACKEND_SIM, BACKEND_GPU } Backend;

typedef enum {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_NOT_STARTED,
    VERDICT_SKIPPED,     /* it compiles, but needs hardware that is not here */
    VERDICT_UNSUPPORTED, /* it uses what the simulator lacks; the problem names it */
    VERDICT_ERROR,       /* no verdict: the machine or the course is at fault, so retry */
    VERDICT_CANCELLED,
} VerdictState;

typedef struct {
    const char *reason; /* static: a kind of finding, or another that docs/exercises.md lists */
    Aspect aspect;
    SourceLine at;     /* the judged file goes by JudgeOptions.shown_as */
    char *message;     /* one line */
    char *text;        /* all of it, for a terminal; ends in a newline */
    char *case_name;   /* "n=100", or NULL */
    const Part *part;  /* NULL unless the exercise has several */
    const char *topic; /* for hints: the reason, or "order", "size", "nan" or "some-cases" */
} Problem;

/* One of the suite's budgets, met or not. */
typedef struct {
    char *what; /* "global loads per output" */
    double value, limit;
    bool is_upper_limit, is_met;
    SourceLine at;
    char *case_name;
} Budget;

typedef struct {
    const Part *part;
    VerdictState state;
    double credit[ASPECTS];
    unsigned cases, cases_right;
    double cost; /* beside the solution's, if the part marks speed and the answer is right; or -1 */
} PartVerdict;

typedef struct {
    const Exercise *exercise;
    VerdictState state;
    GArray *parts;       /* of PartVerdict: those that were run, if the exercise names its parts */
    GPtrArray *problems; /* of Problem, the first thing to fix first */
    GPtrArray *budgets;  /* of Budget */
    double credit[ASPECTS]; /* each from 0 to 1 */
    unsigned cases, cases_right;
    char *note;     /* why it is skipped or an error, or why the GPU was not used; or NULL */
    char *warnings; /* the compiler's and the simulator's, or NULL */
    char *printed;  /* by the learner's code, in the first case that failed or printed; or NULL */
    char *gpu;      /* the name of the GPU that also ran it, or NULL */
    /* The large case that takes an H100 longest, as the suite writes it and as it was drawn. */
    char *timed_case, *timed_sizes; /* or NULL */
    double modelled_ns;
    double speed; /* over the reference's, if progress_judge has found that; or 0 */
    char *source_digest;
    char *ptx_digest; /* of the optimised PTX without names, lines and comments; or NULL */
} Verdict;

/* ---- Looking inside a run, for trace and report ---- */

typedef enum { ELEMENT_RIGHT, ELEMENT_WRONG, ELEMENT_UNWRITTEN, ELEMENT_IGNORED } ElementStatus;

typedef struct {
    const char *name;
    const SimObject *object; /* NULL if it is in host memory */
    size_t extents[3], rank, count, element_size;
    bool is_output, is_image;
    /* The rest are for outputs, after the optimised run; NULL otherwise. */
    const double *expected, *got; /* zeros for structs */
    const uint8_t *status;        /* an ElementStatus each */
} JudgedBuffer;

typedef struct {
    const char *case_name;
    bool is_debug;   /* the -G build, which has the safety checks */
    bool is_counted; /* it ended, and counted() of suite.h describes it */
    Device *device;
    guint first_call; /* of this case, in the device's log */
    const Built *built;
    const JudgedBuffer *buffers; /* none yet in began */
    size_t buffer_count;
} JudgedRun;

typedef struct {
    /* A new device, before it runs anything: the time to add observers. Unless a case ends it, one
     * device runs all of a build's cases. */
    void (*began)(const JudgedRun *run, void *data);
    /* After each case, while the device, its findings and its objects are still there. Its lines
     * name the judged file by the exercise's file name, in a folder that no longer exists. */
    void (*ended)(const JudgedRun *run, void *data);
    void *data;
} Inspector;

/* ---- Judging ---- */

/* All zeros is what `warpschool check` does. */
typedef struct {
    Backend backend;
    uint64_t seed; /* of the data and the drawn sizes; the learner's process never sees it */
    Context context;
    const char *shown_as;  /* the file's name in messages; by default its path */
    bool judges_untouched; /* run the suite on an untouched stub too */
    bool waives_technique;
    /* Only this case: its number, from "1", or sizes such as "n=7", which replace the first's. */
    const char *only_case;
    const char *timed_case; /* only this one, written as in a suite */
    bool only_times;        /* run no kernel of that case, and judge nothing */
    Inspector inspector;
    bool records; /* the answer is the solution: keep its outputs and figures as those expected */
} JudgeOptions;

/* The path is as for answer_read. A missing file is VERDICT_NOT_STARTED. */
Verdict *judge_file(const Exercise *exercise, const char *path, const JudgeOptions *options);

/* Reads no file of the learner's. The options must have a shown_as. */
Verdict *judge_answer(const Exercise *exercise, GBytes *answer, const JudgeOptions *options);

Verdict *verdict_new(const Exercise *exercise);
void verdict_free(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)

/* Where a suite's #include looks, after its own folder. */
GPtrArray *suite_header_folders(const Exercise *exercise);

/* Changes when anything of the exercise that decides a verdict does. */
char *judge_exercise_digest(const Exercise *exercise);

const char *verdict_state_name(VerdictState state); /* "passed", "not started", ... */

/* From 0 to 1, with the exercise's weights. */
double credit_score(const Exercise *exercise, const double credit[ASPECTS]);
double verdict_score(const Verdict *verdict);
json_t *verdict_to_json(const Verdict *verdict);
json_t *json_from_points(double points);   /* an integer if it is whole */
json_t *json_from_bytes(const char *text); /* null for NULL */

#endif
