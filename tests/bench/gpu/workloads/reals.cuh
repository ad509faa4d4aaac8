/* Checking an output of reals against values that the workload has worked out in doubles. */
#ifndef WARPSCHOOL_REALS_CUH
#define WARPSCHOOL_REALS_CUH

#include "../measure.cuh"

#include <cuda_bf16.h>

/* An error is measured against the scale, which for a sum is the sum of its terms' magnitudes. */
struct Expected {
    float value, scale;
};

struct Sum {
    double value = 0, magnitude = 0;

    __device__ void add(double term)
    {
        value += term;
        magnitude += fabs(term);
    }
};

static inline __device__ Expected expect(double value, double scale)
{
    return Expected{(float)value, (float)scale};
}

/* Sets the output's size, and returns the array that the workload must fill in. */
template <typename Out> Expected *expect_reals(Problem *problem, size_t count)
{
    problem->output_bytes = count * sizeof(Out);
    problem->expected = case_alloc(count * sizeof(Expected));
    return (Expected *)problem->expected;
}

template <typename Out>
__global__ void compare_reals(const Out *out, const Expected *expected, size_t count, Tally *tally)
{
    /* Far above any honest order of summation. `warpschool check` is the stricter judge. */
    const double tolerance = sizeof(Out) == sizeof(float) ? 0x1p-12 : 0x1p-7;
    double squares = 0;
    FOR_EACH_INDEX (i, count) {
        double difference = fabs((double)(float)out[i] - expected[i].value);
        double error = difference == 0 ? 0 : difference / expected[i].scale;
        if (!(error <= tolerance))
            atomicAdd(&tally->wrong, 1);
        squares += error * error;
    }
    atomicAdd(&tally->mean_square_error, squares / (double)count);
}

template <typename Out> void check_reals(const Problem *problem, Tally *tally)
{
    compare_reals<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const Out *)problem->output,
                                                   (const Expected *)problem->expected,
                                                   problem->output_bytes / sizeof(Out), tally);
}

#endif
