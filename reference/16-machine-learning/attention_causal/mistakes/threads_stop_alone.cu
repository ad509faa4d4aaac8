// Each thread leaves the loop at its own token, though the others need it.
// expect: barrier

#define DIM 32
#define BLOCK 64
#define TILE 32

__global__ void attend(const float *q, const float *k, const float *v, float *out, int n, int heads)
{
    __shared__ float keys[TILE * DIM], values[TILE * DIM];
    int head = blockIdx.x;
    // Late tokens have the most to do, so their blocks start first.
    int top = (gridDim.y - 1 - blockIdx.y) * BLOCK, token = top + threadIdx.x;

    float query[DIM], mix[DIM];
    for (int d = 0; d < DIM; d++) {
        query[d] = token < n ? q[(token * heads + head) * DIM + d] / sqrtf(DIM) : 0.0f;
        mix[d] = 0.0f;
    }
    float largest = -INFINITY, sum = 0.0f;

    int end = min(top + BLOCK, n);
    for (int first = 0; first <= min(token, n - 1); first += TILE) {
        int count = min(TILE, end - first);
        for (int i = threadIdx.x; i < count * DIM; i += BLOCK) {
            int at = ((first + i / DIM) * heads + head) * DIM + i % DIM;
            keys[i] = k[at];
            values[i] = v[at];
        }
        __syncthreads();

        int visible = min(count, token + 1 - first);
        for (int j = 0; j < visible; j++) {
            float score = 0.0f;
            for (int d = 0; d < DIM; d++)
                score += query[d] * keys[j * DIM + d];

            float new_largest = fmaxf(largest, score);
            float shrink = expf(largest - new_largest);
            float weight = expf(score - new_largest);
            largest = new_largest;
            sum = sum * shrink + weight;
            for (int d = 0; d < DIM; d++)
                mix[d] = mix[d] * shrink + weight * values[j * DIM + d];
        }
        __syncthreads(); // all have finished with this tile
    }

    if (token < n)
        for (int d = 0; d < DIM; d++)
            out[(token * heads + head) * DIM + d] = mix[d] / sum;
}

extern "C" void attention_causal(const float *q, const float *k, const float *v, float *out, int n,
                                 int heads)
{
    attend<<<dim3(heads, (n + BLOCK - 1) / BLOCK), BLOCK>>>(q, k, v, out, n, heads);
}
