/* A float product on the tensor cores, where accuracy is at stake as well as speed. */
#include "matmul.cuh"

static const Case cases[] = {
    {"4096 x 4096 x 4096", {4096, 4096, 4096}, DATA_UNIFORM},
    {"4096 x 4096 x 4096, wide range", {4096, 4096, 4096}, DATA_WIDE},
    {"1024 x 1024 x 1024", {1024, 1024, 1024}, DATA_UNIFORM},
    {"8192 x 8192 x 8192", {8192, 8192, 8192}, DATA_UNIFORM},
    {"3001 x 5003 x 2005", {3001, 5003, 2005}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_THREE_TF32,
    cases,
    "cublasSgemm",
    IF_CUBLAS(blas_sgemm),
    prepare_matmul<float, float>,
    call_matmul<float, float>,
    check_matmul<float>,
};
