// expect: out-of-bounds
// The tile has no room for its halo, and runs into the array beside it.
__global__ void blur(float *out)
{
    __shared__ float tile[64], weights[64];
    int t = threadIdx.x;
    weights[t] = 0.5f * t;
    tile[t + 1] = t; // <- here
    __syncthreads();
    out[t] = t > 0 ? tile[t] * weights[63 - t] : 0;
}

int main()
{
    float *out;
    cudaMalloc(&out, 64 * sizeof *out);
    blur<<<1, 64>>>(out);
    return cudaDeviceSynchronize();
}
