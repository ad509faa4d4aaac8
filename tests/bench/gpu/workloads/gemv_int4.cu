/* A matrix of 4-bit weights, with a scale for each group of them, times a vector of floats. */
#include "rows.cuh"

#include <cuda_fp16.h>

enum { PER_WORD = 8, GROUP = 128 };

static __global__ void fill(unsigned *weights, size_t words)
{
    FOR_EACH_INDEX (i, words)
        weights[i] = random_bits(i, 1);
}

static __global__ void work_out(const unsigned *weights, const half *scales, const float *x,
                                Expected *y, size_t rows, size_t cols)
{
    FOR_EACH_ROW (row, rows) {
        auto term = [&](size_t col) {
            size_t i = row * cols + col;
            int code = weights[i / PER_WORD] >> 4 * (i % PER_WORD) & 15;
            return (code - 8.0) * (float)scales[i / GROUP] * x[col];
        };
        double squares = sum_over_row(cols, [&](size_t col) { return term(col) * term(col); });
        y[row] = expect(sum_over_row(cols, term), sqrt(squares));
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], cols = problem->size[1], count = rows * cols;
    unsigned *weights = (unsigned *)case_alloc(count / PER_WORD * sizeof(unsigned));
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(weights, count / PER_WORD);
    half *scales = random_reals<half>(count / GROUP, 2, data);
    float *x = random_reals<float>(cols, 3, data);
    Expected *y = expect_reals<float>(problem, rows);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(weights, scales, x, y, rows, cols);
    set_inputs(problem, weights, scales, x);
    problem->work = (double)(count / PER_WORD * sizeof(unsigned) + count / GROUP * sizeof(half));
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->output, p->size[0], p->size[1]);
}

static const Case cases[] = {
    {"28672 x 8192", {28672, 8192}, DATA_UNIFORM},
    {"4096 x 4096", {4096, 4096}, DATA_UNIFORM},
    {"50257 x 1664", {50257, 1664}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
