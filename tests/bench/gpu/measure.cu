/* Times entry points side by side on one workload, and prints a table.
 *
 *     measure main|all [LABEL SYMBOL LIBRARY]...
 *
 * Every contender's output is checked before and after it is timed. Contenders take turns, one run
 * each, so that a drift in the card's clock or temperature falls on all of them alike. The exit
 * status is 1 if any of them is wrong, and 2 if the measurement could not be set up. */
#include "measure.cuh"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARM_UP_RUNS = 5, MIN_RUNS = 3, MAX_RUNS = 51, MAX_ALLOCATIONS = 16 };
enum { EXIT_WRONG = 1, EXIT_SET_UP = 2 };

/* A slow contender stops early, once it has had this long and MIN_RUNS runs. */
static const float TIME_ALLOWED_MS = 500;

typedef struct {
    const char *label;
    EntryPoint entry;
} Contender;

typedef struct {
    Tally tally;
    float ms[MAX_RUNS];
    int runs;
    float spent_ms;
} Result;

static void *allocations[MAX_ALLOCATIONS];
static int allocation_count;
static cudaEvent_t start, stop;
static const Contender *running;

static struct {
    void *to, *from;
    size_t bytes;
} plain_copy;

void require_success(cudaError_t status, const char *call)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "warpschool: %s: %s\n", call, cudaGetErrorString(status));
    exit(EXIT_SET_UP);
}

void *case_alloc(size_t bytes)
{
    void *memory = NULL;
    require_success(allocation_count < MAX_ALLOCATIONS ? cudaMalloc(&memory, bytes)
                                                       : cudaErrorMemoryAllocation,
                    "cannot allocate the benchmark's arrays on the GPU");
    allocations[allocation_count++] = memory;
    return memory;
}

void device_copy(void)
{
    REQUIRE(cudaMemcpyAsync(plain_copy.to, plain_copy.from, plain_copy.bytes,
                            cudaMemcpyDeviceToDevice));
}

static void prepare_device_copy(const Problem *problem)
{
    size_t floats = (size_t)(problem->work / 2 / sizeof(float));
    plain_copy.bytes = floats * sizeof(float);
    plain_copy.from = random_reals<float>(floats, 0, DATA_UNIFORM);
    plain_copy.to = case_alloc(plain_copy.bytes);
}

int device_attribute(cudaDeviceAttr attribute)
{
    int device = 0, value = 0;
    REQUIRE(cudaGetDevice(&device));
    REQUIRE(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

/* Bytes or operations per second at the highest clock, or 0 where the card does not tell: the
 * tensor cores of most generations run at a rate that depends on the product. */
static double card_limit(Limit limit)
{
    int sm = 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
             device_attribute(cudaDevAttrComputeCapabilityMinor);
    double cycles = 1e3 * device_attribute(cudaDevAttrClockRate) *
                    device_attribute(cudaDevAttrMultiProcessorCount);
    double fp16_per_cycle = sm == 90 ? 4096 : sm == 80 ? 2048 : 0;

    switch (limit) {
    case LIMIT_MEMORY:
        return 2e3 * device_attribute(cudaDevAttrMemoryClockRate) *
               device_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
    case LIMIT_FP32:
        return cycles * (sm == 60 || (sm >= 70 && sm <= 80) ? 128 : 256);
    case LIMIT_TENSOR_FP16:
        return cycles * fp16_per_cycle;
    case LIMIT_TENSOR_FP8:
        return cycles * fp16_per_cycle * 2;
    case LIMIT_THREE_TF32:
        return cycles * fp16_per_cycle / 2 / 3;
    }
    return 0;
}

/* Reads zeros, so the store never happens; it is there to keep the loads. */
static __global__ void read_through(int *zeros, size_t count)
{
    FOR_EACH_INDEX (i, count)
        if (zeros[i] != 0)
            zeros[i] = 0;
}

/* Fills the L2 cache with clean, unrelated lines. Otherwise a contender would gain from the inputs
 * that the one before it left there, and pay for writing back its outputs. */
static void empty_the_cache(void)
{
    static size_t bytes;
    static int *zeros;
    if (!zeros) {
        bytes = 4 * (size_t)device_attribute(cudaDevAttrL2CacheSize);
        REQUIRE(cudaMalloc(&zeros, bytes));
        REQUIRE(cudaMemset(zeros, 0, bytes));
    }
    read_through<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(zeros, bytes / sizeof(int));
    REQUIRE(cudaDeviceSynchronize());
}

/* Whatever status a contender gives to exit, the measurement has failed. */
static void blame_early_exit(void)
{
    if (!running || running->entry == workload.vendor)
        return;
    fflush(stdout);
    fprintf(stderr, "warpschool: %s ended the program\n", running->label);
    _Exit(EXIT_WRONG);
}

/* The GPU is idle when the clock starts, so the time includes the entry point's host code. */
static float run_once(const Contender *contender, const Problem *problem)
{
    empty_the_cache();
    REQUIRE(cudaEventRecord(start));
    running = contender;
    if (contender->entry == device_copy)
        device_copy();
    else
        workload.call(contender->entry, problem);
    running = NULL;
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaEventRecord(stop);
    if (status == cudaSuccess)
        status = cudaDeviceSynchronize();
    if (status != cudaSuccess) {
        fprintf(stderr, "warpschool: %s failed on the GPU: %s\n", contender->label,
                cudaGetErrorString(status));
        exit(EXIT_WRONG);
    }
    float ms = 0;
    REQUIRE(cudaEventElapsedTime(&ms, start, stop));
    return ms;
}

/* Runs on a poisoned or initial output, and checks it. Returns how long the run took. */
static float verify(const Contender *contender, const Problem *problem, Tally *device_tally,
                    Tally *tally)
{
    if (problem->initial)
        REQUIRE(cudaMemcpy(problem->output, problem->initial, problem->output_bytes,
                           cudaMemcpyDeviceToDevice));
    else
        REQUIRE(cudaMemset(problem->output, 0xff, problem->output_bytes));
    REQUIRE(cudaMemset(device_tally, 0, sizeof(Tally)));
    float ms = run_once(contender, problem);
    if (contender->entry != device_copy)
        workload.check(problem, device_tally);
    REQUIRE(cudaGetLastError());
    REQUIRE(cudaMemcpy(tally, device_tally, sizeof(Tally), cudaMemcpyDeviceToHost));
    return ms;
}

static bool wants_a_run(const Result *result)
{
    return result->tally.wrong == 0 &&
           (result->runs < MIN_RUNS || result->spent_ms < TIME_ALLOWED_MS);
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static void measure(const Contender *contenders, Result *results, int count, const Problem *problem)
{
    Tally *device_tally = (Tally *)case_alloc(sizeof(Tally));

    for (int i = 0; i < count; i++) {
        float spent_ms = verify(&contenders[i], problem, device_tally, &results[i].tally);
        for (int run = 0; run < WARM_UP_RUNS && spent_ms < TIME_ALLOWED_MS; run++)
            spent_ms += run_once(&contenders[i], problem);
    }
    for (int round = 0; round < MAX_RUNS; round++) {
        for (int i = 0; i < count; i++) {
            Result *result = &results[i];
            if (!wants_a_run(result))
                continue;
            result->ms[result->runs] = run_once(&contenders[i], problem);
            result->spent_ms += result->ms[result->runs++];
        }
    }
    for (int i = 0; i < count; i++) {
        if (results[i].tally.wrong == 0)
            verify(&contenders[i], problem, device_tally, &results[i].tally);
        qsort(results[i].ms, results[i].runs, sizeof(float), compare_floats);
    }
}

static double quartile(const Result *result, int which)
{
    return result->ms[(which * (result->runs - 1) + 2) / 4];
}

/* Prints a dash for a figure that is not known, which is given as 0. */
static void print_percent(double share)
{
    if (share > 0 && isfinite(share))
        printf(" %8.1f%%", 100 * share);
    else
        printf(" %9s", "-");
}

static void print_row(const char *label, const Result *result, double work, double vendor_ms)
{
    printf("  %-32s", label);
    if (result->tally.wrong > 0) {
        printf(" WRONG: %llu values of the output\n", result->tally.wrong);
        return;
    }
    double median = quartile(result, 2);
    double rate = work / (median * 1e-3);
    printf(" %9.4f %6.1f%% %8.1f", median,
           100 * (quartile(result, 3) - quartile(result, 1)) / median,
           rate / (workload.limit == LIMIT_MEMORY ? 1e9 : 1e12));
    print_percent(vendor_ms / median);
    print_percent(rate / card_limit(workload.limit));
    if (result->tally.mean_square_error > 0)
        printf(" %8.1e\n", sqrt(result->tally.mean_square_error));
    else
        printf(" %8s\n", "0");
}

/* Returns whether every contender was right. The vendor, if there is one, is the last. */
static bool run_case(const Case *current, const Contender *contenders, int count)
{
    Problem problem = {};
    problem.size = current->size;
    workload.prepare(&problem, current->data);
    problem.output = case_alloc(problem.output_bytes);
    if (workload.vendor == device_copy)
        prepare_device_copy(&problem);
    REQUIRE(cudaGetLastError());

    Result *results = new Result[count]();
    measure(contenders, results, count, &problem);

    const Result *last = &results[count - 1];
    double vendor_ms = workload.vendor && last->tally.wrong == 0 ? quartile(last, 2) : 0;
    bool right = true;
    printf("\n%-34s %9s %7s %8s %9s %9s %8s\n", current->label, "median ms", "spread",
           workload.limit == LIMIT_MEMORY ? "GB/s" : "TFLOP/s", "of vendor", "of limit", "error");
    for (int i = 0; i < count; i++) {
        print_row(contenders[i].label, &results[i], problem.work, vendor_ms);
        right = right && results[i].tally.wrong == 0;
    }
    fflush(stdout);

    delete[] results;
    while (allocation_count > 0)
        REQUIRE(cudaFree(allocations[--allocation_count]));
    return right;
}

static Contender load_contender(const char *label, const char *symbol, const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, symbol) : NULL;
    if (!entry) {
        fprintf(stderr, "warpschool: cannot load %s: %s\n", label, dlerror());
        exit(EXIT_WRONG);
    }
    return Contender{label, (EntryPoint)entry};
}

int main(int argc, char **argv)
{
    if (argc < 5 || (argc - 2) % 3 != 0) {
        fprintf(stderr, "usage: %s main|all [LABEL SYMBOL LIBRARY]...\n", argv[0]);
        return EXIT_SET_UP;
    }
    bool all_cases = strcmp(argv[1], "all") == 0;
    atexit(blame_early_exit);
    REQUIRE(cudaEventCreate(&start));
    REQUIRE(cudaEventCreate(&stop));

    Contender *contenders = new Contender[argc / 3 + 1];
    int count = 0;
    for (int i = 2; i < argc; i += 3)
        contenders[count++] = load_contender(argv[i], argv[i + 1], argv[i + 2]);
    if (workload.vendor)
        contenders[count++] = Contender{workload.vendor_name, workload.vendor};
    else
        printf("\nNo comparison with %s: its library was not found.\n", workload.vendor_name);

    bool right = true;
    for (const Case *current = workload.cases; current->label; current++)
        if (all_cases || current == workload.cases)
            right = run_case(current, contenders, count) && right;
    delete[] contenders;
    return right ? EXIT_SUCCESS : EXIT_WRONG;
}
