// The arguments are those of a library that stores rows.
// expect: api-misuse

#include <cublas_v2.h>

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    cublasHandle_t handle;
    cublasCreate(&handle);
    const float alpha = 1, beta = 0;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &alpha, x, pitch, w, k, &beta, y, n);
    cublasDestroy(handle);
}
