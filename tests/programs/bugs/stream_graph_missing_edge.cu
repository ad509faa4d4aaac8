// expect: stream-order
// Two nodes of a graph have no edge between them.
__global__ void increment(int *value)
{
    atomicAdd(value, 1);
}

int main()
{
    int *value;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t clear, count;
    cudaMalloc(&value, sizeof *value);
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams fill = {value, 0, 0, sizeof(int), 1, 1};
    cudaGraphAddMemsetNode(&clear, graph, NULL, 0, &fill);
    void *arguments[] = {&value};
    cudaKernelNodeParams launch = {(void *)increment, dim3(1), dim3(32), 0, arguments, NULL};
    cudaGraphAddKernelNode(&count, graph, NULL, 0, &launch); // <- here
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, 0);
    return cudaDeviceSynchronize();
}
