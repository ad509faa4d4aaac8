/* Graphs. An executable graph is a sorted copy, cut into chains. Each chain runs like a stream, so
 * nodes with no path between them are as unordered as a GPU may make them. */
#include "device/state.h"

#include <string.h>

static void node_clear(void *data)
{
    Node *node = data;
    g_clear_pointer(&node->work.parameters, g_bytes_unref);
    g_ptr_array_unref(node->follows);
}

static void graph_clear(void *data)
{
    Graph *graph = data;
    g_ptr_array_unref(graph->nodes);
    g_array_unref(graph->lanes);
    g_clear_pointer(&graph->streams, g_ptr_array_unref);
    clock_clear(&graph->last_launch);
}

Graph *graph_new(Device *device, HandleKind kind, SourceLine at)
{
    Graph *graph = handle_new(device, kind, sizeof *graph, graph_clear, at);
    graph->nodes = g_ptr_array_new();
    graph->lanes = g_array_new(false, false, sizeof(uint32_t));
    return graph;
}

Node *graph_add(Device *device, Graph *graph, GPtrArray *follows, SourceLine at)
{
    Node *node = handle_new(device, HANDLE_NODE, sizeof *node, node_clear, at);
    node->graph = graph;
    node->index = graph->nodes->len;
    node->follows = g_ptr_array_copy(follows, NULL, NULL);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void node_set_work(Node *node, const Work *work)
{
    if (work->parameters)
        g_bytes_ref(work->parameters);
    g_clear_pointer(&node->work.parameters, g_bytes_unref);
    node->work = *work;
    node->work.host_waits = false;
}

static Graph *graph_find(Device *device, const Call *call, bool is_executable)
{
    return handle_find(device, call, call->arguments->graph.graph,
                       is_executable ? HANDLE_EXECUTABLE : HANDLE_GRAPH);
}

static Node *node_find(Device *device, const Call *call, const Graph *graph, uint64_t value)
{
    Node *node = handle_peek(device, value, HANDLE_NODE);
    if (node && node->graph == graph)
        return node;
    misuse(device, call, cudaErrorInvalidValue, "add the node to this graph first",
           "a node is not one of the graph's");
    return NULL;
}

cudaError_t serve_graph_create(Device *device, Call *call)
{
    call->results[0] = graph_new(device, HANDLE_GRAPH, call->log.at)->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_destroy(Device *device, Call *call)
{
    Graph *graph = graph_find(device, call, call->arguments->graph.is_executable);
    if (!graph)
        return cudaErrorInvalidValue;
    handle_destroy(graph, call->log.at);
    for (guint i = 0; i < graph->lanes->len; i++)
        lane_release(device, g_array_index(graph->lanes, uint32_t, i));
    return cudaSuccess;
}

cudaError_t serve_graph_add(Device *device, Call *call)
{
    Graph *graph = graph_find(device, call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    g_autoptr(GPtrArray) follows = g_ptr_array_new();
    uint64_t value;
    for (size_t at = 0; at + sizeof value <= call->payload_size; at += sizeof value) {
        memcpy(&value, call->payload + at, sizeof value);
        Node *earlier = node_find(device, call, graph, value);
        if (!earlier)
            return cudaErrorInvalidValue;
        g_ptr_array_add(follows, earlier);
    }
    call->results[0] = graph_add(device, graph, follows, call->log.at)->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_link(Device *device, Call *call)
{
    const Graph *graph = graph_find(device, call, false);
    Node *later = graph ? node_find(device, call, graph, call->arguments->graph.node) : NULL;
    Node *earlier = later ? node_find(device, call, graph, call->arguments->graph.other) : NULL;
    if (!earlier)
        return cudaErrorInvalidValue;
    g_ptr_array_add(later->follows, earlier);
    return cudaSuccess;
}

static void answer_node(Call *call, const Node *node)
{
    g_byte_array_append(call->answer, (const guint8 *)&node->handle.value, sizeof(uint64_t));
    call->results[0]++;
}

cudaError_t serve_graph_nodes(Device *device, Call *call)
{
    const Graph *graph = graph_find(device, call, false);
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

cudaError_t serve_node_type(Device *device, Call *call)
{
    static const enum cudaGraphNodeType types[WORK_KINDS] = {[WORK_NONE] = cudaGraphNodeTypeEmpty,
                                                             [WORK_LAUNCH] =
                                                                 cudaGraphNodeTypeKernel,
                                                             [WORK_COPY] = cudaGraphNodeTypeMemcpy,
                                                             [WORK_FILL] = cudaGraphNodeTypeMemset,
                                                             [WORK_HOST] = cudaGraphNodeTypeHost};
    const Node *node = handle_find(device, call, call->arguments->graph.node, HANDLE_NODE);
    if (!node)
        return cudaErrorInvalidValue;
    call->results[0] = types[node->work.kind];
    return cudaSuccess;
}

/* Copies a node, if all that it follows have their copies. */
static Node *copy_if_ready(Device *device, Graph *copy, const Node *node, Node *const *copies)
{
    g_autoptr(GPtrArray) follows = g_ptr_array_new();
    for (guint i = 0; i < node->follows->len; i++) {
        Node *earlier = copies[((Node *)node->follows->pdata[i])->index];
        if (!earlier)
            return NULL;
        g_ptr_array_add(follows, earlier);
    }
    Node *twin = graph_add(device, copy, follows, node->handle.made_at);
    twin->origin = node;
    node_set_work(twin, &node->work);
    return twin;
}

/* A node carries on the chain of one that it follows, unless another has done so. */
static void cut_into_chains(Device *device, Graph *graph)
{
    g_autofree bool *is_continued = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i], *previous = NULL;
        for (guint f = 0; f < node->follows->len && !previous; f++)
            if (!is_continued[((Node *)node->follows->pdata[f])->index])
                previous = node->follows->pdata[f];
        node->lane = previous ? previous->lane : lane_new(device);
        if (previous)
            is_continued[previous->index] = true;
        else
            g_array_append_val(graph->lanes, node->lane);
    }
}

cudaError_t serve_graph_copy(Device *device, Call *call)
{
    const Graph *graph = graph_find(device, call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    bool is_executable = call->arguments->graph.is_executable;
    Graph *copy = graph_new(device, is_executable ? HANDLE_EXECUTABLE : HANDLE_GRAPH, call->log.at);
    guint count = graph->nodes->len;
    g_autofree Node **copies = g_new0(Node *, count + 1);
    while (copy->nodes->len < count) {
        guint before = copy->nodes->len;
        for (guint i = 0; i < count; i++)
            if (!copies[i])
                copies[i] = copy_if_ready(device, copy, graph->nodes->pdata[i], copies);
        if (copy->nodes->len == before)
            return misuse(device, call, cudaErrorInvalidValue, "remove one of the dependencies",
                          "the graph has a cycle");
    }
    if (is_executable)
        cut_into_chains(device, copy);
    call->results[0] = copy->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_find(Device *device, Call *call)
{
    const Graph *graph = graph_find(device, call, true);
    if (!graph)
        return cudaErrorInvalidValue;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        if (node->origin->handle.value == call->arguments->graph.node) {
            call->results[0] = node->handle.value;
            return cudaSuccess;
        }
    }
    return misuse(device, call, cudaErrorInvalidValue, "pass a node of the instantiated graph",
                  "the executable graph was not made from this node");
}

static bool has_same_shape(const Node *node, const Node *other)
{
    if (node->work.kind != other->work.kind || node->follows->len != other->follows->len)
        return false;
    for (guint i = 0; i < node->follows->len; i++)
        if (((Node *)node->follows->pdata[i])->origin->index !=
            ((Node *)other->follows->pdata[i])->index)
            return false;
    return true;
}

cudaError_t serve_graph_update(Device *device, Call *call)
{
    const Graph *graph = graph_find(device, call, true);
    const Graph *other =
        graph ? handle_find(device, call, call->arguments->graph.other, HANDLE_GRAPH) : NULL;
    if (!other)
        return cudaErrorInvalidValue;
    bool matches = graph->nodes->len == other->nodes->len;
    for (guint i = 0; matches && i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        matches = has_same_shape(node, other->nodes->pdata[node->origin->index]);
    }
    if (!matches)
        return decline(device, call, PROBE_LOOKUP, cudaErrorGraphExecUpdateFailure,
                       "instantiate the new graph when an update fails",
                       "the two graphs differ in shape");
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i];
        node_set_work(node, &((Node *)other->nodes->pdata[node->origin->index])->work);
    }
    return cudaSuccess;
}

static void run_nodes(Device *device, Call *call, Graph *graph, const Stream *stream)
{
    static const DeviceCallKind kinds[WORK_KINDS] = {
        [WORK_LAUNCH] = CALL_LAUNCH, [WORK_COPY] = CALL_COPY, [WORK_FILL] = CALL_FILL};
    g_autofree Clock *clocks = g_new0(Clock, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        clock_copy(&clocks[i], &stream->clock);
        for (guint f = 0; f < node->follows->len; f++)
            clock_join(&clocks[i], &clocks[((Node *)node->follows->pdata[f])->index]);
        DeviceCall entry = {kinds[node->work.kind], node->work.name, node->work.at,
                            .stream = call->log.stream};
        perform(device, &(Turn){&node->work, stream, graph, &clocks[i], .log = &entry}, node->lane);
        if (entry.kind != CALL_OTHER)
            device_add_log(device, &entry, &clocks[i]);
        clock_join(&graph->last_launch, &clocks[i]);
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        clock_clear(&clocks[i]);
}

cudaError_t serve_graph_launch(Device *device, Call *call)
{
    Graph *graph = graph_find(device, call, true);
    if (!graph)
        return cudaErrorInvalidValue;
    Stream *stream = stream_find(device, call, call->arguments->graph.other);
    if (stream && stream->capture.graph)
        return stop_unsupported(device, call->log.at, "graphs inside graphs");
    cudaError_t error = stream ? capture_forbids(device, call, stream) : BAD_HANDLE;
    if (error)
        return error;
    stream_enter(device, stream);
    clock_join(&stream->clock, &graph->last_launch);
    run_nodes(device, call, graph, stream);
    clock_join(&stream->clock, &graph->last_launch);
    stream_leave(device, stream);
    call->log.clock = &stream->clock;
    return cudaSuccess;
}
