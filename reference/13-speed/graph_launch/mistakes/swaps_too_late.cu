// The graph has its own copy of the pointers, so every launch repeats the first step.
// expect: wrong-value

#include "step.cuh"

extern "C" void graph_launch(const float *in, float *out, float *scratch, int n, int steps)
{
    float *now = out, *next = scratch, *slopes = scratch + n;
    cudaMemcpy(now, in, n * sizeof(float), cudaMemcpyDeviceToDevice);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t one_step;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    queue_step(now, next, slopes, n, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&one_step, graph, 0);

    for (int step = 0; step < steps; step++) {
        cudaGraphLaunch(one_step, stream);
        float *old = now;
        now = next;
        next = old;
    }
    if (now != out)
        cudaMemcpy(out, now, n * sizeof(float), cudaMemcpyDeviceToDevice);
}
