// A diamond is captured from two streams, launched three times, then captured anew and updated.
#include "../check.h"

enum { N = 96 };

__global__ void axpb(int *out, const int *in, int a, int b)
{
    out[threadIdx.x] = a * in[threadIdx.x] + b;
}

__global__ void add(int *out, const int *x, const int *y)
{
    out[threadIdx.x] = x[threadIdx.x] + y[threadIdx.x];
}

static int *host, *v, *left, *right;
static cudaStream_t first, second;
static cudaEvent_t forked, joined;

static cudaGraph_t capture(int b)
{
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemcpyAsync(v, host, N * sizeof(int), cudaMemcpyHostToDevice, first));
    CHECK(cudaEventRecord(forked, first));
    CHECK(cudaStreamWaitEvent(second, forked));
    axpb<<<1, N, 0, first>>>(left, v, 2, b);
    axpb<<<1, N, 0, second>>>(right, v, -1, 1);
    CHECK(cudaEventRecord(joined, second));
    CHECK(cudaStreamWaitEvent(first, joined));
    add<<<1, N, 0, first>>>(v, left, right);
    CHECK(cudaMemcpyAsync(host, v, N * sizeof(int), cudaMemcpyDeviceToHost, first));
    CHECK(cudaStreamEndCapture(first, &graph));
    return graph;
}

int main()
{
    CHECK(cudaMallocHost(&host, N * sizeof(int)));
    CHECK(cudaMalloc(&v, N * sizeof(int)));
    CHECK(cudaMalloc(&left, N * sizeof(int)));
    CHECK(cudaMalloc(&right, N * sizeof(int)));
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaEventCreate(&forked));
    CHECK(cudaEventCreate(&joined));

    size_t nodes;
    cudaGraphExec_t executable;
    cudaGraph_t graph = capture(10);
    CHECK(cudaGraphGetNodes(graph, NULL, &nodes));
    CHECK(cudaGraphInstantiate(&executable, graph, NULL, NULL, 0));
    CHECK(cudaGraphDestroy(graph));
    for (int i = 0; i < N; i++)
        host[i] = i;
    for (int round = 0; round < 3; round++)
        CHECK(cudaGraphLaunch(executable, first));
    CHECK(cudaStreamSynchronize(first));
    printf("%zu nodes, %d\n", nodes, host[N - 1]);

    cudaGraphExecUpdateResultInfo result;
    CHECK(cudaGraphExecUpdate(executable, capture(1000), &result));
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaDeviceSynchronize());
    printf("updated, %d\n", host[N - 1]);
    CHECK(cudaGraphExecDestroy(executable));
    return 0;
}
