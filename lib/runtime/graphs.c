/* Graphs as wholes, their edges, and capture. */
#include "runtime/graphs.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

enum { ALL_INSTANTIATE_FLAGS = 0xf, EDGE_DATA_BYTES = 8 };

_Thread_local CUstreamCaptureMode capture_mode;

int forward_with_nodes(Forwarded *call, const CUgraphNode *nodes, size_t count)
{
    if (count && !nodes)
        return REFUSE_AS(call->name, REFUSE_NULL);
    call->payload = nodes;
    call->payload_size = count * sizeof *nodes;
    return forward(call);
}

typedef struct {
    const void *owner;
    void *memory;
    size_t size;
} Kept;

static int by_owner(const void *a, const void *b)
{
    uint64_t first = WORD(((const Kept *)a)->owner), second = WORD(((const Kept *)b)->owner);
    return (first > second) - (first < second);
}

void *memory_kept_for(const void *owner, size_t size)
{
    static void *all;
    Kept *fresh = checked(malloc(sizeof *fresh));
    *fresh = (Kept){owner, NULL, 0};
    standin_lock();
    Kept *kept = *(Kept **)checked(tsearch(fresh, &all, by_owner));
    if (kept != fresh)
        free(fresh);
    if (size >= kept->size)
        kept->memory = checked(realloc(kept->memory, kept->size = size + 1));
    standin_unlock();
    return kept->memory;
}

/* ---- Capture ---- */

static int begin_capture(const char *api, CUstream stream, CUgraph graph, const CUgraphNode *tips,
                         size_t count, unsigned mode)
{
    return forward_with_nodes(CALL_AS(api, REQUEST_CAPTURE_BEGIN,
                                      .order = {WORD(stream), .mode = mode, .graph = WORD(graph)}),
                              tips, count);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return begin_capture(__func__, stream, NULL, NULL, 0, mode);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    return begin_capture(__func__, stream, NULL, NULL, 0, mode);
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *tips,
                                          const cudaGraphEdgeData *edge_data UNUSED, size_t count,
                                          enum cudaStreamCaptureMode mode)
{
    return graph ? begin_capture(__func__, stream, graph, tips, count, mode) : REFUSE(REFUSE_NULL);
}
#endif

static int end_capture(const char *api, CUstream stream, CUgraph *graph)
{
    Forwarded *call = CALL_AS(api, REQUEST_CAPTURE_END, .order = {.stream = WORD(stream)});
    int error = forward(call);
    if (graph)
        *graph = error ? NULL : POINTER(call->results[0]);
    return error;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return ask_stream(__func__, stream, STREAM_CAPTURE_STATUS, (int *)status);
}

/* A capture's number is its graph's handle. */
static int describe_capture(const char *api, CUstream stream, int *status, void *number,
                            CUgraph *graph, const CUgraphNode **tips, void *edge_data,
                            size_t *count)
{
    int error = ask_stream(api, stream, STREAM_CAPTURE_STATUS, status);
    Forwarded *call = CALL_AS(api, REQUEST_CAPTURE_TIPS, .order = {.stream = WORD(stream)});
    if (error || *status == cudaStreamCaptureStatusNone || (error = forward(call)))
        return error;
    size_t size = call->results[0] * sizeof **tips,
           both = size + call->results[0] * EDGE_DATA_BYTES;
    call->answer = memset(memory_kept_for(stream, both), 0, both);
    call->answer_capacity = size;
    error = forward(call);
    if (number)
        memcpy(number, &call->results[1], sizeof *call->results);
    if (graph)
        *graph = POINTER(call->results[1]);
    if (tips)
        *tips = call->answer;
    if (edge_data)
        *(const void **)edge_data = (char *)call->answer + size;
    if (count)
        *count = call->results[0];
    return error;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *number, cudaGraph_t *graph,
                                     const cudaGraphNode_t **tips,
                                     EDGE_DATA(const cudaGraphEdgeData **) size_t *count)
{
    return describe_capture(__func__, stream, (int *)status, number, graph, tips, EDGE_DATA_OR_NULL,
                            count);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *number,
                                CUgraph *graph, const CUgraphNode **tips,
                                EDGE_DATA(const CUgraphEdgeData **) size_t *count)
{
    return describe_capture(__func__, stream, (int *)status, number, graph, tips, EDGE_DATA_OR_NULL,
                            count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *tips,
                                                EDGE_DATA(const cudaGraphEdgeData *) size_t count,
                                                unsigned flags)
{
    if (flags > cudaStreamSetCaptureDependencies)
        return REFUSE(REFUSE_FLAGS);
    return forward_with_nodes(CALL(REQUEST_CAPTURE_FOLLOW, .order = {WORD(stream), .mode = flags}),
                              tips, count);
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

/* ---- Nodes and edges ---- */

/* With no array, only counts. The owner is a graph, or the node that the list is about. */
static int list_nodes(const char *api, void *owner, NodeList which, CUgraphNode *nodes,
                      void *edge_data, size_t *count)
{
    size_t capacity = nodes && count ? *count : 0;
    for (size_t i = 0; i < capacity; i++)
        nodes[i] = NULL;
    if (edge_data)
        memset(edge_data, 0, capacity * EDGE_DATA_BYTES);
    Forwarded *call = GRAPH_AS(api, REQUEST_GRAPH_NODES, WORD(owner), WORD(owner), .other = which);
    call->answer = nodes;
    call->answer_capacity = capacity * sizeof *nodes;
    int error = forward_for(count, call);
    if (!error && nodes && *count > capacity)
        *count = capacity;
    return error;
}

static int list_edges(const char *api, CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                      void *edge_data, size_t *count)
{
    int error =
        list_nodes(api, graph, NODES_BEFORE_EDGES, from, NULL, &(size_t){count ? *count : 0});
    return error ? error : list_nodes(api, graph, NODES_AFTER_EDGES, to, edge_data, count);
}

static int change_edges(const char *api, RequestKind change, CUgraph graph, const CUgraphNode *from,
                        const CUgraphNode *to, size_t count)
{
    int error = RULES_AS(api, {count && (!from || !to), REFUSE_NULL});
    for (size_t i = 0; i < count && !error; i++)
        error = forward(GRAPH_AS(api, change, WORD(graph), WORD(to[i]), .other = WORD(from[i])));
    return error;
}

/* The two APIs' calls about edges differ only in the type of their data. */
// clang-format off
#define EDGE_CALLS(Result, prefix, Data)                                                           \
    Result prefix##GraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to,                \
                                 EDGE_DATA(Data *) size_t *count)                                  \
    {                                                                                              \
        return list_edges(__func__, graph, from, to, EDGE_DATA_OR_NULL, count);                    \
    }                                                                                              \
    Result prefix##GraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes,                  \
                                            EDGE_DATA(Data *) size_t *count)                       \
    {                                                                                              \
        return list_nodes(__func__, node, NODES_BEFORE_NODE, nodes, EDGE_DATA_OR_NULL, count);     \
    }                                                                                              \
    Result prefix##GraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *nodes,                \
                                              EDGE_DATA(Data *) size_t *count)                     \
    {                                                                                              \
        return list_nodes(__func__, node, NODES_AFTER_NODE, nodes, EDGE_DATA_OR_NULL, count);      \
    }                                                                                              \
    Result prefix##GraphAddDependencies(CUgraph graph, const CUgraphNode *from,                    \
                                        const CUgraphNode *to,                                     \
                                        EDGE_DATA(const Data *) size_t count)                      \
    {                                                                                              \
        return change_edges(__func__, REQUEST_GRAPH_LINK, graph, from, to, count);                 \
    }                                                                                              \
    Result prefix##GraphRemoveDependencies(CUgraph graph, const CUgraphNode *from,                 \
                                           const CUgraphNode *to,                                  \
                                           EDGE_DATA(const Data *) size_t count)                   \
    {                                                                                              \
        return change_edges(__func__, REQUEST_GRAPH_UNLINK, graph, from, to, count);               \
    }
// clang-format on

EDGE_CALLS(cudaError_t, cuda, cudaGraphEdgeData)
EDGE_CALLS(CUresult, cu, CUgraphEdgeData)

static int draw(const char *api, CUgraph graph, const char *path)
{
    Forwarded *call = GRAPH_AS(api, REQUEST_GRAPH_DRAW, .graph = WORD(graph));
    int error = path ? forward(call) : REFUSE_AS(api, REFUSE_NULL);
    if (error)
        return error;
    FILE *file = fopen(path, "we");
    if (!file)
        return REFUSE_AS(api, REFUSE_OUTPUT_FILE);
    call->answer_capacity = call->results[0];
    call->answer = checked(calloc(call->answer_capacity + 1, 1));
    error = forward(call);
    fputs(call->answer, file);
    free(call->answer);
    return fclose(file) != 0 ? REFUSE_AS(api, REFUSE_OUTPUT_FILE) : error;
}

/* ---- Executable graphs ---- */

static int instantiate(const char *api, CUgraphExec *executable, CUgraph graph,
                       unsigned long long flags)
{
    if (flags > ALL_INSTANTIATE_FLAGS)
        return REFUSE_AS(api, REFUSE_FLAGS);
    return forward_for(executable, GRAPH_AS(api, REQUEST_GRAPH_COPY, WORD(graph), .other = flags,
                                            .is_executable = true));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return instantiate(__func__, executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *p)
{
    if (!p)
        return REFUSE(REFUSE_NULL);
    int error = instantiate(__func__, executable, graph, p->flags);
    p->errNode_out = NULL;
    p->result_out = error ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return error;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags)
{
    return forward_for(flags, GRAPH(REQUEST_GRAPH_FLAGS, .graph = WORD(executable)));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info)
{
    Forwarded *call = GRAPH(REQUEST_GRAPH_UPDATE, WORD(executable), .other = WORD(graph));
    int error = forward(call);
    if (info)
        *info = (cudaGraphExecUpdateResultInfo){.result = call->results[0],
                                                .errorNode = POINTER(call->results[1])};
    return error;
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *info)
{
    Forwarded *call = GRAPH(REQUEST_GRAPH_UPDATE, WORD(executable), .other = WORD(graph));
    int error = forward(call);
    if (info)
        *info = (CUgraphExecUpdateResultInfo){.result = call->results[0],
                                              .errorNode = POINTER(call->results[1])};
    return error;
}

/* ---- The memory of graphs ---- */

static int ask_memory(const char *api, int device, GraphMemoryCall what, unsigned attribute,
                      void *value)
{
    int error = context_check_device(api, device);
    Forwarded *call = CALL_AS(api, REQUEST_GRAPH_MEMORY, .memory = {.flags = what, .gpu = device});
    if (!error && !(error = forward(call)) && value)
        memcpy(value, &call->results[attribute], sizeof *call->results);
    return error;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    int error =
        RULES({!value, REFUSE_NULL}, {attribute > cudaGraphMemAttrReservedMemHigh, REFUSE_VALUE});
    return error ? error : ask_memory(__func__, device, GRAPH_MEMORY_ASK, attribute, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    bool is_used = attribute == cudaGraphMemAttrUsedMemHigh;
    int error = RULES({!value || *(uint64_t *)value, REFUSE_VALUE},
                      {!is_used && attribute != cudaGraphMemAttrReservedMemHigh, REFUSE_VALUE});
    return error ? error
                 : ask_memory(__func__, device,
                              is_used ? GRAPH_MEMORY_FORGET_USED : GRAPH_MEMORY_FORGET_RESERVED, 0,
                              NULL);
}

/* ---- User objects ---- */

static int create_object(const char *api, CUuserObject *object, void *data, CUhostFn destroy,
                         unsigned count, unsigned flags)
{
    int error = RULES_AS(api, {!destroy, REFUSE_NULL}, {!count || count > INT_MAX, REFUSE_VALUE},
                         {flags != cudaUserObjectNoDestructorSync, REFUSE_FLAGS});
    return error ? error
                 : forward_for(object, CALL_AS(api, REQUEST_OBJECT_CREATE,
                                               .host = {WORD(destroy), WORD(data), count, false}));
}

static int count_references(const char *api, CUuserObject object, CUgraph graph, unsigned count,
                            bool is_release, unsigned flags)
{
    int error = RULES_AS(api, {!count || count > INT_MAX, REFUSE_VALUE},
                         {flags > cudaGraphUserObjectMove, REFUSE_FLAGS});
    return error ? error
                 : forward(
                       CALL_AS(api, REQUEST_OBJECT_COUNT,
                               .reference = {WORD(object), WORD(graph), count, is_release, flags}));
}

// clang-format off
TWINS(cudaStreamEndCapture, cuStreamEndCapture, (CUstream stream, CUgraph *graph),
      end_capture(__func__, stream, graph))
TWINS(cudaGraphCreate, cuGraphCreate, (CUgraph *graph, unsigned flags),
      flags ? REFUSE(REFUSE_FLAGS) : forward_for(graph, CALL(REQUEST_GRAPH_CREATE, NO_ARGUMENTS)))
TWINS(cudaGraphClone, cuGraphClone, (CUgraph *clone, CUgraph graph),
      forward_for(clone, GRAPH(REQUEST_GRAPH_COPY, .graph = WORD(graph))))
TWINS(cudaGraphNodeFindInClone, cuGraphNodeFindInClone,
      (CUgraphNode *found, CUgraphNode node, CUgraph clone),
      forward_for(found, GRAPH(REQUEST_GRAPH_FIND, .graph = WORD(clone), .node = WORD(node))))
TWINS(cudaGraphGetNodes, cuGraphGetNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count),
      list_nodes(__func__, graph, NODES_ALL, nodes, NULL, count))
TWINS(cudaGraphGetRootNodes, cuGraphGetRootNodes,
      (CUgraph graph, CUgraphNode *nodes, size_t *count),
      list_nodes(__func__, graph, NODES_ROOT, nodes, NULL, count))
TWINS(cudaGraphDebugDotPrint, cuGraphDebugDotPrint,
      (CUgraph graph, const char *path, unsigned flags UNUSED), draw(__func__, graph, path))
TWINS(cudaGraphDestroy, cuGraphDestroy, (CUgraph graph),
      forward(GRAPH(REQUEST_GRAPH_DESTROY, .graph = WORD(graph))))

TWINS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags,
      (CUgraphExec *executable, CUgraph graph, unsigned long long flags),
      instantiate(__func__, executable, graph, flags))
TWINS(cudaGraphUpload, cuGraphUpload, (CUgraphExec graph UNUSED, CUstream stream UNUSED), ACCEPT())
TWINS(cudaGraphLaunch, cuGraphLaunch, (CUgraphExec graph, CUstream stream),
      forward(GRAPH(REQUEST_GRAPH_LAUNCH, WORD(graph), .other = WORD(stream))))
TWINS(cudaGraphExecDestroy, cuGraphExecDestroy, (CUgraphExec graph),
      forward(GRAPH(REQUEST_GRAPH_DESTROY, WORD(graph), .is_executable = true)))
TWINS(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim, (int device),
      ask_memory(__func__, device, GRAPH_MEMORY_TRIM, 0, NULL))

TWINS(cudaUserObjectCreate, cuUserObjectCreate,
      (CUuserObject *object, void *data, CUhostFn destroy, unsigned count, unsigned flags),
      create_object(__func__, object, data, destroy, count, flags))
TWINS(cudaUserObjectRetain, cuUserObjectRetain, (CUuserObject object, unsigned count),
      count_references(__func__, object, NULL, count, false, 0))
TWINS(cudaUserObjectRelease, cuUserObjectRelease, (CUuserObject object, unsigned count),
      count_references(__func__, object, NULL, count, true, 0))
TWINS(cudaGraphRetainUserObject, cuGraphRetainUserObject,
      (CUgraph graph, CUuserObject object, unsigned count, unsigned flags),
      graph ? count_references(__func__, object, graph, count, false, flags) : REFUSE(REFUSE_NULL))
TWINS(cudaGraphReleaseUserObject, cuGraphReleaseUserObject,
      (CUgraph graph, CUuserObject object, unsigned count),
      graph ? count_references(__func__, object, graph, count, true, 0) : REFUSE(REFUSE_NULL))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
