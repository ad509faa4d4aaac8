// Right, but a kernel of its own reads the shares from global memory.
// expect: technique: blend

__global__ void add_up(const float *shares, const float *tracks, float *mix, int count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0.0f;
    for (int k = 0; k < count; k++)
        sum += shares[k] * tracks[k * n + i];
    mix[i] = sum;
}

__global__ void normalize(const float *volumes, float *result, int count)
{
    float total = 0.0f;
    for (int k = 0; k < count; k++)
        total += volumes[k];
    result[threadIdx.x] = volumes[threadIdx.x] / total;
}

extern "C" void constant_from_device(const float *volumes, const float *tracks, float *mix,
                                     int count, int n)
{
    size_t bytes = count * sizeof(float);
    float *scratch;
    cudaMalloc(&scratch, bytes);

    normalize<<<1, count>>>(volumes, scratch, count);
    add_up<<<(n + 255) / 256, 256>>>(scratch, tracks, mix, count, n);

    cudaFree(scratch);
}
