// Three events in a stream of its own, around three copies of each kind.

extern "C" void bandwidth(const char *host, char *device, float *rates, size_t bytes)
{
    char *pinned;
    cudaHostAlloc((void **)&pinned, bytes, cudaHostAllocDefault);
    cudaMemcpy(pinned, host, bytes, cudaMemcpyHostToHost);

    cudaStream_t stream;
    cudaEvent_t marks[3];
    cudaStreamCreate(&stream);
    for (int i = 0; i < 3; i++) {
        cudaEventCreate(&marks[i]);
        cudaEventRecord(marks[i], stream);
        for (int repeat = 0; repeat < 3 && i < 2; repeat++)
            cudaMemcpyAsync(device, i ? pinned : host, bytes, cudaMemcpyDefault, stream);
    }
    cudaStreamSynchronize(stream);

    for (int i = 0; i < 2; i++) {
        float ms;
        cudaEventElapsedTime(&ms, marks[i], marks[i + 1]);
        rates[i] = 3.0 * bytes / 1e9 / (ms / 1e3);
    }
    for (int i = 0; i < 3; i++)
        cudaEventDestroy(marks[i]);
    cudaStreamDestroy(stream);
    cudaFreeHost(pinned);
}
