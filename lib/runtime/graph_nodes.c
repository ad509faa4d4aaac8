/* The nodes of graphs. A node is made empty, and gets its work from the ordinary call for that
 * work, with the node where the stream would be. */
#include "runtime/graphs.h"

#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- Giving a node its work ---- */

static int set_kernel(const char *api, CUgraphNode node, const struct cudaKernelNodeParams *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    return launch(api, &(LaunchCall){p->func, p->gridDim, p->blockDim, p->sharedMemBytes, node,
                                     p->kernelParams, .extra = p->extra});
}

static int set_driver_kernel(const char *api, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    return set_kernel(api, node,
                      &(struct cudaKernelNodeParams){p->func ? (void *)p->func : (void *)p->kern,
                                                     {p->gridDimX, p->gridDimY, p->gridDimZ},
                                                     {p->blockDimX, p->blockDimY, p->blockDimZ},
                                                     p->sharedMemBytes,
                                                     p->kernelParams,
                                                     p->extra});
}

static int set_copy(const char *api, CUgraphNode node, const struct cudaMemcpy3DParms *p)
{
    if (p && p->extent.depth > 1)
        stop_unsupported("a graph node that copies several slices");
    return copy_3d(api, p, node, true);
}

static int set_bytes(const char *api, CUgraphNode node, void *to, const void *from, size_t size,
                     enum cudaMemcpyKind kind)
{
    if (!size)
        return REFUSE_AS(api, REFUSE_EMPTY);
    return forward(CALL_AS(api, REQUEST_COPY,
                           .transfer = {BYTES(to, size), FROM(from, size, kind), IN(node)}));
}

static int set_to_symbol(const char *api, CUgraphNode node, const void *symbol, const void *from,
                         size_t size, size_t offset, enum cudaMemcpyKind kind)
{
    uint64_t address;
    int error = find_symbol(api, symbol, &address, NULL);
    return error ? error : set_bytes(api, node, POINTER(address + offset), from, size, kind);
}

static int set_from_symbol(const char *api, CUgraphNode node, void *to, const void *symbol,
                           size_t size, size_t offset, enum cudaMemcpyKind kind)
{
    uint64_t address;
    int error = find_symbol(api, symbol, &address, NULL);
    return error ? error : set_bytes(api, node, to, POINTER(address + offset), size, kind);
}

static int set_fill(const char *api, CUgraphNode node, const struct cudaMemsetParams *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    size_t width = p->width * p->elementSize, pitch = p->height > 1 ? p->pitch : width;
    if (!width || !p->height)
        return REFUSE_AS(api, REFUSE_EMPTY);
    return forward(CALL_AS(api, REQUEST_FILL,
                           .transfer = {ROWS(p->dst, pitch, width, p->height),
                                        WITH(p->value, p->elementSize), IN(node)}));
}

static int set_driver_fill(const char *api, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    return set_fill(api, node,
                    &(struct cudaMemsetParams){POINTER(p->dst), p->pitch, p->value, p->elementSize,
                                               p->width, p->height});
}

static int set_host(const char *api, CUgraphNode node, CUhostFn function, void *data)
{
    return forward(CALL_AS(api, REQUEST_HOST_FUNCTION,
                           .host = {WORD(function), WORD(data), WORD(node), false}));
}

#define SET_HOST(node, p) \
    ((p) ? set_host(__func__, node, (p)->fn, (p)->userData) : REFUSE(REFUSE_NULL))

static int set_child(const char *api, CUgraphNode node, CUgraph child)
{
    return forward(GRAPH_AS(api, REQUEST_NODE_CHILD, .node = WORD(node), .other = WORD(child)));
}

static int set_event(const char *api, CUgraphNode node, RequestKind use, CUevent event)
{
    return forward(CALL_AS(api, use, .order = {.stream = WORD(node), .event = WORD(event)}));
}

static int set_allocation(const char *api, CUgraphNode node, struct cudaMemAllocNodeParams *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    struct cudaMemLocation where = p->poolProps.location;
    int error = RULES_AS(api,
                         {p->poolProps.allocType != cudaMemAllocationTypePinned ||
                              where.type != cudaMemLocationTypeDevice,
                          REFUSE_VALUE},
                         {!is_gpu(where.id), REFUSE_DEVICE}, {!p->bytesize, REFUSE_EMPTY});
    if (error)
        return error;
    uint64_t visitors = 0;
    for (size_t i = 0; p->accessDescs && i < p->accessDescCount; i++)
        if (p->accessDescs[i].flags && is_gpu(p->accessDescs[i].location.id))
            visitors |= 1U << p->accessDescs[i].location.id;
    return forward_for(&p->dptr,
                       CALL_AS(api, REQUEST_ALLOCATE,
                               .memory = {ALLOCATOR_DEVICE, .size = p->bytesize, .flags = visitors,
                                          IN(node), .names_gpu = true, .gpu = where.id}));
}

static int set_free(const char *api, CUgraphNode node, void *address)
{
    if (!address)
        return REFUSE_AS(api, REFUSE_NULL);
    return forward(
        CALL_AS(api, REQUEST_FREE, .memory = {ALLOCATOR_DEVICE, WORD(address), IN(node)}));
}

/* ---- Adding a node, and changing it in a graph or in an executable graph ---- */

static int add_node(const char *api, CUgraphNode *node, CUgraph graph, const CUgraphNode *follows,
                    size_t count, bool awaits_work)
{
    Forwarded *call = GRAPH_AS(api, REQUEST_GRAPH_ADD, WORD(graph), .other = awaits_work);
    int error = node ? forward_with_nodes(call, follows, count) : REFUSE_AS(api, REFUSE_NULL);
    if (!error)
        *node = POINTER(call->results[0]);
    return error;
}

static int keep_unless(int error, CUgraphNode node)
{
    if (error)
        forward(GRAPH_AS("__cudaGraphAddNode", REQUEST_NODE_DESTROY, .node = WORD(node)));
    return error;
}

static int find_in(const char *api, CUgraphExec executable, CUgraphNode *node)
{
    return forward_for(node, GRAPH_AS(api, REQUEST_GRAPH_FIND, WORD(executable), WORD(*node),
                                      .is_executable = true));
}

/* Each defines a call. `set` is an expression that gives `node` its work, from the parameters that
 * come last. */
// clang-format off
#define ADDS(Result, name, set, ...)                                                               \
    Result name(CUgraphNode *made, CUgraph graph, const CUgraphNode *follows, size_t count,        \
                __VA_ARGS__)                                                                       \
    {                                                                                              \
        int error = add_node(__func__, made, graph, follows, count, true);                         \
        CUgraphNode node = error ? NULL : *made;                                                   \
        return error ? error : keep_unless(set, node);                                             \
    }
#define CHANGES(Result, name, set, ...)                                                            \
    Result name(CUgraphNode node, __VA_ARGS__)                                                     \
    {                                                                                              \
        return node ? set : REFUSE(REFUSE_NULL);                                                   \
    }
#define CHANGES_EXECUTABLE(Result, name, set, ...)                                                 \
    Result name(CUgraphExec executable, CUgraphNode node, __VA_ARGS__)                             \
    {                                                                                              \
        int error = find_in(__func__, executable, &node);                                          \
        return error ? error : set;                                                                \
    }

/* All three: cudaGraphAddKindNodeForm, cudaGraphKindNodeSetWhat and cudaGraphExecKindNodeSetWhat. */
#define NODE_CALLS(Result, prefix, Kind, Form, What, ...)                                          \
    ADDS(Result, prefix##GraphAdd##Kind##Node##Form, __VA_ARGS__)                                  \
    CHANGES(Result, prefix##Graph##Kind##NodeSet##What, __VA_ARGS__)                               \
    CHANGES_EXECUTABLE(Result, prefix##GraphExec##Kind##NodeSet##What, __VA_ARGS__)
#define RUNTIME_NODE(...) NODE_CALLS(cudaError_t, cuda, __VA_ARGS__)
#define DRIVER_NODE(...) NODE_CALLS(CUresult, cu, __VA_ARGS__)
#define BOTH(MACRO, name, ...) \
    MACRO(cudaError_t, cuda##name, __VA_ARGS__) MACRO(CUresult, cu##name, __VA_ARGS__)

RUNTIME_NODE(Kernel, , Params, set_kernel(__func__, node, p), const struct cudaKernelNodeParams *p)
DRIVER_NODE(Kernel, , Params, set_driver_kernel(__func__, node, p),
            const CUDA_KERNEL_NODE_PARAMS *p)
RUNTIME_NODE(Memcpy, , Params, set_copy(__func__, node, p), const struct cudaMemcpy3DParms *p)
RUNTIME_NODE(Memcpy, 1D, Params1D, set_bytes(__func__, node, to, from, size, kind),
             void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
RUNTIME_NODE(Memcpy, ToSymbol, ParamsToSymbol,
             set_to_symbol(__func__, node, to, from, size, offset, kind),
             const void *to, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
RUNTIME_NODE(Memcpy, FromSymbol, ParamsFromSymbol,
             set_from_symbol(__func__, node, to, from, size, offset, kind),
             void *to, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
RUNTIME_NODE(Memset, , Params, set_fill(__func__, node, p), const struct cudaMemsetParams *p)
ADDS(CUresult, cuGraphAddMemsetNode, set_driver_fill(__func__, node, p),
     const CUDA_MEMSET_NODE_PARAMS *p, CUcontext context UNUSED)
RUNTIME_NODE(Host, , Params, SET_HOST(node, p), const struct cudaHostNodeParams *p)
DRIVER_NODE(Host, , Params, SET_HOST(node, p), const CUDA_HOST_NODE_PARAMS *p)
RUNTIME_NODE(EventRecord, , Event, set_event(__func__, node, REQUEST_EVENT_RECORD, e), CUevent e)
DRIVER_NODE(EventRecord, , Event, set_event(__func__, node, REQUEST_EVENT_RECORD, e), CUevent e)
RUNTIME_NODE(EventWait, , Event, set_event(__func__, node, REQUEST_STREAM_WAIT, e), CUevent e)
DRIVER_NODE(EventWait, , Event, set_event(__func__, node, REQUEST_STREAM_WAIT, e), CUevent e)
BOTH(ADDS, GraphAddChildGraphNode, set_child(__func__, node, child), CUgraph child)
BOTH(CHANGES_EXECUTABLE, GraphExecChildGraphNodeSetParams, set_child(__func__, node, child),
     CUgraph child)
ADDS(cudaError_t, cudaGraphAddMemAllocNode, set_allocation(__func__, node, p),
     struct cudaMemAllocNodeParams *p)
ADDS(cudaError_t, cudaGraphAddMemFreeNode, set_free(__func__, node, address), void *address)

TWINS(cudaGraphAddEmptyNode, cuGraphAddEmptyNode,
      (CUgraphNode *node, CUgraph graph, const CUgraphNode *follows, size_t count),
      add_node(__func__, node, graph, follows, count, false))
TWINS(cudaGraphDestroyNode, cuGraphDestroyNode, (CUgraphNode node),
      forward(GRAPH(REQUEST_NODE_DESTROY, .node = WORD(node))))
// clang-format on

static int enable(const char *api, CUgraphNode node, Enabling how, unsigned *is_enabled)
{
    Forwarded *call = GRAPH_AS(api, REQUEST_NODE_ENABLE, .node = WORD(node), .other = how);
    int error = is_enabled ? forward(call) : REFUSE_AS(api, REFUSE_NULL);
    if (!error)
        *is_enabled = (unsigned)call->results[0];
    return error;
}

// clang-format off
BOTH(CHANGES_EXECUTABLE, GraphNodeSetEnabled,
     enable(__func__, node, on ? NODE_ENABLE : NODE_DISABLE, &on), unsigned on)
BOTH(CHANGES_EXECUTABLE, GraphNodeGetEnabled, enable(__func__, node, NODE_STAY, on), unsigned *on)
// clang-format on

/* ---- Nodes of any type, and conditional ones ---- */

#if CUDART_VERSION >= 12030
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned first_value, unsigned flags)
{
    return forward_for(handle,
                       CALL(REQUEST_CONDITION, .condition = {WORD(graph), first_value, flags}));
}

static int set_conditional(const char *api, CUgraphNode node, struct cudaConditionalNodeParams *p)
{
    Forwarded *call =
        CALL_AS(api, REQUEST_NODE_BRANCH, .branch = {WORD(node), p->handle, p->type, p->size});
    call->answer_capacity = MIN(p->size, MAX_BODIES) * sizeof(CUgraph);
    call->answer = memory_kept_for(node, call->answer_capacity);
    int error = forward(call);
    if (!error)
        p->phGraph_out = call->answer;
    return error;
}

/* The second versions of these structs begin as the first do. */
static int set_any(const char *api, CUgraphNode node, struct cudaGraphNodeParams *p)
{
    if (!p)
        return REFUSE_AS(api, REFUSE_NULL);
    switch (p->type) {
    case cudaGraphNodeTypeKernel:
        return set_kernel(api, node, (const struct cudaKernelNodeParams *)&p->kernel);
    case cudaGraphNodeTypeMemcpy:
        return set_copy(api, node, &p->memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
        return set_fill(api, node, (const struct cudaMemsetParams *)&p->memset);
    case cudaGraphNodeTypeHost:
        return set_host(api, node, p->host.fn, p->host.userData);
    case cudaGraphNodeTypeGraph:
#if CUDART_VERSION >= 12090
        if (p->graph.ownership != cudaGraphChildGraphOwnershipClone)
            stop_unsupported("cudaGraphChildGraphOwnershipMove");
#endif
        return set_child(api, node, p->graph.graph);
    case cudaGraphNodeTypeEmpty:
        return 0;
    case cudaGraphNodeTypeWaitEvent:
        return set_event(api, node, REQUEST_STREAM_WAIT, p->eventWait.event);
    case cudaGraphNodeTypeEventRecord:
        return set_event(api, node, REQUEST_EVENT_RECORD, p->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
        return set_allocation(api, node, (struct cudaMemAllocNodeParams *)&p->alloc);
    case cudaGraphNodeTypeMemFree:
        return set_free(api, node, p->free.dptr);
    case cudaGraphNodeTypeConditional:
        return set_conditional(api, node, &p->conditional);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
        stop_unsupported("nodes for external semaphores");
    default:
        return REFUSE_AS(api, REFUSE_VALUE);
    }
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *follows,
                             EDGE_DATA(const cudaGraphEdgeData *) size_t count,
                             struct cudaGraphNodeParams *p)
{
    int error =
        add_node(__func__, node, graph, follows, count, !p || p->type != cudaGraphNodeTypeEmpty);
    return error ? error : keep_unless(set_any(__func__, *node, p), *node);
}

// clang-format off
CHANGES(cudaError_t, cudaGraphNodeSetParams, set_any(__func__, node, p),
        struct cudaGraphNodeParams *p)
CHANGES_EXECUTABLE(cudaError_t, cudaGraphExecNodeSetParams, set_any(__func__, node, p),
                   struct cudaGraphNodeParams *p)
// clang-format on
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
