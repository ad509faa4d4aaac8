// Small blocks loop over a row in dynamic shared memory, and reverse it on the way in.

__global__ void reverse_rows(int *data, int cols)
{
    extern __shared__ int row[];
    data += blockIdx.x * cols;
    for (int col = threadIdx.x; col < cols; col += blockDim.x)
        row[cols - 1 - col] = data[col];
    __syncthreads();
    for (int col = threadIdx.x; col < cols; col += blockDim.x)
        data[col] = row[col];
}

extern "C" void reverse(int *data, int rows, int cols)
{
    reverse_rows<<<rows, 32, cols * sizeof(int)>>>(data, cols);
}
