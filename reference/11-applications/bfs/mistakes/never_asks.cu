// It launches a level for every vertex, in place of asking when to stop.
// expect: technique: launches

#define BLOCK 256
#define UNREACHED (-1)

__global__ void start_at(int source, int *levels, int n)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < n)
        levels[v] = v == source ? 0 : UNREACHED;
}

__global__ void expand(const int *starts, const int *targets, int *levels, int *grew, int level,
                       int n)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || levels[v] != level)
        return;

    int end = starts[v + 1];
    for (int edge = starts[v]; edge < end; edge++) {
        int target = targets[edge];
        if (levels[target] == UNREACHED) {
            levels[target] = level + 1;
            *grew = 1;
        }
    }
}

extern "C" void bfs(const int *starts, const int *targets, int source, int *levels, int n)
{
    int blocks = (n + BLOCK - 1) / BLOCK;
    start_at<<<blocks, BLOCK>>>(source, levels, n);

    int *device_grew;
    cudaMalloc(&device_grew, sizeof(int));
    for (int level = 0; level < n; level++)
        expand<<<blocks, BLOCK>>>(starts, targets, levels, device_grew, level, n);
    cudaFree(device_grew);
}
