// Draw the Mandelbrot set. The lesson is in README.md.

__global__ void count_steps(const float *xs, const float *ys, int *counts, int width, int height,
                            int limit)
{
    // TODO: iterate this thread's point until it escapes or reaches the limit.
}

extern "C" void mandelbrot(const float *xs, const float *ys, int *counts, int width, int height,
                           int limit)
{
    // TODO: launch a thread for each pixel.
}
