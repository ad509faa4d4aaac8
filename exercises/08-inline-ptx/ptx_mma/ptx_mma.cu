// Multiply on the tensor cores with mma. The lesson is in README.md.

typedef unsigned short half_bits;

// Two halves in one register, the first in the low 16 bits.
__device__ unsigned pack(half_bits first, half_bits second)
{
    return first | (unsigned)second << 16;
}

// One warp for each 16 x 8 tile of c.
__global__ void multiply(const half_bits *a, const half_bits *b, float *c, int n, int k)
{
    // TODO: for each step of 16 along k, load this lane's fragments and issue the mma.
    // Then store this lane's four sums.
}

extern "C" void ptx_mma(const half_bits *a, const half_bits *b, float *c, int m, int n, int k)
{
    multiply<<<dim3(n / 8, m / 16), 32>>>(a, b, c, n, k);
}
