// Each function is one instruction that C has no operator for. The constraint letter gives an
// operand's register class, and = or + says whether its old value matters.

// total + a * b, with the full 64-bit product.
__device__ unsigned long long add_product(unsigned long long total, unsigned a, unsigned b)
{
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(total) : "r"(a), "r"(b));
    return total;
}

// The bits of the nearest half-precision number.
__device__ unsigned short to_half(float x)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

// x * 0.25 + 0.5, clamped to [0, 1].
__device__ float to_level(float x)
{
    float level;
    asm("fma.rn.sat.f32 %0, %1, %2, %3;" : "=f"(level) : "f"(x), "f"(0.25f), "f"(0.5f));
    return level;
}

__global__ void convert(const unsigned *a, const unsigned *b, const float *x,
                        unsigned long long *totals, unsigned short *halves, float *levels, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        totals[i] = add_product(totals[i], a[i], b[i]);
        halves[i] = to_half(x[i]);
        levels[i] = to_level(x[i]);
    }
}

extern "C" void ptx_constraints(const unsigned *a, const unsigned *b, const float *x,
                                unsigned long long *totals, unsigned short *halves, float *levels,
                                int n)
{
    convert<<<(n + 255) / 256, 256>>>(a, b, x, totals, halves, levels, n);
}
