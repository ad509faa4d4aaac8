/* Copies of graphs: clones, children and executable graphs. A copy has its nodes in the order of
 * the original's.
 *
 * An executable graph is cut into chains. Each chain runs like a stream, so nodes with no path
 * between them are as unordered as a GPU may make them. */
#include "device/errors.h"
#include "device/graph.h"

const WorkType child_work = {.node_type = cudaGraphNodeTypeGraph};

static Graph *copy_of(const Call *call, const Graph *graph, HandleKind kind)
{
    Graph *copy = graph_new(call->client, kind, call->at);
    copy->handle.gpu = graph->handle.gpu;
    g_ptr_array_extend(copy->conditions, graph->conditions, NULL, NULL);
    user_objects_share(copy, graph);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = node_at(graph->nodes, i);
        Node *made = graph_add(call->client, copy, NULL, node->handle.made_at);
        made->origin = node;
        node_set_task(made, &node->task, node->context);
        for (guint b = 0; b < node->bodies->len; b++)
            node_add_body(made, copy_of(call, body_at(node, b), kind));
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GPtrArray *follows = node_at(graph->nodes, i)->follows;
        for (guint f = 0; f < follows->len; f++)
            g_ptr_array_add(node_at(copy->nodes, i)->follows,
                            node_at(copy->nodes, node_at(follows, f)->index));
    }
    return copy;
}

/* What such a graph makes or tests has one address, which its copies could not share. */
static bool is_one_of_a_kind(const Graph *graph)
{
    return graph_has_memory_nodes(graph) || graph_search(graph, node_has_type, &conditional_work);
}

/* ---- Instantiating ---- */

static bool is_ready(const Node *node, const bool *is_placed)
{
    for (guint f = 0; f < node->follows->len; f++)
        if (!is_placed[node_at(node->follows, f)->index])
            return false;
    return true;
}

/* False if it has a cycle. */
static bool sort(Graph *graph)
{
    guint count = graph->nodes->len;
    g_autofree bool *is_placed = g_new0(bool, count + 1);
    graph->sorted = g_ptr_array_new();
    for (guint before = G_MAXUINT; graph->sorted->len < count;) {
        if (graph->sorted->len == before)
            return false;
        before = graph->sorted->len;
        for (guint i = 0; i < count; i++) {
            if (!is_placed[i] && is_ready(node_at(graph->nodes, i), is_placed)) {
                is_placed[i] = true;
                g_ptr_array_add(graph->sorted, node_at(graph->nodes, i));
            }
        }
    }
    for (guint i = 0; i < count; i++)
        for (guint b = 0; b < node_at(graph->nodes, i)->bodies->len; b++)
            if (!sort(body_at(node_at(graph->nodes, i), b)))
                return false;
    return true;
}

/* A node carries on the chain of one that it follows, unless another has done so. */
static void cut_into_chains(Client *client, const Graph *graph, GArray *queues)
{
    g_autofree bool *is_continued = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < graph->sorted->len; i++) {
        Node *node = node_at(graph->sorted, i), *previous = NULL;
        for (guint f = 0; f < node->follows->len && !previous; f++)
            if (!is_continued[node_at(node->follows, f)->index])
                previous = node_at(node->follows, f);
        node->queue = previous ? previous->queue : queue_claim(client);
        if (previous)
            is_continued[previous->index] = true;
        else
            g_array_append_val(queues, node->queue);
        for (guint b = 0; b < node->bodies->len; b++)
            cut_into_chains(client, body_at(node, b),
                            node->task.type == &child_work ? queues : body_at(node, b)->queues);
    }
}

static void release_queues(Client *client, const Graph *graph, bool is_at_rest)
{
    for (guint i = 0; i < graph->queues->len; i++) {
        uint32_t queue = g_array_index(graph->queues, uint32_t, i);
        if (is_at_rest)
            vector_add(&client->waited_for,
                       (Ticket){queue, vector_at(&client->scheduler.finished, queue)});
        queue_release(client, queue);
    }
    for (guint i = 0; is_at_rest && i < graph->nodes->len; i++)
        for (guint b = 0; b < node_at(graph->nodes, i)->bodies->len; b++)
            release_queues(client, body_at(node_at(graph->nodes, i), b), true);
}

/* A conditional node that has yet to run still needs those of its bodies. */
void executable_release_queues(Client *client, const Graph *executable)
{
    release_queues(client, executable,
                   vector_covers(&client->waited_for, &executable->last_launch));
}

static cudaError_t instantiate(Call *call, Graph *graph)
{
    if (graph->holder)
        return misuse(call, cudaErrorNotSupported, "instantiate the outermost graph",
                      "the graph belongs to a node of another");
    cudaError_t error = conditions_check(call, graph);
    if (error)
        return error;
    Graph *copy = copy_of(call, graph, HANDLE_EXECUTABLE);
    if (!sort(copy))
        return misuse(call, cudaErrorInvalidValue, "remove one of the dependencies",
                      "the graph has a cycle");
    cut_into_chains(call->client, copy, copy->queues);
    copy->flags = call->arguments->graph.other;
    copy->has_conditions = graph_search(copy, node_has_type, &conditional_work);
    graph->executable = copy;
    call->results[0] = copy->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_copy(Call *call)
{
    Graph *graph = graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    bool is_executable = call->arguments->graph.is_executable;
    if (is_one_of_a_kind(graph) &&
        (!is_executable || (graph->executable && !graph->executable->handle.is_destroyed)))
        return misuse(call, cudaErrorNotSupported,
                      "build the graph again, or destroy the earlier executable graph",
                      "a graph that allocates, frees or has a conditional node has no clones, and "
                      "one instance at a time");
    if (is_executable)
        return instantiate(call, graph);
    call->results[0] = copy_of(call, graph, HANDLE_GRAPH)->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_flags(Call *call)
{
    const Graph *graph = graph_find(call, true);
    call->results[0] = graph ? graph->flags : 0;
    return graph ? cudaSuccess : cudaErrorInvalidValue;
}

/* ---- Changing a copy ---- */

/* A launch that has been made must not see the change, and a conditional node reads its bodies only
 * when it runs. The host is none the wiser for this wait. */
static cudaError_t change_when_at_rest(Call *call, const Graph *graph, Service *change)
{
    if (!graph->has_conditions)
        return change(call);
    vector_copy(&call->awaited, &graph->last_launch);
    return call_catch_up(call, change);
}

static bool is_copy_of(const Node *node, const void *value)
{
    return node->origin && node->origin->handle.value == *(const uint64_t *)value;
}

static cudaError_t find_copy(Call *call)
{
    const Node *node = graph_search(call->subject, is_copy_of, &call->arguments->graph.node);
    if (!node)
        return misuse(call, cudaErrorInvalidValue, "pass a node of the graph that it was made from",
                      "the %s was not made from this node",
                      call->arguments->graph.is_executable ? "executable graph" : "clone");
    call->results[0] = node->handle.value;
    return cudaSuccess;
}

cudaError_t serve_graph_find(Call *call)
{
    call->subject = graph_find(call, call->arguments->graph.is_executable);
    return call->subject ? change_when_at_rest(call, call->subject, find_copy)
                         : cudaErrorInvalidValue;
}

cudaError_t serve_node_enable(Call *call)
{
    Node *node = handle_find(call, call->arguments->graph.node, HANDLE_NODE);
    if (!node)
        return cudaErrorInvalidValue;
    if (node->task.type->node_type > cudaGraphNodeTypeMemset)
        return misuse(call, cudaErrorInvalidValue, "put the work under a conditional node instead",
                      "only kernels, copies and memsets can be disabled");
    if (call->arguments->graph.other != NODE_STAY)
        node->is_disabled = call->arguments->graph.other == NODE_DISABLE;
    call->results[0] = !node->is_disabled;
    return cudaSuccess;
}

typedef enum cudaGraphExecUpdateResult Difference;

/* The nodes that no other follows, in the order in which they were made. */
static GPtrArray *sinks_of(const Graph *graph)
{
    g_autofree bool *is_followed = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GPtrArray *follows = node_at(graph->nodes, i)->follows;
        for (guint f = 0; f < follows->len; f++)
            is_followed[node_at(follows, f)->index] = true;
    }
    GPtrArray *sinks = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++)
        if (!is_followed[i])
            g_ptr_array_add(sinks, node_at(graph->nodes, i));
    return sinks;
}

static bool pair_in_order(const GPtrArray *own, const GPtrArray *others, const Node **partners,
                          bool *is_taken)
{
    for (guint i = 0; i < MIN(own->len, others->len); i++) {
        const Node **partner = &partners[node_at(own, i)->index], *other = node_at(others, i);
        if (*partner ? *partner != other : is_taken[other->index])
            return false;
        *partner = other;
        is_taken[other->index] = true;
    }
    return own->len == others->len;
}

/* The other's node for each of an executable graph's, or NULL if they differ in shape. CUDA pairs
 * the sinks in their order, and from there on goes by the order of each node's edges. */
static const Node **pair_nodes(const Graph *graph, const Graph *other, uint64_t *culprit)
{
    guint count = graph->nodes->len;
    g_autofree const Node **partners = g_new0(const Node *, count + 1);
    g_autofree bool *is_taken = g_new0(bool, count + 1);
    g_autoptr(GPtrArray) sinks = sinks_of(graph), other_sinks = sinks_of(other);
    if (count != other->nodes->len)
        return NULL;
    if (!pair_in_order(sinks, other_sinks, partners, is_taken)) {
        *culprit = node_at(other_sinks, other_sinks->len - 1)->handle.value;
        return NULL;
    }
    for (guint i = count; i-- > 0;) {
        const Node *node = node_at(graph->sorted, i), *partner = partners[node->index];
        if (!pair_in_order(node->follows, partner->follows, partners, is_taken)) {
            *culprit = partner->handle.value;
            return NULL;
        }
    }
    return g_steal_pointer(&partners);
}

static Difference compare_nodes(const Node *node, const Node *other)
{
    const Task *was = &node->task, *is = &other->task;
    if (was->type != is->type)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (node->bodies->len != other->bodies->len ||
        (was->type == &conditional_work && was->arguments.branch.kind != is->arguments.branch.kind))
        return cudaGraphExecUpdateErrorParametersChanged;
    if (was->type == &copy_work &&
        ((was->to.kind == MEMORY_DEVICE) != (is->to.kind == MEMORY_DEVICE) ||
         (was->from.kind == MEMORY_DEVICE) != (is->from.kind == MEMORY_DEVICE)))
        return cudaGraphExecUpdateErrorParametersChanged;
    return cudaGraphExecUpdateSuccess;
}

/* *culprit is the other's node that differs, if it is one. */
static Difference compare_graphs(const Graph *graph, const Graph *other, uint64_t *culprit)
{
    g_autofree const Node **partners = pair_nodes(graph, other, culprit);
    if (!partners)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = node_at(graph->nodes, i), *update = partners[i];
        Difference difference = compare_nodes(node, update);
        *culprit = difference ? update->handle.value : 0;
        for (guint b = 0; !difference && b < node->bodies->len; b++)
            difference = compare_graphs(body_at(node, b), body_at(update, b), culprit);
        if (difference)
            return difference;
    }
    return cudaGraphExecUpdateSuccess;
}

static void take_work(Graph *graph, const Graph *other)
{
    g_ptr_array_set_size(graph->conditions, 0);
    g_ptr_array_extend(graph->conditions, other->conditions, NULL, NULL);
    user_objects_share(graph, other);
    g_autofree const Node **partners = pair_nodes(graph, other, &(uint64_t){0});
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = node_at(graph->nodes, i);
        const Node *update = partners[i];
        node_set_task(node, &update->task, update->context);
        for (guint b = 0; b < node->bodies->len; b++)
            take_work(body_at(node, b), body_at(update, b));
    }
}

static cudaError_t update(Call *call)
{
    const Graph *other = handle_find(call, call->arguments->graph.other, HANDLE_GRAPH);
    if (!other)
        return cudaErrorInvalidValue;
    call->results[0] = compare_graphs(call->subject, other, &call->results[1]);
    if (call->results[0])
        return decline(call, PROBE_LOOKUP, cudaErrorGraphExecUpdateFailure,
                       "instantiate the new graph when an update fails",
                       "the two graphs differ in shape");
    take_work(call->subject, other);
    return cudaSuccess;
}

cudaError_t serve_graph_update(Call *call)
{
    call->subject = graph_find(call, true);
    return call->subject ? change_when_at_rest(call, call->subject, update) : cudaErrorInvalidValue;
}

/* ---- Children ---- */

cudaError_t serve_node_child(Call *call)
{
    Node *node = handle_find(call, call->arguments->graph.node, HANDLE_NODE);
    const Graph *child =
        node ? handle_find(call, call->arguments->graph.other, HANDLE_GRAPH) : NULL;
    if (!child)
        return cudaErrorInvalidValue;
    if (is_one_of_a_kind(child))
        return misuse(call, cudaErrorNotSupported, "put those nodes in the outer graph",
                      "a child cannot allocate, free or have a conditional node");
    if (child == node->graph)
        return misuse(call, cudaErrorInvalidValue, "pass another graph, or a clone",
                      "a graph cannot be its own child");
    Task task = task_of(call, &child_work);
    cudaError_t error = node_take_task(call, node, &task);
    if (error)
        return error;
    if (node->graph->handle.kind == HANDLE_GRAPH) {
        Graph *copy = copy_of(call, child, HANDLE_GRAPH);
        g_ptr_array_set_size(node->bodies, 0);
        node_add_body(node, copy);
    } else if (compare_graphs(body_at(node, 0), child, &(uint64_t){0})) {
        return decline(call, PROBE_LOOKUP, cudaErrorGraphExecUpdateFailure,
                       "give it the same nodes, added in the same order",
                       "the new child differs in shape from the old");
    } else {
        take_work(body_at(node, 0), child);
    }
    return cudaSuccess;
}
