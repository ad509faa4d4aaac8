// No shared memory and no workspace. A thread keeps an 8 x 8 patch in registers, over its own share
// of k, and adds it straight into c. A second kernel applies the epilogue in place.

__global__ void accumulate(const float *a, const float *b, float *c, int m, int n, int k)
{
    int top = blockIdx.z * 8, left = blockIdx.y * 8;
    float patch[8][8] = {};
    for (int j = blockIdx.x * 32 + threadIdx.x; j < k; j += gridDim.x * 32) {
        float across[8];
        for (int x = 0; x < 8; x++)
            across[x] = left + x < n ? b[j * n + left + x] : 0.0f;
        for (int y = 0; y < 8 && top + y < m; y++) {
            float down = a[(top + y) * k + j];
            for (int x = 0; x < 8; x++)
                patch[y][x] += down * across[x];
        }
    }
    for (int y = 0; y < 8 && top + y < m; y++)
        for (int x = 0; x < 8 && left + x < n; x++)
            atomicAdd(&c[(top + y) * n + left + x], patch[y][x]);
}

__global__ void rectify(const float *bias, float *c)
{
    float *cell = &c[blockIdx.x * blockDim.x + threadIdx.x], value = *cell + bias[threadIdx.x];
    *cell = value > 0 ? value : 0;
}

extern "C" void matmul_split_k(const float *a, const float *b, const float *bias, float *c, float *,
                               int m, int n, int k)
{
    cudaMemset(c, 0, sizeof(float) * m * n);
    accumulate<<<dim3(min(16, (k + 255) / 256), (n + 7) / 8, (m + 7) / 8), 32>>>(a, b, c, m, n, k);
    rectify<<<m, n>>>(bias, c);
}
