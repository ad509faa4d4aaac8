// Two threads with no column merge into NaN.
// expect: wrong-value: nan

#define BLOCK 256
#define IGNORED (-1)

// The sum of exp(x - largest) over some logits x, of which `largest` is the maximum.
struct Summary {
    float largest, sum;
};

__device__ Summary merge(Summary a, Summary b)
{
    float largest = fmaxf(a.largest, b.largest);
    return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
}

__device__ Summary merge_over_block(Summary own)
{
    __shared__ Summary parts[BLOCK];
    parts[threadIdx.x] = own;
    __syncthreads();
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            parts[threadIdx.x] = merge(parts[threadIdx.x], parts[threadIdx.x + half]);
        __syncthreads();
    }
    return parts[0];
}

__global__ void score_rows(const float *logits, const int *labels, float *losses, float *gradients,
                           int cols)
{
    int row = blockIdx.x, label = labels[row];
    const float *x = logits + row * cols;
    float *gradient = gradients + row * cols;

    if (label == IGNORED) {
        for (int col = threadIdx.x; col < cols; col += BLOCK)
            gradient[col] = 0.0f;
        if (threadIdx.x == 0)
            losses[row] = 0.0f;
        return; // the whole block leaves, so no barrier is missed
    }

    Summary own = {-INFINITY, 0.0f};
    for (int col = threadIdx.x; col < cols; col += BLOCK)
        own = merge(own, {x[col], 1.0f});
    Summary all = merge_over_block(own);

    for (int col = threadIdx.x; col < cols; col += BLOCK)
        gradient[col] = expf(x[col] - all.largest) / all.sum - (col == label ? 1.0f : 0.0f);
    if (threadIdx.x == 0)
        losses[row] = logf(all.sum) - (x[label] - all.largest);
}

extern "C" void cross_entropy(const float *logits, const int *labels, float *losses,
                              float *gradients, int rows, int cols)
{
    score_rows<<<rows, BLOCK>>>(logits, labels, losses, gradients, cols);
}
