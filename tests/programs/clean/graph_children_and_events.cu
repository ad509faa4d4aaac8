// Graphs in graphs, events and memory as nodes, and the ways to read and edit a graph.
#include "../check.h"

#include <atomic>
#include <unistd.h>

static cudaStream_t stream, other;
static int *number;
__device__ int symbol;

// Each kernel adds a digit, so the number tells what ran and in which order.
__global__ void append(int *number, int digit)
{
    *number = *number * 10 + digit;
}

static cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    CHECK(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphNode_t add_digit(cudaGraph_t graph, cudaGraphNode_t after, int digit,
                                 int *to = number)
{
    void *arguments[] = {&to, &digit};
    cudaKernelNodeParams p = {(void *)append, dim3(1), dim3(1), 0, arguments, NULL};
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, graph, &after, after ? 1 : 0, &p));
    return node;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

static void show(const char *what, cudaStream_t last = stream)
{
    int value;
    CHECK(cudaMemcpyAsync(&value, number, sizeof value, cudaMemcpyDeviceToHost, last));
    CHECK(cudaMemsetAsync(number, 0, sizeof value, last));
    CHECK(cudaStreamSynchronize(last));
    printf("%s: %d\n", what, value);
}

static void run(const char *what, cudaGraphExec_t executable)
{
    CHECK(cudaGraphLaunch(executable, stream));
    show(what);
}

static void children()
{
    cudaGraph_t child = new_graph(), parent = new_graph(), embedded, clone;
    cudaGraphNode_t last = add_digit(child, add_digit(child, NULL, 2), 3), inner, twice;
    cudaGraphNode_t first = add_digit(parent, NULL, 1);
    CHECK(cudaGraphAddChildGraphNode(&inner, parent, &first, 1, child));
    CHECK(cudaGraphAddChildGraphNode(&twice, parent, &inner, 1, child));
    add_digit(parent, twice, 4);
    add_digit(child, last, 9);
    cudaGraphExec_t executable = instantiate(parent);
    run("a child is copied when it is added", executable);

    size_t count = 1;
    CHECK(cudaGraphClone(&clone, parent));
    CHECK(cudaGraphChildGraphNodeGetGraph(inner, &embedded));
    CHECK(cudaGraphGetRootNodes(embedded, &first, &count));
    int digit = 7;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams p = {(void *)append, dim3(1), dim3(1), 0, arguments, NULL};
    CHECK(cudaGraphKernelNodeSetParams(first, &p));
    run("its own copy can be changed", instantiate(parent));
    run("and a clone has another", instantiate(clone));
    cudaGraphExecUpdateResultInfo info;
    CHECK(cudaGraphExecUpdate(executable, parent, &info));
    run("an update reaches into children", executable);

    cudaGraph_t others = new_graph();
    add_digit(others, add_digit(others, NULL, 5), 6);
    CHECK(cudaGraphExecChildGraphNodeSetParams(executable, twice, others));
    run("one child is updated", executable);
    digit = 8;
    CHECK(cudaGraphExecKernelNodeSetParams(executable, first, &p));
    run("one node of a child is updated", executable);
}

static void events()
{
    cudaEvent_t start, done;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&done));
    cudaGraph_t producer = new_graph(), consumer = new_graph();
    cudaGraphNode_t node;
    CHECK(cudaGraphAddEventRecordNode(&node, producer, NULL, 0, start));
    node = add_digit(producer, node, 1);
    CHECK(cudaGraphAddEventRecordNode(&node, producer, &node, 1, done));
    CHECK(cudaGraphAddEventWaitNode(&node, consumer, NULL, 0, done));
    add_digit(consumer, node, 2);
    cudaGraphExec_t produce = instantiate(producer), consume = instantiate(consumer);
    CHECK(cudaGraphLaunch(produce, stream));
    CHECK(cudaGraphLaunch(consume, other));
    show("one graph waits for another", other);

    float milliseconds;
    cudaEvent_t awaited;
    CHECK(cudaEventElapsedTime(&milliseconds, start, done));
    CHECK(cudaGraphEventWaitNodeGetEvent(node, &awaited));
    printf("time passed: %d, the same event: %d\n", milliseconds > 0, awaited == done);

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, stream>>>(number, 3);
    CHECK(cudaEventRecordWithFlags(done, stream, cudaEventRecordExternal));
    CHECK(cudaStreamEndCapture(stream, &producer));
    CHECK(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal));
    CHECK(cudaStreamWaitEvent(other, done, cudaEventWaitExternal));
    append<<<1, 1, 0, other>>>(number, 4);
    CHECK(cudaStreamEndCapture(other, &consumer));
    produce = instantiate(producer), consume = instantiate(consumer);
    CHECK(cudaGraphLaunch(produce, stream));
    CHECK(cudaGraphLaunch(consume, other));
    show("external events in captures", other);
}

static void memory()
{
    cudaGraph_t graph = new_graph();
    cudaMemAllocNodeParams made = {}, found;
    made.poolProps.allocType = cudaMemAllocationTypePinned;
    made.poolProps.location.type = cudaMemLocationTypeDevice;
    made.bytesize = 4096;
    cudaGraphNode_t allocation, node;
    CHECK(cudaGraphAddMemAllocNode(&allocation, graph, NULL, 0, &made));
    cudaMemsetParams fill = {made.dptr, 0, 6, 4, 1, 1};
    CHECK(cudaGraphAddMemsetNode(&node, graph, &allocation, 1, &fill));
    node = add_digit(graph, node, 7, (int *)made.dptr);
    CHECK(cudaGraphAddMemcpyNodeToSymbol(&node, graph, &node, 1, symbol, made.dptr, 4, 0,
                                         cudaMemcpyDeviceToDevice));
    CHECK(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, &node, 1, number, symbol, 4, 0,
                                           cudaMemcpyDeviceToDevice));
    CHECK(cudaGraphAddMemFreeNode(&node, graph, &node, 1, made.dptr));
    void *freed;
    CHECK(cudaGraphMemAllocNodeGetParams(allocation, &found));
    CHECK(cudaGraphMemFreeNodeGetParams(node, &freed));
    printf("%zu bytes, allocated and freed: %d\n", found.bytesize, found.dptr == freed);
    cudaGraphExec_t executable = instantiate(graph);
    run("memory of the graph's own", executable);
    run("and again", executable);
}

static void editing()
{
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t a = add_digit(graph, NULL, 1), b = add_digit(graph, a, 2);
    cudaGraphNode_t c = add_digit(graph, b, 3), twin;
    cudaGraphExec_t executable = instantiate(graph);
    unsigned is_enabled;
    CHECK(cudaGraphNodeSetEnabled(executable, b, 0));
    CHECK(cudaGraphNodeGetEnabled(executable, b, &is_enabled));
    run(is_enabled ? "enabled" : "disabled", executable);
    CHECK(cudaGraphNodeSetEnabled(executable, b, 1));
    run("enabled again", executable);

    cudaKernelNodeParams p;
    CHECK(cudaGraphKernelNodeGetParams(c, &p));
    printf("the same function: %d, its digit: %d\n", p.func == (void *)append,
           *(int *)p.kernelParams[1]);
    int digit = 5;
    void *arguments[] = {p.kernelParams[0], &digit};
    p.kernelParams = arguments;
    CHECK(cudaGraphClone(&clone, graph));
    CHECK(cudaGraphNodeFindInClone(&twin, c, clone));
    CHECK(cudaGraphKernelNodeSetParams(twin, &p));
    run("a clone's node", instantiate(clone));

    CHECK(cudaGraphDestroyNode(b));
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddDependencies(graph, &c, &a, NULL, 1));
#else
    CHECK(cudaGraphAddDependencies(graph, &c, &a, 1));
#endif
    run("a node is destroyed", instantiate(graph));
    run("which leaves an instance alone", executable);
}

static std::atomic<int> destroyed;

static void user_objects()
{
    cudaGraph_t graph = new_graph();
    cudaUserObject_t object;
    add_digit(graph, NULL, 1);
    CHECK(cudaUserObjectCreate(
        &object, &destroyed, [](void *count) { ++*(std::atomic<int> *)count; }, 1,
        cudaUserObjectNoDestructorSync));
    CHECK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t executable = instantiate(graph);
    CHECK(cudaGraphDestroy(graph));
    run("with a user object", executable);
    printf("destroyed while an instance has it: %d\n", destroyed.load());
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaDeviceSynchronize());
    for (int tries = 0; tries < 5000 && !destroyed; tries++)
        usleep(1000);
    printf("and afterwards: %d\n", destroyed.load());
}

int main()
{
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&number, sizeof *number));
    CHECK(cudaMemsetAsync(number, 0, sizeof *number, stream));
    children();
    events();
    memory();
    editing();
    user_objects();
    return 0;
}
