// Every thread that finds a vertex unreached appends it to the list.
// expect: out-of-bounds

__global__ void seed(int source, int *levels, int *queue, int *tail)
{
    levels[source] = 0;
    queue[0] = source;
    *tail = 1;
}

__global__ void visit(const int *starts, const int *targets, int *levels, int *queue, int *tail,
                      int head, int level)
{
    int v = queue[head + blockIdx.x];
    for (int e = starts[v] + threadIdx.x; e < starts[v + 1]; e += blockDim.x)
        if (levels[targets[e]] == -1) {
            levels[targets[e]] = level;
            queue[atomicAdd(tail, 1)] = targets[e];
        }
}

extern "C" void bfs(const int *starts, const int *targets, int source, int *levels, int n)
{
    int *queue, *count;
    cudaMalloc(&queue, n * sizeof(int));
    cudaMalloc(&count, sizeof(int));
    cudaMemset(levels, 0xff, n * sizeof(int));
    seed<<<1, 1>>>(source, levels, queue, count);
    for (int head = 0, tail = 1, level = 1; head < tail; level++) {
        visit<<<tail - head, 8>>>(starts, targets, levels, queue, count, head, level);
        head = tail;
        cudaMemcpy(&tail, count, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(queue);
    cudaFree(count);
}
