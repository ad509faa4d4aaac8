/* Graphs. A node is made empty, and gets its work from the ordinary call for that work, with the
 * node where the stream would be. */
#include "runtime/standin.h"

#define GRAPH(op, ...) CALL(op, .graph = {__VA_ARGS__})
enum { ALL_INSTANTIATE_FLAGS = 0xf };

_Thread_local CUstreamCaptureMode capture_mode;

#if CUDART_VERSION >= 13000
#define EDGE_DATA(qualifier) qualifier cudaGraphEdgeData *edgeData UNUSED,
#else
#define EDGE_DATA(qualifier)
#endif

static int end_capture(const char *api, CUstream stream, CUgraph *graph)
{
    if (graph)
        *graph = NULL;
    return forward_for(graph, CALL_AS(api, REQUEST_CAPTURE_END, .order = {.stream = WORD(stream)}));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return forward(CALL(REQUEST_CAPTURE_BEGIN, .order = {.stream = WORD(stream), .mode = mode}));
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    return forward(CALL(REQUEST_CAPTURE_BEGIN, .order = {.stream = WORD(hStream), .mode = mode}));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    return ask_stream(__func__, stream, STREAM_CAPTURE_STATUS, (int *)pCaptureStatus);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    if (!mode)
        return REFUSE(REFUSE_NULL);
    CUstreamCaptureMode former = capture_mode;
    capture_mode = *mode;
    *mode = former;
    return CUDA_SUCCESS;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    return (cudaError_t)cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode);
}

cudaError_t cudaGraphCreate(cudaGraph_t *pGraph, unsigned flags)
{
    return flags ? REFUSE(REFUSE_FLAGS)
                 : forward_for(pGraph, CALL(REQUEST_GRAPH_CREATE, NO_ARGUMENTS));
}

cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph)
{
    return forward_for(pGraphClone, GRAPH(REQUEST_GRAPH_COPY, .graph = WORD(originalGraph)));
}

/* With no array, only counts. */
static int list_nodes(const char *api, cudaGraph_t graph, NodeList which, cudaGraphNode_t *nodes,
                      size_t *count)
{
    size_t capacity = nodes && count ? *count : 0;
    for (size_t i = 0; i < capacity; i++)
        nodes[i] = NULL;
    Forwarded *call = CALL_AS(api, REQUEST_GRAPH_NODES, .graph = {WORD(graph), .other = which});
    call->answer = nodes;
    call->answer_capacity = capacity * sizeof *nodes;
    int error = forward_for(count, call);
    if (!error && nodes && *count > capacity)
        *count = capacity;
    return error;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes)
{
    return list_nodes(__func__, graph, NODES_ALL, nodes, numNodes);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *pRootNodes,
                                  size_t *pNumRootNodes)
{
    return list_nodes(__func__, graph, NODES_ROOT, pRootNodes, pNumRootNodes);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              EDGE_DATA() size_t *numEdges)
{
    size_t count = numEdges ? *numEdges : 0;
    int error = list_nodes(__func__, graph, NODES_BEFORE_EDGES, from, &count);
    return error ? error : list_nodes(__func__, graph, NODES_AFTER_EDGES, to, numEdges);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
{
    Forwarded *call = GRAPH(REQUEST_NODE_TYPE, .node = WORD(node));
    int error = forward(call);
    return error ? error : ANSWER(pType, call->results[0]);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to,
                                     EDGE_DATA(const) size_t numDependencies)
{
    int error = 0;
    for (size_t i = 0; i < numDependencies && !error; i++)
        error =
            forward(GRAPH(REQUEST_GRAPH_LINK, WORD(graph), WORD(to[i]), .other = WORD(from[i])));
    return error;
}

/* ---- Nodes ---- */

static int set_kernel(const char *api, void *node, const struct cudaKernelNodeParams *p)
{
    return launch(api, &(LaunchCall){p->func, p->gridDim, p->blockDim, p->sharedMemBytes, node,
                                     p->kernelParams, .extra = p->extra});
}

static int set_copy(const char *api, void *node, const struct cudaMemcpy3DParms *p)
{
    if (p->extent.depth > 1)
        stop_unsupported("a graph node that copies several slices");
    return copy_3d(api, p, node, true);
}

static int set_fill(const char *api, void *node, const struct cudaMemsetParams *p)
{
    size_t width = p->width * p->elementSize, pitch = p->height > 1 ? p->pitch : width;
    if (!width || !p->height)
        return REFUSE_AS(api, REFUSE_EMPTY);
    return forward(CALL_AS(api, REQUEST_FILL,
                           .transfer = {ROWS(p->dst, pitch, width, p->height),
                                        WITH(p->value, p->elementSize), IN(node)}));
}

static int set_host(const char *api, void *node, const struct cudaHostNodeParams *p)
{
    return forward(CALL_AS(api, REQUEST_HOST_FUNCTION,
                           .host = {WORD(p->fn), WORD(p->userData), WORD(node), false}));
}

static int add_node(const char *api, cudaGraphNode_t *node, cudaGraph_t graph,
                    const cudaGraphNode_t *dependencies, size_t count)
{
    if (count && !dependencies)
        return REFUSE_AS(api, REFUSE_NULL);
    Forwarded *call = CALL_AS(api, REQUEST_GRAPH_ADD, .graph = {.graph = WORD(graph)});
    call->payload = dependencies;
    call->payload_size = count * sizeof *dependencies;
    return forward_for(node, call);
}

static int keep_unless(int error, cudaGraph_t graph, cudaGraphNode_t node)
{
    if (error)
        forward(GRAPH(REQUEST_GRAPH_RETRACT, .graph = WORD(graph), .node = WORD(node)));
    return error;
}

/* Adding a node of one kind, and changing it in a graph or in an executable graph. */
#define NODE_CALLS(Kind, Parameters, set)                                                        \
    cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t *node, cudaGraph_t graph,               \
                                         const cudaGraphNode_t *dependencies, size_t count,      \
                                         const struct Parameters *p)                             \
    {                                                                                            \
        int error =                                                                              \
            p ? add_node(__func__, node, graph, dependencies, count) : REFUSE(REFUSE_NULL);      \
        return error ? error : keep_unless(set(__func__, *node, p), graph, *node);               \
    }                                                                                            \
    cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node, const struct Parameters *p) \
    {                                                                                            \
        return p && node ? set(__func__, node, p) : REFUSE(REFUSE_NULL);                         \
    }                                                                                            \
    cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,  \
                                                   const struct Parameters *p)                   \
    {                                                                                            \
        Forwarded *find =                                                                        \
            GRAPH(REQUEST_GRAPH_FIND, WORD(graph), WORD(node), .is_executable = true);           \
        int error = p ? forward_for(&node, find) : REFUSE(REFUSE_NULL);                          \
        return error ? error : set(__func__, node, p);                                           \
    }

NODE_CALLS(Kernel, cudaKernelNodeParams, set_kernel)
NODE_CALLS(Memcpy, cudaMemcpy3DParms, set_copy)
NODE_CALLS(Memset, cudaMemsetParams, set_fill)
NODE_CALLS(Host, cudaHostNodeParams, set_host)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                  const cudaGraphNode_t *pDependencies, size_t numDependencies)
{
    return add_node(__func__, pGraphNode, graph, pDependencies, numDependencies);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t *pDependencies, size_t numDependencies,
                                     void *dst, const void *src, size_t count,
                                     enum cudaMemcpyKind kind)
{
    int error = RULES({!count, REFUSE_EMPTY});
    if (error || (error = add_node(__func__, pGraphNode, graph, pDependencies, numDependencies)))
        return error;
    error = forward(CALL(REQUEST_COPY,
                         .transfer = {BYTES(dst, count), FROM(src, count, kind), IN(*pGraphNode)}));
    return keep_unless(error, graph, *pGraphNode);
}

/* ---- Executable graphs ---- */

static int instantiate(const char *api, CUgraphExec *executable, CUgraph graph,
                       unsigned long long flags)
{
    if (flags > ALL_INSTANTIATE_FLAGS)
        return REFUSE_AS(api, REFUSE_FLAGS);
    return forward_for(executable,
                       CALL_AS(api, REQUEST_GRAPH_COPY,
                               .graph = {WORD(graph), .other = flags, .is_executable = true}));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return instantiate(__func__, pGraphExec, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo)
{
    Forwarded *call = GRAPH(REQUEST_GRAPH_UPDATE, WORD(hGraphExec), .other = WORD(hGraph));
    int error = forward(call);
    if (resultInfo)
        *resultInfo = (cudaGraphExecUpdateResultInfo){.result = call->results[0],
                                                      .errorNode = POINTER(call->results[1])};
    return error;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec UNUSED, cudaStream_t stream UNUSED)
{
    return ACCEPT();
}

// clang-format off
TWINS(cudaStreamEndCapture, cuStreamEndCapture, (CUstream stream, CUgraph *graph),
      end_capture(__func__, stream, graph))
TWINS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags,
      (CUgraphExec *executable, CUgraph graph, unsigned long long flags),
      instantiate(__func__, executable, graph, flags))
TWINS(cudaGraphLaunch, cuGraphLaunch, (CUgraphExec graph, CUstream stream),
      forward(GRAPH(REQUEST_GRAPH_LAUNCH, WORD(graph), .other = WORD(stream))))
TWINS(cudaGraphDestroy, cuGraphDestroy, (CUgraph graph),
      forward(GRAPH(REQUEST_GRAPH_DESTROY, .graph = WORD(graph))))
TWINS(cudaGraphExecDestroy, cuGraphExecDestroy, (CUgraphExec graph),
      forward(GRAPH(REQUEST_GRAPH_DESTROY, WORD(graph), .is_executable = true)))
// clang-format on
