// A thread may read its mirror image before it is there.
// expect: race

#define MAX_COLS 1024

__global__ void reverse_rows(int *data, int cols)
{
    __shared__ int row[MAX_COLS];
    int col = threadIdx.x;
    int i = blockIdx.x * cols + col;

    row[col] = data[i];
    data[i] = row[cols - 1 - col];
}

extern "C" void reverse(int *data, int rows, int cols)
{
    reverse_rows<<<rows, cols>>>(data, cols);
}
