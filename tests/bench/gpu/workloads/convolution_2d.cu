/* A 7 x 7 filter over an image of floats. */
#include "reals.cuh"

enum { RADIUS = 3, SIDE = 2 * RADIUS + 1 };

static __global__ void work_out(const float *image, const float *filter, Expected *out, int height,
                                int width)
{
    FOR_EACH_INDEX (i, (size_t)height * width) {
        int y = (int)i / width, x = (int)i % width;
        Sum sum;
        for (int tap = 0; tap < SIDE * SIDE; tap++) {
            int row = y + tap / SIDE - RADIUS, col = x + tap % SIDE - RADIUS;
            if (row >= 0 && row < height && col >= 0 && col < width)
                sum.add((double)filter[tap] * image[row * width + col]);
        }
        out[i] = expect(sum.value, sum.magnitude);
    }
}

static void prepare(Problem *problem, Data data)
{
    int height = problem->size[0], width = problem->size[1];
    float *image = random_reals<float>((size_t)height * width, 1, data);
    float *filter = random_reals<float>(SIDE * SIDE, 2, data);
    Expected *out = expect_reals<float>(problem, (size_t)height * width);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(image, filter, out, height, width);
    set_inputs(problem, image, filter);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->output, p->size[0], p->size[1]);
}

static const Case cases[] = {
    {"8192 x 8192", {8192, 8192}, DATA_UNIFORM},
    {"1080 x 1920", {1080, 1920}, DATA_UNIFORM},
    {"5001 x 9003", {5001, 9003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
