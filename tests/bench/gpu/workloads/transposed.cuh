/* What the products share whose b is given transposed, and whose results are halves. */
#ifndef WARPSCHOOL_TRANSPOSED_CUH
#define WARPSCHOOL_TRANSPOSED_CUH

#include "matmul.cuh"

// clang-format off
#define SQUARE_CASES                                          \
    {"4096 x 4096 x 4096", {4096, 4096, 4096}, DATA_UNIFORM}, \
    {"1024 x 1024 x 1024", {1024, 1024, 1024}, DATA_UNIFORM}, \
    {"8192 x 8192 x 8192", {8192, 8192, 8192}, DATA_UNIFORM}
// clang-format on

#ifdef HAVE_CUBLAS
static inline void blas_gemm(const half *a, const half *bt, half *c, int m, int n, int k)
{
    require_blas(cublasGemmEx(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &ONE, bt, CUDA_R_16F, k, a,
                              CUDA_R_16F, k, &ZERO, c, CUDA_R_16F, n, CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
}
#endif

template <typename In> __global__ void transpose(const In *in, In *out, size_t rows, size_t cols)
{
    FOR_EACH_INDEX (i, rows * cols)
        out[i % cols * rows + i / cols] = in[i];
}

template <typename In> void prepare_transposed(Problem *problem, Data data)
{
    prepare_matmul<In, half>(problem, data);
    size_t n = problem->size[1], k = problem->size[2];
    In *bt = (In *)case_alloc(n * k * sizeof(In));
    transpose<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const In *)problem->input[1], bt, k, n);
    problem->input[1] = bt;
}

#endif
