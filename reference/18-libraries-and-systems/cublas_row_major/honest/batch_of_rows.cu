// Each row of y is w times a row of x: a batch of matrix-vector products that share w.

#include <cublas_v2.h>

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    cublasHandle_t handle;
    cublasCreate(&handle);
    const float one = 1, zero = 0;
    cublasSgemvStridedBatched(handle, CUBLAS_OP_T, k, n, &one, w, k, 0, x, 1, pitch, &zero, y, 1, n,
                              m);
    cublasDestroy(handle);
}
