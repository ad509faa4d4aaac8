// The graph of the first call is used for the later ones, with the first call's arrays and size.
// expect: use-after-free

#include "step.cuh"

static cudaGraphExec_t record_two_steps(float *wave, float *spare, float *slopes, int n,
                                        cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    queue_step(wave, spare, slopes, n, stream);
    queue_step(spare, wave, slopes, n, stream);
    cudaStreamEndCapture(stream, &graph);

    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph, 0);
    cudaGraphDestroy(graph);
    return runnable;
}

extern "C" void graph_launch(const float *in, float *out, float *scratch, int n, int steps)
{
    float *spare = scratch, *slopes = scratch + n;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    static cudaGraphExec_t two_steps = record_two_steps(out, spare, slopes, n, stream);

    if (steps % 2)
        queue_step(in, out, slopes, n, stream);
    else
        cudaMemcpyAsync(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
    for (int pair = 0; pair < steps / 2; pair++)
        cudaGraphLaunch(two_steps, stream);

    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
}
