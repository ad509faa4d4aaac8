/* The sum of many waves at many places. A wave counts as nine operations, however they are done. */
#include "each_element.cuh"

#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

static const float FALLOFF = 1.3f;

template <typename Real> struct Heard {
    const float *microphones, *speakers;
    int count;
    Real falloff;

    __device__ Real operator()(size_t i) const
    {
        Real x = microphones[i], sum = 0;
        for (int s = 0; s < count; s++) {
            Real along = x - speakers[s], r = sqrt(along * along + 1);
            sum += sin(6 * r) / pow(r, falloff);
        }
        return sum;
    }
};

static void thrust_exact(const float *microphones, const float *speakers, float *heard, int n,
                         int count, float falloff)
{
    thrust::tabulate(thrust::cuda::par_nosync, heard, heard + n,
                     Heard<float>{microphones, speakers, count, falloff});
}

static void prepare(Problem *problem, Data data)
{
    size_t n = problem->size[0], count = problem->size[1];
    problem->input[0] = random_reals<float>(n, 1, data);
    problem->input[1] = random_reals<float>(count, 2, data);
    problem->output_bytes = n * sizeof(float);
    problem->work = 9.0 * (double)(n * count);
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((decltype(&thrust_exact))entry)((const float *)problem->input[0],
                                     (const float *)problem->input[1], (float *)problem->output,
                                     problem->size[0], problem->size[1], FALLOFF);
}

static void check(const Problem *problem, Tally *tally)
{
    Heard<double> heard = {(const float *)problem->input[0], (const float *)problem->input[1],
                           problem->size[1], FALLOFF};
    check_each<float>(problem, heard, 1e-4 * heard.count, 0, tally);
}

static const Case cases[] = {
    {"10,000,000 places, 64 waves", {10000000, 64}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_FP32, cases, "thrust::tabulate, exact floats", (EntryPoint)thrust_exact, prepare,
    call,       check};
