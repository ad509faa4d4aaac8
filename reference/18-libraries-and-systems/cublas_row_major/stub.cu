// A linear layer, y = x * transpose(w), by one call of cuBLAS. The lesson is in README.md.

#include <cublas_v2.h>

extern "C" void cublas_row_major(const float *x, const float *w, float *y, int m, int n, int k,
                                 int pitch)
{
    // TODO: make a handle, and have cublasSgemm write the transpose of y.
}
