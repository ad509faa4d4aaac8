// Each thread passes its own values through its own shared slot.
// expect: technique: repeated loads

__global__ void k(const float *a, const float *b, float *c, int m, int n, int kk)
{
    __shared__ volatile float slot[64];
    int t = threadIdx.y * 8 + threadIdx.x, col = (blockIdx.x * 8 + threadIdx.x) * 4,
        row = (blockIdx.y * 8 + threadIdx.y) * 4;
    float s[4][4] = {};
    for (int i = 0; i < kk; i++) {
        float av[4], bv[4];
        for (int j = 0; j < 4; j++) {
            slot[t] = row + j < m ? a[(row + j) * kk + i] : 0;
            av[j] = slot[t];
            bv[j] = col + j < n ? b[i * n + col + j] : 0;
        }
        for (int y = 0; y < 4; y++)
            for (int x = 0; x < 4; x++)
                s[y][x] += av[y] * bv[x];
    }
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            if (row + y < m && col + x < n)
                c[(row + y) * n + col + x] = s[y][x];
}

extern "C" void matmul_tiled(const float *a, const float *b, float *c, int m, int n, int kk)
{
    k<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(8, 8)>>>(a, b, c, m, n, kk);
}
