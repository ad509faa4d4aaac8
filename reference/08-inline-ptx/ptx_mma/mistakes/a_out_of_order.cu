// The second register is the lower rows, not the later columns.
// expect: wrong-value

typedef unsigned short half_bits;

__device__ unsigned pack(half_bits first, half_bits second)
{
    return first | (unsigned)second << 16;
}

__global__ void multiply(const half_bits *a, const half_bits *b, float *c, int n, int k)
{
    int g = threadIdx.x / 4, t = threadIdx.x % 4;
    int row = blockIdx.y * 16 + g, tile_col = blockIdx.x * 8;
    float c0 = 0.0f, c1 = 0.0f, c2 = 0.0f, c3 = 0.0f;

    for (int step = 0; step < k; step += 16) {
        const half_bits *upper = a + row * k + step + 2 * t;
        const half_bits *lower = upper + 8 * k;
        unsigned a0 = pack(upper[0], upper[1]), a1 = pack(lower[0], lower[1]);
        unsigned a2 = pack(upper[8], upper[9]), a3 = pack(lower[8], lower[9]);

        const half_bits *column = b + (step + 2 * t) * n + tile_col + g;
        unsigned b0 = pack(column[0], column[n]), b1 = pack(column[8 * n], column[9 * n]);

        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                     : "r"(a0), "r"(a2), "r"(a1), "r"(a3), "r"(b0), "r"(b1));
    }

    float *out = c + row * n + tile_col + 2 * t;
    out[0] = c0;
    out[1] = c1;
    out[8 * n] = c2;
    out[8 * n + 1] = c3;
}

extern "C" void ptx_mma(const half_bits *a, const half_bits *b, float *c, int m, int n, int k)
{
    multiply<<<dim3(n / 8, m / 16), 32>>>(a, b, c, n, k);
}
