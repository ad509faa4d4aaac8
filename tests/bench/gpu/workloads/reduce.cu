/* The sum of an array of floats. */
#include "array.cuh"

#include <cub/device/device_reduce.cuh>

typedef struct {
    double sum;
    double squares;
} Exact;

static void cub_sum(const float *in, float *out, int n)
{
    size_t bytes = SCRATCH_BYTES;
    REQUIRE(cub::DeviceReduce::Sum(scratch, bytes, in, out, n));
}

static __global__ void exact_sum(const float *in, size_t n, Exact *exact)
{
    Exact mine = {0, 0};
    FOR_EACH_INDEX (i, n) {
        mine.sum += in[i];
        mine.squares += (double)in[i] * in[i];
    }
    atomicAdd(&exact->sum, mine.sum);
    atomicAdd(&exact->squares, mine.squares);
}

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0];
    float *in = random_reals<float>(n, 1, data);
    Exact *exact = (Exact *)case_alloc(sizeof(Exact));
    REQUIRE(cudaMemset(exact, 0, sizeof(Exact)));
    exact_sum<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, n, exact);

    scratch = case_alloc(SCRATCH_BYTES);
    problem->input[0] = in;
    problem->expected = exact;
    problem->output_bytes = sizeof(float);
    problem->work = (double)(n * sizeof(float));
}

/* Terms of random sign keep every partial sum near the root of the sum of squares, so rounding
 * errors are measured against that. The tolerance admits an atomic add for every warp. */
static __global__ void compare(const float *out, const Exact *exact, Tally *tally)
{
    double error = fabs(*out - exact->sum) / sqrt(exact->squares);
    tally->wrong = !(error <= 1e-3);
    tally->mean_square_error = error * error;
}

static void check(const Problem *problem, Tally *tally)
{
    compare<<<1, 1>>>((const float *)problem->output, (const Exact *)problem->expected, tally);
}

static const Case cases[] = {ARRAY_CASES, {}};

const Workload workload = {
    LIMIT_MEMORY,
    cases,
    "cub::DeviceReduce",
    (EntryPoint)cub_sum,
    prepare,
    call_on_array<float, float>,
    check,
};
