/* Graphs: building them, and asking what is in them. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/graph.h"

#include <string.h>

static void node_clear(void *data)
{
    Node *node = data;
    g_clear_pointer(&node->task.payload, g_bytes_unref);
    g_ptr_array_unref(node->follows);
    g_ptr_array_unref(node->bodies);
}

static void graph_clear(void *data)
{
    Graph *graph = data;
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->conditions);
    g_array_unref(graph->queues);
    g_clear_pointer(&graph->references, g_hash_table_unref);
    g_clear_pointer(&graph->sorted, g_ptr_array_unref);
    g_clear_pointer(&graph->streams, g_ptr_array_unref);
    g_clear_pointer(&graph->outsiders, g_ptr_array_unref);
    vector_clear(&graph->last_launch);
}

Graph *graph_new(Client *client, HandleKind kind, SourceLine at)
{
    Graph *graph = handle_new(client, kind, sizeof *graph, graph_clear, at);
    graph->nodes = g_ptr_array_new();
    graph->conditions = g_ptr_array_new();
    graph->queues = g_array_new(false, false, sizeof(uint32_t));
    return graph;
}

Node *graph_add(Client *client, Graph *graph, GPtrArray *follows, SourceLine at)
{
    Node *node = handle_new(client, HANDLE_NODE, sizeof *node, node_clear, at);
    node->handle.gpu = graph->handle.gpu;
    node->task.type = &empty_work;
    node->graph = graph;
    node->index = graph->nodes->len;
    node->follows = follows ? g_ptr_array_copy(follows, NULL, NULL) : g_ptr_array_new();
    node->bodies = g_ptr_array_new();
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void node_set_task(Node *node, const Task *task, GpuContext *context)
{
    if (task->payload)
        g_bytes_ref(task->payload);
    g_clear_pointer(&node->task.payload, g_bytes_unref);
    node->task = *task;
    node->context = context;
    node->awaits_work = false;
}

void node_add_body(Node *node, Graph *body)
{
    body->holder = node;
    body->handle.gpu = node->handle.gpu;
    g_ptr_array_add(node->bodies, body);
}

cudaError_t node_take_task(const Call *call, Node *node, const Task *task)
{
    if (!handle_find(call, node->handle.value, HANDLE_NODE))
        return cudaErrorInvalidValue;
    if (!node->awaits_work && node->task.type != task->type)
        return misuse(call, cudaErrorInvalidValue, "ask cudaGraphNodeGetType what the node is",
                      "the node is of another type");
    node_set_task(node, task, call->context);
    return cudaSuccess;
}

/* ---- Finding ---- */

Graph *graph_find(const Call *call, bool is_executable)
{
    return handle_find(call, call->arguments->graph.graph,
                       is_executable ? HANDLE_EXECUTABLE : HANDLE_GRAPH);
}

static Node *node_find(const Call *call, const Graph *graph, uint64_t value)
{
    Node *node = handle_peek(call->client, value, HANDLE_NODE);
    if (node && node->graph == graph && !node->handle.is_destroyed)
        return node;
    misuse(call, cudaErrorInvalidValue, "add the node to this graph first",
           "a node is not one of the graph's");
    return NULL;
}

static cudaError_t add_edge(const Call *call, GPtrArray *follows, Node *earlier)
{
    if (g_ptr_array_find(follows, earlier, NULL))
        return misuse(call, cudaErrorInvalidValue, "give each dependency once",
                      "the node has that dependency already");
    g_ptr_array_add(follows, earlier);
    return cudaSuccess;
}

GPtrArray *graph_find_nodes(const Call *call, const Graph *graph)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    uint64_t value;
    for (size_t at = 0; at + sizeof value <= call->payload_size; at += sizeof value) {
        memcpy(&value, call->payload + at, sizeof value);
        Node *node = node_find(call, graph, value);
        if (!node || add_edge(call, nodes, node))
            return NULL;
    }
    return g_steal_pointer(&nodes);
}

Node *graph_search(const Graph *graph, NodeTest *test, const void *data)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = node_at(graph->nodes, i), *found = test(node, data) ? node : NULL;
        for (guint b = 0; !found && b < node->bodies->len; b++)
            found = graph_search(body_at(node, b), test, data);
        if (found)
            return found;
    }
    return NULL;
}

bool node_has_type(const Node *node, const void *data)
{
    return node->task.type == data;
}

/* ---- Building ---- */

cudaError_t serve_graph_create(Call *call)
{
    Graph *graph = graph_new(call->client, HANDLE_GRAPH, call->at);
    graph->handle.gpu = call->context->ordinal;
    call->results[0] = graph->handle.value;
    return cudaSuccess;
}

static void destroy_graph(const Call *call, Graph *graph, const VectorClock *last_use);

static void destroy_node(const Call *call, Node *node, const VectorClock *last_use)
{
    handle_destroy(node, call->at);
    for (guint i = 0; i < node->bodies->len; i++)
        destroy_graph(call, body_at(node, i), last_use);
}

static void destroy_graph(const Call *call, Graph *graph, const VectorClock *last_use)
{
    handle_destroy(graph, call->at);
    user_objects_let_go(call, graph, last_use);
    for (guint i = 0; i < graph->nodes->len; i++)
        destroy_node(call, node_at(graph->nodes, i), last_use);
}

cudaError_t serve_graph_destroy(Call *call)
{
    Graph *graph = graph_find(call, call->arguments->graph.is_executable);
    if (!graph)
        return cudaErrorInvalidValue;
    if (graph->holder)
        return misuse(call, cudaErrorInvalidValue, "destroy only the outermost graph",
                      "the graph belongs to a node of another");
    if (graph->streams)
        return misuse(call, cudaErrorIllegalState, "end the capture first",
                      "the graph is being captured");
    destroy_graph(call, graph, &graph->last_launch);
    executable_release_queues(call->client, graph);
    return cudaSuccess;
}

cudaError_t serve_graph_add(Call *call)
{
    Graph *graph = graph_find(call, false);
    g_autoptr(GPtrArray) follows = graph ? graph_find_nodes(call, graph) : NULL;
    if (!follows)
        return cudaErrorInvalidValue;
    Node *node = graph_add(call->client, graph, follows, call->at);
    node->awaits_work = call->arguments->graph.other;
    call->results[0] = node->handle.value;
    return cudaSuccess;
}

static bool find_edge(const Call *call, Node **earlier, Node **later)
{
    const Graph *graph = graph_find(call, false);
    return graph && (*later = node_find(call, graph, call->arguments->graph.node)) &&
           (*earlier = node_find(call, graph, call->arguments->graph.other));
}

cudaError_t serve_graph_link(Call *call)
{
    Node *earlier, *later;
    if (!find_edge(call, &earlier, &later))
        return cudaErrorInvalidValue;
    if (earlier == later)
        return misuse(call, cudaErrorInvalidValue, "join two different nodes",
                      "a node cannot depend on itself");
    return add_edge(call, later->follows, earlier);
}

static cudaError_t check_may_lose_parts(const Call *call, const Graph *graph)
{
    return graph_has_memory_nodes(graph)
               ? misuse(call, cudaErrorNotSupported, "build the graph anew",
                        "nothing can be taken out of a graph that allocates or frees")
               : cudaSuccess;
}

cudaError_t serve_graph_unlink(Call *call)
{
    Node *earlier, *later;
    if (!find_edge(call, &earlier, &later))
        return cudaErrorInvalidValue;
    cudaError_t error = check_may_lose_parts(call, later->graph);
    if (error || g_ptr_array_remove(later->follows, earlier))
        return error;
    return misuse(call, cudaErrorInvalidValue, "the order is from, then to",
                  "the graph has no such edge");
}

/* A node whose work was refused can always be taken back. */
cudaError_t serve_node_destroy(Call *call)
{
    Node *node = handle_find(call, call->arguments->graph.node, HANDLE_NODE);
    if (!node || node->graph->sorted)
        return cudaErrorInvalidValue;
    Graph *graph = node->graph;
    if (!node->awaits_work && graph->streams)
        return misuse(call, cudaErrorIllegalState, "end the capture first",
                      "the node's graph is being captured");
    cudaError_t error = node->awaits_work ? cudaSuccess : check_may_lose_parts(call, graph);
    if (error)
        return error;
    destroy_node(call, node, &graph->last_launch);
    g_ptr_array_remove_index(graph->nodes, node->index);
    for (guint i = 0; i < graph->nodes->len; i++) {
        node_at(graph->nodes, i)->index = i;
        g_ptr_array_remove(node_at(graph->nodes, i)->follows, node);
    }
    return cudaSuccess;
}

/* ---- Questions ---- */

void answer_handle(Call *call, const void *handle)
{
    if (!call->answer)
        call->answer = g_byte_array_new();
    g_byte_array_append(call->answer, (const guint8 *)&((const Handle *)handle)->value,
                        sizeof(uint64_t));
    call->results[0]++;
}

cudaError_t serve_graph_nodes(Call *call)
{
    uint64_t which = call->arguments->graph.other;
    const Node *named = NULL;
    if (which >= NODES_BEFORE_NODE &&
        !(named = handle_find(call, call->arguments->graph.node, HANDLE_NODE)))
        return cudaErrorInvalidValue;
    const Graph *graph = named ? named->graph : graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = node_at(graph->nodes, i);
        if (which == NODES_ALL || (which == NODES_ROOT && node->follows->len == 0))
            answer_handle(call, node);
        for (guint f = 0; f < node->follows->len; f++) {
            const Node *earlier = node_at(node->follows, f);
            if (which == NODES_BEFORE_EDGES || (which == NODES_BEFORE_NODE && node == named))
                answer_handle(call, earlier);
            if (which == NODES_AFTER_EDGES || (which == NODES_AFTER_NODE && earlier == named))
                answer_handle(call, node);
        }
    }
    return cudaSuccess;
}

/* Its child, its event or its memory, as the program names them. */
static uint64_t subject_of(const Node *node)
{
    const WorkType *type = node->task.type;
    if (type == &child_work)
        return body_at(node, 0)->handle.value;
    if (type == &allocate_work || type == &free_work)
        return ((const Allocation *)node->task.subject)->object->address;
    return type == &record_work || type == &wait_work ? node->task.arguments.order.event : 0;
}

cudaError_t serve_node_info(Call *call)
{
    const Node *node = handle_find(call, call->arguments->graph.node, HANDLE_NODE);
    if (!node)
        return cudaErrorInvalidValue;
    const Task *task = &node->task;
    call->results[0] = task->type->node_type;
    call->results[1] = subject_of(node);
    call->answer = g_byte_array_append(g_byte_array_new(), (const guint8 *)&task->arguments,
                                       sizeof task->arguments);
    if (task->type == &launch_work)
        g_byte_array_append(call->answer, g_bytes_get_data(task->payload, NULL),
                            (guint)g_bytes_get_size(task->payload));
    return cudaSuccess;
}
