/* The gradients of layer normalisation. The output holds d_in, then d_gain, then d_bias. */
#include "rows.cuh"

static __global__ void work_out_rows(const float *d_out, const float *in, const float *gain,
                                     float *means, float *scales, Expected *d_in, size_t rows,
                                     size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        Moments moments = moments_of(&in[row * cols], cols);
        auto normal = [&](size_t col) {
            return (in[row * cols + col] - moments.mean) * moments.scale;
        };
        auto pull = [&](size_t col) { return (double)d_out[row * cols + col] * gain[col]; };
        double shift = sum_over_row(cols, pull) / cols;
        double stretch =
            sum_over_row(cols, [&](size_t col) { return pull(col) * normal(col); }) / cols;
        FOR_EACH_COLUMN (col, cols)
            d_in[row * cols + col] =
                expect(moments.scale * (pull(col) - shift - normal(col) * stretch), 1);
        means[row] = (float)moments.mean;
        scales[row] = (float)moments.scale;
    }
}

static __global__ void work_out_columns(const float *d_out, const float *in, const float *means,
                                        const float *scales, Expected *d_gain, Expected *d_bias,
                                        size_t rows, size_t cols)
{
    FOR_EACH_INDEX (col, cols) {
        double of_gain = 0, of_bias = 0;
        for (size_t row = 0; row < rows; row++) {
            double gradient = d_out[row * cols + col];
            of_gain += gradient * (in[row * cols + col] - means[row]) * scales[row];
            of_bias += gradient;
        }
        /* The signs are random, so a sum is about the root of its count. */
        d_gain[col] = expect(of_gain, sqrt((double)rows));
        d_bias[col] = expect(of_bias, sqrt((double)rows));
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1];
    float *d_out = random_reals<float>(rows * cols, 1, data);
    float *in = random_reals<float>(rows * cols, 2, data),
          *gain = random_reals<float>(cols, 3, data);
    float *means = (float *)case_alloc(rows * sizeof(float));
    float *scales = (float *)case_alloc(rows * sizeof(float));
    Expected *d_in = expect_reals<float>(problem, (rows + 2) * cols), *d_gain = d_in + rows * cols;
    work_out_rows<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(d_out, in, gain, means, scales, d_in, rows,
                                                   cols);
    work_out_columns<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(d_out, in, means, scales, d_gain,
                                                      d_gain + cols, rows, cols);
    set_inputs(problem, d_out, in, gain, means, scales);
    problem->work = 3.0 * sizeof(float) * rows * cols;
}

static void call(EntryPoint entry, const Problem *p)
{
    int rows = p->size[0], cols = p->size[1];
    float *d_in = (float *)p->output, *d_gain = d_in + rows * cols;
    call_with(entry, p->input[0], p->input[1], p->input[2], p->input[3], p->input[4], d_in, d_gain,
              d_gain + cols, rows, cols);
}

/* Every width is a multiple of 4, so that d_gain and d_bias are aligned as if allocated alone. */
static const Case cases[] = {
    {"16384 x 4096", {16384, 4096}, DATA_UNIFORM},
    {"100000 x 768", {100000, 768}, DATA_UNIFORM},
    {"30011 x 3004", {30011, 3004}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
