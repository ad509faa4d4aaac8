// The last kernel does not wait for the right-hand stream.
// expect: stream-order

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
    cudaEvent_t x_ready, next_ready;
    cudaEventCreateWithFlags(&x_ready, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&next_ready, cudaEventDisableTiming);

    int blocks = (n + 255) / 256;
    add_one<<<blocks, 256, 0, left>>>(in, x, n);
    cudaEventRecord(x_ready, left);
    multiply<<<blocks, 256, 0, left>>>(x, x, square, n);

    cudaStreamWaitEvent(right, x_ready);
    add_one<<<blocks, 256, 0, right>>>(x, next, n);
    cudaEventRecord(next_ready, right);

    multiply<<<blocks, 256, 0, left>>>(square, next, out, n);

    cudaStreamSynchronize(left);
    cudaEventDestroy(x_ready);
    cudaEventDestroy(next_ready);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
    cudaFree(x);
    cudaFree(square);
    cudaFree(next);
}
