// With a beta of 1, the product is added to whatever y held.
// expect: uninitialized

#include <cublas_v2.h>

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    cublasHandle_t handle;
    cublasCreate(&handle);
    const float alpha = 1, beta = 1;
    cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &alpha, w, k, x, pitch, &beta, y, n);
    cublasDestroy(handle);
}
