// This file fills a table of its own, and blend reads the other file's zeros.
// expect: wrong-value

static __constant__ float shares[32];

__global__ void blend(const float *tracks, float *mix, int count, int n);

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
    cudaMemcpyToSymbol(shares, scratch, bytes, 0, cudaMemcpyDeviceToDevice);
    blend<<<(n + 255) / 256, 256>>>(tracks, mix, count, n);

    cudaFree(scratch);
}
