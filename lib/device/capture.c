/* Stream capture: work goes into a graph in place of being done, and events become its edges. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/graph.h"

void capture_clear(Capture *capture)
{
    capture->graph = NULL;
    g_clear_pointer(&capture->tips, g_ptr_array_unref);
}

void capture_join(Capture *capture, const Capture *other)
{
    if (!capture->graph)
        *capture = (Capture){other->graph, g_ptr_array_new()};
    for (guint i = 0; other->tips && i < other->tips->len; i++)
        if (!g_ptr_array_find(capture->tips, other->tips->pdata[i], NULL))
            g_ptr_array_add(capture->tips, other->tips->pdata[i]);
}

static cudaError_t spoil(const Call *call, Graph *graph, cudaError_t error, const char *why)
{
    graph->is_spoilt = true;
    misuse(call, error,
           "between BeginCapture and EndCapture, only queue work in the captured streams", "%s",
           why);
    add_note(call->device, graph->handle.value, graph->captured_at, "the capture began here");
    return error;
}

static const char unsupported[] = "it is not allowed while a stream is being captured";

static bool restrains(const Graph *graph, const ClientRequest *request)
{
    if (request->capture_mode == cudaStreamCaptureModeRelaxed)
        return false;
    if (graph->thread == request->thread)
        return graph->mode != cudaStreamCaptureModeRelaxed;
    return graph->mode == cudaStreamCaptureModeGlobal &&
           request->capture_mode == cudaStreamCaptureModeGlobal;
}

bool capture_blocks_default_stream(const GpuContext *context)
{
    for (guint i = 0; i < context->captures->len; i++) {
        const Graph *graph = context->captures->pdata[i];
        if (((const Stream *)graph->streams->pdata[0])->is_blocking)
            return true;
    }
    return false;
}

cudaError_t capture_forbids_waiting_for_all(const Call *call)
{
    const GPtrArray *captures = call->context->captures;
    return captures->len
               ? spoil(call, captures->pdata[0], cudaErrorStreamCaptureUnsupported, unsupported)
               : cudaSuccess;
}

cudaError_t capture_forbids_outside_event(const Call *call, const Stream *stream)
{
    return stream->capture.graph
               ? spoil(call, stream->capture.graph, cudaErrorStreamCaptureIsolation,
                       "the event was recorded outside the capture")
               : cudaSuccess;
}

cudaError_t capture_forbids(const Call *call, const Stream *stream)
{
    if (stream && stream->capture.graph)
        return spoil(call, stream->capture.graph, cudaErrorStreamCaptureUnsupported, unsupported);
    for (guint i = 0; i < call->context->captures->len; i++) {
        Graph *graph = call->context->captures->pdata[i];
        const Stream *origin = graph->streams->pdata[0];
        if (stream == call->context->default_stream && origin->is_blocking)
            return spoil(call, graph, cudaErrorStreamCaptureImplicit,
                         "the default stream would wait for a stream that is being captured");
        if (!stream && restrains(graph, &call->request))
            return spoil(call, graph, cudaErrorStreamCaptureUnsupported, unsupported);
    }
    return cudaSuccess;
}

cudaError_t capture_task(const Call *call, Stream *stream, const Task *task)
{
    Capture *capture = &stream->capture;
    if (capture->graph->is_spoilt)
        return cudaErrorStreamCaptureInvalidated;
    Node *node = graph_add(call->client, capture->graph, capture->tips, call->at);
    node_set_task(node, task, stream->context);
    g_ptr_array_set_size(capture->tips, 0);
    g_ptr_array_add(capture->tips, node);
    return cudaSuccess;
}

cudaError_t capture_wait(const Call *call, Stream *stream, const Capture *event)
{
    if (stream == call->context->default_stream)
        return spoil(call, event->graph, cudaErrorStreamCaptureImplicit,
                     "the default stream cannot join a capture");
    if (stream->capture.graph && stream->capture.graph != event->graph)
        return spoil(call, event->graph, cudaErrorStreamCaptureMerge,
                     "the event belongs to another capture");
    if (!stream->capture.graph)
        g_ptr_array_add(event->graph->streams, stream);
    capture_join(&stream->capture, event);
    return cudaSuccess;
}

/* ---- Work that escapes ---- */

typedef struct {
    Task task;
    const Stream *stream;
    guint nodes_before;
} Outsider;

static void outsider_free(void *data)
{
    Outsider *outsider = data;
    g_clear_pointer(&outsider->task.payload, g_bytes_unref);
    g_free(outsider);
}

void capture_note_outsider(const Call *call, const Stream *stream, const Task *task)
{
    const GPtrArray *captures = call->context->captures;
    for (guint i = 0; i < captures->len; i++) {
        Graph *graph = captures->pdata[i];
        if (graph->thread != call->request.thread ||
            (task->type != &launch_work && task->type != &library_work &&
             !(task->to.kind && task->arguments.transfer.is_async)))
            continue;
        if (!graph->outsiders)
            graph->outsiders = g_ptr_array_new_with_free_func(outsider_free);
        if (task->payload)
            g_bytes_ref(task->payload);
        g_ptr_array_add(graph->outsiders,
                        g_memdup2(&(Outsider){*task, stream, graph->nodes->len}, sizeof(Outsider)));
    }
}

static const Allocation *memory_in_common(Device *device, const Task *a, const Task *b)
{
    size_t in_a = 0;
    for (const Allocation *first; (first = task_next_allocation(device, a, &in_a));) {
        size_t in_b = 0;
        for (const Allocation *second; (second = task_next_allocation(device, b, &in_b));)
            if (first == second)
                return first;
    }
    return NULL;
}

/* Work on a capture's memory that names no stream has surely lost its way. Work that names another
 * may prepare something for later nodes, or only share an input with earlier ones. */
static void review_outsider(Device *device, const Graph *graph, const Outsider *outsider)
{
    bool is_sure = !outsider->stream->handle.made_at.file;
    const Allocation *common = NULL;
    for (guint i = 0; !common && i < (is_sure ? graph->nodes->len : outsider->nodes_before); i++)
        common = memory_in_common(device, &outsider->task, &((Node *)graph->nodes->pdata[i])->task);
    if (!common || !device->options.sim.checks)
        return;
    const Stream *captured = graph->streams->pdata[0];
    Finding *finding = finding_new(
        FINDING_STREAM_ORDER, outsider->task.at,
        is_sure
            ? "name the captured stream here too, as in kernel<<<blocks, threads, 0, stream>>>"
            : "use the captured stream, or first make this one wait for an event recorded in it",
        "this work on %s goes to %s, so it runs once, now, and is not in the graph",
        common->object->name, outsider->stream->name);
    finding->other = graph->captured_at;
    finding->note = g_strdup_printf("the capture of %s began here", captured->name);
    finding->is_warning = !is_sure;
    finding->subject = common->object->address;
    device_report(device, finding);
}

/* ---- Beginning and ending ---- */

static Graph *graph_to_capture(const Call *call, const Stream *stream)
{
    if (call->arguments->order.graph)
        return handle_find(call, call->arguments->order.graph, HANDLE_GRAPH);
    Graph *graph = graph_new(call->client, HANDLE_GRAPH, call->at);
    graph->handle.gpu = stream->handle.gpu;
    return graph;
}

cudaError_t serve_capture_begin(Call *call)
{
    Stream *stream = stream_find(call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    if (call->arguments->order.mode > cudaStreamCaptureModeRelaxed)
        return misuse(call, cudaErrorInvalidValue, "use cudaStreamCaptureModeGlobal",
                      "the mode is not valid");
    if (stream == call->context->default_stream)
        return misuse(call, cudaErrorStreamCaptureUnsupported,
                      "capture a stream from cudaStreamCreate",
                      "the default stream cannot be captured");
    if (stream->capture.graph)
        return misuse(call, cudaErrorIllegalState, "end the first capture before the next",
                      "the stream is being captured already");
    Graph *graph = graph_to_capture(call, stream);
    g_autoptr(GPtrArray) tips = graph ? graph_find_nodes(call, graph) : NULL;
    if (!tips)
        return cudaErrorInvalidValue;
    if (graph->streams)
        return misuse(call, cudaErrorIllegalState, "end the first capture before the next",
                      "the graph is being captured already");
    graph->is_spoilt = false;
    graph->captured_at = call->at;
    graph->streams = g_ptr_array_new();
    graph->thread = call->request.thread;
    graph->mode = (enum cudaStreamCaptureMode)call->arguments->order.mode;
    g_ptr_array_add(graph->streams, stream);
    g_ptr_array_add(stream->context->captures, graph);
    capture_join(&stream->capture, &(Capture){graph, tips});
    return cudaSuccess;
}

cudaError_t serve_capture_tips(Call *call)
{
    const Stream *stream = stream_find(call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    const Capture *capture = &stream->capture;
    for (guint i = 0; capture->graph && i < capture->tips->len; i++)
        answer_handle(call, capture->tips->pdata[i]);
    call->results[1] = capture->graph ? capture->graph->handle.value : 0;
    return cudaSuccess;
}

cudaError_t serve_capture_follow(Call *call)
{
    Stream *stream = stream_find(call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    Capture *capture = &stream->capture;
    if (!capture->graph)
        return misuse(call, cudaErrorIllegalState, "begin a capture first",
                      "the stream is not being captured");
    g_autoptr(GPtrArray) tips = graph_find_nodes(call, capture->graph);
    if (!tips)
        return cudaErrorInvalidValue;
    if (call->arguments->order.mode)
        g_ptr_array_set_size(capture->tips, 0);
    capture_join(capture, &(Capture){capture->graph, tips});
    return cudaSuccess;
}

/* Whether the work of every stream in the capture leads to one of these tips. */
static bool is_joined(const Capture *capture)
{
    g_autoptr(GHashTable) leads_there = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unvisited = g_ptr_array_copy(capture->tips, NULL, NULL);
    while (unvisited->len) {
        Node *node = g_ptr_array_steal_index(unvisited, unvisited->len - 1);
        if (g_hash_table_add(leads_there, node))
            g_ptr_array_extend(unvisited, node->follows, NULL, NULL);
    }
    for (guint i = 0; i < capture->graph->streams->len; i++) {
        const GPtrArray *tips = ((const Stream *)capture->graph->streams->pdata[i])->capture.tips;
        for (guint t = 0; t < tips->len; t++)
            if (!g_hash_table_contains(leads_there, tips->pdata[t]))
                return false;
    }
    return true;
}

cudaError_t serve_capture_end(Call *call)
{
    Stream *stream = stream_find(call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    Graph *graph = stream->capture.graph;
    if (!graph || graph->streams->pdata[0] != stream)
        return misuse(call, graph ? cudaErrorStreamCaptureUnmatched : cudaErrorIllegalState,
                      "end a capture in the stream that began it",
                      "no capture began in this stream");

    cudaError_t error = graph->is_spoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
    if (graph->mode != cudaStreamCaptureModeRelaxed && graph->thread != call->request.thread)
        error = misuse(call, cudaErrorStreamCaptureWrongThread,
                       "end it in the thread that began it, or use cudaStreamCaptureModeRelaxed",
                       "another thread began the capture");
    if (!error && !is_joined(&stream->capture))
        error = misuse(call, cudaErrorStreamCaptureUnjoined,
                       "record an event in each other stream, and make this one wait for it",
                       "another stream has captured work that this one does not wait for");
    for (guint i = 0; !error && graph->outsiders && i < graph->outsiders->len; i++)
        review_outsider(call->device, graph, graph->outsiders->pdata[i]);
    for (guint i = 0; i < graph->streams->len; i++)
        capture_clear(&((Stream *)graph->streams->pdata[i])->capture);
    g_clear_pointer(&graph->streams, g_ptr_array_unref);
    g_clear_pointer(&graph->outsiders, g_ptr_array_unref);
    g_ptr_array_remove(stream->context->captures, graph);
    call->results[0] = graph->handle.value;
    return error;
}
