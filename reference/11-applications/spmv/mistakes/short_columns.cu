// A column is kept in 16 bits.
// expect: wrong-value

#define WARP 32
#define ROWS_PER_BLOCK 4

__global__ void multiply_rows(const int *starts, const int *columns, const float *values,
                              const float *x, float *y, int rows)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;

    int end = starts[row + 1];
    float sum = 0.0f;
    for (int entry = starts[row] + threadIdx.x; entry < end; entry += WARP)
        sum += values[entry] * x[(unsigned short)columns[entry]];

    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffffu, sum, distance);
    if (threadIdx.x == 0)
        y[row] = sum;
}

extern "C" void spmv(const int *starts, const int *columns, const float *values, const float *x,
                     float *y, int rows)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    multiply_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(starts, columns, values, x, y, rows);
}
