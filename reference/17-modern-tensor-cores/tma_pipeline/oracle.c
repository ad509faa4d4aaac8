#include <stddef.h>

typedef struct {
    const float *in;
    size_t rows, cols;
} Grid;

/* The four neighbours of element i, less four times itself. Outside the grid all is zero. */
static double laplacian_at(size_t i, const void *data)
{
    const Grid *grid = data;
    const float *in = grid->in;
    size_t row = i / grid->cols, col = i % grid->cols;
    return -4.0 * in[i] + (row > 0 ? in[i - grid->cols] : 0) +
           (row + 1 < grid->rows ? in[i + grid->cols] : 0) + (col > 0 ? in[i - 1] : 0) +
           (col + 1 < grid->cols ? in[i + 1] : 0);
}
