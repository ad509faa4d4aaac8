// expect: stream-order
// A non-blocking stream does not wait for the default stream.
__global__ void set(int *data)
{
    data[threadIdx.x] = 1;
}

__global__ void copy(int *out, const int *in)
{
    out[threadIdx.x] = in[threadIdx.x];
}

int main()
{
    int *a, *b;
    cudaStream_t stream;
    cudaMalloc(&a, 128);
    cudaMalloc(&b, 128);
    set<<<1, 32>>>(a);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    copy<<<1, 32, 0, stream>>>(b, a); // <- here
    return cudaDeviceSynchronize();
}
