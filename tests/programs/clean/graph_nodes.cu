// A graph built node by node: fill, kernel, copy and host function. Then its kernel is changed.
#include "../check.h"

__global__ void accumulate(int *sum, int weight)
{
    atomicAdd(sum, weight * threadIdx.x);
}

static void CUDART_CB show(void *sum)
{
    printf("sum %d\n", *(int *)sum);
}

int main()
{
    int *sum, *result, weight = 1;
    CHECK(cudaMalloc(&sum, sizeof(int)));
    CHECK(cudaMallocHost(&result, sizeof(int)));

    cudaGraph_t graph;
    cudaGraphNode_t fill, kernels[2], copy, print;
    CHECK(cudaGraphCreate(&graph, 0));
    cudaMemsetParams start = {sum, 0, 7, sizeof(int), 1, 1};
    CHECK(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &start));
    void *arguments[] = {&sum, &weight};
    cudaKernelNodeParams launch = {(void *)accumulate, dim3(2), dim3(10), 0, arguments, NULL};
    for (int i = 0; i < 2; i++)
        CHECK(cudaGraphAddKernelNode(&kernels[i], graph, &fill, 1, &launch));
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, kernels, 2, result, sum, sizeof(int),
                                   cudaMemcpyDeviceToHost));
    cudaHostNodeParams call = {show, result};
    CHECK(cudaGraphAddHostNode(&print, graph, &copy, 1, &call));

    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, 0));
    weight = 100;
    CHECK(cudaGraphExecKernelNodeSetParams(executable, kernels[1], &launch));
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaDeviceSynchronize());
    return 0;
}
