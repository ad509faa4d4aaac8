// The lanes of a warp share a row, and combine their totals with shuffles.

__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int row = blockIdx.x;
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += 32)
        sum += matrix[row * cols + col];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        sums[row] = sum;
}

extern "C" void row_sums(const float *matrix, float *sums, int rows, int cols)
{
    sum_rows<<<rows, 32>>>(matrix, sums, rows, cols);
}
