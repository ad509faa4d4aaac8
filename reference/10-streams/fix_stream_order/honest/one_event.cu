// One event, recorded twice, and the last kernel goes in the other stream.

__global__ void add_one(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] + 1;
}

__global__ void multiply(const int *a, const int *b, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a[i] * b[i];
}

extern "C" void fix_stream_order(const int *in, int *out, int n)
{
    int *x, *square, *next;
    cudaMalloc(&x, n * sizeof(int));
    cudaMalloc(&square, n * sizeof(int));
    cudaMalloc(&next, n * sizeof(int));

    cudaStream_t left, right;
    cudaStreamCreate(&left);
    cudaStreamCreate(&right);
    cudaEvent_t ready;
    cudaEventCreate(&ready);

    int blocks = (n + 255) / 256;
    add_one<<<blocks, 256, 0, left>>>(in, x, n);
    cudaEventRecord(ready, left);
    cudaStreamWaitEvent(right, ready, 0);
    add_one<<<blocks, 256, 0, right>>>(x, next, n);
    multiply<<<blocks, 256, 0, left>>>(x, x, square, n);
    cudaEventRecord(ready, left);
    cudaStreamWaitEvent(right, ready, 0);
    multiply<<<blocks, 256, 0, right>>>(square, next, out, n);

    cudaDeviceSynchronize();
    cudaEventDestroy(ready);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
    cudaFree(x);
    cudaFree(square);
    cudaFree(next);
}
