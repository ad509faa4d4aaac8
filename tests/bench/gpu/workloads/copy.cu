/* Copying a matrix of floats. */
#include "matrix.cuh"

static void runtime_copy(const float *in, float *out, int rows, int cols)
{
    REQUIRE(cudaMemcpyAsync(out, in, sizeof(float) * rows * cols, cudaMemcpyDeviceToDevice));
}

static const Case cases[] = {MATRIX_CASES, {"9001 x 15004", {9001, 15004}, DATA_UNIFORM}, {}};

const Workload workload = {
    LIMIT_MEMORY,   cases,          "cudaMemcpy",        (EntryPoint)runtime_copy,
    prepare_matrix, call_on_matrix, check_matrix<false>,
};
