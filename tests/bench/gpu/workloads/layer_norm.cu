/* Layer normalisation of each row of a matrix of floats. */
#include "rows.cuh"

static __global__ void work_out(const float *in, const float *gain, const float *bias,
                                Expected *out, size_t rows, size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        Moments moments = moments_of(&in[row * cols], cols);
        FOR_EACH_COLUMN (col, cols) {
            double normal = (in[row * cols + col] - moments.mean) * moments.scale;
            out[row * cols + col] = expect(normal * gain[col] + bias[col], 1);
        }
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1];
    float *in = random_reals<float>(rows * cols, 1, data);
    float *gain = random_reals<float>(cols, 2, data), *bias = random_reals<float>(cols, 3, data);
    Expected *out = expect_reals<float>(problem, rows * cols);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, gain, bias, out, rows, cols);
    set_inputs(problem, in, gain, bias);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->output, p->size[0], p->size[1]);
}

const Workload workload = {
    LIMIT_MEMORY, row_cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
