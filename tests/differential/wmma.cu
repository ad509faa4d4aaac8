/* c = 2 a b for one tile, staged through shared memory. The argument names a mistake to make. */
#include <mma.h>
#include <stdio.h>
#include <string.h>

using namespace nvcuda::wmma;

enum { N = 16 };

__global__ void multiply(const half *a, const half *b, float *c, int stride, int filled, bool waits,
                         int lanes)
{
    __shared__ __align__(32) half tile[N * N];
    fragment<matrix_a, N, N, N, half, row_major> left;
    fragment<matrix_b, N, N, N, half, col_major> right;
    fragment<accumulator, N, N, N, float> sum;

    for (int i = threadIdx.x; i < filled; i += blockDim.x)
        tile[i] = a[i];
    if (waits)
        __syncthreads();
    if (threadIdx.x >= lanes)
        return;
    fill_fragment(sum, 0.0f);
    load_matrix_sync(left, tile, N);    /* unfilled, no_barrier */
    load_matrix_sync(right, b, stride); /* odd_stride, past_the_end */
    mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] *= 2;
    store_matrix_sync(c, sum, N, mem_row_major);
}

int main(int, char **argv)
{
    const char *mistake = argv[1];
    int stride = !strcmp(mistake, "odd_stride")     ? N - 2
                 : !strcmp(mistake, "past_the_end") ? 2 * N
                                                    : N;
    half *a, *b;
    float *c;
    int wrong = 0;

    cudaMallocManaged(&a, N * N * sizeof(half));
    cudaMallocManaged(&b, N * N * sizeof(half));
    cudaMallocManaged(&c, N * N * sizeof(float));
    for (int i = 0; i < N * N; i++) {
        a[i] = i % 7 - 3;
        b[i] = i % 11;
    }
    multiply<<<1, 64>>>(a, b, c, stride, N * N - !strcmp(mistake, "unfilled"),
                        strcmp(mistake, "no_barrier"), strcmp(mistake, "half_a_warp") ? 32 : 16);
    cudaDeviceSynchronize();
    for (int i = 0; i < N * N; i++) {
        float sum = 0;
        for (int k = 0; k < N; k++)
            sum += (float)a[i / N * N + k] * (float)b[i % N * N + k];
        wrong += c[i] != 2 * sum;
    }
    printf("%d wrong\n", wrong);
    return 0;
}
