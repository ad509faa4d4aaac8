// Right, but in this layout the lanes of such a warp are a whole column apart.
// expect: technique: sectors loaded

enum { THREADS = 256 };

struct Entry {
    int row, column;
    float value;
};

__global__ void multiply_ell(const int *columns, const float *values, int rows, int width,
                             const float *x, float *y)
{
    int row = blockIdx.x, slot = threadIdx.x;
    int column = slot < width ? columns[slot * rows + row] : -1;
    float sum = column >= 0 ? values[slot * rows + row] * x[column] : 0.0f;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (slot == 0)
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
    multiply_ell<<<rows, 32>>>(columns, values, rows, width, x, y);
    if (extra_count > 0)
        add_extras<<<(extra_count + THREADS - 1) / THREADS, THREADS>>>(extras, extra_count, x, y);
}
