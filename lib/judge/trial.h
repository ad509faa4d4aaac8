/* The judge's own state. A Judging is one file under one suite; a Trial is one case of it. */
#ifndef WARPSCHOOL_JUDGE_TRIAL_H
#define WARPSCHOOL_JUDGE_TRIAL_H

#include "helper/warpschool.h"
#include "judge/judge.h"
#include "judge/protocol.h"
#include "judge/repeating.h"
#include "judge/suite.h"
#include "observers/counters.h"
#include "observers/writers.h"
#include "ptx/ptxas.h"

#include <setjmp.h>

/* One of a suite's arrays. Its image is how it lies in the learner's memory, between guards. */
typedef struct {
    char *name;
    BufferRole role;
    ElementKind kind; /* never ELEMENT_BFLOAT: those are reals, with is_bfloat */
    bool is_bfloat;
    size_t element_size, extents[3], rank, count;
    uint8_t *data;    /* the suite's array */
    uint8_t *initial; /* what an in-out buffer starts as */
    uint8_t *first_image;
    Place place; /* never PLACE_SIMULATOR */
    bool is_image, is_string, allows_check_then_set;

    /* Too long to fill in or compare, in a sampled case: it has no image, and no initial. */
    bool is_vast;
    Repeating repeating;
    uint8_t *device_copy; /* of the last run */

    WsTolerance tolerance;
    double *tolerances;
    size_t compared; /* how many elements */
    bool any_order;
    void (*check)(void *output, void *data);
    void *check_data;
    double (*expected)(size_t index, const void *data); /* from expect_each */
    const void *expected_data;

    /* Of the last run that was kept. */
    SimObject *object;
    uint8_t *image;
    const uint8_t *got; /* the elements in the image, once they have been compared */
    bool *unwritten;    /* where the simulator can tell; otherwise NULL */
    uint8_t *status;    /* an ElementStatus each */
    char *rejection;    /* the first that check made */
    size_t rejected_at;
} Buffer;

enum { OTHER_ORDERS = 3 };

typedef struct Session Session;
typedef struct SessionKind SessionKind;
typedef struct GpuSession GpuSession;
typedef struct Tally Tally;

typedef struct {
    const Exercise *exercise;
    const JudgeOptions *options;
    const char *shown_as; /* interned */
    char *file_name;      /* NAME.cu */
    GBytes *source;       /* the answer */
    GPtrArray *given;     /* the sources, under the given folder */
    Built *built;
    GHashTable *usages; /* what ptxas said of each kernel */
    Verdict *verdict;
    const Part *part; /* that is being judged */
    Tally *tally;

    Session *debug, *optimised, *reordered[OTHER_ORDERS];
    int gpus;        /* of those sessions, if a case chose it; or 0 */
    GpuSession *gpu; /* while set, cases run there and not on the simulator */

    bool is_over;     /* no further case can run */
    bool is_partial;  /* some case did not reach its budgets */
    bool is_slow;     /* a call has been unusually long, and yet has ended */
    bool has_cheated; /* the host did the work */
    bool printed_with_problem;
    unsigned empty_cases_right;
    GHashTable *complaints; /* made so far */
} Judging;

typedef enum { CASE_SMALL, CASE_LARGE, CASE_SAMPLED } CaseScale;

typedef struct {
    Judging *judging;
    char *name; /* with its sizes drawn: "n=2048 budget" */
    CaseScale scale;
    WsRandom random;
    GPtrArray *buffers;
    GPtrArray *lines; /* expected of device printf */
    size_t may_read, may_send;
    uint32_t allowed_findings; /* bits of FindingKind */
    int arch, gpus;            /* or 0 */

    HarnessRequest request;
    bool has_called, is_right, has_problem;
    bool needs_kernels; /* of a whole program: the case has something to compute */
    const char *aside;  /* a line that ends each problem of the run in hand, or NULL */
    Session *counted;   /* whose counters and log describe this case */
    Session *other;     /* one that serves this case alone */
    GArray *operations;
    GPtrArray *garbage; /* freed when the case ends */
    jmp_buf exit;
} Trial;

/* ---- cases.c ---- */

/* The case whose suite is running. */
Trial *current_trial(void);

/* Loads the exercise's suite and runs its cases, on the simulator or on judging->gpu. */
void run_suite(Judging *judging);
void run_cases(Judging *judging, const char *const *cases, void (*body)(void));

_Noreturn void trial_leave(Trial *trial);
/* The suite itself is wrong. */
_Noreturn void trial_abuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
void *trial_keep(void *allocation);

/* ---- problems.c ---- */

typedef struct {
    const char *reason;
    SourceLine at;
    const char *detail, *advice; /* either may be NULL */
    const char *topic;           /* for Problem, where the reason and the case do not tell */
} Complaint;

/* The trial is NULL for what concerns no one case. Of several problems with the same reason and
 * advice, the first is kept. */
void complain(Judging *judging, Trial *trial, Complaint complaint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void complain_of_finding(Judging *judging, Trial *trial, const Finding *finding);
void warn_of_finding(Judging *judging, const Finding *finding);
void complain_of_compiler(Judging *judging, const char *output);

/* Even -G turns a sum with a variable that is certainly unset into a constant, which leaves the
 * simulator nothing to find. Where values are wrong, nvcc's warning then names the cause. */
void complain_of_unset_variable(Judging *judging);

/* Complains, and returns false, unless the harness says that it loaded the library. */
bool check_loading(Judging *judging, GBytes *failure);

/* Ends the judging without a verdict. */
void judging_fault(Judging *judging, const char *format, ...) G_GNUC_PRINTF(2, 3);
void judging_stop(Judging *judging, const GError *error);

SourceLine shown_line(const Judging *judging, SourceLine line);
char *read_shown_line(SourceLine line, void *data); /* data is the Judging */
char *shown_compiler_output(const Judging *judging, const char *output);
void append_note(GString *text, const char *note);
void note_printed(Trial *trial, const char *text);
void sort_problems(Verdict *verdict);
void problem_free(void *data);

/* ---- buffers.c ---- */

Buffer *buffer_add(Trial *trial, BufferRole role, ElementKind kind, size_t element_size,
                   const char *name, const int64_t *extents, size_t rank);
void buffer_free(void *data);
Buffer *buffer_of(const void *pointer); /* that a suite's pointer lies in */
bool buffer_is_output(const Buffer *buffer);
size_t buffer_size(const Buffer *buffer); /* without guards */
double buffer_value(const Buffer *buffer, const uint8_t *array, size_t index);
size_t buffer_image_size(const Buffer *buffer);

/* Writes the element that expect_each asked for, or else that the oracle left. */
void buffer_expected_element(const Buffer *buffer, size_t index, uint8_t *element);

/* At CALL: works out what expect_each asked for, where all of it is to be compared. */
void buffer_fill_expected(Buffer *buffer);

/* A fresh device_copy of a vast buffer. */
uint8_t *buffer_device_copy(Buffer *buffer);

/* What a vast output is looked at by: both its ends, and elements spread between. */
enum { PROBES = 1024 };
size_t buffer_probe(const Buffer *buffer, size_t probe);
bool buffer_holds_poison(const Buffer *buffer, const uint8_t *array, size_t index);

/* The image that the learner is given. It is made once, when the suite has filled the buffer in. */
const uint8_t *buffer_first_image(Buffer *buffer);

/* ---- call.c ---- */

/* The request, with the contents of each buffer that lacks a simulator's object. */
GByteArray *call_message(Trial *trial, SimObject *const *objects);

/* Keeps the reply's images and return value in the buffers. False if it is malformed. */
bool call_take_reply(Trial *trial, SimObject *const *objects, GBytes *reply);

/* Judges the call that a session has just made, given its reply. False if it did not end. */
bool call_judge(Trial *trial, Session *session, GBytes *reply);

/* That, and then shows it to the inspector, and closes the session if it is spoilt. */
bool call_conclude(Trial *trial, Session **slot, GBytes *reply);

/* Makes the call, in a session that is opened if need be, and concludes it. */
bool call_simulate(Trial *trial, Session **slot, SessionKind kind);

/* ---- runaway.c, large.c, sampled.c, orders.c: false means that the call did not end ---- */

bool run_checked(Trial *trial);
bool run_large(Trial *trial);
bool run_sampled(Trial *trial);
bool run_in_other_orders(Trial *trial);

/* How many other orders the counted run calls for, and one of them. That sets the trial's aside. */
int orders_to_try(const Trial *trial);
SimSchedule order_begin(Trial *trial, int index);

/* Adds to a problem of a shuffled run that it was not there in order. */
void blame_order(Problem *problem);

/* Runs the case whole and unobserved, within the kind's limits. */
bool run_whole(Trial *trial, SessionKind kind);

/* ---- compare.c ---- */

/* Judges one element of an output in device memory, which was stored at a line, if that is known.
 */
bool compare_element(Trial *trial, const Buffer *buffer, const uint8_t *array, size_t index,
                     SourceLine at);

/* Judges the images that the last run left. Writers is NULL on a GPU. */
bool compare_buffers(Trial *trial, const Writers *writers);
bool compare_lines(Trial *trial, const char *printed, bool allows_others);

/* ---- session.c ---- */

struct SessionKind {
    const char *variant; /* as for built_ptx */
    bool has_checks, finds_races, is_counted, gives_values;
    bool only_times;      /* its kernels are timed on an H100, and do not run */
    bool idles_libraries; /* as in DeviceOptions */
    SimTagging (*tag)(const SimSite *site);
    SimSchedule schedule;
    SimObserver *observer; /* one more, or NULL */
    /* A trial run has limits of its own, and reaching them is no fault of the answer's. */
    uint64_t trial_budget;
    bool (*must_stop)(void *stop_data); /* polled often; may be NULL */
    void *stop_data;
};

/* A harness on a simulated device. */
struct Session {
    Judging *judging;
    SessionKind kind;
    Device *device;
    GStrv ptx;
    SimObserver *races;
    Counters *counters;
    Writers *writers;

    /* Of the last case. */
    SimObject *objects[MAX_BUFFERS];
    guint first_call, end_call; /* the learner's part of the device's log */
    uint64_t began_ns;          /* on the modelled timeline */
    bool is_full;               /* the buffers did not fit */
    bool has_overslept;
    size_t unflushed; /* bytes that kernels printed and nobody waited for */
};

/* A device for this PTX, which it takes, with no child yet. */
Session *session_new(Judging *judging, Trial *trial, SessionKind kind, GStrv ptx);

/* NULL, with a problem or a fault, if the harness does not get as far as waiting for a call. */
Session *session_open(Judging *judging, Trial *trial, SessionKind kind);
void session_close(Session *session);
void sessions_close(Judging *judging); /* those that outlast a case */

/* Makes the trial's call, and returns the harness's reply. If the call does not finish, or leaves
 * the device unusable, this complains and returns NULL, and the session must be closed. */
GBytes *session_call(Session *session, Trial *trial);

/* session_call in two halves, for a caller that may excuse a failure. */
GBytes *session_try(Session *session, Trial *trial);
void session_explain(Session *session, Trial *trial);

/* The last call was cut short by a limit of the simulator's, and so proves nothing. */
bool session_hit_limit(const Session *session);

uint64_t session_budget(const Session *session); /* warp instructions, over all its calls */
const GPtrArray *session_findings(const Session *session);
void session_report_findings(Session *session, Trial *trial);
void session_inspect(Session *session, Trial *trial);

GStrv harness_command(const Judging *judging, const Built *built, bool is_for_gpu);

/* ---- first_nan.c ---- */

/* Lines for a complaint's detail; "" if no arithmetic made one. */
const char *lines_of_first_nan(Trial *trial);

/* ---- host.c ---- */

/* Complains if the host did the device's work. */
bool host_kept_out(Trial *trial, Session *session);

/* Complains of calls that misuse the suite's buffers, in ways that the device cannot know of. */
void host_check_calls(Trial *trial, const Session *session, const Reply *reply);
Measure host_measure(const Session *session, Metric metric);
uint64_t host_launches_of(const Session *session, const SimKernel *kernel);

/* The first call of the learner's in this case, so far, that has the property; or NULL. */
const DeviceCall *host_find_call(const Session *session,
                                 bool (*has)(const DeviceCall *call, const void *data),
                                 const void *data);

/* ---- library.c ---- */

bool kernel_is_librarys(const SimKernel *kernel);

/* Complains, and returns false, if a library did work in the session's last call. */
bool libraries_kept_out(Trial *trial, const Session *session);

/* For an exercise that the simulator cannot run: complains if any of their code was compiled. */
void refuse_compiled_libraries(Judging *judging, const char *ptx);

/* ---- technique.c ---- */

/* The session whose run of the current case is being measured. */
const Session *counted_session(void);
const Counters *counted_counters(void);
bool counts_match(const SiteCounts *counts, const char *pattern);
void budget_free(void *data);

/* Records the budget, and complains if it is missed. */
void hold_to(Measure measure, double limit, bool is_upper_limit, const char *detail,
             const char *advice);

/* Runs the case once more, for this observer alone, in a session that *slot holds meanwhile. The
 * suite ends here if the call does not finish. */
void watch_again(const char *variant, SimObserver *observer, Session **slot);

/* ---- stopwatch.c ---- */

bool run_for_times(Trial *trial); /* always false: there is nothing for the suite to look at */

/* From the session's last call until the end of the work that it queued. */
double session_elapsed_ns(const Session *session);

/* ---- reloads.c, bypasses.c, shares.c ---- */

Measure count_reloads(Metric metric, const Buffer *buffer);

/* ---- children.c ---- */

Measure count_child_launches(void);
Measure count_child_loads(const Buffer *buffer);
Measure barrier_bypasses(void);
Measure busiest_block(void);

/* ---- pattern.c ---- */

/* The space is where the site's generic accesses landed, or PTX_GENERIC. */
bool pattern_matches(const char *pattern, const SimSite *site, PtxSpace space);
const char *pattern_in_words(const char *pattern);

/* ---- gpu_session.c ---- */

/* NULL, with a problem or a fault, on failure. */
GpuSession *gpu_session_open(Judging *judging, const Built *built);
void gpu_session_close(GpuSession *session);
bool gpu_session_call(GpuSession *session, Trial *trial);

/* ---- judge.c ---- */

Built *build_given_module(const Judging *judging, GError **error);

/* Runs a part's cases on what is built; and then gives the verdict its state and credit. */
void judging_run(Judging *judging);
void judging_conclude(Judging *judging);

#endif
