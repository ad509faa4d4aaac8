// A block gathers its finds in shared memory, which one vertex with many edges overruns.
// expect: out-of-bounds

enum { BLOCK = 256, ROOM = 8192, UNREACHED = -1 };

__global__ void expand(const int *starts, const int *targets, int *levels, const int *frontier,
                       int size, int *next, int *next_size, int level)
{
    __shared__ int found[ROOM], count, first;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < size)
        for (int edge = starts[frontier[i]]; edge < starts[frontier[i] + 1]; edge++)
            if (int target = targets[edge];
                atomicCAS(&levels[target], UNREACHED, level) == UNREACHED)
                found[atomicAdd(&count, 1)] = target; // <- here
    __syncthreads();
    if (threadIdx.x == 0)
        first = atomicAdd(next_size, count);
    __syncthreads();
    for (int j = threadIdx.x; j < count; j += BLOCK)
        next[first + j] = found[j];
}

extern "C" void bfs(const int *starts, const int *targets, int source, int *levels, int n)
{
    int *lists;
    cudaMalloc(&lists, (2 * n + 1) * sizeof(int));
    int *next_size = lists + 2 * n;
    cudaMemset(levels, UNREACHED, n * sizeof(int));
    cudaMemset(levels + source, 0, sizeof(int));
    cudaMemcpy(lists, &source, sizeof source, cudaMemcpyHostToDevice);
    for (int level = 0, size = 1; size > 0; level++) {
        cudaMemset(next_size, 0, sizeof(int));
        expand<<<(size + BLOCK - 1) / BLOCK, BLOCK>>>(
            starts, targets, levels, lists + level % 2 * n, size, lists + (level + 1) % 2 * n,
            next_size, level + 1);
        cudaMemcpy(&size, next_size, sizeof size, cudaMemcpyDeviceToHost);
    }
    cudaFree(lists);
}
