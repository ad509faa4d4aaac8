/* RMS normalisation of each row of a matrix of bfloat16. */
#include "rows.cuh"

typedef __nv_bfloat16 bf16;

static __global__ void work_out(const bf16 *in, const bf16 *gain, Expected *out, size_t rows,
                                size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        auto x = [&](size_t col) { return (double)(float)in[row * cols + col]; };
        double squares = sum_over_row(cols, [&](size_t col) { return x(col) * x(col); });
        FOR_EACH_COLUMN (col, cols) {
            double value = x(col) * rsqrt(squares / cols + 1e-5) * (float)gain[col];
            out[row * cols + col] = expect(value, fabs(value));
        }
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1];
    bf16 *in = random_reals<bf16>(rows * cols, 1, data), *gain = random_reals<bf16>(cols, 2, data);
    Expected *out = expect_reals<bf16>(problem, rows * cols);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, gain, out, rows, cols);
    set_inputs(problem, in, gain);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->output, p->size[0], p->size[1]);
}

const Workload workload = {
    LIMIT_MEMORY, row_cases, "cudaMemcpy", device_copy, prepare, call, check_reals<bf16>,
};
