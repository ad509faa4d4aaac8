// Fix the order between streams. The lesson is in README.md.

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

    int blocks = (n + 255) / 256;
    // TODO: some of these launches can start before their input is ready.
    add_one<<<blocks, 256, 0, left>>>(in, x, n);
    multiply<<<blocks, 256, 0, left>>>(x, x, square, n);
    add_one<<<blocks, 256, 0, right>>>(x, next, n);
    multiply<<<blocks, 256, 0, left>>>(square, next, out, n);

    cudaStreamSynchronize(left);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
    cudaFree(x);
    cudaFree(square);
    cudaFree(next);
}
