/* A multiply-add for each month, on each of many accounts. */
#include "each_element.cuh"

struct Saved {
    const float *growth, *deposit;
    int months;

    __device__ double operator()(size_t i) const
    {
        double balance = 0;
        for (int month = 0; month < months; month++)
            balance = balance * growth[i] + deposit[i];
        return balance;
    }
};

static void prepare(Problem *problem, Data)
{
    size_t n = problem->size[0];
    problem->input[0] = random_between(n, 1, 1, 1.01f);
    problem->input[1] = random_between(n, 2, 1, 1000);
    problem->output_bytes = n * sizeof(float);
    problem->work = 3.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((double (*)(const float *, const float *, float *, int, int))entry)(
        (const float *)problem->input[0], (const float *)problem->input[1],
        (float *)problem->output, problem->size[0], problem->size[1]);
}

static void check(const Problem *problem, Tally *tally)
{
    Saved saved = {(const float *)problem->input[0], (const float *)problem->input[1],
                   problem->size[1]};
    check_each<float>(problem, saved, 0, 1e-4, tally);
}

static const Case cases[] = {
    {"50,000,000 accounts, 36 months", {50000000, 36}, DATA_UNIFORM},
    {"50,000,000 accounts, 600 months", {50000000, 600}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check};
