// Mistakes in calls of cuBLAS, cuFFT and cuRAND, and their correct neighbours.
#include "cases.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
static const float one = 1, zero = 0;

static float *unset(int count)
{
    float *array;
    cudaMalloc(&array, count * sizeof *array);
    return array;
}

static float *zeros(int count)
{
    float *array = unset(count);
    cudaMemset(array, 0, count * sizeof *array);
    return array;
}

static cublasHandle_t blas(cudaStream_t stream = 0)
{
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    return handle;
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

static void fetch(const float *array, int count)
{
    float host[64];
    cudaMemcpy(host, array, count * sizeof *host, cudaMemcpyDeviceToHost);
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

// ---- Arguments ----

CASE(leading_dimension_too_small)
{
    float *a = zeros(24), *b = zeros(30), *c = unset(20);
    cublasSgemm(blas(), T, N, 4, 5, 6, &one, a, 4, b, 6, &zero, c, 4); // <- api-misuse
    fetch(c, 20);
}

CASE(leading_dimension_too_large)
{
    float *a = zeros(24), *b = zeros(30), *c = unset(20);
    cublasSgemm(blas(), N, N, 4, 5, 6, &one, a, 6, b, 6, &zero, c, 4); // <- out-of-bounds
    fetch(c, 20);
}

CASE(last_column_needs_no_padding)
{
    cublasSgemm(blas(), N, N, 4, 5, 6, &one, zeros(34), 6, zeros(30), 6, &zero, unset(20), 4);
    cudaDeviceSynchronize();
}

CASE(handle_destroyed)
{
    cublasHandle_t handle = blas();
    cublasDestroy(handle);
    cublasSscal(handle, 8, &one, zeros(8), 1); // <- api-misuse
}

CASE(array_on_the_host)
{
    float x[8] = {0};
    cublasSscal(blas(), 8, &one, x, 1); // <- invalid-pointer
    cudaDeviceSynchronize();
}

CASE(scalar_on_the_device)
{
    cublasSscal(blas(), 8, zeros(1), zeros(8), 1); // <- invalid-pointer
}

CASE(pointers_of_a_batch_on_the_host)
{
    float *a[] = {zeros(4)}, *c[] = {zeros(4)};
    cublasHandle_t h = blas();
    cublasSgemmBatched(h, N, N, 2, 2, 2, &one, a, 2, a, 2, &one, c, 2, 1); // <- invalid-pointer
    cudaDeviceSynchronize();
}

CASE(product_in_place)
{
    float *a = zeros(16);
    cublasSgemm(blas(), N, N, 4, 4, 4, &one, a, 4, zeros(16), 4, &zero, a, 4); // <- aliasing
    cudaDeviceSynchronize();
}

CASE(product_of_blocks_of_one_matrix)
{
    float *a = zeros(16);
    cublasSgemm(blas(), N, N, 2, 2, 2, &one, a + 2, 4, a + 8, 4, &one, a + 10, 4);
    cudaDeviceSynchronize();
}

CASE(copy_overruns_the_host)
{
    float *host = (float *)calloc(4, sizeof *host);
    cublasGetVector(64, sizeof *host, zeros(64), 1, host, 1); // <- out-of-bounds
    _Exit(0);
}

// ---- Undefined values ----

CASE(added_to_garbage)
{
    float *a = zeros(16), *c = unset(16);
    cublasSgemm(blas(), N, N, 4, 4, 4, &one, a, 4, a, 4, &one, c, 4); // <- uninitialized
    fetch(c, 16);
}

CASE(garbage_in_a_row_that_is_not_used)
{
    float *a = unset(16), *y = unset(4);
    cudaMemset(a, 0, 12 * sizeof *a);
    cublasSgemv(blas(), T, 4, 4, &one, a, 4, zeros(4), 1, &zero, y, 1);
    fetch(y, 3);
}

CASE(garbage_in_the_other_triangle)
{
    float *a = unset(4), *x = zeros(2);
    cudaMemset(a + 1, 0, sizeof *a);
    cublasStrsv(blas(), CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 2, a, 2, x, 1);
    fetch(x, 2);
}

__global__ void add_one(float *x)
{
    x[threadIdx.x] += 1; // <- uninitialized
}

CASE(garbage_from_a_kernel)
{
    float *x = unset(8), sum;
    add_one<<<1, 8>>>(x);
    cublasSasum(blas(), 8, x, 1, &sum);
}

// ---- Streams and time ----

CASE(handle_left_in_the_default_stream)
{
    float *x = unset(8);
    cudaMemsetAsync(x, 0, 8 * sizeof *x, new_stream());
    cublasSscal(blas(), 8, &one, x, 1); // <- stream-order
    cudaDeviceSynchronize();
}

CASE(managed_result_read_early)
{
    float *x;
    cudaMallocManaged(&x, 8 * sizeof *x);
    cublasScopy(blas(), 8, zeros(8), 1, x, 1);
    require(x[0] == 0); // <- stream-order
}

CASE(managed_scalars_and_result)
{
    float *x;
    cudaMallocManaged(&x, 3 * sizeof *x);
    x[0] = 2, x[1] = -3;
    cublasHandle_t handle = blas(new_stream());
    cublasSscal(handle, 1, &x[0], &x[1], 1);
    cublasSasum(handle, 2, x, 1, &x[2]);
    require(x[2] == 8);
}

CASE(result_for_the_host_in_a_capture)
{
    cudaStream_t stream = new_stream();
    cublasHandle_t handle = blas(stream);
    float *x = zeros(8), sum;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasSasum(handle, 8, x, 1, &sum); // <- api-misuse
}

CASE(results_of_a_batch_overlap)
{
    float *a = zeros(4), *c = unset(8);
    const auto multiply = cublasSgemmStridedBatched;
    multiply(blas(), N, N, 2, 2, 2, &one, a, 2, 0, a, 2, 0, &zero, c, 2, 2, 3); // <- race
}

CASE(results_of_a_batch_interleave)
{
    float *a = zeros(4), *c = unset(8);
    cublasSgemmStridedBatched(blas(), N, N, 2, 2, 2, &one, a, 2, 0, a, 2, 0, &zero, c, 4, 2, 2);
    fetch(c, 8);
}

CASE(destroying_a_handle_waits)
{
    float *x;
    cudaMallocManaged(&x, sizeof *x);
    *x = 3;
    cublasHandle_t handle = blas();
    cublasSscal(handle, 1, &zero, x, 1);
    cublasDestroy(handle);
    require(*x == 0);
}

SPECIAL_CASE(handle_of_another_device)
{
    cudaSetDevice(1);
    cublasHandle_t handle = blas();
    cudaSetDevice(0);
    cudaDeviceReset();
    cublasSscal(handle, 1, &one, zeros(1), 1);
}

// ---- cuFFT and cuRAND ----

__global__ void print_first(const float *array)
{
    printf("%g\n", *array);
}

CASE(spectrum_used_after_its_inverse)
{
    cufftHandle plan;
    float *spectrum = zeros(2 * 8 * 5);
    cufftPlan2d(&plan, 8, 8, CUFFT_C2R);
    cufftExecC2R(plan, (cufftComplex *)spectrum, unset(64)); // <- uninitialized
    print_first<<<1, 1>>>(spectrum);
    cudaDeviceSynchronize();
}

CASE(no_room_for_the_spectrum)
{
    cufftHandle plan;
    float *x = zeros(16);
    cufftPlan1d(&plan, 16, CUFFT_R2C, 1);
    cufftExecR2C(plan, x, (cufftComplex *)x); // <- out-of-bounds
    cudaDeviceSynchronize();
}

CASE(padding_left_unset)
{
    cufftHandle plan;
    float *x = unset(18);
    cudaMemset(x, 0, 16 * sizeof *x);
    cufftPlan1d(&plan, 16, CUFFT_R2C, 1);
    cufftExecR2C(plan, x, (cufftComplex *)x);
    fetch(x, 18);
}

CASE(count_of_bytes)
{
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    curandGenerateUniform(generator, unset(8), 8 * sizeof(float)); // <- out-of-bounds
}

// ---- What the simulator lacks ----

CASE(routine_that_is_lacking)
{
    cublasStpttr(blas(), CUBLAS_FILL_MODE_LOWER, 2, zeros(3), unset(4), 2); // <- unsupported
}

// The time of a product that is too large to do here, for --time-only.
SPECIAL_CASE(timed)
{
    const int n = 4096;
    cudaEvent_t start, stop;
    float *a = unset(n * n), *c = unset(n * n), milliseconds;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cublasHandle_t handle = blas();
    cudaEventRecord(start);
    cublasSgemm(handle, N, N, n, n, n, &one, a, n, a, n, &zero, c, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    printf("%.0f TFLOP/s\n", 2e-9 * n * n * n / milliseconds);
}
