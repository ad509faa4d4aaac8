// Multiply a matrix in hybrid ELL and COO form by a vector. The lesson is in README.md.

enum { THREADS = 256 };

struct Entry {
    int row, column;
    float value;
};

__global__ void multiply_ell(const int *columns, const float *values, int rows, int width,
                             const float *x, float *y)
{
    // TODO: set one element of y, from its row's slots.
}

__global__ void add_extras(const Entry *extras, int count, const float *x, float *y)
{
    // TODO: add one entry's product to its row.
}

extern "C" void spmv_ell(const int *columns, const float *values, int rows, int width,
                         const Entry *extras, int extra_count, const float *x, float *y)
{
    // TODO: launch.
}
