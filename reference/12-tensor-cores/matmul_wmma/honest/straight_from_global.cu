// One tile for each warp, with no shared memory.

#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half *a, const half *b, float *c, int m, int n, int k)
{
    int row = blockIdx.y * 16;
    int col = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
    if (col >= n)
        return;

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_part;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_part;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    for (int i = 0; i < k; i += 16) {
        wmma::load_matrix_sync(a_part, &a[row * k + i], k);
        wmma::load_matrix_sync(b_part, &b[i * n + col], n);
        wmma::mma_sync(sum, a_part, b_part, sum);
    }
    wmma::store_matrix_sync(&c[row * n + col], sum, n, wmma::mem_row_major);
}

extern "C" void matmul_wmma(const half *a, const half *b, float *c, int m, int n, int k)
{
    multiply<<<dim3((n + 63) / 64, m / 16), 128>>>(a, b, c, m, n, k);
}
