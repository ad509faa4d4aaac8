/* The inclusive prefix sums of an array of ints. */
#include "array.cuh"

#include <cub/device/device_scan.cuh>

static void cub_scan(const int *in, int *out, int n)
{
    size_t bytes = SCRATCH_BYTES;
    REQUIRE(cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n));
}

static __global__ void fill(int *in, size_t n)
{
    FOR_EACH_INDEX (i, n)
        in[i] = (int)(random_bits(i, 1) % 2001) - 1000;
}

static void prepare(Problem *problem, Data)
{
    size_t n = problem->size[0];
    problem->output_bytes = n * sizeof(int);
    problem->input[0] = case_alloc(problem->output_bytes);
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((int *)problem->input[0], n);
    scratch = case_alloc(SCRATCH_BYTES);
    problem->work = 2.0 * (double)problem->output_bytes;
}

/* If every step between neighbours is right, then so is every sum. */
static __global__ void compare(const unsigned *in, const unsigned *out, size_t n, Tally *tally)
{
    FOR_EACH_INDEX (i, n)
        if (out[i] != (i > 0 ? out[i - 1] : 0) + in[i])
            atomicAdd(&tally->wrong, 1);
}

static void check(const Problem *problem, Tally *tally)
{
    compare<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const unsigned *)problem->input[0],
                                             (const unsigned *)problem->output, problem->size[0],
                                             tally);
}

static const Case cases[] = {ARRAY_CASES, {}};

const Workload workload = {
    LIMIT_MEMORY, cases, "cub::DeviceScan", (EntryPoint)cub_scan, prepare, call_on_array<int, int>,
    check,
};
