// Launch a graph. The lesson is in README.md.

#include "step.cuh"

extern "C" void graph_launch(const float *in, float *out, float *scratch, int n, int steps)
{
    float *now = out, *next = scratch, *slopes = scratch + n;
    cudaMemcpy(now, in, n * sizeof(float), cudaMemcpyDeviceToDevice);

    // TODO: this is right, but the GPU does each kernel faster than the host can launch the next.
    for (int step = 0; step < steps; step++) {
        queue_step(now, next, slopes, n, 0);
        float *old = now;
        now = next;
        next = old;
    }
    if (now != out)
        cudaMemcpy(out, now, n * sizeof(float), cudaMemcpyDeviceToDevice);
}
