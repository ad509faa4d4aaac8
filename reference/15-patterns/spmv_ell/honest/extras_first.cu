// Clears y and adds the extras first. Both kernels stride, and a row stops at its padding.

enum { THREADS = 256 };

struct Entry {
    int row, column;
    float value;
};

__global__ void multiply_ell(const int *columns, const float *values, int rows, int width,
                             const float *x, float *y)
{
    for (int row = blockIdx.x * THREADS + threadIdx.x; row < rows; row += gridDim.x * THREADS) {
        double sum = y[row];
        for (size_t at = row; at < (size_t)rows * width && columns[at] != -1; at += rows)
            sum += (double)values[at] * x[columns[at]];
        y[row] = sum;
    }
}

__global__ void add_extras(const Entry *extras, int count, const float *x, float *y)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS) {
        Entry e = extras[i];
        atomicAdd(y + e.row, e.value * x[e.column]);
    }
}

extern "C" void spmv_ell(const int *columns, const float *values, int rows, int width,
                         const Entry *extras, int extra_count, const float *x, float *y)
{
    cudaMemset(y, 0, rows * sizeof(float));
    add_extras<<<16, THREADS>>>(extras, extra_count, x, y);
    multiply_ell<<<rows / (2 * THREADS) + 1, THREADS>>>(columns, values, rows, width, x, y);
}
