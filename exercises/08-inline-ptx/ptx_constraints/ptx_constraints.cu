// Pass values in and out of PTX. The lesson is in README.md.

// total + a * b, with the full 64-bit product.
__device__ unsigned long long add_product(unsigned long long total, unsigned a, unsigned b)
{
    // TODO: mad.wide.u32
    return total;
}

// The bits of the nearest half-precision number.
__device__ unsigned short to_half(float x)
{
    // TODO: cvt.rn.f16.f32
    return 0;
}

// x * 0.25 + 0.5, clamped to [0, 1].
__device__ float to_level(float x)
{
    // TODO: fma.rn.sat.f32
    return 0.0f;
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
