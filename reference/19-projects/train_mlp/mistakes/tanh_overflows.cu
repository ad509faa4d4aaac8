// tanh is made from an exponential, which is infinite for a large argument.
// expect: wrong-value: nan

#define BLOCK 128

static int blocks_for(int threads)
{
    return (threads + BLOCK - 1) / BLOCK;
}

// out = in * w + b, where in is batch x inputs.
__global__ void forward(const float *in, const float *w, const float *b, float *out, int batch,
                        int inputs, int outputs, bool with_tanh)
{
    int index = blockIdx.x * BLOCK + threadIdx.x, r = index / outputs, j = index % outputs;
    if (r >= batch)
        return;
    float sum = b[j];
    for (int i = 0; i < inputs; i++)
        sum += in[r * inputs + i] * w[i * outputs + j];
    out[index] = with_tanh ? (expf(2 * sum) - 1) / (expf(2 * sum) + 1) : sum;
}

// A thread for each example adds its share to the loss, and turns its row of Z into dZ.
__global__ void measure_loss(float *z, const int *labels, float *loss, int batch, int classes)
{
    int r = blockIdx.x * BLOCK + threadIdx.x;
    if (r >= batch)
        return;
    float *row = z + r * classes, largest = -INFINITY, sum = 0.0f;
    for (int c = 0; c < classes; c++)
        largest = fmaxf(largest, row[c]);
    for (int c = 0; c < classes; c++)
        sum += expf(row[c] - largest);
    atomicAdd(loss, (logf(sum) + largest - row[labels[r]]) / batch);
    for (int c = 0; c < classes; c++)
        row[c] = (expf(row[c] - largest) / sum - (c == labels[r])) / batch;
}

// da = (dz * w2'), times tanh's slope.
__global__ void backward(const float *dz, const float *w2, const float *h, float *da, int batch,
                         int hidden, int classes)
{
    int index = blockIdx.x * BLOCK + threadIdx.x, r = index / hidden, j = index % hidden;
    if (r >= batch)
        return;
    float sum = 0.0f;
    for (int c = 0; c < classes; c++)
        sum += dz[r * classes + c] * w2[j * classes + c];
    da[index] = sum * (1 - h[index] * h[index]);
}

// w -= rate * (in' * d_out). The biases are one more row of weights, whose input is always 1.
__global__ void descend(const float *in, const float *d_out, float *w, float *b, int batch,
                        int inputs, int outputs, float rate)
{
    int index = blockIdx.x * BLOCK + threadIdx.x, i = index / outputs, j = index % outputs;
    if (i > inputs)
        return;
    float slope = 0.0f;
    for (int r = 0; r < batch; r++)
        slope += (i < inputs ? in[r * inputs + i] : 1.0f) * d_out[r * outputs + j];
    float *weight = i < inputs ? &w[index] : &b[j];
    *weight -= rate * slope;
}

extern "C" void train_mlp(const float *x, const int *labels, float *w1, float *b1, float *w2,
                          float *b2, float *losses, int n, int inputs, int hidden, int classes,
                          int batch, int steps, float rate)
{
    float *h, *z, *da;
    cudaMalloc(&h, batch * hidden * sizeof(float));
    cudaMalloc(&z, batch * classes * sizeof(float));
    cudaMalloc(&da, batch * hidden * sizeof(float));
    cudaMemsetAsync(losses, 0, steps * sizeof(float));

    for (int step = 0; step < steps; step++) {
        int first = step * batch % n;
        const float *rows = x + (size_t)first * inputs;

        forward<<<blocks_for(batch * hidden), BLOCK>>>(rows, w1, b1, h, batch, inputs, hidden,
                                                       true);
        forward<<<blocks_for(batch * classes), BLOCK>>>(h, w2, b2, z, batch, hidden, classes,
                                                        false);
        measure_loss<<<blocks_for(batch), BLOCK>>>(z, labels + first, losses + step, batch,
                                                   classes);

        backward<<<blocks_for(batch * hidden), BLOCK>>>(z, w2, h, da, batch, hidden, classes);
        descend<<<blocks_for((hidden + 1) * classes), BLOCK>>>(h, z, w2, b2, batch, hidden, classes,
                                                               rate);
        descend<<<blocks_for((inputs + 1) * hidden), BLOCK>>>(rows, da, w1, b1, batch, inputs,
                                                              hidden, rate);
    }
    cudaFree(h);
    cudaFree(z);
    cudaFree(da);
}
