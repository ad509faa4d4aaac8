/* Given: the tensor cores' 16 x 8 x 16 product of halves, and its fragments.
 *
 * All 32 lanes of a warp make each call together. Lanes are taken from threadIdx.x, so a block's
 * width must be a multiple of 32. */
#ifndef MMA_CUH
#define MMA_CUH

#include <cuda_fp16.h>

/* What one lane holds of a small matrix. An unsigned is two neighbouring halves. */
struct FragmentA {
    unsigned x[4]; /* 16 x 16 */
};
struct FragmentB {
    unsigned x[2]; /* 16 deep and 8 wide */
};
struct FragmentC {
    float x[4]; /* 16 x 8 */
};

/* sum += a * b */
inline __device__ void mma(FragmentC *sum, FragmentA a, FragmentB b)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum->x[0]), "+f"(sum->x[1]), "+f"(sum->x[2]), "+f"(sum->x[3])
        : "r"(a.x[0]), "r"(a.x[1]), "r"(a.x[2]), "r"(a.x[3]), "r"(b.x[0]), "r"(b.x[1]));
}

/* Rounds two floats to halves, and puts the first in the low bits. */
inline __device__ unsigned pack(float first, float second)
{
    half2 both = __floats2half2_rn(first, second);
    return *(unsigned *)&both;
}

/* Stores a fragment with its corner at (top, left), leaving out what lies outside the matrix, whose
 * width must be even. */
inline __device__ void store_c(half *matrix, int rows, int cols, int top, int left, FragmentC sum)
{
    int row = top + threadIdx.x % 32 / 4;
    int col = left + threadIdx.x % 4 * 2;
    if (row < rows && col < cols)
        *(unsigned *)&matrix[row * cols + col] = pack(sum.x[0], sum.x[1]);
    if (row + 8 < rows && col < cols)
        *(unsigned *)&matrix[(row + 8) * cols + col] = pack(sum.x[2], sum.x[3]);
}

#endif
