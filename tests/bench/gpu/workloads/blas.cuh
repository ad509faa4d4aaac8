/* cuBLAS, where configure found it. Its matrices are column-major, so the wrappers ask it for the
 * transposed product, which is the row-major one. */
#ifndef WARPSCHOOL_BLAS_CUH
#define WARPSCHOOL_BLAS_CUH

#include "../measure.cuh"

#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

#define IF_CUBLAS(function) ((EntryPoint)(function))

static const float ONE = 1, ZERO = 0;

static void require_blas(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return;
    fprintf(stderr, "warpschool: cuBLAS: %s\n", cublasGetStatusString(status));
    exit(2);
}

static cublasHandle_t blas(void)
{
    static cublasHandle_t handle;
    if (!handle)
        require_blas(cublasCreate(&handle));
    return handle;
}

static inline void blas_sgemm(const float *a, const float *b, float *c, int m, int n, int k)
{
    require_blas(
        cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &ONE, b, n, a, k, &ZERO, c, n));
}
#else
#define IF_CUBLAS(function) NULL
#endif

#endif
