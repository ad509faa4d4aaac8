/* Events. Recording one queues a piece of work that does nothing but note its time. */
#include "device/errors.h"
#include "device/graph.h"
#include "device/peers.h"
#include "device/timeline.h"

typedef struct {
    Handle handle;
    bool is_timed, is_recorded;
    VectorClock before; /* the work that its latest record follows */
    VectorClock order;  /* that, and the record */
    uint64_t time;
    Capture capture;
} Event;

static void event_clear(void *data)
{
    Event *event = data;
    vector_clear(&event->before);
    vector_clear(&event->order);
    capture_clear(&event->capture);
}

static Event *event_find(Call *call)
{
    call->log->event = call->arguments->order.event;
    return handle_find(call, call->log->event, HANDLE_EVENT);
}

cudaError_t serve_event_create(Call *call)
{
    uint64_t flags = call->arguments->create.flags;
    if (flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) ||
        (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming)))
        return misuse(call, cudaErrorInvalidValue, "use the cudaEvent... flags",
                      "the flags are not valid");
    Event *event = handle_new(call->client, HANDLE_EVENT, sizeof *event, event_clear, call->at);
    event->handle.gpu = call->context->ordinal;
    event->is_timed = !(flags & cudaEventDisableTiming);
    call->results[0] = call->log->event = event->handle.value;
    return cudaSuccess;
}

cudaError_t serve_event_destroy(Call *call)
{
    Event *event = event_find(call);
    if (!event)
        return BAD_HANDLE;
    handle_destroy(event, call->at);
    event_clear(event);
    return cudaSuccess;
}

static WorkState note_time(Work *work)
{
    Event *event = work->task.subject;
    if (vector_at(&event->order, work->ticket.queue) == work->ticket.number &&
        vector_covers(&work->after, &event->before))
        event->time = timeline_start_of(work);
    return WORK_FINISHED;
}

const WorkType record_work = {note_time, CALL_RECORD, cudaGraphNodeTypeEventRecord, true};
const WorkType wait_work = {.node_type = cudaGraphNodeTypeWaitEvent};

Work *event_queue_record(Stream *stream, uint32_t queue, const Task *task, VectorClock *order,
                         DeviceCall *log)
{
    Event *event = task->subject;
    capture_clear(&event->capture);
    vector_copy(&event->before, order);
    log->event = event->handle.value;
    log_set_order(stream->context->client->device, log, order);
    Work *work = work_queue(stream, queue, task, order, log);
    vector_copy(&event->order, order);
    event->is_recorded = true;
    return work;
}

const VectorClock *event_order(const Task *task)
{
    return &((const Event *)task->subject)->order;
}

static Task task_for(const Call *call, const WorkType *type, Event *event)
{
    Task task = task_of(call, type);
    task.subject = event;
    return task;
}

/* The call makes a node, which records or waits whenever its graph is launched. */
static cudaError_t submit_as_node(Call *call, const WorkType *type, Event *event)
{
    Task task = task_for(call, type, event);
    return event ? submit(call, call->arguments->order.stream, &task, SUBMIT_HELD)
                 : cudaErrorInvalidValue;
}

static bool names_node(const Call *call)
{
    return handle_peek(call->client, call->arguments->order.stream, HANDLE_NODE);
}

/* Recording and waiting have the same one flag. */
static cudaError_t check_flags(const Call *call, const Stream *stream)
{
    uint64_t flags = call->arguments->order.mode;
    if (flags > cudaEventRecordExternal)
        return misuse(call, cudaErrorInvalidValue, "leave the flags at their default",
                      "the flags are not valid");
    if (flags && !stream->capture.graph)
        return misuse(call, cudaErrorIllegalState, "leave the flags at their default",
                      "an event can be external only during a capture");
    return cudaSuccess;
}

cudaError_t serve_event_record(Call *call)
{
    Event *event = event_find(call);
    if (names_node(call))
        return submit_as_node(call, &record_work, event);
    Stream *stream = event ? stream_find(call, call->arguments->order.stream) : NULL;
    cudaError_t error = stream ? check_flags(call, stream) : BAD_HANDLE;
    if (error)
        return error;
    if (event->handle.gpu != stream->handle.gpu)
        return refuse_other_gpu(call, &event->handle, "event", stream->context, "the stream's",
                                "create an event for each device, while that device is current; "
                                "any stream can wait for it");
    if (call->arguments->order.mode)
        return submit_as_node(call, &record_work, event);
    if (stream->capture.graph) {
        capture_clear(&event->capture);
        capture_join(&event->capture, &stream->capture);
        return cudaSuccess;
    }
    if ((error = capture_forbids(call, stream)))
        return error;
    Task task = task_for(call, &record_work, event);
    stream_enter(stream);
    event_queue_record(stream, stream->queue, &task, &stream->order, call->log);
    stream_leave(stream);
    return hold_or_run(call);
}

/* An event that was never recorded has nothing to wait for. */
cudaError_t serve_stream_wait(Call *call)
{
    Event *event = event_find(call);
    if (names_node(call))
        return submit_as_node(call, &wait_work, event);
    Stream *stream = event ? stream_find(call, call->arguments->order.stream) : NULL;
    cudaError_t error = stream ? check_flags(call, stream) : BAD_HANDLE;
    if (error)
        return error;
    if (call->arguments->order.mode)
        return submit_as_node(call, &wait_work, event);
    if (event->capture.graph && event->capture.graph->streams)
        return capture_wait(call, stream, &event->capture);
    if (event->is_recorded && (error = capture_forbids_outside_event(call, stream)))
        return error;
    stream_enter(stream);
    vector_join(&stream->order, &event->order);
    stream_leave(stream);
    log_set_order(call->device, call->log, &stream->order);
    return cudaSuccess;
}

static cudaError_t check_not_captured(const Call *call, const Event *event)
{
    if (!event->capture.graph)
        return cudaSuccess;
    return misuse(call,
                  event->capture.graph->streams ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                  "record it before or after cudaGraphLaunch instead",
                  "the event was recorded during a capture, where it only orders nodes");
}

/* The call is then about the event's GPU, and reveals that one's fault. */
static cudaError_t check_awaitable(Call *call, const Event *event)
{
    if (event)
        call->context = gpu_context_at(call->client, event->handle.gpu);
    cudaError_t error = event ? check_not_captured(call, event) : BAD_HANDLE;
    return error || !event->is_recorded ? error : capture_forbids(call, NULL);
}

cudaError_t serve_event_synchronize(Call *call)
{
    const Event *event = event_find(call);
    cudaError_t error = check_awaitable(call, event);
    return error ? error : call_wait(call, &event->order, NULL);
}

static cudaError_t answer_event_query(Call *call)
{
    const Event *event = event_find(call);
    cudaError_t error = check_awaitable(call, event);
    return error ? error : host_asks_about(call, &event->order);
}

cudaError_t serve_event_query(Call *call)
{
    return call_catch_up(call, answer_event_query);
}

static cudaError_t check_timed(Call *call, const Event *event, const char *which)
{
    cudaError_t error = event ? check_not_captured(call, event) : BAD_HANDLE;
    if (error)
        return error;
    if (!event->is_timed)
        return misuse(call, BAD_HANDLE, "create it with cudaEventCreate",
                      "the %s event was created with cudaEventDisableTiming", which);
    if (!event->is_recorded)
        return misuse(call, BAD_HANDLE, "call cudaEventRecord on both events first",
                      "the %s event was never recorded", which);
    bool has_run = vector_covers(&call->client->scheduler.finished, &event->order);
    if (has_run && vector_covers(&call->client->waited_for, &event->before))
        return cudaSuccess;

    /* A program that asks until it gets an answer has one the next time. */
    if (has_run)
        host_has_waited(call, &event->order);
    return decline(call, PROBE_LOOKUP, cudaErrorNotReady,
                   "call cudaEventSynchronize on the later event first",
                   "the host has not waited for the %s event", which);
}

static cudaError_t answer_elapsed(Call *call)
{
    call->log->end_event = call->arguments->order.end_event;
    const Event *start = event_find(call);
    const Event *end = start ? handle_find(call, call->log->end_event, HANDLE_EVENT) : NULL;
    if (end && end->handle.gpu != start->handle.gpu)
        return refuse_other_gpu(call, &start->handle, "first event",
                                gpu_context_at(call->client, end->handle.gpu), "the second's",
                                "each device has a clock of its own: time each with its own two "
                                "events, or all of them with the host's clock");
    cudaError_t error = check_timed(call, end, "second");
    if (error || (error = check_timed(call, start, "first")))
        return error;
    call->results[0] = end->time - start->time;
    call->log->milliseconds = (float)((double)(int64_t)call->results[0] / 1e6);
    return cudaSuccess;
}

cudaError_t serve_event_elapsed(Call *call)
{
    return call_catch_up(call, answer_elapsed);
}
