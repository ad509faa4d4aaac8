/* Negative elements become zero. */
#include "each_element.cuh"

struct Rectified {
    const float *in;

    __device__ double operator()(size_t i) const
    {
        return fmaxf(in[i], 0);
    }
};

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0];
    problem->input[0] = random_reals<float>(n, 1, data);
    problem->output_bytes = n * sizeof(float);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const float *, float *, int))entry)((const float *)problem->input[0],
                                                   (float *)problem->output, problem->size[0]);
}

static void check(const Problem *problem, Tally *tally)
{
    check_each<float>(problem, Rectified{(const float *)problem->input[0]}, 0, 0, tally);
}

static const Case cases[] = {
    {"100,000,003 elements", {100000003}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check};
