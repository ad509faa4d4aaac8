// expect: use-after-free
// A class that owns device memory is passed by value, and the copy's destructor frees it.
struct Buffer {
    int *data;
    Buffer()
    {
        cudaMalloc(&data, 32 * sizeof(int));
    }
    ~Buffer()
    {
        cudaFree(data);
    }
};

__global__ void fill(Buffer buffer)
{
    buffer.data[threadIdx.x] = 1;
}

int main()
{
    int h[32];
    Buffer buffer;
    fill<<<1, 32>>>(buffer);
    cudaMemcpy(h, buffer.data, sizeof h, cudaMemcpyDeviceToHost); // <- here
    return 0;
}
