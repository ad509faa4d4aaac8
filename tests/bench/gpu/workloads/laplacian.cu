/* A five-point stencil over a matrix of floats, by at most one block for each multiprocessor. */
#include "matrix.cuh"

static void call(EntryPoint entry, const Problem *p)
{
    static const int blocks = device_attribute(cudaDevAttrMultiProcessorCount);
    call_with(entry, p->input[0], p->output, p->size[0], p->size[1], blocks);
}

static __global__ void compare_stencil(const float *in, const float *out, size_t rows, size_t cols,
                                       Tally *tally)
{
    FOR_EACH_INDEX (i, rows * cols) {
        size_t row = i / cols, col = i % cols;
        float expected = (row > 0 ? in[i - cols] : 0) + (row + 1 < rows ? in[i + cols] : 0) +
                         (col > 0 ? in[i - 1] : 0) + (col + 1 < cols ? in[i + 1] : 0) - 4 * in[i];
        if (!(fabsf(out[i] - expected) <= 0x1p-18f))
            atomicAdd(&tally->wrong, 1);
    }
}

static void check(const Problem *problem, Tally *tally)
{
    compare_stencil<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const float *)problem->input[0],
                                                     (const float *)problem->output,
                                                     problem->size[0], problem->size[1], tally);
}

static const Case cases[] = {MATRIX_CASES, {"9001 x 15004", {9001, 15004}, DATA_UNIFORM}, {}};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare_matrix, call, check,
};
