// A block takes one example forward and back, and adds its slopes in with atomics. A second kernel
// applies them. The memory is the stream's own.

struct Network {
    float *w1, *b1, *w2, *b2;
};

#define EACH(i, n) for (int i = threadIdx.x; i < (n); i += blockDim.x)

__global__ void learn(const float *x, const int *labels, Network net, Network slopes, float *loss,
                      int inputs, int hidden, int classes)
{
    __shared__ float h[2000], z[100], dz[100];
    x += blockIdx.x * inputs;
    int label = labels[blockIdx.x];
    EACH(j, hidden)
    {
        float sum = 0;
        for (int i = 0; i < inputs; i++)
            sum += x[i] * net.w1[i * hidden + j];
        h[j] = 1 - 2 / (1 + __expf(2 * (sum + net.b1[j])));
    }
    __syncthreads();
    EACH(c, classes)
    {
        z[c] = net.b2[c];
        for (int j = 0; j < hidden; j++)
            z[c] += h[j] * net.w2[j * classes + c];
    }
    __syncthreads();
    EACH(c, classes)
    {
        float top = z[0], sum = 0;
        for (int k = 1; k < classes; k++)
            top = fmaxf(top, z[k]);
        for (int k = 0; k < classes; k++)
            sum += __expf(z[k] - top);
        dz[c] = (__expf(z[c] - top) / sum - (c == label)) / gridDim.x;
        atomicAdd(&slopes.b2[c], dz[c]);
        if (c == label)
            atomicAdd(loss, (__logf(sum) + top - z[c]) / gridDim.x);
    }
    __syncthreads();
    EACH(j, hidden)
    {
        float da = 0;
        for (int c = 0; c < classes; c++) {
            da += dz[c] * net.w2[j * classes + c];
            atomicAdd(&slopes.w2[j * classes + c], h[j] * dz[c]);
        }
        da *= 1 - h[j] * h[j];
        atomicAdd(&slopes.b1[j], da);
        for (int i = 0; i < inputs; i++)
            atomicAdd(&slopes.w1[i * hidden + j], x[i] * da);
    }
}

__global__ void apply(float *weights, const float *slopes, int count, float rate)
{
    EACH(i, count) weights[i] -= rate * slopes[i];
}

extern "C" void train_mlp(const float *x, const int *labels, float *w1, float *b1, float *w2,
                          float *b2, float *losses, int n, int inputs, int hidden, int classes,
                          int batch, int steps, float rate)
{
    size_t bytes = ((inputs + 1) * hidden + (hidden + 1) * classes) * sizeof(float);
    Network slopes;
    cudaMallocAsync(&slopes.w1, bytes, 0);
    slopes.b1 = slopes.w1 + inputs * hidden;
    slopes.w2 = slopes.b1 + hidden;
    slopes.b2 = slopes.w2 + hidden * classes;
    for (int s = 0, first = 0; s < steps; s++, first = (first + batch) % n) {
        cudaMemset(slopes.w1, 0, bytes);
        cudaMemset(losses + s, 0, sizeof(float));
        learn<<<batch, 64>>>(x + first * inputs, labels + first, {w1, b1, w2, b2}, slopes,
                             losses + s, inputs, hidden, classes);
        apply<<<1, 256>>>(w1, slopes.w1, inputs * hidden, rate);
        apply<<<1, 256>>>(b1, slopes.b1, hidden, rate);
        apply<<<1, 256>>>(w2, slopes.w2, hidden * classes, rate);
        apply<<<1, 256>>>(b2, slopes.b2, classes, rate);
    }
    cudaFreeAsync(slopes.w1, 0);
}
