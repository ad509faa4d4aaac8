// expect: api-misuse
// The clean-up is inside the loop that uses the stream.
__global__ void tick()
{
}

int main()
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int i = 0; i < 2; i++) {
        tick<<<1, 1, 0, stream>>>(); // <- here
        cudaStreamDestroy(stream);
    }
    return 0;
}
