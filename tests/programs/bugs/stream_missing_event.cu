// expect: stream-order
// The copy is in one stream, and the kernel that needs it in another.
__global__ void twice(int *data)
{
    data[threadIdx.x] *= 2;
}

int main()
{
    int *h, *d;
    cudaStream_t copying, computing;
    cudaMallocHost(&h, 128);
    cudaMalloc(&d, 128);
    cudaStreamCreate(&copying);
    cudaStreamCreate(&computing);
    cudaMemcpyAsync(d, h, 128, cudaMemcpyHostToDevice, copying);
    twice<<<1, 32, 0, computing>>>(d); // <- here
    return cudaDeviceSynchronize();
}
