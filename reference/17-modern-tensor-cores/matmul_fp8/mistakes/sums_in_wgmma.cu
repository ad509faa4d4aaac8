// The whole sum stays in the tensor cores, which drop more of each term as it grows.
// expect: wrong-value
#include "fp8.cuh"

enum { ROWS = 64, COLS = 128, DEPTH = 128, RUN = 8192 };

__global__ void multiply(const __grid_constant__ CUtensorMap a,
                         const __grid_constant__ CUtensorMap bt, half *c, int m, int n, int k,
                         float scale)
{
    __shared__ __align__(1024) fp8 a_tile[ROWS][DEPTH], bt_tile[COLS][DEPTH];
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        barrier_init(&full, 1);
    __syncthreads();

    float sum[64] = {}, partial[64] = {};
    for (int first = 0; first < k; first += RUN) {
        for (int start = first; start < min(k, first + RUN); start += DEPTH) {
            if (threadIdx.x == 0) {
                barrier_expect(&full, sizeof a_tile + sizeof bt_tile);
                load_box(a_tile, &a, start, blockIdx.y * ROWS, &full);
                load_box(bt_tile, &bt, start, blockIdx.x * COLS, &full);
            }
            barrier_wait(&full, start / DEPTH);
            begin_products();
            for (int step = 0; step < DEPTH; step += 32)
                start_fp8_product(partial, describe(&a_tile[0][step]), describe(&bt_tile[0][step]),
                                  start + step > first);
            commit_products();
            finish_products(partial);
            __syncthreads();
        }
        for (int i = 0; i < 64; i++)
            sum[i] += partial[i];
    }
    for (float &x : sum)
        x *= scale;
    store_sums(c, m, n, blockIdx.y * ROWS + threadIdx.x / 32 * 16, blockIdx.x * COLS, sum);
}

extern "C" void matmul_fp8(const fp8 *a, const fp8 *bt, half *c, int m, int n, int k, float scale)
{
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, 128>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS), c, m, n, k,
                            scale);
}
