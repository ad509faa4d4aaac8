/* The softmax of each row of a matrix of floats. */
#include "rows.cuh"

static __global__ void work_out(const float *in, Expected *out, size_t rows, size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        double sum = sum_of_exponentials(&in[row * cols], cols);
        FOR_EACH_COLUMN (col, cols) {
            double share = exp((double)in[row * cols + col]) / sum;
            out[row * cols + col] = expect(share, share);
        }
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1];
    float *in = random_reals<float>(rows * cols, 1, data);
    Expected *out = expect_reals<float>(problem, rows * cols);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, out, rows, cols);
    problem->input[0] = in;
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->output, p->size[0], p->size[1]);
}

const Workload workload = {
    LIMIT_MEMORY, row_cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
