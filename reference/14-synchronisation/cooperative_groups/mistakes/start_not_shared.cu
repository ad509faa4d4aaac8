// Only the lane that made the atomic knows where the warp's room starts.
// expect: race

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
    unsigned votes = __ballot_sync(~0u, leads && sum > limit);
    int start = lane == 0 && votes ? atomicAdd(count, __popc(votes)) : 0;
    if (votes >> lane & 1)
        list[start + __popc(votes & ((1u << lane) - 1))] = row;
}

extern "C" void select_rows(const int *in, int *sums, int *list, int *count, int rows, int cols,
                            int limit)
{
    cudaMemset(count, 0, sizeof(int));
    select<<<(rows + 7) / 8, 128>>>(in, sums, list, count, rows, cols, limit);
}
