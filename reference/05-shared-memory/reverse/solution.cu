// A block takes a row. Once the barrier is passed the whole row is safe in shared memory, so it can
// be overwritten in any order. Global memory sees one coalesced read and one coalesced write.

#define MAX_COLS 1024

__global__ void reverse_rows(int *data, int cols)
{
    __shared__ int row[MAX_COLS];
    int col = threadIdx.x;
    int i = blockIdx.x * cols + col;

    row[col] = data[i];
    __syncthreads();
    data[i] = row[cols - 1 - col];
}

extern "C" void reverse(int *data, int rows, int cols)
{
    reverse_rows<<<rows, cols>>>(data, cols);
}
