// The regular part of the matrix has a thread for each row, and its layout makes their loads
// coalesce. The irregular rest has a thread for each entry, so no long row holds anyone up.

enum { THREADS = 256 };

struct Entry {
    int row, column;
    float value;
};

__global__ void multiply_ell(const int *columns, const float *values, int rows, int width,
                             const float *x, float *y)
{
    int row = blockIdx.x * THREADS + threadIdx.x;
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (int slot = 0; slot < width; slot++) {
        int at = slot * rows + row, column = columns[at];
        if (column >= 0)
            sum += values[at] * x[column];
    }
    y[row] = sum;
}

__global__ void add_extras(const Entry *extras, int count, const float *x, float *y)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count)
        atomicAdd(&y[extras[i].row], extras[i].value * x[extras[i].column]);
}

extern "C" void spmv_ell(const int *columns, const float *values, int rows, int width,
                         const Entry *extras, int extra_count, const float *x, float *y)
{
    multiply_ell<<<(rows + THREADS - 1) / THREADS, THREADS>>>(columns, values, rows, width, x, y);
    if (extra_count > 0) // a grid of no blocks is an error
        add_extras<<<(extra_count + THREADS - 1) / THREADS, THREADS>>>(extras, extra_count, x, y);
}
