// Every tile starts afresh, as if it began a row.
// expect: wrong-value

#define TILE 512

__global__ void record_highs(const int *levels, int *highs, int cols)
{
    int first = blockIdx.y * cols + blockIdx.x * TILE,
        end = min(first + TILE, (blockIdx.y + 1) * cols);
    for (int i = first, high = INT_MIN; i < end; i++)
        highs[i] = high = max(high, levels[i]);
}

extern "C" void cub_block(const int *levels, int *highs, int rows, int cols)
{
    record_highs<<<dim3((cols + TILE - 1) / TILE, rows), 1>>>(levels, highs, cols);
}
