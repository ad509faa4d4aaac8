// Four lanes to a row, which add their sums to y atomically.

__global__ void accumulate(const int *starts, const int *columns, const float *values,
                           const float *x, float *y, int rows)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / 4;
    if (row < rows) {
        float sum = 0.0f;
        for (int e = starts[row] + thread % 4; e < starts[row + 1]; e += 4)
            sum += x[columns[e]] * values[e];
        atomicAdd(&y[row], sum);
    }
}

extern "C" void spmv(const int *starts, const int *columns, const float *values, const float *x,
                     float *y, int rows)
{
    cudaMemset(y, 0, rows * sizeof(float));
    accumulate<<<rows / 32 + 1, 128>>>(starts, columns, values, x, y, rows);
}
