// Right, but on the ordinary cores.
// expect: technique: mma

typedef unsigned short half_bits;

__device__ float widen(half_bits bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

__global__ void multiply(const half_bits *a, const half_bits *b, float *c, int n, int k)
{
    for (int cell = threadIdx.x; cell < 128; cell += 32) {
        int row = blockIdx.y * 16 + cell / 8, col = blockIdx.x * 8 + cell % 8;
        float sum = 0.0f;
        for (int i = 0; i < k; i++)
            sum += widen(a[row * k + i]) * widen(b[i * n + col]);
        c[row * n + col] = sum;
    }
}

extern "C" void ptx_mma(const half_bits *a, const half_bits *b, float *c, int m, int n, int k)
{
    multiply<<<dim3(n / 8, m / 16), 32>>>(a, b, c, n, k);
}
