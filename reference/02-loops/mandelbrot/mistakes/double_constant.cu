// One constant drags a step into double precision.
// expect: technique: double precision

__global__ void count_steps(const float *xs, const float *ys, int *counts, int width, int height,
                            int limit)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= width || row >= height)
        return;

    float cx = xs[col], cy = ys[row];
    float x = 0.0f, y = 0.0f;
    int steps = 0;
    while (steps < limit && x * x + y * y <= 4.0f) {
        float next_x = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next_x;
        steps++;
    }
    counts[row * width + col] = steps;
}

extern "C" void mandelbrot(const float *xs, const float *ys, int *counts, int width, int height,
                           int limit)
{
    dim3 block(8, 16);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    count_steps<<<grid, block>>>(xs, ys, counts, width, height, limit);
}
