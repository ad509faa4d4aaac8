/* Counting how often each value of an unsigned type comes in an array. */
#ifndef WARPSCHOOL_HISTOGRAM_CUH
#define WARPSCHOOL_HISTOGRAM_CUH

#include "array.cuh"

#include <cub/device/device_histogram.cuh>

enum { COMMON_VALUE = 32 };

template <typename Key> constexpr int BINS = 1 << 8 * sizeof(Key);

/* With many bins, CUB needs more than SCRATCH_BYTES. It says how much when it is given none. */
inline size_t scratch_bytes;

template <typename Key> void cub_histogram(const Key *in, unsigned *bins, int n)
{
    REQUIRE(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, in, bins, BINS<Key> + 1, 0,
                                                BINS<Key>, n));
}

/* Counts the keys as it makes them. */
template <typename Key> __global__ void fill(Key *in, size_t n, Data data, unsigned *expected)
{
    unsigned common = 0;
    FOR_EACH_INDEX (i, n) {
        if (data == DATA_CONSTANT || (data == DATA_SKEWED && random_bits(i, 2) % 10 != 0)) {
            in[i] = COMMON_VALUE;
            common++;
        } else {
            in[i] = random_bits(i, 1) % BINS<Key>;
            atomicAdd(&expected[in[i]], 1);
        }
    }
    atomicAdd(&expected[COMMON_VALUE], common);
}

template <typename Key> void prepare_histogram(Problem *problem, Data data)
{
    int n = problem->size[0];
    Key *in = (Key *)case_alloc(n * sizeof(Key));
    problem->input[0] = in;
    problem->output_bytes = BINS<Key> * sizeof(unsigned);
    problem->expected = case_alloc(problem->output_bytes);
    REQUIRE(cudaMemset(problem->expected, 0, problem->output_bytes));
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, n, data, (unsigned *)problem->expected);
    scratch = NULL;
    cub_histogram(in, NULL, n);
    scratch = case_alloc(scratch_bytes);
    problem->work = (double)n * sizeof(Key);
}

static void check_histogram(const Problem *problem, Tally *tally)
{
    compare_exactly<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(
        (const unsigned *)problem->output, (const unsigned *)problem->expected,
        problem->output_bytes / sizeof(unsigned), tally);
}

#endif
