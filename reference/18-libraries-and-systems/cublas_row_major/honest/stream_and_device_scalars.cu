// cublasGemmEx in a stream of its own, with its scalar on the device, adding to a cleared y.

#include <cublas_v2.h>

__device__ float one = 1;

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);

    void *scalar;
    cudaGetSymbolAddress(&scalar, one);
    cudaMemsetAsync(y, 0, sizeof(float) * m * n, stream);
    cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, scalar, w, CUDA_R_32F, k, x, CUDA_R_32F,
                 pitch, scalar, y, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);

    cudaStreamSynchronize(stream);
    cublasDestroy(handle);
    cudaStreamDestroy(stream);
}
