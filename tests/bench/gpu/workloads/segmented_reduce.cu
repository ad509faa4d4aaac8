/* The sums of an array's segments, of which each element names its own. */
#include "array.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/discard_iterator.h>

struct Add {
    __host__ __device__ int operator()(int a, int b) const
    {
        return a + b;
    }
};

/* It leaves out empty segments, so there are none here. */
static void cub_reduce_by_key(const int *values, const int *segments, int n, int *sums, int)
{
    size_t bytes = SCRATCH_BYTES;
    thrust::discard_iterator<> discard;
    REQUIRE(cub::DeviceReduce::ReduceByKey(scratch, bytes, segments, discard, values, sums, discard,
                                           Add(), n));
}

/* In skewed data, the last segment has nine tenths of the elements. */
static __global__ void fill(int *values, int *segments, size_t n, int *sums, size_t count,
                            Data data)
{
    size_t shared_out = data == DATA_SKEWED ? n / 10 : n;
    FOR_EACH_INDEX (i, n) {
        values[i] = (int)(random_bits(i, 1) % 2001) - 1000;
        segments[i] = (int)min(i * count / shared_out, count - 1);
        atomicAdd(&sums[segments[i]], values[i]);
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0], count = problem->size[1];
    problem->output_bytes = count * sizeof(int);
    problem->input[0] = case_alloc(n * sizeof(int));
    problem->input[1] = case_alloc(n * sizeof(int));
    problem->expected = case_alloc(problem->output_bytes);
    REQUIRE(cudaMemset(problem->expected, 0, problem->output_bytes));
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((int *)problem->input[0], (int *)problem->input[1], n,
                                          (int *)problem->expected, count, data);
    scratch = case_alloc(SCRATCH_BYTES);
    problem->work = (double)(2 * n * sizeof(int) + problem->output_bytes);
}

static void call(EntryPoint entry, const Problem *problem)
{
    call_with(entry, (const int *)problem->input[0], (const int *)problem->input[1],
              problem->size[0], (int *)problem->output, problem->size[1]);
}

static const Case cases[] = {
    {"2^27 elements, 10^6 segments", {1 << 27, 1000000}, DATA_UNIFORM},
    {"2^20 elements, 10^4 segments", {1 << 20, 10000}, DATA_UNIFORM},
    {"2^27 elements, 3 x 10^7 segments", {1 << 27, 30000000}, DATA_UNIFORM},
    {"2^27 elements, 90% in one", {1 << 27, 1000000}, DATA_SKEWED},
    {},
};

const Workload workload = {
    LIMIT_MEMORY,
    cases,
    "cub::DeviceReduce::ReduceByKey",
    (EntryPoint)cub_reduce_by_key,
    prepare,
    call,
    check_exactly<int>,
};
