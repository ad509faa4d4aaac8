// Multiply a sparse matrix by a vector. The lesson is in README.md.

__global__ void multiply_rows(const int *starts, const int *columns, const float *values,
                              const float *x, float *y, int rows)
{
    // TODO: share out a row's entries among neighbouring lanes, and add up their sums.
}

extern "C" void spmv(const int *starts, const int *columns, const float *values, const float *x,
                     float *y, int rows)
{
    // TODO: launch.
}
