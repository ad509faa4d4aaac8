// expect: race
// The loop lacks its second barrier, so the next tile overwrites one that is still being read.
__global__ void sumTiles(const float *in, float *out, int tiles)
{
    __shared__ float tile[64];
    float sum = 0;
    for (int k = 0; k < tiles; k++) {
        tile[threadIdx.x] = in[k * 64 + threadIdx.x]; // <- here
        __syncthreads();
        for (int j = 0; j < 64; j++)
            sum += tile[j]; // <- here
    }
    out[threadIdx.x] = sum;
}

int main()
{
    float *in, *out;
    cudaMalloc(&in, 192 * sizeof *in);
    cudaMalloc(&out, 64 * sizeof *out);
    cudaMemset(in, 0, 192 * sizeof *in);
    sumTiles<<<1, 64>>>(in, out, 3);
    return cudaDeviceSynchronize();
}
