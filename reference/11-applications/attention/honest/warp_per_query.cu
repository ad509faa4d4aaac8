// A warp for each query, with an element to a lane, and four queries to a tile.

__global__ void attend(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    __shared__ float keys[4][32], values[4][32];
    int d = threadIdx.x, w = threadIdx.y, row = blockIdx.x * 4 + w;
    float query = row < m ? q[row * 32 + d] : 0.0f, top = -1e30f, sum = 0.0f, mix = 0.0f;

    for (int first = 0; first < n; first += 4) {
        __syncthreads();
        if (first + w < n) {
            keys[w][d] = k[(first + w) * 32 + d];
            values[w][d] = v[(first + w) * 32 + d];
        }
        __syncthreads();
        for (int j = 0; j < 4 && first + j < n; j++) {
            float score = query * keys[j][d];
            for (int distance = 1; distance < 32; distance *= 2)
                score += __shfl_xor_sync(~0u, score, distance);
            score *= rsqrtf(32.0f);
            if (score > top) {
                sum *= __expf(top - score);
                mix *= __expf(top - score);
                top = score;
            }
            sum += __expf(score - top);
            mix += __expf(score - top) * values[j][d];
        }
    }
    if (row < m)
        out[row * 32 + d] = mix / sum;
}

extern "C" void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    attend<<<(m + 3) / 4, dim3(32, 4)>>>(q, k, v, out, m, n);
}
