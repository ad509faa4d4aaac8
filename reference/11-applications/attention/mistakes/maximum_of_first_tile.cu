// The maximum stops running after the first tile.
// expect: wrong-value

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

            float new_largest = first == 0 ? fmaxf(largest, score) : largest;
            float shrink = expf(largest - new_largest);
            float weight = expf(score - new_largest);
            largest = new_largest;
            sum = sum * shrink + weight;
            for (int d = 0; d < DIM; d++)
                mix[d] = mix[d] * shrink + weight * values[j * DIM + d];
        }
        __syncthreads();
    }

    if (row < m)
        for (int d = 0; d < DIM; d++)
            out[row * DIM + d] = mix[d] / sum;
}

extern "C" void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    attend<<<(m + BLOCK - 1) / BLOCK, BLOCK>>>(q, k, v, out, m, n);
}
