/* Checks an output whose every element can be worked out alone. */
#ifndef WARPSCHOOL_EACH_ELEMENT_CUH
#define WARPSCHOOL_EACH_ELEMENT_CUH

#include "../measure.cuh"

template <typename T, typename Expected>
__global__ void compare_each(const T *output, size_t count, Expected expected, double absolute,
                             double relative, Tally *tally)
{
    FOR_EACH_INDEX (i, count) {
        double wanted = expected(i);
        if (!(fabs(output[i] - wanted) <= absolute + relative * fabs(wanted)))
            atomicAdd(&tally->wrong, 1);
    }
}

/* `expected` gives the element at an index, on the device. */
template <typename T, typename Expected>
void check_each(const Problem *problem, Expected expected, double absolute, double relative,
                Tally *tally)
{
    compare_each<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const T *)problem->output,
                                                  problem->output_bytes / sizeof(T), expected,
                                                  absolute, relative, tally);
}

static __global__ void move_into_range(float *values, size_t count, float low, float high)
{
    FOR_EACH_INDEX (i, count)
        values[i] = low + (values[i] + 1) / 2 * (high - low);
}

static inline float *random_between(size_t count, unsigned seed, float low, float high)
{
    float *values = random_reals<float>(count, seed, DATA_UNIFORM);
    move_into_range<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(values, count, low, high);
    return values;
}

#endif
