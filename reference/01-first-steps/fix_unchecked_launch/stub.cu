// Mend a launch, and report its errors. The lesson is in README.md.

__global__ void square(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

// TODO: for a large n this computes nothing, and reports success all the same.
extern "C" int fix_unchecked_launch(const float *in, float *out, int n, int threads)
{
    int blocks = (n + threads - 1) / threads;
    square<<<threads, blocks>>>(in, out, n);
    return cudaSuccess;
}
