// The graph is one step and a copy back, and it is launched into the default stream.

#include "step.cuh"

extern "C" void graph_launch(const float *in, float *out, float *scratch, int n, int steps)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t recorder;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamCreateWithFlags(&recorder, cudaStreamNonBlocking);
    cudaStreamBeginCapture(recorder, cudaStreamCaptureModeThreadLocal);
    queue_step(out, scratch + n, scratch, n, recorder);
    cudaMemcpyAsync(out, scratch + n, bytes, cudaMemcpyDeviceToDevice, recorder);
    cudaStreamEndCapture(recorder, &graph);
    cudaGraphInstantiateWithFlags(&exec, graph, 0);

    cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice);
    while (steps--)
        cudaGraphLaunch(exec, 0);
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(recorder);
}
