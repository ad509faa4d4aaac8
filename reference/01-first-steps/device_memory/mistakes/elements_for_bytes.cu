// Sizes count bytes.
// expect: out-of-bounds

__global__ void convert(const float *celsius, float *fahrenheit, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        fahrenheit[i] = 1.8f * celsius[i] + 32.0f; // <- here
}

extern "C" void device_memory(const float *celsius, float *fahrenheit, int n)
{
    if (n == 0)
        return;
    size_t bytes = n;
    float *device_in, *device_out;
    cudaMalloc(&device_in, bytes);
    cudaMalloc(&device_out, bytes);

    cudaMemcpy(device_in, celsius, bytes, cudaMemcpyHostToDevice);
    convert<<<(n + 255) / 256, 256>>>(device_in, device_out, n);
    cudaMemcpy(fahrenheit, device_out, bytes, cudaMemcpyDeviceToHost);

    cudaFree(device_in);
    cudaFree(device_out);
}
