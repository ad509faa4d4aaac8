/* An event is a copy of a stream's clock, taken when it is recorded. */
#include "device/state.h"

#include <math.h>

typedef struct {
    Handle handle;
    bool is_timed, is_recorded;
    Clock clock;
    Capture capture;
} Event;

static void event_clear(void *data)
{
    Event *event = data;
    clock_clear(&event->clock);
    capture_clear(&event->capture);
}

static Event *event_find(Device *device, Call *call)
{
    call->log.event = call->arguments->order.event;
    return handle_find(device, call, call->log.event, HANDLE_EVENT);
}

cudaError_t serve_event_create(Device *device, Call *call)
{
    uint64_t flags = call->arguments->create.flags;
    if (flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) ||
        (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming)))
        return misuse(device, call, cudaErrorInvalidValue, "use the cudaEvent... flags",
                      "the flags are not valid");
    Event *event = handle_new(device, HANDLE_EVENT, sizeof *event, event_clear, call->log.at);
    event->is_timed = !(flags & cudaEventDisableTiming);
    call->results[0] = call->log.event = event->handle.value;
    return cudaSuccess;
}

cudaError_t serve_event_destroy(Device *device, Call *call)
{
    Event *event = event_find(device, call);
    if (!event)
        return BAD_HANDLE;
    handle_destroy(event, call->log.at);
    event_clear(event);
    return cudaSuccess;
}

cudaError_t serve_event_record(Device *device, Call *call)
{
    Event *event = event_find(device, call);
    Stream *stream = event ? stream_find(device, call, call->arguments->order.stream) : NULL;
    if (!stream)
        return BAD_HANDLE;
    capture_clear(&event->capture);
    if (stream->capture.graph) {
        if (call->arguments->order.mode == cudaEventRecordExternal)
            return stop_unsupported(device, call->log.at, "event nodes in graphs");
        capture_join(&event->capture, &stream->capture);
        return cudaSuccess;
    }
    cudaError_t error = capture_forbids(device, call, stream);
    if (error)
        return error;
    stream_enter(device, stream);
    stream_leave(device, stream);
    clock_copy(&event->clock, &stream->clock);
    event->is_recorded = true;
    call->log.clock = &event->clock;
    return cudaSuccess;
}

/* An event that was never recorded has nothing to wait for. */
cudaError_t serve_stream_wait(Device *device, Call *call)
{
    Event *event = event_find(device, call);
    Stream *stream = event ? stream_find(device, call, call->arguments->order.stream) : NULL;
    if (!stream)
        return BAD_HANDLE;
    if (event->capture.graph && event->capture.graph->streams)
        return capture_wait(device, call, stream, &event->capture);
    stream_enter(device, stream);
    clock_join(&stream->clock, &event->clock);
    stream_leave(device, stream);
    call->log.clock = &stream->clock;
    return cudaSuccess;
}

static cudaError_t check_not_captured(Device *device, const Call *call, const Event *event)
{
    if (!event->capture.graph)
        return cudaSuccess;
    return misuse(device, call,
                  event->capture.graph->streams ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                  "record it before or after cudaGraphLaunch instead",
                  "the event was recorded during a capture, where it only orders nodes");
}

cudaError_t serve_event_synchronize(Device *device, Call *call)
{
    const Event *event = event_find(device, call);
    cudaError_t error = event ? check_not_captured(device, call, event) : BAD_HANDLE;
    return error ? error : host_wait(device, &event->clock);
}

static cudaError_t check_timed(Device *device, const Call *call, const Event *event,
                               const char *which)
{
    cudaError_t error = event ? check_not_captured(device, call, event) : BAD_HANDLE;
    if (error)
        return error;
    if (!event->is_timed)
        return misuse(device, call, BAD_HANDLE, "create it with cudaEventCreate",
                      "the %s event was created with cudaEventDisableTiming", which);
    if (!event->is_recorded)
        return misuse(device, call, BAD_HANDLE, "call cudaEventRecord on both events first",
                      "the %s event was never recorded", which);
    if (clock_covers(&device->host, &event->clock))
        return cudaSuccess;

    /* A program that asks until it gets an answer has one the next time. */
    host_wait(device, &event->clock);
    return decline(device, call, PROBE_LOOKUP, cudaErrorNotReady,
                   "call cudaEventSynchronize on the later event first",
                   "the host has not waited for the %s event", which);
}

cudaError_t serve_event_elapsed(Device *device, Call *call)
{
    call->log.end_event = call->arguments->order.end_event;
    const Event *start = event_find(device, call);
    const Event *end = start ? handle_find(device, call, call->log.end_event, HANDLE_EVENT) : NULL;
    cudaError_t error = check_timed(device, call, end, "second");
    if (error || (error = check_timed(device, call, start, "first")))
        return error;
    call->log.milliseconds = (float)(end->clock.milliseconds - start->clock.milliseconds);
    call->results[0] = (uint64_t)llround(call->log.milliseconds * 1e6);
    return cudaSuccess;
}
