/* Merging two sorted arrays of ints. */
#include "array.cuh"

#include <thrust/execution_policy.h>
#include <thrust/merge.h>

/* Lends Thrust the scratch memory, so that it is not timed allocating. */
struct ScratchAllocator {
    typedef char value_type;

    char *allocate(size_t)
    {
        return (char *)scratch;
    }

    void deallocate(char *, size_t)
    {
    }
};

static void thrust_merge(const int *a, int m, const int *b, int n, int *out)
{
    ScratchAllocator allocator;
    thrust::merge(thrust::cuda::par_nosync(allocator), a, a + m, b, b + n, out);
}

/* Element i is somewhere in the ith of n equal ranges. */
static __global__ void fill(int *array, size_t n, unsigned seed)
{
    FOR_EACH_INDEX (i, n)
        array[i] = (int)(((i << 30) + (random_bits(i, seed) >> 2)) / n);
}

static void prepare(Problem *problem, Data)
{
    for (int side = 0; side < 2; side++) {
        size_t n = problem->size[side];
        problem->input[side] = case_alloc(n * sizeof(int));
        fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((int *)problem->input[side], n, side + 1);
        problem->output_bytes += n * sizeof(int);
    }
    scratch = case_alloc(SCRATCH_BYTES);
    problem->expected = case_alloc(problem->output_bytes);
    thrust_merge((const int *)problem->input[0], problem->size[0], (const int *)problem->input[1],
                 problem->size[1], (int *)problem->expected);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    call_with(entry, (const int *)problem->input[0], problem->size[0],
              (const int *)problem->input[1], problem->size[1], (int *)problem->output);
}

static const Case cases[] = {
    {"2^26 and 2^26 elements", {1 << 26, 1 << 26}, DATA_UNIFORM},
    {"2^19 and 2^19 elements", {1 << 19, 1 << 19}, DATA_UNIFORM},
    {"100000007 and 1000003 elements", {100000007, 1000003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "thrust::merge",    (EntryPoint)thrust_merge,
    prepare,      call,  check_exactly<int>,
};
