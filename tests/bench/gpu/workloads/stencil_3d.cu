/* A seven-point stencil on a volume of floats. */
#include "reals.cuh"

/* The two neighbours along an axis of this length, whose cells are a stride apart. */
static __device__ double neighbours(const float *in, size_t i, size_t stride, size_t length)
{
    size_t place = i / stride % length;
    return (place > 0 ? in[i - stride] : 0.0) + (place + 1 < length ? in[i + stride] : 0);
}

static __global__ void work_out(const float *in, size_t depth, size_t height, size_t width,
                                Expected *out)
{
    FOR_EACH_INDEX (i, depth * height * width) {
        double around = neighbours(in, i, 1, width) + neighbours(in, i, width, height) +
                        neighbours(in, i, height * width, depth);
        out[i] = expect(0.25 * in[i] + 0.125 * around, 1);
    }
}

static void prepare(Problem *problem, Data data)
{
    const int *size = problem->size;
    size_t cells = (size_t)size[0] * size[1] * size[2];
    float *in = random_reals<float>(cells, 1, data);
    set_inputs(problem, in);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, size[0], size[1], size[2],
                                              expect_reals<float>(problem, cells));
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    call_with(entry, problem->input[0], problem->output, problem->size[0], problem->size[1],
              problem->size[2]);
}

static const Case cases[] = {
    {"512 x 512 x 512", {512, 512, 512}, DATA_UNIFORM},
    {"128 x 128 x 128", {128, 128, 128}, DATA_UNIFORM},
    {"301 x 703 x 505", {301, 703, 505}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "device copy",     device_copy,
                           prepare,      call,  check_reals<float>};
