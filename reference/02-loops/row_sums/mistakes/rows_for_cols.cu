// A row is cols elements long.
// expect: out-of-bounds

__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += matrix[row * rows + col]; // <- here
    sums[row] = sum;
}

extern "C" void row_sums(const float *matrix, float *sums, int rows, int cols)
{
    sum_rows<<<(rows + 127) / 128, 128>>>(matrix, sums, rows, cols);
}
