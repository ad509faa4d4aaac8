// Right, but every listed row makes its own trip to the counter.
// expect: technique: global atomics

__global__ void select(const int *in, int *sums, int *list, int *count, int rows, int cols,
                       int limit)
{
    int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 16, sum = 0;
    for (int col = lane % 16; row < rows && col < cols; col += 16)
        sum += in[row * cols + col];
    for (int distance = 8; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance, 16);

    bool leads = row < rows && lane % 16 == 0;
    if (leads)
        sums[row] = sum;
    if (leads && sum > limit)
        list[atomicAdd(count, 1)] = row;
}

extern "C" void select_rows(const int *in, int *sums, int *list, int *count, int rows, int cols,
                            int limit)
{
    cudaMemset(count, 0, sizeof(int));
    select<<<(rows + 7) / 8, 128>>>(in, sums, list, count, rows, cols, limit);
}
