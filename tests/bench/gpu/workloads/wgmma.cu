/* Halves in and out, with float sums. b is given transposed, and n and k are multiples of 8. */
#include "transposed.cuh"

static const Case cases[] = {
    SQUARE_CASES,
    {"3001 x 5000 x 2008", {3001, 5000, 2008}, DATA_UNIFORM},
    {"1531 x 2776 x 3336", {1531, 2776, 3336}, DATA_UNIFORM},
    {"6151 x 1912 x 1288", {6151, 1912, 1288}, DATA_UNIFORM},
    {"4507 x 7208 x 3592", {4507, 7208, 3592}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP16,        cases,
    "cublasGemmEx",           IF_CUBLAS(blas_gemm),
    prepare_transposed<half>, call_matmul<half, half>,
    check_matmul<half>,
};
