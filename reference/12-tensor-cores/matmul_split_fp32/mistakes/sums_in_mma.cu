// Ignores what the lesson says about the sum.
// expect: wrong-value

#include "tf32.cuh"

// One warp computes 16 x 8 elements of c.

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

        FragmentA ah, al;
        FragmentB bh, bl;
        for (int e = 0; e < 4; e++) {
            ah.x[e] = round_to_tf32(a_whole.x[e]);
            al.x[e] = a_whole.x[e] - ah.x[e];
        }
        for (int e = 0; e < 2; e++) {
            bh.x[e] = round_to_tf32(b_whole.x[e]);
            bl.x[e] = b_whole.x[e] - bh.x[e];
        }
        mma_tf32(&sum, ah, bh);
        mma_tf32(&sum, al, bh);
        mma_tf32(&sum, ah, bl);
    }
    store_c(c, m, n, top, left, sum);
}

extern "C" void matmul_split_fp32(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<dim3((n + 7) / 8, (m + 15) / 16), 32>>>(a, b, c, m, n, k);
}
