// The threads of a row all update one sum.
// expect: race

__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * cols)
        sums[i / cols] += matrix[i]; // <- here
}

extern "C" void row_sums(const float *matrix, float *sums, int rows, int cols)
{
    cudaMemset(sums, 0, rows * sizeof(float));
    sum_rows<<<rows * cols / 128 + 1, 128>>>(matrix, sums, rows, cols);
}
