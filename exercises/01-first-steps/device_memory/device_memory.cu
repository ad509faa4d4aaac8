// Take an array to the GPU and back. The lesson is in README.md.

__global__ void convert(const float *celsius, float *fahrenheit, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        fahrenheit[i] = 1.8f * celsius[i] + 32.0f;
}

// celsius and fahrenheit point to host memory.
extern "C" void device_memory(const float *celsius, float *fahrenheit, int n)
{
    // TODO: allocate, copy in, launch convert, copy out, free.
}
