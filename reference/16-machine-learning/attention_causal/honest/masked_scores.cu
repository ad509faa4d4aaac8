// Two lanes to a query, with half of its elements each. A whole tile is scored, hidden keys get
// minus infinity, and the sums are rescaled once for the tile.

__global__ void attend(const float4 *q, const float4 *k, const float4 *v, float4 *out, int n)
{
    __shared__ float4 keys[16][8], values[16][8];
    int heads = gridDim.y, token = blockIdx.x * 64 + threadIdx.x / 2, side = threadIdx.x % 2 * 4;
    auto start_of = [&](int t) { return (min(t, n - 1) * heads + blockIdx.y) * 8; };

    float4 query[4], mix[4] = {};
    for (int d = 0; d < 4; d++)
        query[d] = q[start_of(token) + side + d];
    float most = -INFINITY, sum = 0.0f;

    for (int first = 0; first < min(n, (blockIdx.x + 1) * 64); first += 16) {
        __syncthreads();
        keys[threadIdx.x / 8][threadIdx.x % 8] =
            k[start_of(first + threadIdx.x / 8) + threadIdx.x % 8];
        values[threadIdx.x / 8][threadIdx.x % 8] =
            v[start_of(first + threadIdx.x / 8) + threadIdx.x % 8];
        __syncthreads();

        float scores[16], before = most;
        for (int j = 0; j < 16; j++) {
            float dot = 0.0f;
            for (int d = 0; d < 4; d++) {
                float4 key = keys[j][side + d], own = query[d];
                dot += own.x * key.x + own.y * key.y + own.z * key.z + own.w * key.w;
            }
            dot += __shfl_xor_sync(~0u, dot, 1);
            scores[j] = first + j <= token ? dot * rsqrtf(32.0f) : -INFINITY;
            most = fmaxf(most, scores[j]);
        }
        float shrink = __expf(before - most);
        sum *= shrink;
        for (float4 &m : mix)
            m = {m.x * shrink, m.y * shrink, m.z * shrink, m.w * shrink};
        for (int j = 0; j < 16; j++) {
            float w = __expf(scores[j] - most);
            sum += w;
            for (int d = 0; d < 4; d++) {
                float4 value = values[j][side + d], m = mix[d];
                mix[d] = {m.x + w * value.x, m.y + w * value.y, m.z + w * value.z,
                          m.w + w * value.w};
            }
        }
    }
    for (int d = 0; d < 4 && token < n; d++)
        out[start_of(token) + side + d] = {mix[d].x / sum, mix[d].y / sum, mix[d].z / sum,
                                           mix[d].w / sum};
}

extern "C" void attention_causal(const float *q, const float *k, const float *v, float *out, int n,
                                 int heads)
{
    attend<<<dim3((n + 63) / 64, heads), 128>>>((const float4 *)q, (const float4 *)k,
                                                (const float4 *)v, (float4 *)out, n);
}
