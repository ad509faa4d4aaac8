// A block for each page, with four lanes to a key. It leaves the page's finished output and the
// logarithm of its weight, and the merge is then a softmax over the pages.

__global__ void attend_page(const float *q, const float *keys, const float *values,
                            const int *table, const int *lengths, float *workspace)
{
    __shared__ float scores[16];
    int entry = blockIdx.y * gridDim.x + blockIdx.x, t = threadIdx.x;
    int used = min(16, lengths[blockIdx.y] - 16 * (int)blockIdx.x);
    if (used <= 0)
        return;
    size_t page = (size_t)table[entry] * 16 * 64;

    float dot = 0.0f;
    for (int d = t % 4; d < 64; d += 4)
        dot += q[blockIdx.y * 64 + d] * keys[page + t / 4 * 64 + d];
    dot += __shfl_xor_sync(~0u, dot, 1);
    dot += __shfl_xor_sync(~0u, dot, 2);
    if (t % 4 == 0)
        scores[t / 4] = dot / 8;
    __syncthreads();

    float most = scores[0], sum = 0.0f, mix = 0.0f;
    for (int j = 1; j < used; j++)
        most = fmaxf(most, scores[j]);
    for (int j = 0; j < used; j++) {
        float weight = __expf(scores[j] - most);
        sum += weight;
        mix += weight * values[page + j * 64 + t];
    }
    workspace[entry * 65 + t] = mix / sum;
    if (t == 0)
        workspace[entry * 65 + 64] = most + __logf(sum);
}

__global__ void merge(const float *workspace, const int *lengths, float *out, int width)
{
    const float *parts = workspace + blockIdx.x * width * 65;
    int pages = (lengths[blockIdx.x] + 15) / 16;
    float most = -INFINITY, sum = 0.0f, mix = 0.0f;
    for (int p = 0; p < pages; p++)
        most = fmaxf(most, parts[p * 65 + 64]);
    for (int p = 0; p < pages; p++) {
        float weight = __expf(parts[p * 65 + 64] - most);
        sum += weight;
        mix += weight * parts[p * 65 + threadIdx.x];
    }
    out[blockIdx.x * 64 + threadIdx.x] = mix / sum;
}

extern "C" void attention_decode(const float *q, const float *keys, const float *values,
                                 const int *table, const int *lengths, float *out, float *workspace,
                                 int sequences, int width)
{
    attend_page<<<dim3(width, sequences), 64>>>(q, keys, values, table, lengths, workspace);
    merge<<<sequences, 64>>>(workspace, lengths, out, width);
}
