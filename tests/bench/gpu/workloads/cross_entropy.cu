/* The cross-entropy loss of each row and its gradient. The output holds gradients, then losses. */
#include "rows.cuh"

static __global__ void work_out(const float *logits, int *labels, Expected *out, size_t rows,
                                size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        size_t label = random_bits(row, 2) % cols;
        double sum = sum_of_exponentials(&logits[row * cols], cols);
        FOR_EACH_COLUMN (col, cols) {
            double logit = logits[row * cols + col], share = exp(logit) / sum;
            out[row * cols + col] = col == label ? expect(share - 1, 1) : expect(share, share);
            if (col == label) {
                labels[row] = (int)label;
                out[rows * cols + row] = expect(log(sum) - logit, 1);
            }
        }
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1];
    float *logits = random_reals<float>(rows * cols, 1, data);
    int *labels = (int *)case_alloc(rows * sizeof(int));
    Expected *out = expect_reals<float>(problem, rows * cols + rows);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(logits, labels, out, rows, cols);
    set_inputs(problem, logits, labels);
    problem->work = 2.0 * sizeof(float) * rows * cols;
}

static void call(EntryPoint entry, const Problem *p)
{
    int rows = p->size[0], cols = p->size[1];
    float *gradients = (float *)p->output, *losses = gradients + rows * cols;
    call_with(entry, p->input[0], p->input[1], losses, gradients, rows, cols);
}

const Workload workload = {
    LIMIT_MEMORY, row_cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
