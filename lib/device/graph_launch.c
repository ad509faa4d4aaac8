/* A graph's launch queues a piece of work for each node, and for each node of a child. A
 * conditional node queues its bodies itself, when it runs. */
#include "device/graph.h"

static bool needs_host(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->task.needs_host;
}

static void queue_node(GraphRun run, const Node *node, VectorClock *order)
{
    Task task = node->is_disabled ? (Task){.type = &empty_work} : node->task;
    if (task.type == &child_work)
        graph_queue(run, body_at(node, 0), order);
    if (task.type == &wait_work)
        vector_join(order, event_order(&task));
    if (task.type == &conditional_work) {
        task.subject = (Node *)node;
        for (guint i = 0; i < node->bodies->len; i++)
            task.needs_host |= graph_search(body_at(node, i), needs_host, NULL) != NULL;
    }

    /* Work takes its GPU from its stream. */
    Stream *stream = node->context && node->context != run.stream->context
                         ? node->context->default_stream
                         : run.stream;
    DeviceCall *entry = log_entry_new(task.type->logged_as, task.name, task.at);
    entry->stream = stream_number(run.stream);
    entry->is_async = true;
    Work *work = (task.type == &record_work ? event_queue_record : work_queue)(stream, node->queue,
                                                                               &task, order, entry);
    work->is_in_graph = true;
    work->queued_at = run.queued_at;
    if (entry->kind != CALL_OTHER)
        log_add(stream->context->client->device, entry);
    log_entry_release(entry);
}

void graph_queue(GraphRun run, const Graph *graph, VectorClock *order)
{
    guint count = graph->sorted->len;
    g_autofree VectorClock *orders = g_new0(VectorClock, count + 1);
    for (guint i = 0; i < count; i++) {
        const Node *node = node_at(graph->sorted, i);
        VectorClock *own = &orders[node->index];
        vector_copy(own, order);
        for (guint f = 0; f < node->follows->len; f++)
            vector_join(own, &orders[node_at(node->follows, f)->index]);
        queue_node(run, node, own);
    }
    for (guint i = 0; i < count; i++) {
        vector_join(order, &orders[i]);
        vector_clear(&orders[i]);
    }
}

cudaError_t serve_graph_launch(Call *call)
{
    Graph *graph = graph_find(call, true);
    if (!graph)
        return cudaErrorInvalidValue;
    Stream *stream = stream_find(call, call->arguments->graph.other);
    cudaError_t error = stream ? capture_forbids(call, stream) : BAD_HANDLE;
    if (error || (error = graph_memory_note_launch(call, graph)))
        return error;
    stream_enter(stream);
    vector_join(&stream->order, &graph->last_launch);
    if (graph->has_conditions)
        conditions_queue_start(call, stream, graph);
    graph_queue((GraphRun){stream, call->client->time}, graph, &stream->order);
    vector_copy(&graph->last_launch, &stream->order);
    stream_leave(stream);
    log_set_order(call->device, call->log, &stream->order);
    return graph_search(graph, needs_host, NULL) ? call_catch_up(call, NULL) : hold_or_run(call);
}
