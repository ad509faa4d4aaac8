// A warp leaves each row's log-sum-exp in losses. A flat kernel makes the gradients from it, and a
// third turns it into the loss.

__global__ void log_sum_exp(const float *logits, float *logs, int cols)
{
    float most = -INFINITY, sum = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32) {
        float x = logits[blockIdx.x * cols + c];
        if (x > most) {
            sum *= __expf(most - x);
            most = x;
        }
        sum += __expf(x - most);
    }
    float top = most;
    for (int d = 1; d < 32; d *= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    sum *= __expf(most - top);
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x == 0)
        logs[blockIdx.x] = top + __logf(sum);
}

__global__ void differentiate(const float *logits, const int *labels, const float *logs,
                              float *gradients, int cols, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    int label = labels[i / cols];
    gradients[i] = label < 0 ? 0.0f : __expf(logits[i] - logs[i / cols]) - (i % cols == label);
}

__global__ void finish(const float *logits, const int *labels, float *losses, int cols)
{
    int row = blockIdx.x;
    losses[row] = labels[row] < 0 ? 0.0f : losses[row] - logits[row * cols + labels[row]];
}

extern "C" void cross_entropy(const float *logits, const int *labels, float *losses,
                              float *gradients, int rows, int cols)
{
    int count = rows * cols;
    log_sum_exp<<<rows, 32>>>(logits, losses, cols);
    differentiate<<<(count + 127) / 128, 128>>>(logits, labels, losses, gradients, cols, count);
    finish<<<rows, 1>>>(logits, labels, losses, cols);
}
