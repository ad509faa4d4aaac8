// No running maximum: scores of -100 and 100 give NaN.
// expect: wrong-value

__global__ void k(const float *q, const float *key, const float *v, float *out, int m, int n)
{
    __shared__ float K[32][32], V[32][32];
    int t = threadIdx.x, row = blockIdx.x * 32 + t;
    float Q[32], mix[32], sum = 0, first = 0;
    for (int d = 0; d < 32; d++)
        Q[d] = row < m ? q[row * 32 + d] : 0, mix[d] = 0;
    for (int j0 = 0; j0 < n; j0 += 32) {
        int cnt = min(32, n - j0);
        for (int j = 0; j < cnt; j++)
            K[j][t] = key[(j0 + j) * 32 + t], V[j][t] = v[(j0 + j) * 32 + t];
        __syncthreads();
        for (int j = 0; j < cnt; j++) {
            float s = 0;
            for (int d = 0; d < 32; d++)
                s += Q[d] * K[j][d];
            s *= rsqrtf(32.f);
            if (j0 + j == 0)
                first = s;
            float w = expf(s - first);
            sum += w;
            for (int d = 0; d < 32; d++)
                mix[d] += w * V[j][d];
        }
        __syncthreads();
    }
    if (row < m)
        for (int d = 0; d < 32; d++)
            out[row * 32 + d] = mix[d] / sum;
}

extern "C" void attention(const float *q, const float *key, const float *v, float *out, int m,
                          int n)
{
    k<<<(m + 31) / 32, 32>>>(q, key, v, out, m, n);
}
