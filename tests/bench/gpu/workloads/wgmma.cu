/* Halves in and out, with float sums. b is given transposed, and n and k are multiples of 8. */
#include "matmul.cuh"

#ifdef HAVE_CUBLAS
static void blas_gemm(const half *a, const half *bt, half *c, int m, int n, int k)
{
    require_blas(cublasGemmEx(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &ONE, bt, CUDA_R_16F, k, a,
                              CUDA_R_16F, k, &ZERO, c, CUDA_R_16F, n, CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
}
#endif

static __global__ void transpose(const half *in, half *out, size_t rows, size_t cols)
{
    FOR_EACH_INDEX (i, rows * cols)
        out[i % cols * rows + i / cols] = in[i];
}

static void prepare(Problem *problem, Data data)
{
    prepare_matmul<half, half>(problem, data);
    size_t n = problem->size[1], k = problem->size[2];
    half *bt = (half *)case_alloc(n * k * sizeof(half));
    transpose<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const half *)problem->input[1], bt, k, n);
    problem->input[1] = bt;
}

static const Case cases[] = {
    {"4096 x 4096 x 4096", {4096, 4096, 4096}, DATA_UNIFORM},
    {"1024 x 1024 x 1024", {1024, 1024, 1024}, DATA_UNIFORM},
    {"8192 x 8192 x 8192", {8192, 8192, 8192}, DATA_UNIFORM},
    {"3001 x 5000 x 2008", {3001, 5000, 2008}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP16,    cases,   "cublasGemmEx",
    IF_CUBLAS(blas_gemm), prepare, call_matmul<half, half>,
    check_matmul<half>,
};
