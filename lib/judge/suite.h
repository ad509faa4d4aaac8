/* Everything that an exercise's suite may use. docs/exercises.md shows where the files go.
 *
 * A suite lists its cases and describes one call. It works on ordinary arrays: those from INPUT
 * hold the data, and those from OUTPUT hold what is expected, so the oracle and the learner's
 * function take the same arguments:
 *
 *     SUITE("n=100", "n=0", "n=2000..5000")
 *     {
 *         int n = case_size("n");
 *         float *x = INPUT(float, "x", n), *y = OUTPUT(float, "y", n);
 *         twice(x, y, n);
 *         CALL(x, y, n);
 *         at_most(counted(GLOBAL_LOADS), 2.0 * n, "Load each element once.");
 *     }
 *
 * Say how to compare before CALL, and judge technique after it. The judge frees every array.
 */
#ifndef WARPSCHOOL_JUDGE_SUITE_H
#define WARPSCHOOL_JUDGE_SUITE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SUITE_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* ---- Cases ---- */

/* Each case is a list of sizes: "m=33 n=65". "n=2000..5000" is drawn from the seed, which is
 * secret in grading, and "n=64..256/16" is a multiple of 16 too. The first case is the one that
 * `trace` and `report` show, and the first whose failure a learner reads: make it small but not
 * trivial. Each case is a Check test. */
#define SUITE(...)                                         \
    const char *const suite_cases[] = {__VA_ARGS__, NULL}; \
    void suite_body(void)
extern const char *const suite_cases[];
void suite_body(void);

/* Two kinds of case reach the sizes that a contract promises. They come last, run only if all
 * before them have passed, and count only launches and the host's calls. An answer that is too slow
 * for one is not failed by it, and the suite then ends at CALL.
 *
 * LARGE("n=2100000") runs whole, once, optimised and unobserved. The suite treats it as any other
 * case. It may have 256 MiB of data, and the reference should need a twentieth of the `budget`.
 *
 * SAMPLED("n=1000000000") costs about as much as a small case, with arrays of up to 4000 MiB each.
 * A few blocks of each launch run, and only what they prove is held against the answer: a launch
 * that is refused, a stray access, or a wrong value that nothing could have put right later. An
 * answer that seems to leave part of an array untouched is run whole. What later launches make of
 * earlier ones' results, as in a scan, takes a LARGE case. An answer that leaves such arrays to
 * a single block misses its technique. See period and expect_each. */
#define LARGE(sizes) (sizes " [large]")
#define SAMPLED(sizes) (sizes " [sampled]")
bool case_is_sampled(void);

int case_size(const char *name);
bool case_has(const char *name); /* a bare word marks a case: "n=4096 budget" */

/* Seeded by the judge's seed, the exercise and the case. Both ends are included. */
int random_int(int low, int high);
double random_real(double low, double high);
uint64_t random_bits(void);

/* ---- Buffers ---- */

typedef struct {
    uint16_t bits;
} Half; /* __half */
Half half_nearest(double value);
double half_value(Half half);

typedef struct {
    uint16_t bits;
} Bfloat; /* __nv_bfloat16 */
Bfloat bfloat_nearest(double value);
double bfloat_value(Bfloat bfloat);

typedef struct {
    uint8_t bits;
} Fp8;                         /* __nv_fp8_e4m3 */
Fp8 fp8_nearest(double value); /* there is no infinity: it stops at 448 */
double fp8_value(Fp8 fp8);

/* The extents are (n), (rows, columns) or (planes, rows, columns). The type is any integer type,
 * float, double, Half, Bfloat, Fp8 or a struct; a struct is compared as bytes, so declare one made
 * of floats as floats with one more extent.
 *
 * INPUT is random (reals in -1..1, int in -1000..1000, any bits otherwise), and may be overwritten
 * before CALL; the learner must leave it unchanged. OUTPUT is zeros for the oracle to fill in; the
 * learner gets it poisoned and must write all of it. SCRATCH is undefined, and is not compared. */
#define INPUT(type, name, ...) SUITE_BUFFER(ROLE_INPUT, type, name, __VA_ARGS__)
#define OUTPUT(type, name, ...) SUITE_BUFFER(ROLE_OUTPUT, type, name, __VA_ARGS__)
#define SCRATCH(type, name, ...) SUITE_BUFFER(ROLE_SCRATCH, type, name, __VA_ARGS__)

/* The function's return value, as an output of one element: *RETURNS(int) = 0; */
#define RETURNS(type) SUITE_BUFFER(ROLE_RETURN, type, "the return value", 1)

/* Makes an input an output too. What it holds now is what the learner gets, and what it holds at
 * CALL is what is expected: x = in_out(INPUT(...)); oracle(x); CALL(x); */
void *in_out(void *input);

/* Buffers are in device memory unless moved. Host outputs are read as the function returns. */
void *on_host(void *array);
void *on_pinned_host(void *array);

void fill_random(void *array, double low, double high);

/* How many elements of an input the suite has to fill in: all of them, except that in a SAMPLED
 * case a long one repeats itself every 2 MB or so. It can be read at any index. */
size_t period(const void *input);

/* Gives an output's expected values one at a time, by flat index, in place of the oracle. A SAMPLED
 * case must, for an output of over 4 MB, and asks for a few thousand. The function sees an in-out
 * array as the learner gets it. Such an output is compared by `within` alone. */
void expect_each(void *output, double (*expected)(size_t index, const void *data),
                 const void *data);

/* For `report`: the extents are (height, width) for grey or (height, width, 3) for colour. */
void show_as_image(void *array);

/* Threads may test an element and then set it to one common value without an atomic. */
void allow_check_then_set(void *array);

/* The exercise's `module`, compiled to PTX text: a host string to pass to CALL. */
const char *module_ptx(void);

/* ---- Comparing. The default is equality; NaN and unwritten elements never pass ---- */

/* Allows each element an error of absolute + relative * |expected|. */
void within(void *output, double absolute, double relative);

/* The absolute error allowed to each element, added to within's: zeros, to be filled in. */
double *tolerances(void *output);
#define UNSTABLE HUGE_VAL /* a tolerance: this element must be written, but is not compared */

#define FLOAT_ROUNDING 0x1p-24 /* the relative error of one float operation */
#define BFLOAT_ROUNDING 0x1p-8 /* and of rounding to a Bfloat */

/* The error of adding up this many rounded float terms in any order, given the sum of their
 * absolute values. */
double sum_tolerance(double terms, double magnitude);

void only_first(void *output, size_t count); /* the rest may hold anything, or nothing */
void any_order(void *output);                /* both sides are sorted first */

/* Replaces the comparison with check, which reads what the learner produced through received,
 * in the layout of the suite's array, and calls reject for what is wrong. It runs once for each
 * build and backend. The elements must still be written, up to only_first. */
void compare_with(void *output, void (*check)(void *output, void *data), void *data);
const void *received(const void *output); /* after CALL, the optimised build's */
void reject(const void *output, size_t index, const char *format, ...) SUITE_PRINTF(3, 4);
bool on_real_gpu(void); /* within check: whose results these are */

/* One line, without its newline, that device printf must produce. Lines may come in any order,
 * and once one is expected no others are allowed. */
void expect_line(const char *format, ...) SUITE_PRINTF(1, 2);

/* ---- What the host may do ---- */

/* Bytes that the host may read back from the device, besides copies into host outputs. Any
 * answer may read 256 more, to choose a launch or to print, unless it ends by sending data back. */
void host_may_read(size_t bytes);

/* Where there is no input, so that the host could work out the answer alone, it may send the
 * device 256 bytes by default. Where the inputs are on the host, use must_come_from_device. */
void host_may_send(size_t bytes);

/* This case provokes a finding on purpose, such as "launch-config". */
void allow_finding(const char *kind);

/* Runs this case on the simulator alone, from PTX for one of the exercise's `other_archs`. */
void simulate_arch(int arch);

/* Gives this case so many simulated GPUs, in place of the exercise's `gpus`. */
void simulate_gpus(int count);

/* ---- The call ---- */

/* Calls the entry point with up to 16 arguments: arrays from above (or pointers into them), NULL,
 * strings, and scalars of exactly the parameters' types. It runs the -G build for safety, the
 * optimised build for values and counters, then a GPU if there is one. Once per case. The suite
 * ends here if the call could not finish. */
#define CALL(...) \
    suite_call((const SuiteArgument[]){SUITE_MAP(__VA_ARGS__){ARGUMENT_END, 0, 0, NULL}})
#define CALL_WITHOUT_ARGUMENTS() suite_call((const SuiteArgument[]){{ARGUMENT_END, 0, 0, NULL}})

/* ---- Technique: what the optimised build executed, over all its launches ---- */

typedef enum {
    /* Accesses by single threads, whatever their width. Atomics are counted apart. */
    GLOBAL_LOADS,
    GLOBAL_STORES,
    GLOBAL_ATOMICS,
    GLOBAL_LOAD_BYTES,
    GLOBAL_STORE_BYTES,
    SHARED_LOADS,
    SHARED_STORES,
    SHARED_ATOMICS,
    SHARED_LOAD_BYTES,
    CONSTANT_LOADS, /* from __constant__ variables, not from parameters */
    LOCAL_ACCESSES,
    /* Accesses by whole warps, and what they cost. */
    GLOBAL_LOAD_REQUESTS,
    GLOBAL_STORE_REQUESTS,
    GLOBAL_LOAD_SECTORS, /* of 32 bytes */
    GLOBAL_STORE_SECTORS,
    SHARED_REQUESTS,
    SHARED_WAVEFRONTS,
    BANK_CONFLICTS, /* wavefronts beyond the fewest that the request's width allows */
    CONSTANT_REQUESTS,
    CONSTANT_PASSES, /* one per distinct address in a request */
    /* Instructions. */
    WARP_INSTRUCTIONS,
    THREAD_INSTRUCTIONS,
    BUSIEST_WARP,       /* the most instructions that one warp executed */
    BRANCHES,           /* by warps */
    DIVERGENT_BRANCHES, /* those on which a warp's lanes parted */
    BARRIERS,           /* __syncthreads, by warps */
    OVERLAPPED_FMAS,    /* and mma, by threads, while their warp has a cp.async in flight */
    /* Of kernels that kernels launched. One that the host launched too counts whole. */
    CHILD_LAUNCHES,
    CHILD_LOAD_BYTES, /* for counted_in */
    /* The host's launches: how many, then the largest of any. */
    LAUNCHES,
    GRID_THREADS,
    GRID_BLOCKS,
    BLOCK_THREADS,
    SHARED_BYTES,
    /* From ptxas -v for sm_80: the largest among the kernels that were launched. */
    REGISTERS,
    STACK_BYTES,
    SPILL_BYTES,
    /* The host's calls. */
    BYTES_TO_DEVICE,
    BYTES_TO_HOST,
    PEAK_ALLOCATED_BYTES, /* on the fullest GPU */
    LEAKED_ALLOCATIONS,
    LIBRARY_CALLS,        /* of routines of cuBLAS, cuFFT and cuRAND, which count as no launches */
    MODELLED_NANOSECONDS, /* of its kernels and copies on an H100, one after another */
    /* Each use of these runs the case once more. */
    REPEATED_LOADS,   /* for counted_in: of what another thread has loaded since their barrier */
    FRESH_SECTORS,    /* for counted_in: touched by a warp for the first time since its barrier */
    BARRIER_BYPASSES, /* threads that miss a barrier of their block, and not by a `return` */
    BUSIEST_BLOCK,    /* the most warp instructions that one block executed */
    METRICS,
} Metric;

typedef struct {
    double value;
    const char *what; /* "global loads" */
    const char *file; /* the line that contributed most, or NULL */
    unsigned line;
} Measure;

Measure counted(Metric metric);
Measure counted_in(Metric metric, const void *array); /* GLOBAL_*, in one buffer */

/* From `count` elements of an array, starting at `first`. Each use runs the case once more. */
Measure bytes_loaded_from(const void *array, size_t first, size_t count);

/* Instructions that match a pattern, counted by threads or by warps. A pattern is an opcode and
 * any of its modifiers and types, in any order: "ld.global.v4" matches ld.global.nc.v4.f32. "*"
 * is any opcode, and a word starting with % is a special register that it must read. A leading
 * "asm " asks for the learner's own inline PTX, and | separates alternatives:
 * "shfl|redux", "asm mov.%laneid", "asm add.cc|asm addc", "asm *". A leading "cub:WORD " asks for
 * code from a header of CUB's whose name has that word: "cub:scan *". */
Measure executed(const char *pattern);
Measure executed_by_warps(const char *pattern);

/* Of the copy engine's loads. Each use runs the case once more. */
Measure overlapped_bulk_bytes(void); /* in flight while their block's threads used shared memory */
Measure warps_with_both_roles(void); /* those that start such loads, and wgmma too */

/* Instructions in the optimised PTX that start with one of these prefixes, executed or not: all
 * that can be counted for an exercise that only a real GPU can run. */
Measure compiled(const char *prefixes);

/* per(counted(GLOBAL_LOADS), m * n, "output") is "global loads per output"; 0 if divisor is 0. */
Measure per(Measure measure, double divisor, const char *unit);

/* A miss says what was counted, what is allowed and on which line, and then gives the advice. */
void at_most(Measure measure, double limit, const char *advice);
void at_least(Measure measure, double limit, const char *advice);
void technique(bool holds, const char *advice, const char *format, ...) SUITE_PRINTF(3, 4);

/* After CALL, in a LARGE or SAMPLED case that is marked "timed": makes the call again on a modelled
 * H100, whose kernels are timed and not run, so no answer is too slow for it. The time is from the
 * call until its last work ends, with the cost of the host's CUDA calls. A miss shows each kernel's
 * profile. From here on, launches and the host's calls are counted in that run. */
void time_at_most(double microseconds, const char *advice);

/* At least this share (0 to 1) of the output's elements must derive from the results of matching
 * instructions, through arithmetic, memory, copies or addresses, but not through branches. So an
 * instruction whose result is thrown away earns nothing. Each use runs the case once more. */
void must_feed(const void *output, const char *pattern, double share, const char *advice);

/* must_feed, for all of the output; and nothing in it may derive from the input by any other way.
 * So a token instruction, added to an answer that was found without it, earns nothing either. */
void must_pass_through(const void *output, const void *input, const char *pattern,
                       const char *advice);

/* For an output in host memory: it is "host-computed" unless all of it came back from the device,
 * out of matching instructions. */
void must_come_from_device(const void *output, const char *pattern);

/* ---- The host's calls, in order ---- */

typedef enum {
    OP_ALLOCATE,
    OP_FREE,
    OP_COPY_TO_DEVICE,
    OP_COPY_TO_HOST,
    OP_COPY_ON_DEVICE,
    OP_MEMSET,
    OP_LAUNCH,
    OP_EVENT_RECORD,
    OP_STREAM_WAIT,  /* cudaStreamWaitEvent */
    OP_SYNCHRONIZE,  /* the host waits for a stream, an event or the device */
    OP_ELAPSED_TIME, /* cudaEventElapsedTime */
    OP_UNLOAD_MODULE,
    OP_PREFETCH, /* its bytes are 0 unless it brings the GPU memory that has been written */
} OperationKind;

typedef struct {
    OperationKind kind;
    uint64_t stream;           /* 0 is the default stream */
    uint64_t event, end_event; /* that it records or waits for; the two that it times */
    size_t bytes;
    bool is_async, is_pinned; /* of a copy */
    const char *kernel;       /* of a launch: as the source names it */
    bool is_library;          /* that kernel is CUB's or Thrust's */
    unsigned grid[3], block[3];
    unsigned gpu;        /* that it ran on */
    uint64_t thread;     /* of the host; the order between two threads is a matter of chance */
    double work;         /* of a launch: about how many warp instructions */
    double milliseconds; /* the answer to OP_ELAPSED_TIME */
    const char *file;
    unsigned line;
    const void *call; /* the judge's own record */
} Operation;

const Operation *operations(size_t *count);
bool ordered_before(const Operation *first, const Operation *second); /* by streams and waits */

/* ---- What the macros expand to ---- */

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_IN_OUT, ROLE_SCRATCH, ROLE_RETURN } BufferRole;
typedef enum {
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_REAL,
    ELEMENT_BYTES,
    ELEMENT_BFLOAT, /* a real that its size does not tell from a Half */
} ElementKind;
typedef enum {
    ARGUMENT_END,
    ARGUMENT_INT32,
    ARGUMENT_INT64,
    ARGUMENT_FLOAT,
    ARGUMENT_DOUBLE,
    ARGUMENT_POINTER,
    ARGUMENT_STRING,
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    uint64_t integer;
    double real;
    const void *pointer;
} SuiteArgument;

void *suite_buffer(BufferRole role, ElementKind kind, size_t element_size, const char *name,
                   const int64_t *extents, size_t rank);
void suite_call(const SuiteArgument *arguments);
SuiteArgument suite_int32(int64_t value);
SuiteArgument suite_int64(int64_t value);
SuiteArgument suite_uint64(uint64_t value);
SuiteArgument suite_float(float value);
SuiteArgument suite_double(double value);
SuiteArgument suite_pointer(const void *value);
SuiteArgument suite_string(const char *value);

// clang-format off
#define SUITE_ELEMENT(type) _Generic((type){0},                                                    \
    signed char: ELEMENT_SIGNED, short: ELEMENT_SIGNED, int: ELEMENT_SIGNED,                       \
    long: ELEMENT_SIGNED, long long: ELEMENT_SIGNED, char: ELEMENT_UNSIGNED,                       \
    unsigned char: ELEMENT_UNSIGNED, unsigned short: ELEMENT_UNSIGNED, unsigned: ELEMENT_UNSIGNED, \
    unsigned long: ELEMENT_UNSIGNED, unsigned long long: ELEMENT_UNSIGNED,                         \
    Fp8: ELEMENT_REAL, Bfloat: ELEMENT_BFLOAT,                                                     \
    Half: ELEMENT_REAL, float: ELEMENT_REAL, double: ELEMENT_REAL, default: ELEMENT_BYTES)
#define SUITE_BUFFER(role, type, name, ...)                                                        \
    ((type *)suite_buffer(role, SUITE_ELEMENT(type), sizeof(type), name,                           \
        (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))
#define SUITE_1(x) _Generic((x),                                                                   \
    bool: suite_int32, unsigned char: suite_int32, int: suite_int32, unsigned: suite_int32,        \
    long: suite_int64, long long: suite_int64,                                                     \
    unsigned long: suite_uint64, unsigned long long: suite_uint64,                                 \
    float: suite_float, double: suite_double,                                                      \
    char *: suite_string, const char *: suite_string, default: suite_pointer)(x),
#define SUITE_2(x, ...) SUITE_1(x) SUITE_1(__VA_ARGS__)
#define SUITE_3(x, ...) SUITE_1(x) SUITE_2(__VA_ARGS__)
#define SUITE_4(x, ...) SUITE_1(x) SUITE_3(__VA_ARGS__)
#define SUITE_5(x, ...) SUITE_1(x) SUITE_4(__VA_ARGS__)
#define SUITE_6(x, ...) SUITE_1(x) SUITE_5(__VA_ARGS__)
#define SUITE_7(x, ...) SUITE_1(x) SUITE_6(__VA_ARGS__)
#define SUITE_8(x, ...) SUITE_1(x) SUITE_7(__VA_ARGS__)
#define SUITE_9(x, ...) SUITE_1(x) SUITE_8(__VA_ARGS__)
#define SUITE_10(x, ...) SUITE_1(x) SUITE_9(__VA_ARGS__)
#define SUITE_11(x, ...) SUITE_1(x) SUITE_10(__VA_ARGS__)
#define SUITE_12(x, ...) SUITE_1(x) SUITE_11(__VA_ARGS__)
#define SUITE_13(x, ...) SUITE_1(x) SUITE_12(__VA_ARGS__)
#define SUITE_14(x, ...) SUITE_1(x) SUITE_13(__VA_ARGS__)
#define SUITE_15(x, ...) SUITE_1(x) SUITE_14(__VA_ARGS__)
#define SUITE_16(x, ...) SUITE_1(x) SUITE_15(__VA_ARGS__)
#define SUITE_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define SUITE_MAP(...) SUITE_PICK(__VA_ARGS__, SUITE_16, SUITE_15, SUITE_14, SUITE_13, SUITE_12,   \
    SUITE_11, SUITE_10, SUITE_9, SUITE_8, SUITE_7, SUITE_6, SUITE_5, SUITE_4, SUITE_3, SUITE_2,    \
    SUITE_1, unused)(__VA_ARGS__)
// clang-format on

#endif
