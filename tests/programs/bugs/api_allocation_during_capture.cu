// expect: api-misuse
// A helper allocates its scratch space while its stream is being captured.
static void clearScratch(cudaStream_t stream)
{
    void *scratch;
    cudaMalloc(&scratch, 64); // <- here
}

int main()
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    clearScratch(stream);
    cudaStreamEndCapture(stream, &graph);
    return 0;
}
