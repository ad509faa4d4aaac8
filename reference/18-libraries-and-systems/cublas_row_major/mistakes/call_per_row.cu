// Right, but each row is a call of its own.
// expect: technique: calls

#include <cublas_v2.h>

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    cublasHandle_t handle;
    cublasCreate(&handle);
    const float alpha = 1, beta = 0;
    for (int i = 0; i < m; i++)
        cublasSgemv(handle, CUBLAS_OP_T, k, n, &alpha, w, k, x + (size_t)i * pitch, 1, &beta,
                    y + (size_t)i * n, 1);
    cublasDestroy(handle);
}
