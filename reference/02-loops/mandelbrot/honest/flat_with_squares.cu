// A grid-stride loop over the pixels, which keeps the squares from one step to the next.

__global__ void count_steps(const float *xs, const float *ys, int *counts, int width, int height,
                            int limit)
{
    int n = width * height;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float x = 0.0f, y = 0.0f, xx = 0.0f, yy = 0.0f;
        int steps;
        for (steps = 0; steps < limit; steps++) {
            if (xx + yy > 4.0f)
                break;
            y = (x + x) * y + ys[i / width];
            x = xx - yy + xs[i % width];
            xx = x * x;
            yy = y * y;
        }
        counts[i] = steps;
    }
}

extern "C" void mandelbrot(const float *xs, const float *ys, int *counts, int width, int height,
                           int limit)
{
    count_steps<<<8, 128>>>(xs, ys, counts, width, height, limit);
}
