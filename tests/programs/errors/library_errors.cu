// The statuses of cuBLAS and cuFFT.
// with: -lcublas -lcufft
#include <cublas_v2.h>
#include <cufft.h>
#include <stdio.h>
#include <unistd.h>

// cuBLAS prints complaints of its own.
static FILE *out = fdopen(dup(STDOUT_FILENO), "w");
#define TRY(call) fprintf(out, "%s: %d\n", #call, (int)(call))

int main()
{
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float *a, *b, *c, one = 1, host[64] = {0};
    cudaMalloc(&a, 3 << 12);
    cudaMemset(a, 0, 3 << 12);
    b = a + 1024, c = b + 1024;
    cublasHandle_t h;
    cublasCreate(&h);
    TRY(cublasSgemm(NULL, N, N, 4, 5, 6, &one, a, 4, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, N, N, 4, 5, 6, &one, a, 3, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, T, N, 4, 5, 6, &one, a, 4, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, N, T, 4, 5, 6, &one, a, 4, b, 4, &one, c, 4));
    TRY(cublasSgemm(h, N, N, 4, 5, 6, &one, a, 4, b, 6, &one, c, 3));
    TRY(cublasSgemm(h, N, N, -1, 5, 6, &one, a, 4, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, N, N, 0, 5, 6, &one, a, 0, b, 6, &one, c, 0));
    TRY(cublasSgemm(h, N, N, 0, 5, 6, &one, NULL, 1, NULL, 6, &one, NULL, 1));
    TRY(cublasSgemm(h, N, N, 4, 0, 6, &one, a, 3, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, N, N, 4, 5, 0, &one, a, 4, b, 0, &one, c, 4));
    TRY(cublasSgemm(h, (cublasOperation_t)'N', N, 4, 5, 6, &one, a, 4, b, 6, &one, c, 4));
    TRY(cublasSgemm(h, N, N, 4, 5, 6, NULL, a, 4, b, 6, &one, c, 4));
    TRY(cublasSgemmStridedBatched(h, N, N, 4, 5, 6, &one, a, 4, 0, b, 6, 0, &one, c, 4, 20, -1));
    TRY(cublasSgemmStridedBatched(h, N, N, 4, 5, 6, &one, a, 4, 0, b, 6, 0, &one, c, 4, 20, 0));
    TRY(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, b, CUDA_R_32F, 4, &one, c,
                     CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    TRY(cublasSgemv(h, N, 4, 5, &one, a, 4, b, 0, &one, c, 1));
    TRY(cublasSgemv(h, T, 4, 5, &one, a, 3, b, 1, &one, c, 1));
    TRY(cublasSgemv(h, N, 0, 5, &one, a, 0, b, 1, &one, c, 1));
    TRY(cublasSgeam(h, T, N, 4, 4, &one, c, 4, &one, b, 4, c, 4));
    TRY(cublasSgeam(h, N, N, 0, 4, &one, a, 0, &one, b, 0, c, 0));
    one = 0;
    TRY(cublasSgeam(h, N, N, 4, 5, &one, a, 4, &one, NULL, 1, c, 4));
    TRY(cublasSgeam(h, N, T, 4, 4, &one, a, 4, &one, c, 4, c, 4));
    TRY(cublasSaxpy(h, -1, &one, a, 1, b, 1));
    TRY(cublasSetPointerMode(h, (cublasPointerMode_t)2));
    TRY(cublasSetVector(4, 4, host, 0, a, 1));
    TRY(cublasSetVector(4, 0, host, 1, a, 1));
    TRY(cublasSetVector(0, 4, host, 1, a, 1));
    TRY(cublasSetMatrix(4, 4, 4, host, 3, a, 4));
    TRY(cublasSetMatrix(4, 1, 4, host, 1, a, 1));
    TRY(cublasGetVector(4, 4, c + 1022, 1, host, 1));
    for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        fprintf(out, "%s: %s\n", cublasGetStatusName((cublasStatus_t)status),
                cublasGetStatusString((cublasStatus_t)status));

    cufftHandle plan;
    cufftComplex *z = (cufftComplex *)a;
    int n[] = {4, 4, 4, 4}, narrow[] = {4, 3};
    TRY(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    TRY(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
    TRY(cufftPlan1d(&plan, 8, (cufftType)1, 1));
    TRY(cufftPlanMany(&plan, 4, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    TRY(cufftPlanMany(&plan, 2, n, narrow, 1, 16, n, 1, 16, CUFFT_C2C, 1));
    TRY(cufftPlanMany(&plan, 2, n, n, 0, 16, n, 1, 16, CUFFT_C2C, 1));
    TRY(cufftCreate(&plan));
    TRY(cufftExecC2C(plan, z, z, CUFFT_FORWARD));
    TRY(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
    TRY(cufftExecC2C(plan, z, z, 0));
}
