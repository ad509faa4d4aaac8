/* Streams, and the order that they put work in. The default stream waits for all blocking streams,
 * and they for it; whatever the host has waited for comes before all that it queues later. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/graph.h"
#include "device/peers.h"
#include "device/statement.h"
#include "device/timeline.h"

enum { SMALL_UPLOAD = 64 << 10 }; /* bytes that arrive sooner than the host can ask about them */

static void stream_clear(void *data)
{
    Stream *stream = data;
    vector_clear(&stream->order);
    capture_clear(&stream->capture);
}

static Stream *stream_new(GpuContext *context, bool is_blocking, const char *name, SourceLine at)
{
    Stream *stream = handle_new(context->client, HANDLE_STREAM, sizeof *stream, stream_clear, at);
    stream->handle.gpu = context->ordinal;
    stream->context = context;
    stream->name = name;
    stream->queue = queue_claim(context->client);
    stream->is_blocking = is_blocking;
    context->may_bypass_default |= !is_blocking;
    return stream;
}

GpuContext *gpu_context_new(Client *client)
{
    GpuContext *context = g_new0(GpuContext, 1);
    context->client = client;
    context->ordinal = client->contexts->len;
    context->may_bypass_default = client->device->options.gpu_count > 1;
    g_autofree char *name = client->device->options.gpu_count > 1
                                ? g_strdup_printf("device %u's default stream", context->ordinal)
                                : g_strdup("the default stream");
    context->default_stream = stream_new(context, true, g_intern_string(name), (SourceLine){0});
    context->thread_streams = g_hash_table_new(NULL, NULL);
    context->pool_visitors = g_hash_table_new(NULL, NULL);
    context->captures = g_ptr_array_new();
    context->pending_launch_limit = PENDING_LAUNCH_LIMIT;
    context->printf_limit = PRINTF_LIMIT;
    return context;
}

void gpu_context_free(void *data)
{
    GpuContext *context = data;
    g_hash_table_unref(context->thread_streams);
    g_hash_table_unref(context->pool_visitors);
    g_ptr_array_unref(context->captures);
    vector_clear(&context->all_work);
    vector_clear(&context->blocking_work);
    vector_clear(&context->peer_copies);
    g_free(context);
}

cudaError_t gpu_context_reveal_fault(GpuContext *context)
{
    if (context->fault)
        ring_revoke_permits(context->client);
    return context->sticky = context->fault;
}

void streams_reset(GpuContext *context, SourceLine at)
{
    const GPtrArray *handles = context->client->handles;
    g_hash_table_remove_all(context->thread_streams);
    g_ptr_array_set_size(context->captures, 0);
    for (guint i = 0; i < handles->len; i++) {
        Handle *handle = handles->pdata[i];
        bool is_default = handle->kind == HANDLE_STREAM &&
                          ((Stream *)handle)->context->default_stream == (Stream *)handle;
        if (handle->kind >= HANDLE_STREAM && handle->gpu == context->ordinal && !is_default &&
            !handle->is_destroyed)
            handle_destroy(handle, at);
    }
}

static Stream *thread_stream(const Call *call)
{
    void *thread = GSIZE_TO_POINTER(call->request.thread);
    Stream *stream = g_hash_table_lookup(call->context->thread_streams, thread);
    if (!stream) {
        stream = stream_new(call->context, true, "a thread's default stream", (SourceLine){0});
        g_hash_table_insert(call->context->thread_streams, thread, stream);
    }
    return stream;
}

uint64_t stream_number(const Stream *stream)
{
    return stream == stream->context->default_stream ? 0 : stream->handle.value;
}

Stream *stream_find(Call *call, uint64_t value)
{
    Stream *stream;
    if (value == (uintptr_t)cudaStreamPerThread || (!value && call->request.is_per_thread))
        stream = thread_stream(call);
    else if (value == (uintptr_t)cudaStreamLegacy || !value)
        stream = call->context->default_stream;
    else
        stream = handle_find(call, value, HANDLE_STREAM);
    call->log->stream = stream ? stream_number(stream) : 0;
    return stream;
}

void stream_enter(Stream *stream)
{
    const GpuContext *context = stream->context;
    vector_join(&stream->order, &context->client->waited_for);
    vector_join(&stream->order, &context->peer_copies);
    if (stream == context->default_stream)
        vector_join(&stream->order, &context->blocking_work);
    else if (stream->is_blocking)
        vector_join(&stream->order, &context->default_stream->order);
}

void stream_leave(Stream *stream)
{
    if (stream->is_blocking)
        vector_join(&stream->context->blocking_work, &stream->order);
    vector_join(&stream->context->all_work, &stream->order);
}

/* ---- Queueing ---- */

Task task_of(const Call *call, const WorkType *type)
{
    return (Task){type, call->name, call->at, .arguments = *call->arguments};
}

cudaError_t hold_or_run(Call *call)
{
    return guard_lets_work_be_held(call->client) ? cudaSuccess : call_catch_up(call, NULL);
}

static cudaError_t queue_task(Call *call, Stream *stream, const Task *task, Submission how)
{
    Scheduler *scheduler = &call->client->scheduler;
    stream_enter(stream);
    peers_before_transfer(stream, task);
    const Work *work = work_queue(stream, stream->queue, task, &stream->order, call->log);
    peers_after_transfer(stream, task);
    stream_leave(stream);
    call->log->is_async = how < SUBMIT_STAGED;
    if (task->type == &host_function_work) {
        if (!scheduler->linger_until)
            scheduler->linger_until = g_get_monotonic_time() + scheduler->linger;
        return cudaSuccess;
    }
    if (how < SUBMIT_STAGED)
        return how == SUBMIT_HELD ? hold_or_run(call) : call_catch_up(call, NULL);
    call_wait(call, &stream->order, NULL);
    if (how != SUBMIT_STAGED)
        return cudaSuccess;
    vector_copy(&call->learned, &work->after);
    if (task->arguments.transfer.width * task->arguments.transfer.rows <= SMALL_UPLOAD)
        vector_add(&call->client->all_but_done, work->ticket);
    return cudaSuccess;
}

cudaError_t submit(Call *call, uint64_t target, const Task *task, Submission how)
{
    allocations_note_task(call, task);
    Node *node = handle_peek(call->client, target, HANDLE_NODE);
    if (node) {
        call->log->kind = CALL_OTHER;
        return node_take_task(call, node, task);
    }
    Stream *stream = stream_find(call, target);
    if (!stream)
        return BAD_HANDLE;
    if (task->type == &launch_work && stream->context != call->context)
        return refuse_other_gpu(call, &stream->handle, "stream", call->context, "the current one",
                                "call cudaSetDevice before the launch, and give each device "
                                "streams that were created while it was current");
    if (stream->capture.graph) {
        call->log->kind = CALL_OTHER;
        return capture_task(call, stream, task);
    }
    cudaError_t error = capture_forbids(call, stream);
    if (error)
        return error;
    capture_note_outsider(call, stream, task);
    return queue_task(call, stream, task, how);
}

/* ---- The host's knowledge ---- */

void host_learns(Client *client, const VectorClock *work)
{
    vector_join(&client->waited_for, work);
    vector_join(&client->all_but_done, work);
    timeline_note_wait(client, work);
}

cudaError_t host_has_waited(Call *call, const VectorClock *work)
{
    bool was_sticky = call->context->sticky;
    host_learns(call->client, work);
    output_flush(call->client);
    call->client->shared.streak = 0;
    call->client->has_queried = false;
    cudaError_t error = gpu_context_reveal_fault(call->context);
    if (error && !was_sticky)
        report_if_fault_is_ignored(call);
    return error;
}

/* The work has often run by now, but the answer is the timeline's; and a first query that is only
 * just late enough would be a matter of luck on a GPU, so it is told no. A program that does not
 * look at the answer has learned nothing from it. */
cudaError_t host_asks_about(Call *call, const VectorClock *work)
{
    enum { LUCKY_NANOSECONDS = 500000 };
    Client *client = call->client;
    bool is_first = !client->has_queried, is_news = !vector_covers(&client->waited_for, work);
    client->has_queried = true;
    if (!vector_covers(&client->scheduler.finished, work))
        return cudaErrorNotReady;
    if (!vector_covers(&client->all_but_done, work) &&
        (!timeline_poll(client, work) ||
         (is_news && is_first && client->time < timeline_end_of(client, work) + LUCKY_NANOSECONDS)))
        return cudaErrorNotReady;
    if (is_news && statement_ignores_result(call->device, call->at))
        return cudaSuccess;
    return host_has_waited(call, work);
}

/* ---- Services ---- */

cudaError_t serve_stream_create(Call *call)
{
    uint64_t flags = call->arguments->create.flags;
    if (flags > cudaStreamNonBlocking)
        return misuse(call, cudaErrorInvalidValue, "use cudaStreamDefault or cudaStreamNonBlocking",
                      "the flags are not valid");
    Stream *stream = stream_new(call->context, flags == cudaStreamDefault,
                                statement_name(call->device, call->at, "stream"), call->at);
    stream->priority =
        CLAMP((int)call->arguments->create.priority, HIGHEST_PRIORITY, LOWEST_PRIORITY);
    call->results[0] = call->log->stream = stream->handle.value;
    return cudaSuccess;
}

cudaError_t serve_stream_destroy(Call *call)
{
    Stream *stream = handle_find(call, call->arguments->order.stream, HANDLE_STREAM);
    if (!stream || stream == stream->context->default_stream)
        return BAD_HANDLE;
    handle_destroy(stream, call->at);
    queue_release(call->client, stream->queue);
    vector_clear(&stream->order);
    return cudaSuccess;
}

cudaError_t serve_stream_info(Call *call)
{
    const Stream *stream = stream_find(call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    const Graph *graph = stream->capture.graph;
    uint64_t question = call->arguments->order.mode;
    if (question == STREAM_FLAGS && graph)
        return capture_forbids(call, stream);
    if (question == STREAM_FLAGS)
        call->results[0] = stream->is_blocking ? cudaStreamDefault : cudaStreamNonBlocking;
    else if (question == STREAM_PRIORITY)
        call->results[0] = (uint64_t)stream->priority;
    else if (question == STREAM_GPU)
        call->results[0] = stream->context->ordinal;
    else if (stream == call->context->default_stream &&
             capture_blocks_default_stream(call->context))
        return decline(call, PROBE_CAPABILITY, cudaErrorStreamCaptureImplicit,
                       "ask about the captured stream",
                       "the default stream cannot be used while a blocking stream is captured");
    else
        call->results[0] = !graph             ? cudaStreamCaptureStatusNone
                           : graph->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                              : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

/* An idle stream does not wait for the default stream, though that waits for all blocking ones. */
static cudaError_t find_work_of_stream(Call *call, const VectorClock **work)
{
    Stream *stream = stream_find(call, call->arguments->order.stream);
    cudaError_t error = stream ? capture_forbids(call, stream) : BAD_HANDLE;
    if (error || (error = capture_forbids(call, NULL)))
        return error;
    if (stream == stream->context->default_stream)
        stream_enter(stream);
    call->context = stream->context;
    *work = &stream->order;
    return cudaSuccess;
}

cudaError_t serve_stream_synchronize(Call *call)
{
    const VectorClock *work;
    cudaError_t error = find_work_of_stream(call, &work);
    return error ? error : call_wait(call, work, NULL);
}

static cudaError_t answer_stream_query(Call *call)
{
    const VectorClock *work;
    cudaError_t error = find_work_of_stream(call, &work);
    return error ? error : host_asks_about(call, work);
}

cudaError_t serve_stream_query(Call *call)
{
    return call_catch_up(call, answer_stream_query);
}

cudaError_t serve_device_synchronize(Call *call)
{
    cudaError_t error = capture_forbids_waiting_for_all(call);
    return error ? error : call_wait(call, &call->context->all_work, NULL);
}
