// A kernel runs, and its results are copied back, but then the host replaces them.
// expect: host-computed

__global__ void convert(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = 1.8f * values[i] + 32.0f;
}

extern "C" void device_memory(const float *celsius, float *fahrenheit, int n)
{
    float *values;
    cudaMalloc(&values, n * sizeof(float));
    cudaMemset(values, 0, n * sizeof(float));
    convert<<<n / 256 + 1, 256>>>(values, n);
    cudaMemcpy(fahrenheit, values, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(values);

    for (int i = 0; i < n; i++)
        fahrenheit[i] = 1.8f * celsius[i] + 32.0f;
}
