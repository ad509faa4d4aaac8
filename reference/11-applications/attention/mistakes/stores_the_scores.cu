// Right, but the whole matrix of scores goes through global memory.
// expect: technique: per output element

__global__ void score(const float *q, const float *k, float *scores, int n)
{
    for (int j = threadIdx.x; j < n; j += blockDim.x) {
        float dot = 0.0f;
        for (int d = 0; d < 32; d++)
            dot += q[blockIdx.x * 32 + d] * k[j * 32 + d];
        scores[blockIdx.x * n + j] = dot / sqrtf(32.0f);
    }
}

__global__ void mix(const float *scores, const float *v, float *out, int n)
{
    const float *row = scores + blockIdx.x * n;
    float largest = -INFINITY, sum = 0.0f, mixed = 0.0f;
    for (int j = 0; j < n; j++)
        largest = fmaxf(largest, row[j]);
    for (int j = 0; j < n; j++) {
        float weight = expf(row[j] - largest);
        sum += weight;
        mixed += weight * v[j * 32 + threadIdx.x];
    }
    out[blockIdx.x * 32 + threadIdx.x] = mixed / sum;
}

extern "C" void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    float *scores;
    cudaMalloc(&scores, m * n * sizeof(float));
    score<<<m, 64>>>(q, k, scores, n);
    mix<<<m, 32>>>(scores, v, out, n);
    cudaFree(scores);
}
