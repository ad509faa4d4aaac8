/* Halves in, floats out, with sizes that are multiples of 16. */
#include "matmul.cuh"

#ifdef HAVE_CUBLAS
static void blas_gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    require_blas(cublasGemmEx(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &ONE, b, CUDA_R_16F, n, a,
                              CUDA_R_16F, k, &ZERO, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
}
#endif

static const Case cases[] = {
    {"4096 x 4096 x 4096", {4096, 4096, 4096}, DATA_UNIFORM},
    {"1024 x 1024 x 1024", {1024, 1024, 1024}, DATA_UNIFORM},
    {"8192 x 8192 x 8192", {8192, 8192, 8192}, DATA_UNIFORM},
    {"2992 x 5008 x 2000", {2992, 5008, 2000}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP16,
    cases,
    "cublasGemmEx",
    IF_CUBLAS(blas_gemm),
    prepare_matmul<half, float>,
    call_matmul<half, float>,
    check_matmul<float>,
};
