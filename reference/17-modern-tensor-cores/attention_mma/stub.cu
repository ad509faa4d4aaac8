// FlashAttention on tensor cores. The lesson is in README.md.
#include "tiles.cuh"

enum { DIM = TILE_WIDTH, KEYS = 64, WARPS = 4, QUERIES = 16 * WARPS, THREADS = 32 * WARPS };

__global__ void attend(const half *q, const half *k, const half *v, half *out, int m, int n)
{
    __shared__ Tile<QUERIES> queries;
    __shared__ Tile<KEYS> keys, values;

    // TODO: move to head blockIdx.y, and load this warp's 16 queries into four fragments.
    // TODO: for each tile of keys: make the scores, turn them into weights, and mix in the values.
    // TODO: divide each row by its sum, and store it.
}

extern "C" void attention_mma(const half *q, const half *k, const half *v, half *out, int heads,
                              int m, int n)
{
    attend<<<dim3((m + QUERIES - 1) / QUERIES, heads), THREADS>>>(q, k, v, out, m, n);
}
