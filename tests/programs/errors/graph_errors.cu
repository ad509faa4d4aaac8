// needs: CUDA 13.0
// The rules of child, event, memory and conditional nodes, and of editing a graph.
#include "show.h"

__global__ void idle()
{
}

static cudaStream_t stream;
static cudaEvent_t event;
static cudaGraphExec_t executable;
static cudaGraphNode_t node;
static cudaKernelNodeParams kernel = {(void *)idle, dim3(1), dim3(1), 0, NULL, NULL};

static cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    return graph;
}

static cudaError_t add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle condition,
                                   int type, unsigned size, cudaGraph_t *body = NULL)
{
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
    p.conditional = {condition, (cudaGraphConditionalNodeType)type, size, NULL};
    cudaError_t status = cudaGraphAddNode(&node, graph, NULL, NULL, 0, &p);
    if (body && status == cudaSuccess)
        *body = p.conditional.phGraph_out[0];
    return status;
}

static cudaGraph_t graph_with_if(cudaGraph_t *body)
{
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle condition;
    cudaGraphConditionalHandleCreate(&condition, graph, 0, cudaGraphCondAssignDefault);
    add_conditional(graph, condition, cudaGraphCondTypeIf, 1, body);
    return graph;
}

static void editing()
{
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t first, empty, stranger;
    cudaGraphAddKernelNode(&first, graph, NULL, 0, &kernel);
    cudaGraphAddEmptyNode(&empty, graph, &first, 1);
    cudaGraphAddEmptyNode(&stranger, new_graph(), NULL, 0);
    cudaGraphClone(&clone, graph);
    cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    size_t before, after;
    unsigned long long flags;
    cudaGraphNodeGetDependencies(empty, NULL, NULL, &before);
    cudaGraphNodeGetDependentNodes(empty, NULL, NULL, &after);
    cudaGraphExecGetFlags(executable, &flags);
    printf("before %zu, after %zu, flags %llu\n", before, after, flags);
    cudaMemsetParams fill;
    cudaGraph_t inner;
    SHOW(cudaGraphMemsetNodeGetParams(first, &fill));
    SHOW(cudaGraphChildGraphNodeGetGraph(first, &inner));
    SHOW(cudaGraphEventRecordNodeSetEvent(first, event));
    SHOW(cudaGraphKernelNodeSetParams(empty, &kernel));
    SHOW(cudaGraphNodeSetEnabled(executable, empty, 0));
    SHOW(cudaGraphNodeSetEnabled(executable, stranger, 0));
    SHOW(cudaGraphNodeFindInClone(&node, stranger, clone));
    SHOW(cudaGraphNodeFindInClone(&node, first, graph));
    SHOW(cudaGraphRemoveDependencies(graph, &empty, &first, NULL, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &first, &empty, NULL, 1));
    SHOW(cudaGraphDebugDotPrint(graph, "/nowhere/graph.dot", 0));
    SHOW(cudaGraphDebugDotPrint(graph, "/dev/null", 0));

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW(cudaStreamEndCapture(stream, &inner));
    cudaStreamCaptureStatus status;
    SHOW(cudaStreamUpdateCaptureDependencies(stream, NULL, NULL, 0, 0));
    SHOW(cudaStreamBeginCaptureToGraph(stream, graph, &stranger, NULL, 1,
                                       cudaStreamCaptureModeRelaxed));
    cudaStreamIsCapturing(stream, &status);
    if (status != cudaStreamCaptureStatusNone)
        cudaStreamEndCapture(stream, &inner);
    SHOW(cudaStreamBeginCaptureToGraph(stream, graph, NULL, NULL, 0, cudaStreamCaptureModeRelaxed));
    idle<<<1, 1, 0, stream>>>();
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(cudaStreamEndCapture(stream, &inner));
    printf("it ends with the same graph: %d\n", inner == graph);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    SHOW(cudaStreamEndCapture(stream, NULL));

    char *bytes;
    cudaMalloc(&bytes, 16);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    SHOW(cudaMemcpyPeerAsync(bytes, 0, bytes + 8, 0, 8, stream));
    SHOW(cudaStreamEndCapture(stream, &inner));
}

static void children_and_events()
{
    cudaGraph_t parent = new_graph(), child = new_graph(), inner;
    cudaGraphNode_t holder;
    cudaGraphAddKernelNode(&node, child, NULL, 0, &kernel);
    cudaGraphAddChildGraphNode(&holder, parent, NULL, 0, child);
    cudaGraphChildGraphNodeGetGraph(holder, &inner);
    cudaGraphInstantiate(&executable, parent, 0);
    SHOW(cudaGraphExecChildGraphNodeSetParams(executable, holder, new_graph()));
    SHOW(cudaGraphInstantiate(&executable, inner, 0));
    SHOW(cudaGraphDestroy(inner));
}

static void memory()
{
    cudaGraph_t graph = new_graph();
    cudaMemAllocNodeParams p = {};
    p.bytesize = 64;
    SHOW(cudaGraphAddMemAllocNode(&node, graph, NULL, 0, &p));
    p.poolProps.allocType = cudaMemAllocationTypePinned;
    p.poolProps.location.type = cudaMemLocationTypeDevice;
    p.bytesize = 0;
    SHOW(cudaGraphAddMemAllocNode(&node, new_graph(), NULL, 0, &p));
    p.bytesize = 64;
    cudaGraphNode_t allocation;
    SHOW(cudaGraphAddMemAllocNode(&allocation, graph, NULL, 0, &p));
    void *ordinary;
    cudaMalloc(&ordinary, 64);
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &allocation, 1, ordinary));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &allocation, 1, p.dptr));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &allocation, 1, p.dptr));
    SHOW(cudaGraphAddChildGraphNode(&node, new_graph(), NULL, 0, graph));
    SHOW(cudaGraphDestroyNode(allocation));
}

static void conditions()
{
    cudaGraph_t graph = new_graph(), body, clone;
    cudaGraphConditionalHandle condition;
    SHOW(cudaGraphConditionalHandleCreate(&condition, graph, 0, 2));
    SHOW(cudaGraphConditionalHandleCreate(&condition, graph, 0, cudaGraphCondAssignDefault));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(add_conditional(graph, condition, cudaGraphCondTypeIf, 0));
    SHOW(add_conditional(graph, condition, cudaGraphCondTypeIf, 3));
    SHOW(add_conditional(graph, condition, cudaGraphCondTypeWhile, 2));
    SHOW(add_conditional(graph, condition, 7, 1));
    SHOW(add_conditional(graph, 0, cudaGraphCondTypeIf, 1));
    SHOW(add_conditional(graph, condition, cudaGraphCondTypeIf, 1, &body));
    SHOW(add_conditional(graph, condition, cudaGraphCondTypeIf, 1));
    cudaGraphConditionalHandleCreate(&condition, new_graph(), 0, 0);
    SHOW(add_conditional(new_graph(), condition, cudaGraphCondTypeIf, 1));

    graph = graph_with_if(&body);
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphAddChildGraphNode(&node, new_graph(), NULL, 0, graph));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(cudaGraphInstantiate(&executable, body, 0));

    cudaHostNodeParams host = {[](void *) {}, NULL};
    graph = graph_with_if(&body);
    SHOW(cudaGraphAddHostNode(&node, body, NULL, 0, &host));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    graph = graph_with_if(&body);
    SHOW(cudaGraphAddEventRecordNode(&node, body, NULL, 0, event));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    graph = graph_with_if(&body);
    SHOW(cudaGraphDestroy(body));
}

static void user_objects()
{
    cudaUserObject_t object;
    cudaHostFn_t forget = [](void *) {};
    SHOW(cudaUserObjectCreate(&object, NULL, forget, 1, 0));
    SHOW(cudaUserObjectCreate(&object, NULL, forget, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, NULL, NULL, 1, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, NULL, forget, 1, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectRetain(object, 0));
    SHOW(cudaGraphRetainUserObject(new_graph(), object, 1, 2));
    SHOW(cudaGraphReleaseUserObject(new_graph(), object, 1));
}

int main()
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    editing();
    children_and_events();
    memory();
    conditions();
    user_objects();
    return 0;
}
