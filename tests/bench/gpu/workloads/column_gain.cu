/* Each column of an image, times a polynomial of its place. */
#include "each_element.cuh"

enum { TERMS = 256 };

struct Corrected {
    const float *in, *terms;
    int cols;

    __device__ double operator()(size_t i) const
    {
        double gain = 0, x = (double)(i % cols) / cols;
        for (int k = TERMS - 1; k >= 0; k--)
            gain = gain * x + terms[k];
        return in[i] * gain;
    }
};

static void prepare(Problem *problem, Data data)
{
    size_t pixels = (size_t)problem->size[0] * problem->size[1];
    problem->input[0] = random_reals<float>(pixels, 1, data);
    problem->input[1] = random_between(TERMS, 2, 0, 1);
    problem->output_bytes = pixels * sizeof(float);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const float *, const float *, float *, int, int))entry)(
        (const float *)problem->input[0], (const float *)problem->input[1],
        (float *)problem->output, problem->size[0], problem->size[1]);
}

static void check(const Problem *problem, Tally *tally)
{
    Corrected corrected = {(const float *)problem->input[0], (const float *)problem->input[1],
                           problem->size[1]};
    check_each<float>(problem, corrected, 0, 1e-4, tally);
}

static const Case cases[] = {
    {"50000 x 2048", {50000, 2048}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check};
