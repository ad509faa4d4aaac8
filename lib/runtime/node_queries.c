/* What a graph's node does, put back in the form in which the program gives it. */
#include "runtime/graphs.h"

#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

typedef struct {
    Arguments arguments;
    char parameters[MAX_PARAM_BYTES];
    size_t parameter_size;
    void *subject;
} NodeInfo;

static int ask(const char *api, CUgraphNode node, enum cudaGraphNodeType type, const void *out,
               NodeInfo *info)
{
    Forwarded *call = GRAPH_AS(api, REQUEST_NODE_INFO, .node = WORD(node));
    call->answer = info;
    call->answer_capacity = offsetof(NodeInfo, parameters) + sizeof info->parameters;
    int error = forward(call);
    info->parameter_size = call->answer_size - sizeof info->arguments;
    info->subject = POINTER(call->results[1]);
    return error ? error
                 : RULES_AS(api, {!out, REFUSE_NULL}, {call->results[0] != type, REFUSE_NODE_TYPE});
}

static int ask_subject(const char *api, CUgraphNode node, enum cudaGraphNodeType type, void *out)
{
    NodeInfo info;
    int error = ask(api, node, type, out, &info);
    if (!error)
        memcpy(out, &info.subject, sizeof info.subject);
    return error;
}

static int ask_type(const char *api, CUgraphNode node, unsigned *type)
{
    Forwarded *call = GRAPH_AS(api, REQUEST_NODE_INFO, .node = WORD(node));
    int error = type ? forward(call) : REFUSE_AS(api, REFUSE_NULL);
    if (!error)
        *type = (unsigned)call->results[0];
    return error;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    return ask_type(__func__, node, type);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    return ask_type(__func__, node, type);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *p)
{
    NodeInfo info;
    KernelEntry *kernel;
    int error = ask(__func__, node, cudaGraphNodeTypeKernel, p, &info);
    const void *key = error ? NULL : kernel_key(info.arguments.launch.kernel);
    if (error || (error = find_kernel(__func__, key, &kernel)))
        return error;
    /* The pointers follow the values, which are thus aligned as they would be for the kernel. */
    size_t size = (info.parameter_size / sizeof(void *) + 1) * sizeof(void *);
    char *values = memory_kept_for(node, size + kernel->parameter_count * sizeof(void *));
    void **pointers = (void **)(void *)(values + size);
    memcpy(values, info.parameters, info.parameter_size);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        pointers[i] = values + kernel->parameters[i].offset;
    const uint32_t *grid = info.arguments.launch.grid, *block = info.arguments.launch.block;
    *p = (struct cudaKernelNodeParams){(void *)key,
                                       {grid[0], grid[1], grid[2]},
                                       {block[0], block[1], block[2]},
                                       (unsigned)info.arguments.launch.shared,
                                       pointers,
                                       NULL};
    return cudaSuccess;
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *p)
{
    NodeInfo info;
    int error = ask(__func__, node, cudaGraphNodeTypeMemcpy, p, &info);
    const __typeof__(info.arguments.transfer) *copy = &info.arguments.transfer;
    if (!error)
        *p = (struct cudaMemcpy3DParms){
            .srcPtr = {POINTER(copy->from), copy->from_pitch, copy->width, copy->rows},
            .dstPtr = {POINTER(copy->to), copy->to_pitch, copy->width, copy->rows},
            .extent = {copy->width, copy->rows, 1},
            .kind = copy->direction};
    return error;
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *p)
{
    NodeInfo info;
    int error = ask(__func__, node, cudaGraphNodeTypeMemset, p, &info);
    const __typeof__(info.arguments.transfer) *fill = &info.arguments.transfer;
    if (!error)
        *p = (struct cudaMemsetParams){POINTER(fill->to),
                                       fill->to_pitch,
                                       (unsigned)fill->value,
                                       (unsigned)fill->value_size,
                                       fill->width / fill->value_size,
                                       fill->rows};
    return error;
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *p)
{
    NodeInfo info;
    int error = ask(__func__, node, cudaGraphNodeTypeHost, p, &info);
    if (!error)
        *p = (struct cudaHostNodeParams){(cudaHostFn_t)info.arguments.host.function,
                                         POINTER(info.arguments.host.data)};
    return error;
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *p)
{
    NodeInfo info;
    struct cudaPointerAttributes found;
    int error = ask(__func__, node, cudaGraphNodeTypeMemAlloc, p, &info);
    if (!error && !(error = cudaPointerGetAttributes(&found, info.subject)))
        *p = (struct cudaMemAllocNodeParams){
            .poolProps = {.allocType = cudaMemAllocationTypePinned,
                          .location = {cudaMemLocationTypeDevice, found.device}},
            .bytesize = info.arguments.memory.size,
            .dptr = info.subject};
    return error;
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *address)
{
    return ask_subject(__func__, node, cudaGraphNodeTypeMemFree, address);
}

// clang-format off
TWINS(cudaGraphChildGraphNodeGetGraph, cuGraphChildGraphNodeGetGraph,
      (CUgraphNode node, CUgraph *graph),
      ask_subject(__func__, node, cudaGraphNodeTypeGraph, graph))
TWINS(cudaGraphEventRecordNodeGetEvent, cuGraphEventRecordNodeGetEvent,
      (CUgraphNode node, CUevent *event),
      ask_subject(__func__, node, cudaGraphNodeTypeEventRecord, event))
TWINS(cudaGraphEventWaitNodeGetEvent, cuGraphEventWaitNodeGetEvent,
      (CUgraphNode node, CUevent *event),
      ask_subject(__func__, node, cudaGraphNodeTypeWaitEvent, event))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
