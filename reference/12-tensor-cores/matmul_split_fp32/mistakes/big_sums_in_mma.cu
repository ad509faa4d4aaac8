// The small products are kept apart, but the long sum still stays in the tensor cores.
// expect: wrong-value

#include "tf32.cuh"

template <int N> __device__ void split(Fragment<N> whole, Fragment<N> *high, Fragment<N> *low)
{
    for (int e = 0; e < N; e++) {
        high->x[e] = __uint_as_float(__float_as_uint(whole.x[e]) & 0xffffe000);
        low->x[e] = whole.x[e] - high->x[e];
    }
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[16][8], b_tile[8][8];
    int top = blockIdx.y * 16, left = blockIdx.x * 8;

    FragmentC sum = {};
    for (int start = 0; start < k; start += 8) {
        for (int y = threadIdx.x / 8, x = threadIdx.x % 8; y < 16; y += 4) {
            a_tile[y][x] = top + y < m && start + x < k ? a[(top + y) * k + start + x] : 0.0f;
            if (y < 8)
                b_tile[y][x] = start + y < k && left + x < n ? b[(start + y) * n + left + x] : 0.0f;
        }
        __syncwarp();
        FragmentA a_whole = load_a(&a_tile[0][0], 8);
        FragmentB b_whole = load_b(&b_tile[0][0], 8);
        __syncwarp();

        FragmentA a_high, a_low;
        FragmentB b_high, b_low;
        split(a_whole, &a_high, &a_low);
        split(b_whole, &b_high, &b_low);
        FragmentC part = {};
        mma_tf32(&part, a_low, b_high);
        mma_tf32(&part, a_high, b_low);
        mma_tf32(&sum, a_high, b_high);
        for (int e = 0; e < 4; e++)
            sum.x[e] += part.x[e];
    }
    store_c(c, m, n, top, left, sum);
}

extern "C" void matmul_split_fp32(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<dim3((n + 7) / 8, (m + 15) / 16), 32>>>(a, b, c, m, n, k);
}
