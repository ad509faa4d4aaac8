// Cases of the nodes of graphs: see cases.h.
#include "cases.h"
#include "check.h"

typedef cudaGraphConditionalHandle Condition;

static cudaGraph_t graph;
static Condition condition;
static int *counter;

static void begin(unsigned flags)
{
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphConditionalHandleCreate(&condition, graph, 1, flags));
    CHECK(cudaMallocManaged(&counter, sizeof *counter));
    *counter = 0;
}

static cudaGraphNode_t add(cudaGraph_t to, void (*kernel)(Condition, int *),
                           cudaGraphNode_t after = NULL)
{
    void *arguments[] = {&condition, &counter};
    cudaKernelNodeParams p = {(void *)kernel, dim3(1), dim3(1), 0, arguments, NULL};
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, to, &after, after ? 1 : 0, &p));
    return node;
}

static cudaGraphNodeParams conditional(cudaGraphConditionalNodeType type)
{
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
    p.conditional = {condition, type, 1, NULL};
    return p;
}

#if CUDART_VERSION >= 13000
#define ADD_ROOT(node, p) cudaGraphAddNode(&node, graph, NULL, NULL, 0, &p)
#else
#define ADD_ROOT(node, p) cudaGraphAddNode(&node, graph, NULL, 0, &p)
#endif

static cudaGraphExec_t launch()
{
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, 0));
    return executable;
}

__global__ void count(Condition, int *counter)
{
    ++*counter;
}

__global__ void count_to_100(Condition again, int *counter)
{
    if (++*counter >= 100)
        cudaGraphSetConditional(again, 0);
}

CASE(condition_never_set)
{
    begin(0);
    cudaGraphNode_t node;
    cudaGraphNodeParams p = conditional(cudaGraphCondTypeIf);
    ADD_ROOT(node, p); // <- uninitialized
    launch();
    cudaDeviceSynchronize();
}

CASE(loop_never_ended)
{
    begin(cudaGraphCondAssignDefault);
    cudaGraphNode_t node;
    cudaGraphNodeParams p = conditional(cudaGraphCondTypeWhile);
    ADD_ROOT(node, p); // <- hang
    add(p.conditional.phGraph_out[0], count);
    launch();
    cudaDeviceSynchronize();
}

static cudaGraphNode_t add_loop()
{
    begin(cudaGraphCondAssignDefault);
    cudaGraphNode_t node;
    cudaGraphNodeParams p = conditional(cudaGraphCondTypeWhile);
    CHECK(ADD_ROOT(node, p));
    add(p.conditional.phGraph_out[0], count_to_100);
    return node;
}

CASE(work_after_a_loop)
{
    cudaGraphNode_t loop = add_loop();
    add(graph, count, loop);
    CHECK(cudaGraphExecDestroy(launch()));
    CHECK(cudaDeviceSynchronize());
    CHECK(*counter != 101);
}

CASE(host_reads_during_a_loop)
{
    add_loop();
    launch();
    printf("%d\n", *counter); // <- stream-order
}

CASE(children_side_by_side)
{
    cudaGraph_t child;
    cudaGraphNode_t node;
    cudaStream_t stream;
    cudaMalloc(&counter, sizeof *counter);
    cudaMemset(counter, 0, sizeof *counter);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    count<<<1, 1, 0, stream>>>(0, counter); // <- stream-order
    cudaStreamEndCapture(stream, &child);
    cudaGraphCreate(&graph, 0);
    cudaGraphAddChildGraphNode(&node, graph, NULL, 0, child);
    cudaGraphAddChildGraphNode(&node, graph, NULL, 0, child);
    launch();
    cudaDeviceSynchronize();
}

CASE(condition_without_a_node)
{
    begin(0);
    cudaGraphExec_t executable;
    cudaGraphInstantiate(&executable, graph, 0); // <- api-misuse
}

// Makes the graph of an allocation, the work that uses it, and its free.
template <typename Use> static int *capture_scratch(Use use)
{
    cudaStream_t stream;
    int *scratch;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, sizeof *scratch, stream);
    use(scratch, stream);
    cudaFreeAsync(scratch, stream);
    cudaStreamEndCapture(stream, &graph);
    return scratch;
}

static void clear(int *scratch, cudaStream_t stream)
{
    cudaMemsetAsync(scratch, 0, sizeof *scratch, stream);
}

CASE(memory_after_its_free_node)
{
    int value, *scratch = capture_scratch(clear);
    launch();
    cudaMemcpy(&value, scratch, sizeof value, cudaMemcpyDefault); // <- use-after-free
}

CASE(free_of_plain_memory_in_a_capture)
{
    static int *plain;
    cudaMalloc(&plain, sizeof *plain);
    capture_scratch([](int *, cudaStream_t s) { cudaFreeAsync(plain, s); }); // <- api-misuse
}

CASE(kernel_after_the_free_node)
{
    int *scratch = capture_scratch(clear);
    launch();
    count<<<1, 1>>>(0, scratch); // <- use-after-free
}

CASE(memory_freed_inside_and_after)
{
    int *scratch = capture_scratch(clear);
    launch();
    cudaFree(scratch); // <- api-misuse
}

CASE(host_buffer_freed_before_the_launch)
{
    int *buffer = (int *)calloc(1, sizeof *buffer);
    capture_scratch([=](int *scratch, cudaStream_t s) {
        cudaMemcpyAsync(scratch, buffer, sizeof *buffer, cudaMemcpyDefault, s); // <- use-after-free
    });
    free(buffer);
    launch();
}

CASE(kernel_before_the_launch)
{
    int *scratch = capture_scratch(clear);
    count<<<1, 1>>>(0, scratch); // <- use-after-free
    launch();
}

__device__ int launches;

__global__ void remember(int *scratch)
{
    if (launches++ == 0)
        *scratch = 7;
    printf("%d\n", *scratch); // <- uninitialized
}

CASE(memory_is_new_at_each_launch)
{
    capture_scratch([](int *scratch, cudaStream_t s) { remember<<<1, 1, 0, s>>>(scratch); });
    cudaGraphLaunch(launch(), 0);
    cudaDeviceSynchronize();
}

CASE(drawing_names_kernels_and_bodies)
{
    add_loop();
    char text[1000] = "";
    CHECK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
    CHECK(!fread(text, 1, sizeof text - 1, fopen("graph.dot", "r")));
    CHECK(!strstr(text, "label=\"while") || !strstr(text, "count_to_100") || !strstr(text, "->"));
}
