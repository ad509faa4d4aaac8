/* Graphs. An executable graph is a sorted copy, cut into chains. Each chain runs like a stream, so
 * nodes with no path between them are as unordered as a GPU may make them. */
#include "device/errors.h"
#include "device/graph.h"

#include <string.h>

static void node_clear(void *data)
{
    Node *node = data;
    g_clear_pointer(&node->task.payload, g_bytes_unref);
    g_ptr_array_unref(node->follows);
}

static void graph_clear(void *data)
{
    Graph *graph = data;
    g_ptr_array_unref(graph->nodes);
    g_array_unref(graph->queues);
    g_clear_pointer(&graph->streams, g_ptr_array_unref);
    g_clear_pointer(&graph->outsiders, g_ptr_array_unref);
    vector_clear(&graph->last_launch);
}

Graph *graph_new(Client *client, HandleKind kind, SourceLine at)
{
    Graph *graph = handle_new(client, kind, sizeof *graph, graph_clear, at);
    graph->nodes = g_ptr_array_new();
    graph->queues = g_array_new(false, false, sizeof(uint32_t));
    return graph;
}

Node *graph_add(Client *client, Graph *graph, GPtrArray *follows, SourceLine at)
{
    Node *node = handle_new(client, HANDLE_NODE, sizeof *node, node_clear, at);
    node->task.type = &empty_work;
    node->graph = graph;
    node->index = graph->nodes->len;
    node->follows = g_ptr_array_copy(follows, NULL, NULL);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void node_set_task(Node *node, const Task *task)
{
    if (task->payload)
        g_bytes_ref(task->payload);
    g_clear_pointer(&node->task.payload, g_bytes_unref);
    node->task = *task;
}

static Graph *graph_find(const Call *call, bool is_executable)
{
    return handle_find(call, call->arguments->graph.graph,
                       is_executable ? HANDLE_EXECUTABLE : HANDLE_GRAPH);
}

static Node *node_find(const Call *call, const Graph *graph, uint64_t value)
{
    Node *node = handle_peek(call->client, value, HANDLE_NODE);
    if (node && node->graph == graph)
        return node;
    misuse(call, cudaErrorInvalidValue, "add the node to this graph first",
           "a node is not one of the graph's");
    return NULL;
}

cudaError_t serve_graph_create(Call *call)
{
    call->results[0] = graph_new(call->client, HANDLE_GRAPH, call->at)->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_destroy(Call *call)
{
    Graph *graph = graph_find(call, call->arguments->graph.is_executable);
    if (!graph)
        return cudaErrorInvalidValue;
    handle_destroy(graph, call->at);
    for (guint i = 0; i < graph->queues->len; i++)
        queue_release(call->client, g_array_index(graph->queues, uint32_t, i));
    return cudaSuccess;
}

static cudaError_t add_edge(const Call *call, GPtrArray *follows, Node *earlier)
{
    if (g_ptr_array_find(follows, earlier, NULL))
        return misuse(call, cudaErrorInvalidValue, "give each dependency once",
                      "the node has that dependency already");
    g_ptr_array_add(follows, earlier);
    return cudaSuccess;
}

cudaError_t serve_graph_add(Call *call)
{
    Graph *graph = graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    g_autoptr(GPtrArray) follows = g_ptr_array_new();
    uint64_t value;
    for (size_t at = 0; at + sizeof value <= call->payload_size; at += sizeof value) {
        memcpy(&value, call->payload + at, sizeof value);
        Node *earlier = node_find(call, graph, value);
        if (!earlier || add_edge(call, follows, earlier))
            return cudaErrorInvalidValue;
    }
    call->results[0] = graph_add(call->client, graph, follows, call->at)->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_link(Call *call)
{
    const Graph *graph = graph_find(call, false);
    Node *later = graph ? node_find(call, graph, call->arguments->graph.node) : NULL;
    Node *earlier = later ? node_find(call, graph, call->arguments->graph.other) : NULL;
    if (!earlier)
        return cudaErrorInvalidValue;
    if (earlier == later)
        return misuse(call, cudaErrorInvalidValue, "join two different nodes",
                      "a node cannot depend on itself");
    return add_edge(call, later->follows, earlier);
}

/* Nothing can know of such a node yet, unless the client lies. */
cudaError_t serve_graph_retract(Call *call)
{
    Graph *graph = graph_find(call, false);
    Node *node = graph ? node_find(call, graph, call->arguments->graph.node) : NULL;
    if (!node || node->index + 1 != graph->nodes->len || graph->streams)
        return cudaErrorInvalidValue;
    for (guint i = 0; i < graph->nodes->len; i++)
        g_ptr_array_remove(((Node *)graph->nodes->pdata[i])->follows, node);
    g_ptr_array_remove_index(graph->nodes, node->index);
    node->graph = NULL;
    return cudaSuccess;
}

static void answer_node(Call *call, const Node *node)
{
    g_byte_array_append(call->answer, (const guint8 *)&node->handle.value, sizeof(uint64_t));
    call->results[0]++;
}

cudaError_t serve_graph_nodes(Call *call)
{
    const Graph *graph = graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    uint64_t which = call->arguments->graph.other;
    call->answer = g_byte_array_new();
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        if (which == NODES_ALL || (which == NODES_ROOT && node->follows->len == 0))
            answer_node(call, node);
        for (guint f = 0; which >= NODES_BEFORE_EDGES && f < node->follows->len; f++)
            answer_node(call, which == NODES_BEFORE_EDGES ? node->follows->pdata[f] : node);
    }
    return cudaSuccess;
}

cudaError_t serve_node_type(Call *call)
{
    const Node *node = handle_find(call, call->arguments->graph.node, HANDLE_NODE);
    if (!node)
        return cudaErrorInvalidValue;
    call->results[0] = node->task.type->node_type;
    return cudaSuccess;
}

/* Copies a node, if all that it follows have their copies. */
static Node *copy_if_ready(Client *client, Graph *copy, const Node *node, Node *const *copies)
{
    g_autoptr(GPtrArray) follows = g_ptr_array_new();
    for (guint i = 0; i < node->follows->len; i++) {
        Node *earlier = copies[((Node *)node->follows->pdata[i])->index];
        if (!earlier)
            return NULL;
        g_ptr_array_add(follows, earlier);
    }
    Node *made = graph_add(client, copy, follows, node->handle.made_at);
    made->origin = node;
    node_set_task(made, &node->task);
    return made;
}

/* A node carries on the chain of one that it follows, unless another has done so. */
static void cut_into_chains(Client *client, Graph *graph)
{
    g_autofree bool *is_continued = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i], *previous = NULL;
        for (guint f = 0; f < node->follows->len && !previous; f++)
            if (!is_continued[((Node *)node->follows->pdata[f])->index])
                previous = node->follows->pdata[f];
        node->queue = previous ? previous->queue : queue_claim(client);
        if (previous)
            is_continued[previous->index] = true;
        else
            g_array_append_val(graph->queues, node->queue);
    }
}

static bool has_memory_nodes(const Graph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        enum cudaGraphNodeType type = ((Node *)graph->nodes->pdata[i])->task.type->node_type;
        if (type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree)
            return true;
    }
    return false;
}

cudaError_t serve_graph_copy(Call *call)
{
    Graph *graph = graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    bool is_executable = call->arguments->graph.is_executable;
    if (has_memory_nodes(graph) &&
        (!is_executable || (graph->executable && !graph->executable->handle.is_destroyed)))
        return misuse(call, cudaErrorNotSupported,
                      "capture the work again, or destroy the earlier executable graph",
                      "a graph that allocates or frees has no clones, and one instance at a time");
    Graph *copy =
        graph_new(call->client, is_executable ? HANDLE_EXECUTABLE : HANDLE_GRAPH, call->at);
    guint count = graph->nodes->len;
    g_autofree Node **copies = g_new0(Node *, count + 1);
    while (copy->nodes->len < count) {
        guint before = copy->nodes->len;
        for (guint i = 0; i < count; i++)
            if (!copies[i])
                copies[i] = copy_if_ready(call->client, copy, graph->nodes->pdata[i], copies);
        if (copy->nodes->len == before)
            return misuse(call, cudaErrorInvalidValue, "remove one of the dependencies",
                          "the graph has a cycle");
    }
    if (is_executable) {
        cut_into_chains(call->client, copy);
        copy->frees_on_launch =
            call->arguments->graph.other & cudaGraphInstantiateFlagAutoFreeOnLaunch;
        graph->executable = copy;
    }
    call->results[0] = copy->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_find(Call *call)
{
    const Graph *graph = graph_find(call, true);
    if (!graph)
        return cudaErrorInvalidValue;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        if (node->origin->handle.value == call->arguments->graph.node) {
            call->results[0] = node->handle.value;
            return cudaSuccess;
        }
    }
    return misuse(call, cudaErrorInvalidValue, "pass a node of the instantiated graph",
                  "the executable graph was not made from this node");
}

static enum cudaGraphExecUpdateResult compare_nodes(const Node *node, const Node *other)
{
    if (node->follows->len != other->follows->len)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (guint i = 0; i < node->follows->len; i++)
        if (((Node *)node->follows->pdata[i])->origin->index !=
            ((Node *)other->follows->pdata[i])->index)
            return cudaGraphExecUpdateErrorTopologyChanged;
    const Task *was = &node->task, *is = &other->task;
    if (was->type != is->type)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (was->type == &copy_work &&
        ((was->to.kind == MEMORY_DEVICE) != (is->to.kind == MEMORY_DEVICE) ||
         (was->from.kind == MEMORY_DEVICE) != (is->from.kind == MEMORY_DEVICE)))
        return cudaGraphExecUpdateErrorParametersChanged;
    return cudaGraphExecUpdateSuccess;
}

cudaError_t serve_graph_update(Call *call)
{
    const Graph *graph = graph_find(call, true);
    const Graph *other =
        graph ? handle_find(call, call->arguments->graph.other, HANDLE_GRAPH) : NULL;
    if (!other)
        return cudaErrorInvalidValue;
    uint64_t *result = &call->results[0];
    *result = graph->nodes->len == other->nodes->len ? cudaGraphExecUpdateSuccess
                                                     : cudaGraphExecUpdateErrorTopologyChanged;
    for (guint i = 0; !*result && i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i],
                   *update = other->nodes->pdata[node->origin->index];
        *result = compare_nodes(node, update);
        call->results[1] = *result ? update->handle.value : 0;
    }
    if (*result)
        return decline(call, PROBE_LOOKUP, cudaErrorGraphExecUpdateFailure,
                       "instantiate the new graph when an update fails",
                       "the two graphs differ in shape");
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i];
        node_set_task(node, &((Node *)other->nodes->pdata[node->origin->index])->task);
    }
    return cudaSuccess;
}

/* Returns whether one of them needs the host. */
static bool queue_nodes(const Call *call, Graph *graph, Stream *stream)
{
    bool needs_host = false;
    g_autofree VectorClock *orders = g_new0(VectorClock, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        vector_copy(&orders[i], &stream->order);
        for (guint f = 0; f < node->follows->len; f++)
            vector_join(&orders[i], &orders[((Node *)node->follows->pdata[f])->index]);
        DeviceCall *entry =
            log_entry_new(node->task.type->logged_as, node->task.name, node->task.at);
        entry->stream = call->log->stream;
        entry->is_async = true;
        work_queue(stream, node->queue, &node->task, &orders[i], entry)->is_in_graph = true;
        if (entry->kind != CALL_OTHER)
            log_add(call->device, entry);
        log_entry_release(entry);
        vector_join(&graph->last_launch, &orders[i]);
        needs_host |= node->task.needs_host;
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        vector_clear(&orders[i]);
    return needs_host;
}

cudaError_t serve_graph_launch(Call *call)
{
    Graph *graph = graph_find(call, true);
    if (!graph)
        return cudaErrorInvalidValue;
    Stream *stream = stream_find(call, call->arguments->graph.other);
    if (stream && stream->capture.graph)
        return stop_unsupported(call, "graphs inside graphs");
    cudaError_t error = stream ? capture_forbids(call, stream) : BAD_HANDLE;
    if (error || (error = graph_memory_note_launch(call, graph)))
        return error;
    stream_enter(stream);
    vector_join(&stream->order, &graph->last_launch);
    bool needs_host = queue_nodes(call, graph, stream);
    vector_join(&stream->order, &graph->last_launch);
    stream_leave(stream);
    log_set_order(call->device, call->log, &stream->order);
    return needs_host ? call_catch_up(call, NULL) : hold_or_run(call);
}
