// One block does every level, with a barrier in place of a launch.
// expect: technique: a single block

__global__ void search(const int *starts, const int *targets, int source, int *levels, int n)
{
    for (int v = threadIdx.x; v < n; v += blockDim.x)
        levels[v] = v == source ? 0 : -1;
    for (int level = 0, grew = 1; __syncthreads_or(grew); level++) {
        grew = 0;
        for (int v = threadIdx.x; v < n; v += blockDim.x)
            if (levels[v] == level)
                for (int edge = starts[v]; edge < starts[v + 1]; edge++)
                    grew |= atomicCAS(&levels[targets[edge]], -1, level + 1) == -1;
    }
}

extern "C" void bfs(const int *starts, const int *targets, int source, int *levels, int n)
{
    search<<<1, 1024>>>(starts, targets, source, levels, n);
}
