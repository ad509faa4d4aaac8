// expect: out-of-bounds
// The first thread's left neighbour is before the array.
__global__ void difference(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] - in[i - 1]; // <- here
}

int main()
{
    float *in, *out;
    cudaMalloc(&out, 400);
    cudaMalloc(&in, 400);
    cudaMemset(in, 0, 400);
    difference<<<2, 64>>>(in, out, 100);
    return cudaDeviceSynchronize();
}
