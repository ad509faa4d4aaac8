// The rules of capture, graphs and limits: the codes of calls that break them, or nearly do.
#include "show.h"

#include <functional>
#include <stdlib.h>
#include <thread>

typedef std::function<cudaError_t()> Action;

static cudaStream_t captured, aside;
static char *memory;

__global__ void idle()
{
}

__global__ void borrow()
{
    void *volatile block = malloc(32);
    free(block);
}

static void during_capture(const char *what, cudaStreamCaptureMode mode, const Action &action)
{
    cudaGraph_t graph;
    cudaStreamBeginCapture(captured, mode);
    idle<<<1, 1, 0, captured>>>();
    cudaError_t status = action();
    printf("mode %d, %s: %s, ", mode, what, cudaGetErrorName(status));
    show("and its end", cudaStreamEndCapture(captured, &graph));
}

static cudaError_t allocate()
{
    return cudaMalloc(&memory, 256);
}

static cudaError_t allocate_elsewhere()
{
    cudaError_t status;
    std::thread([&] { status = allocate(); }).join();
    return status;
}

static cudaError_t allocate_relaxed()
{
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t status = allocate();
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

static void captures()
{
    cudaEvent_t outside, unused;
    cudaEventCreate(&outside);
    cudaEventCreate(&unused);
    cudaEventRecord(outside, aside);
    for (int number = 0; number <= cudaStreamCaptureModeRelaxed; number++) {
        auto mode = (cudaStreamCaptureMode)number;
        during_capture("allocating", mode, allocate);
        during_capture("allocating in another thread", mode, allocate_elsewhere);
        during_capture("allocating in a relaxed thread", mode, allocate_relaxed);
        during_capture("waiting for all", mode, cudaDeviceSynchronize);
        during_capture("waiting for a stream", mode, [] { return cudaStreamSynchronize(aside); });
        during_capture("waiting for an event", mode, [&] { return cudaEventSynchronize(outside); });
        during_capture("following an outside event", mode,
                       [&] { return cudaStreamWaitEvent(captured, outside); });
        during_capture("following an unused event", mode,
                       [&] { return cudaStreamWaitEvent(captured, unused); });
    }
}

static cudaGraph_t graph_that_allocates(bool frees)
{
    cudaGraph_t graph;
    void *scratch;
    cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, 512, captured);
    cudaMemsetAsync(scratch, 1, 512, captured);
    if (frees)
        cudaFreeAsync(scratch, captured);
    cudaStreamEndCapture(captured, &graph);
    return graph;
}

static void launch_twice(const char *what, cudaGraph_t graph, unsigned flags)
{
    cudaGraphExec_t executable;
    size_t nodes;
    cudaGraphGetNodes(graph, NULL, &nodes);
    cudaGraphInstantiate(&executable, graph, flags);
    cudaGraphLaunch(executable, captured);
    printf("%zu nodes, ", nodes);
    show(what, cudaGraphLaunch(executable, captured));
    cudaStreamSynchronize(captured);
}

static void graphs()
{
    launch_twice("freed inside", graph_that_allocates(true), 0);
    launch_twice("never freed", graph_that_allocates(false), 0);
    launch_twice("freed on launch", graph_that_allocates(false),
                 cudaGraphInstantiateFlagAutoFreeOnLaunch);

    cudaGraph_t graph, clone;
    cudaGraphNode_t first, second;
    SHOW(cudaGraphClone(&clone, graph_that_allocates(true)));
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams fill = {memory, 0, 7, 1, 16, 1};
    SHOW(cudaGraphAddMemsetNode(&first, graph, NULL, 0, &fill));
    cudaGraphNode_t repeated[] = {first, first};
    SHOW(cudaGraphAddEmptyNode(&second, graph, repeated, 2));
    fill.width = 1 << 30;
    SHOW(cudaGraphAddMemsetNode(&second, graph, NULL, 0, &fill));
    cudaKernelNodeParams kernel = {(void *)idle, 1, 1, 0, NULL, NULL};
    SHOW(cudaGraphKernelNodeSetParams(first, &kernel));
    size_t nodes;
    cudaGraphGetNodes(graph, NULL, &nodes);
    printf("%zu node is left\n", nodes);
}

static void print_limits()
{
    size_t stack, heap;
    cudaDeviceGetLimit(&stack, cudaLimitStackSize);
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    printf("stack %zu, heap %zu\n", stack, heap);
}

static void limits()
{
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2050));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4096));
    print_limits();
    borrow<<<1, 1>>>();
    cudaDeviceSynchronize();
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    cudaDeviceReset();
    print_limits();
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

static void arguments()
{
    cudaEvent_t event;
    cudaFuncAttributes attributes;
    char *managed;
    size_t room;
    cudaEventCreate(&event);
    cudaMallocManaged(&managed, 4096);
    SHOW(cudaEventRecordWithFlags(event, aside, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(aside, event, 6));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceScheduleBlockingSync));
    SHOW(cudaStreamAttachMemAsync(aside, managed));
    SHOW(cudaStreamAttachMemAsync(aside, managed, 4096));
    SHOW(cudaStreamAttachMemAsync(aside, managed, 100));
    SHOW(cudaFreeAsync(managed, aside));
    SHOW(cudaHostUnregister(memory));
    SHOW(cudaFuncSetCacheConfig(idle, (cudaFuncCache)12));
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&room, idle, 100, 256));
    cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 25);
    cudaFuncGetAttributes(&attributes, idle);
    printf("carveout %d\n", attributes.preferredShmemCarveout);
}

int main()
{
    cudaStreamCreate(&captured);
    cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
    idle<<<1, 1>>>();
    cudaDeviceSynchronize();
    captures();
    graphs();
    arguments();
    limits();
}
