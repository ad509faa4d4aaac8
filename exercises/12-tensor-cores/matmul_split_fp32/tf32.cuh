/* Given: the tensor cores' 16 x 8 x 8 product of tf32 numbers, and its fragments.
 *
 * All 32 lanes of a warp make each call together. Lanes are taken from threadIdx.x, so a block's
 * width must be a multiple of 32. */
#ifndef TF32_CUH
#define TF32_CUH

/* The elements of a small matrix that one lane holds. */
template <int COUNT> struct Fragment {
    float x[COUNT];
};
typedef Fragment<4> FragmentA; /* 16 x 8 */
typedef Fragment<2> FragmentB; /* 8 x 8 */
typedef Fragment<4> FragmentC; /* 16 x 8 */

/* The nearest float with only 10 bits of fraction: add half of the last place, then cut. */
inline __device__ float round_to_tf32(float value)
{
    return __uint_as_float((__float_as_uint(value) + 0x1000) & 0xffffe000);
}

/* `corner` points at the top left element, and rows are `pitch` floats apart. */
inline __device__ FragmentA load_a(const float *corner, int pitch)
{
    const float *mine = corner + threadIdx.x % 32 / 4 * pitch + threadIdx.x % 4;
    return {{mine[0], mine[8 * pitch], mine[4], mine[8 * pitch + 4]}};
}

inline __device__ FragmentB load_b(const float *corner, int pitch)
{
    const float *mine = corner + threadIdx.x % 4 * pitch + threadIdx.x % 32 / 4;
    return {{mine[0], mine[4 * pitch]}};
}

/* sum += a * b. The low 13 bits of each element of a and b are ignored. */
inline __device__ void mma_tf32(FragmentC *sum, FragmentA a, FragmentB b)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum->x[0]), "+f"(sum->x[1]), "+f"(sum->x[2]), "+f"(sum->x[3])
                 : "r"(__float_as_uint(a.x[0])), "r"(__float_as_uint(a.x[1])),
                   "r"(__float_as_uint(a.x[2])), "r"(__float_as_uint(a.x[3])),
                   "r"(__float_as_uint(b.x[0])), "r"(__float_as_uint(b.x[1])));
}

/* Stores a fragment with its corner at (top, left), leaving out what lies outside the matrix. */
inline __device__ void store_c(float *matrix, int rows, int cols, int top, int left, FragmentC sum)
{
    for (int e = 0; e < 4; e++) {
        int row = top + threadIdx.x % 32 / 4 + e / 2 * 8;
        int col = left + threadIdx.x % 4 * 2 + e % 2;
        if (row < rows && col < cols)
            matrix[row * cols + col] = sum.x[e];
    }
}

#endif
