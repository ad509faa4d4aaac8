/* Counting the 256 values of an array of bytes. */
#include "array.cuh"

#include <cub/device/device_histogram.cuh>

enum { BINS = 256, COMMON_VALUE = 32 };

static void cub_histogram(const unsigned char *in, unsigned *bins, int n)
{
    size_t bytes = SCRATCH_BYTES;
    REQUIRE(
        cub::DeviceHistogram::HistogramEven(scratch, bytes, in, bins, BINS + 1, 0, (int)BINS, n));
}

/* Counts the bytes as it makes them. */
static __global__ void fill(unsigned char *in, size_t n, Data data, unsigned *expected)
{
    unsigned common = 0;
    FOR_EACH_INDEX (i, n) {
        if (data == DATA_CONSTANT || (data == DATA_SKEWED && random_bits(i, 2) % 10 != 0)) {
            in[i] = COMMON_VALUE;
            common++;
        } else {
            in[i] = random_bits(i, 1) % BINS;
            atomicAdd(&expected[in[i]], 1);
        }
    }
    atomicAdd(&expected[COMMON_VALUE], common);
}

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0];
    problem->output_bytes = BINS * sizeof(unsigned);
    problem->input[0] = case_alloc(n);
    problem->expected = case_alloc(problem->output_bytes);
    REQUIRE(cudaMemset(problem->expected, 0, problem->output_bytes));
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((unsigned char *)problem->input[0], n, data,
                                          (unsigned *)problem->expected);
    scratch = case_alloc(SCRATCH_BYTES);
    problem->work = (double)n;
}

static __global__ void compare(const unsigned *bins, const unsigned *expected, Tally *tally)
{
    if (bins[threadIdx.x] != expected[threadIdx.x])
        atomicAdd(&tally->wrong, 1);
}

static void check(const Problem *problem, Tally *tally)
{
    compare<<<1, BINS>>>((const unsigned *)problem->output, (const unsigned *)problem->expected,
                         tally);
}

static const Case cases[] = {
    ARRAY_CASES,
    {"2^28 elements, 90% one value", {1 << 28}, DATA_SKEWED},
    {"2^28 elements, all one value", {1 << 28}, DATA_CONSTANT},
    {},
};

const Workload workload = {
    LIMIT_MEMORY,
    cases,
    "cub::DeviceHistogram",
    (EntryPoint)cub_histogram,
    prepare,
    call_on_array<unsigned char, unsigned>,
    check,
};
