/* Halves in and out, with float sums. b is given transposed, and n and k are multiples of 8. */
#include "transposed.cuh"

static const Case cases[] = {
    SQUARE_CASES,
    {"3001 x 5000 x 2008", {3001, 5000, 2008}, DATA_UNIFORM},
    {"2049 x 2056 x 2056", {2049, 2056, 2056}, DATA_UNIFORM},
    {"3333 x 1208 x 6008", {3333, 1208, 6008}, DATA_UNIFORM},
    {"1203 x 4360 x 2904", {1203, 4360, 2904}, DATA_UNIFORM},
    {"1531 x 2776 x 3336", {1531, 2776, 3336}, DATA_UNIFORM},
    {"1777 x 1784 x 4104", {1777, 1784, 4104}, DATA_UNIFORM},
    {"2711 x 3112 x 1480", {2711, 3112, 1480}, DATA_UNIFORM},
    {"5417 x 872 x 3080", {5417, 872, 3080}, DATA_UNIFORM},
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
