/* The memory of graphs. An allocation node's is made at once and kept, so what is followed here is
 * whether a GPU would have it, and how much its pool for graphs would hold. */
#include "device/errors.h"
#include "device/graph.h"
#include "device/peers.h"

#include <string.h>

enum { POOL_STEP = 32 << 20 };

bool graph_has_memory_nodes(const Graph *graph)
{
    return graph_search(graph, node_has_type, &allocate_work) ||
           graph_search(graph, node_has_type, &free_work);
}

static uint64_t bytes_in_use(const GpuContext *context)
{
    uint64_t bytes = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, context->client->device->allocations);
    for (const Allocation *allocation; g_hash_table_iter_next(&all, NULL, (void **)&allocation);)
        if (allocation->awaits_free && allocation->context == context)
            bytes += allocation->object->size;
    return (bytes + POOL_STEP - 1) / POOL_STEP * POOL_STEP;
}

/* The pool counts memory as used for as long as a graph has it mapped, which is until a trim. */
static void grow_pool(GpuContext *context)
{
    GraphMemory *pool = &context->graph_memory;
    uint64_t bytes = bytes_in_use(context);
    pool->used = pool->reserved = MAX(pool->reserved, bytes);
    pool->most_used = MAX(pool->most_used, pool->used);
    pool->most_reserved = MAX(pool->most_reserved, pool->reserved);
}

cudaError_t graph_memory_note_launch(const Call *call, const Graph *graph)
{
    bool frees_first = graph->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    for (guint i = 0; i < graph->sorted->len; i++) {
        const Task *task = &node_at(graph->sorted, i)->task;
        if (task->type != &allocate_work && task->type != &free_work)
            continue;
        Allocation *allocation = task->subject;
        if (task->type == &allocate_work && allocation->awaits_free && !frees_first)
            return misuse(call, cudaErrorInvalidValue,
                          "free it in the graph or between launches, or instantiate with "
                          "cudaGraphInstantiateFlagAutoFreeOnLaunch",
                          "%s from the graph's last launch has not been freed",
                          allocation->object->name);
        allocation->awaits_free = task->type == &allocate_work;
        if (allocation->awaits_free)
            grow_pool(allocation->context);
    }
    return cudaSuccess;
}

cudaError_t serve_graph_memory(Call *call)
{
    GpuContext *context = gpu_context_at(call->client, call->arguments->memory.gpu);
    GraphMemory *pool = &context->graph_memory;
    uint64_t what = call->arguments->memory.flags;
    if (what == GRAPH_MEMORY_TRIM)
        pool->used = pool->reserved = bytes_in_use(context);
    else if (what == GRAPH_MEMORY_FORGET_USED)
        pool->most_used = pool->used;
    else if (what == GRAPH_MEMORY_FORGET_RESERVED)
        pool->most_reserved = pool->reserved;
    memcpy(call->results, pool, sizeof *pool);
    return cudaSuccess;
}
