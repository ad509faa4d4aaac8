// cuBLAS sees the transpose of each row-major matrix. So it is asked for the transpose of y, which
// is w * transpose(x): it turns w back, and takes x as it finds it.

#include <cublas_v2.h>
#include <stdio.h>

static void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
}

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    static cublasHandle_t handle; // slow to make, so it is kept
    if (!handle)
        check(cublasCreate(&handle));

    // Each leading dimension is the distance between that matrix's rows.
    const float alpha = 1, beta = 0;
    check(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &alpha, w, k, x, pitch, &beta, y,
                      n));
}
