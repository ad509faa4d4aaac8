// Right, but the total is stored on every trip.
// expect: technique: global stores

__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    sums[row] = 0.0f;
    for (int col = 0; col < cols; col++)
        sums[row] += matrix[row * cols + col];
}

extern "C" void row_sums(const float *matrix, float *sums, int rows, int cols)
{
    sum_rows<<<(rows + 127) / 128, 128>>>(matrix, sums, rows, cols);
}
