// expect: launch-config
// More than 48 KiB of dynamic shared memory has to be asked for first.
__global__ void stage(float *out)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = 1;
    out[threadIdx.x] = tile[threadIdx.x];
}

int main()
{
    float *out;
    cudaMalloc(&out, 32 * sizeof *out);
    stage<<<1, 32, 128 * 128 * sizeof(float)>>>(out); // <- here
    return 0;
}
