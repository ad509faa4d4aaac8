// Right, but each lane reads from a sector of its own.
// expect: technique: per entry

__global__ void multiply_rows(const int *starts, const int *columns, const float *values,
                              const float *x, float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    int end = starts[row + 1];
    float sum = 0.0f;
    for (int entry = starts[row]; entry < end; entry++)
        sum += values[entry] * x[columns[entry]];

    y[row] = sum;
}

extern "C" void spmv(const int *starts, const int *columns, const float *values, const float *x,
                     float *y, int rows)
{
    multiply_rows<<<(rows + 63) / 64, 64>>>(starts, columns, values, x, y, rows);
}
