// One device array is enough, since each thread reads its element before it writes it.

__global__ void convert(const float *celsius, float *fahrenheit, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        fahrenheit[i] = 1.8f * celsius[i] + 32.0f;
}

extern "C" void device_memory(const float *celsius, float *fahrenheit, int n)
{
    if (n == 0)
        return;
    size_t bytes = n * sizeof(float);
    float *data;
    cudaMalloc((void **)&data, bytes);
    cudaMemcpy(data, celsius, bytes, cudaMemcpyDefault);
    convert<<<n / 64 + 1, 64>>>(data, data, n);
    cudaMemcpy(fahrenheit, data, bytes, cudaMemcpyDefault);
    cudaFree(data);
}
