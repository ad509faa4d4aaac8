/* The k largest of an array of floats, in any order. The peer sorts them all. */
#include "array.cuh"

#include <cub/device/device_radix_sort.cuh>

static float *sorted;
static size_t scratch_bytes;

static void sort_falling(const float *in, float *out, int n)
{
    REQUIRE(cub::DeviceRadixSort::SortKeysDescending(scratch, scratch_bytes, in, out, n));
}

static void cub_sort(const float *in, int n, float *out, int k)
{
    sort_falling(in, sorted, n);
    REQUIRE(cudaMemcpyAsync(out, sorted, k * sizeof(float), cudaMemcpyDeviceToDevice));
}

static void prepare(Problem *problem, Data data)
{
    int n = problem->size[0], k = problem->size[1];
    float *in = random_reals<float>(n, 1, data);
    sorted = (float *)case_alloc(n * sizeof(float));
    scratch = NULL; /* which asks for its size */
    sort_falling(in, sorted, n);
    scratch = case_alloc(scratch_bytes);

    problem->input[0] = in;
    problem->output_bytes = k * sizeof(float);
    problem->expected = case_alloc(problem->output_bytes);
    cub_sort(in, n, (float *)problem->expected, k);
    problem->work = (double)(n * sizeof(float));
}

static void call(EntryPoint entry, const Problem *problem)
{
    call_with(entry, (const float *)problem->input[0], problem->size[0], (float *)problem->output,
              problem->size[1]);
}

static void check(const Problem *problem, Tally *tally)
{
    Problem in_order = *problem;
    in_order.output = sorted;
    sort_falling((const float *)problem->output, sorted, problem->size[1]);
    check_exactly<float>(&in_order, tally);
}

static const Case cases[] = {
    {"1000 of 2^26", {1 << 26, 1000}, DATA_UNIFORM},
    {"50 of 50257", {50257, 50}, DATA_UNIFORM},
    {"10^6 of 100000007", {100000007, 1000000}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cub::DeviceRadixSort", (EntryPoint)cub_sort, prepare, call, check,
};
