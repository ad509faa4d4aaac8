/* Transposing a matrix of floats. */
#include "blas.cuh"
#include "matrix.cuh"

#ifdef HAVE_CUBLAS
static void blas_transpose(const float *in, float *out, int rows, int cols)
{
    require_blas(cublasSgeam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &ONE, in, cols, &ZERO,
                             out, rows, out, rows));
}
#endif

static const Case cases[] = {MATRIX_CASES, {"9001 x 15003", {9001, 15003}, DATA_UNIFORM}, {}};

const Workload workload = {
    LIMIT_MEMORY,   cases,          "cublasSgeam",      IF_CUBLAS(blas_transpose),
    prepare_matrix, call_on_matrix, check_matrix<true>,
};
