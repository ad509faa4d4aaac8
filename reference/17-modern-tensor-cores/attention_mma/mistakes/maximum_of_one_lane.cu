// The four lanes of a row each subtract a maximum of their own.
// expect: wrong-value
#include "tiles.cuh"

enum { DIM = 64, KEYS = 16, QUERIES = 64, THREADS = 128 };

__global__ void attend(const half *q, const half *k, const half *v, half *out, int m, int n)
{
    __shared__ Tile<QUERIES> queries;
    __shared__ Tile<KEYS> keys, values;
    int head = blockIdx.x, top = blockIdx.y * QUERIES, y = threadIdx.x / 32 * 16;
    start_tile<THREADS>(&queries, q + head * m * DIM, m, DIM, top, 0);

    float largest[2] = {-INFINITY, -INFINITY}, sum[2] = {};
    FragmentC mix[8] = {};
    for (int pass = 0; pass < 2; pass++) {
        for (int first = 0; first < n; first += KEYS) {
            __syncthreads();
            start_tile<THREADS>(&keys, k + head * n * DIM, n, DIM, first, 0);
            if (pass == 1)
                start_tile<THREADS>(&values, v + head * n * DIM, n, DIM, first, 0);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __syncthreads();

            FragmentC scores[2] = {};
            FragmentB b[2];
            for (int d = 0; d < DIM; d += 16) {
                load_bt(b, &keys, 0, d);
                for (int j = 0; j < 2; j++)
                    mma(&scores[j], load_a(&queries, y, d), b[j]);
            }
            float w[8];
            for (int i = 0; i < 8; i++) {
                int key = first + i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2, row = i / 2 % 2;
                float score = key < n ? scores[i / 4].x[i % 4] / 8 : -INFINITY;
                largest[row] = fmaxf(largest[row], score);
                w[i] = pass == 1 ? expf(score - largest[row]) : 0;
                sum[row] += w[i];
            }
            FragmentA a = {
                {pack(w[0], w[1]), pack(w[2], w[3]), pack(w[4], w[5]), pack(w[6], w[7])}};
            for (int d = 0; pass == 1 && d < 8; d += 2) {
                load_b(b, &values, 0, 8 * d);
                mma(&mix[d], a, b[0]);
                mma(&mix[d + 1], a, b[1]);
            }
        }
        for (int i = 0; i < 4; i++) {
            int row = i / 2, other = 1 + i % 2;
            sum[row] += __shfl_xor_sync(~0U, sum[row], other);
        }
    }
    for (int d = 0; d < 8; d++) {
        for (int e = 0; e < 4; e++)
            mix[d].x[e] /= sum[e / 2];
        store_c(out + head * m * DIM, m, DIM, top + y, 8 * d, mix[d]);
    }
}

extern "C" void attention_mma(const half *q, const half *k, const half *v, half *out, int heads,
                              int m, int n)
{
    attend<<<dim3(heads, (m + QUERIES - 1) / QUERIES), THREADS>>>(q, k, v, out, m, n);
}
