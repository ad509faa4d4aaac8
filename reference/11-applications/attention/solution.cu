// A thread for each query, with its query and its running output in registers. A score is used
// as soon as it is made, so the m x n matrix of scores never exists, and each tile of keys and
// values is loaded once for a whole block of queries.

#define DIM 32
#define BLOCK 64
#define TILE 32

__global__ void attend(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    __shared__ float keys[TILE * DIM], values[TILE * DIM];
    int row = blockIdx.x * BLOCK + threadIdx.x;

    float query[DIM], mix[DIM];
    for (int d = 0; d < DIM; d++) {
        query[d] = row < m ? q[row * DIM + d] / sqrtf(DIM) : 0.0f;
        mix[d] = 0.0f;
    }
    float largest = -INFINITY, sum = 0.0f;

    for (int first = 0; first < n; first += TILE) {
        int count = min(TILE, n - first);
        for (int i = threadIdx.x; i < count * DIM; i += BLOCK) {
            keys[i] = k[first * DIM + i];
            values[i] = v[first * DIM + i];
        }
        __syncthreads();

        for (int j = 0; j < count; j++) {
            float score = 0.0f;
            for (int d = 0; d < DIM; d++)
                score += query[d] * keys[j * DIM + d];

            // What was summed relative to the old maximum shrinks to fit the new one.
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

    if (row < m)
        for (int d = 0; d < DIM; d++)
            out[row * DIM + d] = mix[d] / sum;
}

extern "C" void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    attend<<<(m + BLOCK - 1) / BLOCK, BLOCK>>>(q, k, v, out, m, n);
}
