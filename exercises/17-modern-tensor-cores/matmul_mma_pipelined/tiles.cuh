/* Given: the swizzled tiles of ldmatrix_swizzle, their fragments, and cp.async to fill them. */
#ifndef TILES_CUH
#define TILES_CUH

#include "mma.cuh"

#include <cuda_pipeline.h>

enum { PIECE = 8, TILE_WIDTH = 64 }; /* in halves: 16 and 128 bytes */

template <int ROWS> struct Tile {
    uint4 pieces[ROWS][TILE_WIDTH / PIECE];

    /* The shared address of the piece that starts at this element. */
    __device__ unsigned address(unsigned row, unsigned col) const
    {
        return (unsigned)__cvta_generic_to_shared(&pieces[row][(col / PIECE) ^ (row % 8)]);
    }
};

/* A block of THREADS starts to copy a tile from (top, left) of a row-major matrix, whose width is a
 * multiple of 8. What lies outside the matrix becomes zeros. */
template <int THREADS, int ROWS>
__device__ void start_tile(Tile<ROWS> *tile, const half *matrix, int rows, int cols, int top,
                           int left)
{
    const int ACROSS = TILE_WIDTH / PIECE;
    static_assert(ROWS * ACROSS % THREADS == 0, "every thread must get as many pieces");
    int x = threadIdx.x % ACROSS * PIECE;
#pragma unroll
    for (int first = 0; first < ROWS; first += THREADS / ACROSS) {
        int y = first + threadIdx.x / ACROSS;
        int bytes = top + y < rows && left + x < cols ? 16 : 0;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(tile->address(y, x)),
                     "l"(&matrix[(top + y) * cols + left + x]), "r"(bytes));
    }
}

/* The 16 x 16 of a with its corner at (row, col). */
template <int ROWS> __device__ FragmentA load_a(const Tile<ROWS> *tile, int row, int col)
{
    unsigned lane = threadIdx.x % 32;
    FragmentA a;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a.x[0]), "=r"(a.x[1]), "=r"(a.x[2]), "=r"(a.x[3])
                 : "r"(tile->address(row + lane % 16, col + lane / 16 * PIECE))
                 : "memory");
    return a;
}

/* Two fragments of b, side by side, from the 16 x 16 at (row, col) of a tile that has k along its
 * rows, as bt has. */
template <int ROWS> __device__ void load_bt(FragmentB *b, const Tile<ROWS> *tile, int row, int col)
{
    unsigned lane = threadIdx.x % 32;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b[0].x[0]), "=r"(b[0].x[1]), "=r"(b[1].x[0]), "=r"(b[1].x[1])
                 : "r"(tile->address(row + lane / 16 * 8 + lane % 8, col + lane / 8 % 2 * PIECE))
                 : "memory");
}

/* The same from a tile that has k down its columns, as b itself has. */
template <int ROWS> __device__ void load_b(FragmentB *b, const Tile<ROWS> *tile, int row, int col)
{
    unsigned lane = threadIdx.x % 32;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b[0].x[0]), "=r"(b[0].x[1]), "=r"(b[1].x[0]), "=r"(b[1].x[1])
                 : "r"(tile->address(row + lane % 16, col + lane / 16 * PIECE))
                 : "memory");
}

#endif
