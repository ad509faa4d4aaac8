// Breadth-first search: threads mark the same vertex alike, and all raise one flag.
#include "../check.h"

enum { N = 300 };

__global__ void expand(const bool *frontier, bool *next, const int *level, bool *more)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= N || !frontier[v])
        return;
    for (int edge = 1; edge <= 3; edge++) {
        int u = (v * edge + 7 * edge) % N;
        if (level[u] < 0) {
            next[u] = true;
            *more = true;
        }
    }
}

__global__ void advance(bool *frontier, bool *next, int *level, int depth)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= N)
        return;
    frontier[v] = next[v];
    if (next[v])
        level[v] = depth;
    next[v] = false;
}

int main()
{
    bool *frontier, *next, *flag, more = true;
    int *level, h[N], depth = 0;
    CHECK(cudaMalloc(&frontier, N));
    CHECK(cudaMalloc(&next, N));
    CHECK(cudaMalloc(&flag, 1));
    CHECK(cudaMalloc(&level, sizeof h));
    CHECK(cudaMemset(level, -1, sizeof h));
    CHECK(cudaMemset(next, 0, N));
    CHECK(cudaMemset(next, 1, 1));
    while (more) {
        CHECK(cudaMemset(flag, 0, 1));
        advance<<<5, 64>>>(frontier, next, level, depth++);
        expand<<<5, 64>>>(frontier, next, level, flag);
        CHECK(cudaMemcpy(&more, flag, 1, cudaMemcpyDeviceToHost));
    }
    CHECK(cudaMemcpy(h, level, sizeof h, cudaMemcpyDeviceToHost));
    printf("%d levels; %d %d\n", depth, h[1], h[N - 1]);
    return 0;
}
