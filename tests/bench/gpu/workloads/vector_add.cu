/* The sum of two vectors of floats. */
#include "array.cuh"

#include <thrust/execution_policy.h>
#include <thrust/transform.h>

struct Add {
    __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
};

static void thrust_add(const float *a, const float *b, float *c, int n)
{
    thrust::transform(thrust::cuda::par_nosync, a, a + n, b, c, Add());
}

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0];
    problem->input[0] = random_reals<float>(n, 1, data);
    problem->input[1] = random_reals<float>(n, 2, data);
    problem->output_bytes = n * sizeof(float);
    problem->work = 3.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((decltype(&thrust_add))entry)((const float *)problem->input[0],
                                   (const float *)problem->input[1], (float *)problem->output,
                                   problem->size[0]);
}

static __global__ void compare(const float *a, const float *b, const float *c, size_t n,
                               Tally *tally)
{
    FOR_EACH_INDEX (i, n)
        if (!(c[i] == a[i] + b[i]))
            atomicAdd(&tally->wrong, 1);
}

static void check(const Problem *problem, Tally *tally)
{
    compare<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(
        (const float *)problem->input[0], (const float *)problem->input[1],
        (const float *)problem->output, problem->size[0], tally);
}

static const Case cases[] = {ARRAY_CASES, {}};

const Workload workload = {
    LIMIT_MEMORY, cases, "thrust::transform", (EntryPoint)thrust_add, prepare, call, check,
};
