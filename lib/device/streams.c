/* Streams, and the order that they put work in. The default stream waits for all blocking streams,
 * and they for it; whatever the host has waited for comes before all that it queues later. */
#include "device/state.h"

enum { MAX_LANES = 4096 };

uint32_t lane_new(Device *device)
{
    GArray *spare = device->spare_lanes;
    for (guint i = 0; i < spare->len; i++) {
        uint32_t lane = g_array_index(spare, uint32_t, i);
        if (clock_tick(&device->host, lane) == clock_tick(&device->all, lane)) {
            g_array_remove_index_fast(spare, i);
            return lane;
        }
    }
    /* Streams that share a lane seem more ordered than they are, and never less. */
    return device->lane_count++ % MAX_LANES;
}

void lane_release(Device *device, uint32_t lane)
{
    if (device->spare_lanes->len < MAX_LANES)
        g_array_append_val(device->spare_lanes, lane);
}

static void stream_clear(void *data)
{
    Stream *stream = data;
    clock_clear(&stream->clock);
    capture_clear(&stream->capture);
}

static Stream *stream_new(Device *device, bool is_blocking, SourceLine at)
{
    Stream *stream = handle_new(device, HANDLE_STREAM, sizeof *stream, stream_clear, at);
    stream->lane = lane_new(device);
    stream->is_blocking = is_blocking;
    return stream;
}

/* A launch's footprint is needed if later work might not wait for it. The program's imports say
 * beforehand whether that can be so in the default stream. */
void streams_init(Device *device)
{
    device->default_stream = stream_new(device, true, (SourceLine){0});
    device->default_is_per_thread =
        lines_imports(device->lines, "*cu*_ptsz") || lines_imports(device->lines, "cu*_ptds");
    device->may_bypass_default = lines_imports(device->lines, "cudaStreamCreateWith*") ||
                                 lines_imports(device->lines, "cuStreamCreate*");
}

void streams_reset(Device *device, SourceLine at)
{
    g_hash_table_remove_all(device->thread_streams);
    g_ptr_array_set_size(device->captures, 0);
    for (guint i = 0; i < device->handles->len; i++) {
        Handle *handle = device->handles->pdata[i];
        if (handle->kind >= HANDLE_STREAM && handle != &device->default_stream->handle &&
            !handle->is_destroyed)
            handle_destroy(handle, at);
    }
}

static Stream *thread_stream(Device *device, const Call *call)
{
    void *thread = GSIZE_TO_POINTER(call->request.thread);
    Stream *stream = g_hash_table_lookup(device->thread_streams, thread);
    if (!stream) {
        stream = stream_new(device, true, (SourceLine){0});
        g_hash_table_insert(device->thread_streams, thread, stream);
    }
    return stream;
}

static uint64_t logged_name(const Device *device, const Stream *stream)
{
    return stream && stream != device->default_stream ? stream->handle.value : 0;
}

Stream *stream_find(Device *device, Call *call, uint64_t value)
{
    Stream *stream;
    if (value == (uintptr_t)cudaStreamPerThread || (!value && device->default_is_per_thread))
        stream = thread_stream(device, call);
    else if (value == (uintptr_t)cudaStreamLegacy || !value)
        stream = device->default_stream;
    else
        stream = handle_find(device, call, value, HANDLE_STREAM);
    call->log.stream = logged_name(device, stream);
    return stream;
}

void stream_enter(Device *device, Stream *stream)
{
    clock_join(&stream->clock, &device->host);
    if (stream == device->default_stream)
        clock_join(&stream->clock, &device->blocking);
    else if (stream->is_blocking)
        clock_join(&stream->clock, &device->default_stream->clock);
}

void stream_leave(Device *device, Stream *stream)
{
    if (stream->is_blocking)
        clock_join(&device->blocking, &stream->clock);
    clock_join(&device->all, &stream->clock);
}

cudaError_t host_wait(Device *device, const Clock *clock)
{
    clock_join(&device->host, clock);
    if (clock_has_seen(clock, device->stall.moment))
        stall_end(device);
    device_flush_output(device);
    return device->sticky = device->fault;
}

/* ---- Work ---- */

static void perform_host_function(Device *device, Turn *turn)
{
    const Arguments *arguments = &turn->work->arguments;
    device_flush_output(device);
    device->callback = turn;
    guard_restart(device);
    device_command(device,
                   &(Notice){NOTICE_CALLBACK,
                             .values = {arguments->host.function, arguments->host.data,
                                        arguments->host.stream, arguments->host.takes_status}});
    device->callback = NULL;
    guard_restart(device);
}

void perform(Device *device, Turn *turn, uint32_t lane)
{
    turn->moment = (Moment){lane, clock_tick(&device->all, lane) + 1};
    clock_advance(&device->all, turn->moment);
    clock_advance(turn->clock, turn->moment);
    if (device->stall.hang)
        stall_meet_work(device, turn->clock);
    if (device->fault || device->stall.hang || device->end.how != DEVICE_RUNNING)
        return;
    unset_review(device);
    guard_take_from_host(device);
    if (turn->work->kind == WORK_LAUNCH)
        perform_launch(device, turn);
    else if (turn->work->kind == WORK_HOST)
        perform_host_function(device, turn);
    else if (turn->work->kind != WORK_NONE)
        perform_transfer(device, turn);
}

cudaError_t submit(Device *device, Call *call, uint64_t target, const Work *work)
{
    Node *node = handle_peek(device, target, HANDLE_NODE);
    if (node) {
        call->log.kind = CALL_OTHER;
        node_set_work(node, work);
        return cudaSuccess;
    }
    Stream *stream = stream_find(device, call, target);
    if (!stream)
        return BAD_HANDLE;
    if (stream->capture.graph) {
        call->log.kind = CALL_OTHER;
        return capture_work(device, call, stream, work);
    }
    cudaError_t error = capture_forbids(device, call, stream);
    if (error)
        return error;
    stream_enter(device, stream);
    perform(device, &(Turn){work, stream, .clock = &stream->clock, .log = &call->log},
            stream->lane);
    stream_leave(device, stream);
    call->log.clock = &stream->clock;
    return work->host_waits ? host_wait(device, &stream->clock) : cudaSuccess;
}

/* ---- Services ---- */

cudaError_t serve_host_function(Device *device, Call *call)
{
    Work work = {WORK_HOST, call->log.name, call->log.at, .arguments = *call->arguments};
    if (!work.arguments.host.function)
        return misuse(device, call, cudaErrorInvalidValue, "pass a function",
                      "the function is null");
    return submit(device, call, work.arguments.host.stream, &work);
}

cudaError_t serve_stream_create(Device *device, Call *call)
{
    uint64_t flags = call->arguments->create.flags;
    if (flags > cudaStreamNonBlocking)
        return misuse(device, call, cudaErrorInvalidValue,
                      "use cudaStreamDefault or cudaStreamNonBlocking", "the flags are not valid");
    Stream *stream = stream_new(device, flags == cudaStreamDefault, call->log.at);
    stream->priority =
        CLAMP((int)call->arguments->create.priority, HIGHEST_PRIORITY, LOWEST_PRIORITY);
    device->may_bypass_default |= !stream->is_blocking;
    call->results[0] = call->log.stream = stream->handle.value;
    return cudaSuccess;
}

cudaError_t serve_stream_destroy(Device *device, Call *call)
{
    Stream *stream = handle_find(device, call, call->arguments->order.stream, HANDLE_STREAM);
    if (!stream || stream == device->default_stream)
        return BAD_HANDLE;
    handle_destroy(stream, call->log.at);
    lane_release(device, stream->lane);
    clock_clear(&stream->clock);
    return cudaSuccess;
}

cudaError_t serve_stream_info(Device *device, Call *call)
{
    const Stream *stream = stream_find(device, call, call->arguments->order.stream);
    if (!stream)
        return BAD_HANDLE;
    const Graph *graph = stream->capture.graph;
    call->results[0] = stream->is_blocking ? cudaStreamDefault : cudaStreamNonBlocking;
    call->results[1] = (uint64_t)stream->priority;
    call->results[2] = !graph             ? cudaStreamCaptureStatusNone
                       : graph->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                          : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t serve_stream_synchronize(Device *device, Call *call)
{
    Stream *stream = stream_find(device, call, call->arguments->order.stream);
    cudaError_t error = stream ? capture_forbids(device, call, stream) : BAD_HANDLE;
    if (error)
        return error;
    stream_enter(device, stream);
    return host_wait(device, &stream->clock);
}

cudaError_t serve_device_synchronize(Device *device, Call *call)
{
    cudaError_t error = capture_forbids(device, call, NULL);
    return error ? error : host_wait(device, &device->all);
}
