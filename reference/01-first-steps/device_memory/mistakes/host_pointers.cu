// The kernel is given pointers to host memory.
// expect: invalid-pointer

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
    convert<<<(n + 255) / 256, 256>>>(celsius, fahrenheit, n);
}
