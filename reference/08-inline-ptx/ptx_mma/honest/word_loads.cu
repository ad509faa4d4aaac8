// Four warps to a block. A's pairs are loaded as words, and each step's product is added in C.

__global__ void tiles(const unsigned *a, const unsigned short *b, float2 *c, int m, int n, int k)
{
    int tile = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    int row = tile / (n / 8) * 16 + lane / 4, left = tile % (n / 8) * 8;
    if (row >= m)
        return;

    float sum[4] = {0};
    for (int s = lane % 4 * 2; s < k; s += 16) {
        unsigned x[4], y[2];
        float d[4];
        for (int i = 0; i < 4; i++)
            x[i] = a[((row + i % 2 * 8) * k + s + i / 2 * 8) / 2];
        for (int i = 0; i < 2; i++) {
            int at = (s + 8 * i) * n + left + lane / 4;
            y[i] = b[at] + 65536u * b[at + n];
        }
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%10,%10,%10};"
                     : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3])
                     : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]), "f"(0.0f));
        for (int i = 0; i < 4; i++)
            sum[i] += d[i];
    }
    c[(row * n + left) / 2 + lane % 4] = make_float2(sum[0], sum[1]);
    c[((row + 8) * n + left) / 2 + lane % 4] = make_float2(sum[2], sum[3]);
}

extern "C" void ptx_mma(const unsigned short *a, const unsigned short *b, float *c, int m, int n,
                        int k)
{
    tiles<<<(m / 16 * (n / 8) + 3) / 4, 128>>>((const unsigned *)a, b, (float2 *)c, m, n, k);
}
