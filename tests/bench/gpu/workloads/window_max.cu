/* The largest value in a sliding window. */
#include "each_element.cuh"

struct Largest {
    const float *in;
    int n, radius;

    __device__ double operator()(size_t i) const
    {
        float largest = in[i];
        for (int j = max((int)i - radius, 0); j <= min((int)i + radius, n - 1); j++)
            largest = fmaxf(largest, in[j]);
        return largest;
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
    ((void (*)(const float *, float *, int, int))entry)((const float *)problem->input[0],
                                                        (float *)problem->output, problem->size[0],
                                                        problem->size[1]);
}

static void check(const Problem *problem, Tally *tally)
{
    Largest largest = {(const float *)problem->input[0], problem->size[0], problem->size[1]};
    check_each<float>(problem, largest, 0, 0, tally);
}

static const Case cases[] = {
    {"100,000,000 elements, radius 2", {100000000, 2}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check};
