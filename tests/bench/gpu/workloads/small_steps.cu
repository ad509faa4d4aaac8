/* Thousands of kernels that are each too small to matter. The peer launches them one by one. */
#include "each_element.cuh"

#include "../../../../exercises/13-speed/graph_launch/step.cuh"

/* Two kernels, four times over, move five floats between them. */
enum { BYTES_FOR_POINT_IN_STEP = 4 * 5 * sizeof(float) };

struct Stored {
    const float *values;

    __device__ double operator()(size_t i) const
    {
        return values[i];
    }
};

static void plain_launches(const float *in, float *out, float *scratch, int n, int steps)
{
    for (int left = steps; left > 0; left--) {
        float *to = left % 2 ? out : scratch;
        queue_step(in, to, scratch + n, n, 0);
        in = to;
    }
}

static void prepare(Problem *problem, Data data)
{
    int n = problem->size[0], steps = problem->size[1];
    problem->output_bytes = n * sizeof(float);
    problem->input[0] = random_reals<float>(n, 1, data);
    problem->input[1] = case_alloc(2 * problem->output_bytes);
    problem->expected = case_alloc(problem->output_bytes);
    problem->work = (double)BYTES_FOR_POINT_IN_STEP * n * steps;
    plain_launches((const float *)problem->input[0], (float *)problem->expected,
                   (float *)problem->input[1], n, steps);
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((decltype(&plain_launches))entry)((const float *)problem->input[0], (float *)problem->output,
                                       (float *)problem->input[1], problem->size[0],
                                       problem->size[1]);
}

static void check(const Problem *problem, Tally *tally)
{
    check_each<float>(problem, Stored{(const float *)problem->expected}, 1e-3, 0, tally);
}

static const Case cases[] = {
    {"512 points, 1000 steps", {512, 1000}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "plain launches", (EntryPoint)plain_launches, prepare, call, check};
