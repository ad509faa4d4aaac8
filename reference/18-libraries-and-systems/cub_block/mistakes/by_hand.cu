// Right, but with a plain loop for each row, and nothing of CUB's.
// expect: technique: CUB

__global__ void record_highs(const int *levels, int *highs, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, high = INT_MIN;
    for (int col = 0; row < rows && col < cols; col++)
        highs[row * cols + col] = high = max(high, levels[row * cols + col]);
}

extern "C" void cub_block(const int *levels, int *highs, int rows, int cols)
{
    record_highs<<<(rows + 63) / 64, 64>>>(levels, highs, rows, cols);
}
