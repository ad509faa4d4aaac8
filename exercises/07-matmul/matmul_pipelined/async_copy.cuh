/* Given: cp.async for a matrix with edges. */
#ifndef ASYNC_COPY_CUH
#define ASYNC_COPY_CUH

#include <cuda_pipeline.h>

/* Starts to copy WIDTH (1, 2 or 4) neighbouring floats, from (row, col) of a row-major matrix to
 * shared memory. Both addresses must be aligned to that many floats.
 *
 * The instruction's last operand says how many bytes to read, and it fills the rest with zeros. So
 * an element outside the matrix is not touched and becomes 0, without a branch. */
template <int WIDTH>
__device__ void start_copy(float *to, const float *matrix, int rows, int cols, int row, int col)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(to);
    int bytes = row < rows && col < cols ? 4 * WIDTH : 0;
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                 :
                 : "r"(address), "l"(&matrix[row * cols + col]), "n"(4 * WIDTH), "r"(bytes));
}

#endif
