// Right, but it does not use shared memory.
// expect: technique: __shared__

__global__ void reverse_rows(int *data, int cols)
{
    int *row = data + blockIdx.x * cols;
    int left = threadIdx.x, right = cols - 1 - left;
    if (left < right) {
        int saved = row[left];
        row[left] = row[right];
        row[right] = saved;
    }
}

extern "C" void reverse(int *data, int rows, int cols)
{
    reverse_rows<<<rows, cols>>>(data, cols);
}
