// expect: stream-order
// The pinned buffer is refilled while the copy from it may still be going on.
int main()
{
    int *staging, *d;
    cudaStream_t stream;
    cudaMallocHost(&staging, 64 * sizeof(int));
    cudaMalloc(&d, 3 * 64 * sizeof(int));
    cudaStreamCreate(&stream);
    for (int chunk = 0; chunk < 3; chunk++) {
        for (int i = 0; i < 64; i++)
            staging[i] = chunk; // <- here
        cudaMemcpyAsync(d + 64 * chunk, staging, 64 * sizeof(int), cudaMemcpyHostToDevice, stream);
    }
    return cudaDeviceSynchronize();
}
