// A routine of each family in cuBLAS, with padded, strided and transposed arrays.
// with: -lcublas
#include "arrays.h"

#include <cublas_v2.h>

static cublasHandle_t h;
static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
static const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
static const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
static const cublasDiagType_t UNIT = CUBLAS_DIAG_UNIT, FULL = CUBLAS_DIAG_NON_UNIT;
static const float two = 2, three = 3, zero = 0;

// The call has arrays a and b of one type, and c, which is shown, of another.
#define TRY_AS(In, Part, Out, OutPart, name, ...)                    \
    {                                                                \
        In *a = (In *)numbers<Part>(1), *b = (In *)numbers<Part>(2); \
        Out *c = (Out *)numbers<OutPart>(3);                         \
        CHECK(cublas##name(h, __VA_ARGS__));                         \
        show(#name, (OutPart *)c);                                   \
        CHECK(cudaFree(a) || cudaFree(b) || cudaFree(c));            \
    }
#define TRY(...) TRY_AS(float, float, float, float, __VA_ARGS__)
#define TRY_DOUBLE(...) TRY_AS(double, double, double, double, __VA_ARGS__)
#define TRY_COMPLEX(...) TRY_AS(cuComplex, float, cuComplex, float, __VA_ARGS__)

static void level_1()
{
    float *x = numbers<float>(1), *y = numbers<float>(2), r;
    cuComplex z, i = {1, 2};
    int at;
    int64_t wide_at;
    CHECK(cublasSdot(h, 50, x, 2, y, -3, &r));
    printf("dot %g\n", r);
    CHECK(cublasSasum(h, 50, x, 3, &r));
    printf("asum %g\n", r);
    CHECK(cublasSnrm2(h, 50, x, 1, &r));
    printf("nrm2 %.3f\n", r);
    CHECK(cublasScnrm2(h, 50, (cuComplex *)x, 1, &r));
    printf("complex nrm2 %.3f\n", r);
    CHECK(cublasCdotc(h, 50, (cuComplex *)x, 1, (cuComplex *)y, 2, &z));
    printf("dotc %g %g\n", z.x, z.y);
    CHECK(cublasIsamax(h, 50, x + 1, 1, &at) || cublasIsamin_64(h, 50, y, 1, &wide_at));
    printf("amax %d, amin %d\n", at, (int)wide_at);
    CHECK(cublasSdot(h, 0, x, 1, y, 1, &r) || cublasIsamax(h, 9, x, -1, &at));
    printf("of nothing %g %d\n", r, at);
    float p = 3, q = 4, cosine, sine, param[5] = {-1, 1, 2, 3, 4};
    CHECK(cublasSrotg(h, &p, &q, &cosine, &sine));
    printf("rotg %.3f %.3f %.3f %.3f\n", p, q, cosine, sine);

    TRY(Saxpy, 40, &two, a, -2, c, 3);
    TRY(Saxpy, 40, &two, a + 1, 0, c, 1);
    TRY(Saxpy, 40, &two, c, 1, c, 1);
    TRY(Sscal, 40, &three, c, 2);
    TRY(Scopy, 40, a, 1, c, -2);
    TRY(Sswap, 40, a, 3, c, 1);
    TRY(Srot, 40, a, 1, c, 2, &two, &three);
    TRY(Srotm, 40, a, 1, c, 2, param);
    TRY_COMPLEX(Caxpy, 40, &i, a, 1, c, 2);
    TRY_COMPLEX(Csscal, 40, &two, c, 2);
    TRY_AS(__half, __half, __half, __half, AxpyEx, 40, &two, CUDA_R_32F, a, CUDA_R_16F, 1, c,
           CUDA_R_16F, 2, CUDA_R_32F);
    CHECK(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
    TRY(Sdot, 50, a, 1, b, 1, c + 5);
    TRY(Sgemv, N, 5, 7, a + 1, a, 6, b, 1, b + 2, c, 1);
    CHECK(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
}

static void level_2()
{
    const cuComplex i = {1, 2};
    const double half = 0.5;
    TRY(Sgemv, N, 5, 7, &two, a, 6, b, 2, &three, c, 3);
    TRY(Sgemv, T, 5, 7, &two, a, 6, b, -2, &zero, c, 1);
    TRY(Sgbmv, N, 6, 7, 1, 2, &two, a, 5, b, 1, &three, c, 1);
    TRY(Ssymv, UPPER, 7, &two, a, 9, b, 1, &three, c, 1);
    TRY(Ssbmv, LOWER, 7, 2, &two, a, 4, b, 1, &three, c, 1);
    TRY(Sspmv, LOWER, 7, &two, a, b, 1, &three, c, 1);
    TRY(Strmv, UPPER, T, FULL, 7, a, 8, c, 2);
    TRY(Strsv, LOWER, N, UNIT, 6, a, 8, c, 1);
    TRY(Stbmv, UPPER, N, UNIT, 7, 2, a, 3, c, 1);
    TRY(Stpsv, UPPER, T, UNIT, 5, a, c, 1);
    TRY(Sger, 5, 7, &two, a, 1, b, 2, c, 6);
    TRY(Ssyr, LOWER, 7, &two, a, 1, c, 8);
    TRY(Sspr2, UPPER, 7, &two, a, 1, b, 1, c);
    TRY(SgemvStridedBatched, T, 5, 7, &two, a, 6, 50, b, 1, 0, &three, c, 1, 10, 3);
    TRY_DOUBLE(Dgemv, T, 5, 7, &half, a, 6, b, 1, &half, c, 1);
    TRY_COMPLEX(Cgemv, H, 5, 7, &i, a, 6, b, 1, &i, c, 1);
    TRY_COMPLEX(Chemv, LOWER, 7, &i, a, 8, b, 1, &i, c, 1);
    TRY_COMPLEX(Cgerc, 5, 7, &i, a, 1, b, 1, c, 6);
    TRY_COMPLEX(Cher, UPPER, 7, &two, a, 1, c, 8);
}

static void level_3()
{
    const cuComplex i = {1, 2};
    const cuDoubleComplex j = {2, -1};
    const __half half_two = 2.0f;
    const int whole = 1;
    TRY(Sgemm, N, N, 5, 7, 9, &two, a, 6, b, 10, &three, c, 8);
    TRY(Sgemm, T, N, 5, 7, 9, &two, a, 9, b, 10, &zero, c, 5);
    TRY(Sgemm_64, N, T, 5, 7, 9, &two, a, 6, b, 7, &three, c, 8);
    TRY(Sgemm, N, N, 5, 7, 0, &two, a, 6, b, 1, &three, c, 8);
    TRY(Ssymm, RIGHT, LOWER, 5, 7, &two, a, 8, b, 6, &three, c, 5);
    TRY(Ssyrk, UPPER, T, 5, 7, &two, a, 8, &three, c, 6);
    TRY(Ssyr2k, LOWER, N, 5, 7, &two, a, 5, b, 6, &zero, c, 6);
    TRY(Strmm, LEFT, UPPER, N, FULL, 5, 7, &two, a, 6, b, 5, c, 8);
    TRY(Strmm, RIGHT, LOWER, T, UNIT, 5, 7, &two, a, 7, c, 8, c, 8);
    TRY(Strsm, LEFT, LOWER, N, UNIT, 5, 7, &two, a, 6, c, 8);
    TRY(Sgeam, T, N, 5, 7, &two, a, 8, &three, b, 6, c, 5);
    TRY(Sgeam, T, N, 5, 7, &two, a, 8, &zero, NULL, 5, c, 5);
    TRY(Sgeam, N, T, 5, 7, &two, c, 6, &three, b, 7, c, 6);
    TRY(Sdgmm, LEFT, 5, 7, a, 6, b, 2, c, 5);
    TRY(Sdgmm, RIGHT, 5, 7, a, 6, b, 1, c, 5);
    TRY(SgemmStridedBatched, N, T, 5, 7, 4, &two, a, 5, 20, b, 7, 0, &three, c, 6, 50, 4);
    TRY_COMPLEX(Cgemm, H, T, 5, 7, 9, &i, a, 9, b, 8, &i, c, 6);
    TRY_COMPLEX(Cherk, LOWER, H, 5, 7, &two, a, 8, &three, c, 6);
    TRY_COMPLEX(Cgeam, H, T, 5, 7, &i, a, 8, &i, b, 7, c, 5);
    TRY_AS(cuDoubleComplex, double, cuDoubleComplex, double, Zhemm, LEFT, UPPER, 5, 7, &j, a, 5, b,
           6, &j, c, 5);
    TRY_AS(__half, __half, __half, __half, Hgemm, N, T, 8, 6, 9, &half_two, a, 8, b, 6, &half_two,
           c, 8);
    TRY_AS(__half, __half, float, float, GemmEx, T, N, 8, 6, 9, &two, a, CUDA_R_16F, 9, b,
           CUDA_R_16F, 10, &three, c, CUDA_R_32F, 8, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    TRY_AS(__nv_bfloat16, __nv_bfloat16, float, float, GemmStridedBatchedEx, N, N, 8, 6, 4, &two, a,
           CUDA_R_16BF, 8, 32, b, CUDA_R_16BF, 4, 24, &zero, c, CUDA_R_32F, 8, 48, 3,
           CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    TRY_AS(int8_t, int8_t, int, int, GemmEx, T, N, 8, 8, 16, &whole, a, CUDA_R_8I, 16, b, CUDA_R_8I,
           16, &whole, c, CUDA_R_32I, 8, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
}

static double **list_of(double *first)
{
    double *host[] = {first + 200, first, first + 100}, **device;
    CHECK(cudaMalloc(&device, sizeof host));
    CHECK(cublasSetVector(3, sizeof *host, host, 1, device, 1));
    return device;
}

static void batches()
{
    const double half = 0.5;
    TRY_DOUBLE(DgemmBatched, N, T, 5, 7, 4, &half, list_of(a), 5, list_of(b), 7, &half, list_of(c),
               6, 3);
    double *a = numbers<double>(4), *b = numbers<double>(2), *c = numbers<double>(3), noise[COUNT];
    for (int i = 0; i < COUNT; i++)
        noise[i] = sin(i * i);
    int *pivots = numbers<int>(1), *info = numbers<int>(2), host_info = -1;
    CHECK(cublasSetVector(COUNT, sizeof *a, noise, 1, a, 1));
    CHECK(cublasDmatinvBatched(h, 4, list_of(a), 5, list_of(c), 4, info, 3));
    show("matinv", c);
    CHECK(cublasDgetrfBatched(h, 4, list_of(a), 5, pivots, info, 3));
    show("getrf", a), show("its pivots", pivots), show("its info", info);
    CHECK(cublasDgetrsBatched(h, T, 4, 2, list_of(a), 5, pivots, list_of(b), 6, &host_info, 3));
    show(host_info ? "no getrs" : "getrs", b);
    CHECK(cublasDgetriBatched(h, 4, list_of(a), 5, pivots, list_of(c), 7, info, 3));
    show("getri", c);
    CHECK(cublasDgetrfBatched(h, 4, list_of(a + 30), 4, NULL, info, 3));
    show("getrf without pivots", a);
}

static void copies_and_graphs()
{
    float *x = numbers<float>(1), *y = numbers<float>(2), host[24] = {0};
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cublasGetMatrix(3, 4, sizeof *x, x, 5, host, 6));
    CHECK(cudaStreamCreate(&stream) || cublasSetStream(h, stream));
    CHECK(cublasSetVectorAsync(8, sizeof *y, host, 3, y, 2, stream));
    float alpha = 2; // a graph keeps the value that it had
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cublasSaxpy(h, 100, &alpha, x, 1, y, 1));
    CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&executable, graph, 0));
    alpha = 5;
    show("captured", y);
    CHECK(cudaGraphLaunch(executable, stream) || cudaGraphLaunch(executable, stream));
    show("launched twice", y);
}

int main()
{
    CHECK(cublasCreate(&h));
    level_1();
    level_2();
    level_3();
    batches();
    copies_and_graphs();
    return cublasDestroy(h);
}
