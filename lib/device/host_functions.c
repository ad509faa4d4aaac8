/* Host functions run one at a time, on a thread of the stand-in's own.
 *
 * As on a GPU, the caller is ahead of one: it starts when the host waits, queries or touches shared
 * memory, or has lingered for a while without. Once it runs it has the floor, and nothing else of
 * the client's goes on, so that a program gives the same results every time. One that takes long
 * may be waiting for another thread, so patience runs out. Both times shrink as they are used up.
 */
#include "device/errors.h"
#include "device/graph.h"

static gint64 shrunk(gint64 time)
{
    return MAX(time / 4, G_TIME_SPAN_MILLISECOND);
}

bool call_is_from_host_function(const Call *call)
{
    const Client *client = call->client;
    return client->scheduler.host_function && call->channel &&
           call->channel == client->helpers[HELPER_OF_HOST_FUNCTIONS];
}

void host_function_tell(const Call *call)
{
    Scheduler *scheduler = &call->client->scheduler;
    if (!scheduler->untold.queues || call_is_from_host_function(call))
        return;
    host_learns(call->client, &scheduler->untold);
    vector_clear(&scheduler->untold);
}

bool host_function_has_the_floor(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    if (client->is_gone)
        return false;
    if (!scheduler->host_function)
        return client->has_helpers && !(client->helpers[0] && client->helpers[1]);
    if (scheduler->patient_until && g_get_monotonic_time() >= scheduler->patient_until) {
        scheduler->patient_until = 0;
        scheduler->patience = shrunk(scheduler->patience);
    }
    return scheduler->patient_until;
}

bool host_function_is_overdue(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    if (!scheduler->linger_until || g_get_monotonic_time() < scheduler->linger_until)
        return false;
    scheduler->linger_until = 0;
    scheduler->linger = shrunk(scheduler->linger);
    return true;
}

static WorkState run_host_function(Work *work)
{
    Client *client = work->client;
    Scheduler *scheduler = &client->scheduler;
    Channel *helper = client->helpers[HELPER_OF_HOST_FUNCTIONS];
    const Arguments *arguments = &work->task.arguments;
    cudaError_t fault = work->stream->context->fault;
    if (client->is_gone || (fault && !arguments->host.takes_status))
        return WORK_FINISHED;
    /* It may tell the other threads that the work before it is done; but that is too late for an
     * access which is the reason why it starts. */
    if (scheduler->is_for_fault)
        vector_join(&scheduler->untold, &work->after);
    else
        host_learns(client, &work->after);
    client->current = helper;
    output_flush(client);
    guard_restart(client);
    channel_notify(
        helper,
        &(Notice){NOTICE_CALLBACK, .wants_done = true,
                  .values = {arguments->host.function, arguments->host.data, arguments->host.stream,
                             arguments->host.takes_status, fault}},
        NULL, -1);
    if (client->is_gone)
        return WORK_FINISHED;
    call_free(g_steal_pointer(&helper->call));
    helper->is_listening = false;
    scheduler->host_function = work;
    scheduler->linger_until = 0;
    scheduler->patient_until = g_get_monotonic_time() + scheduler->patience;
    return WORK_ON_HOST;
}

const WorkType host_function_work = {run_host_function, CALL_OTHER,
                                     .node_type = cudaGraphNodeTypeHost, .runs_past_faults = true};

cudaError_t serve_host_function(Call *call)
{
    Task task = task_of(call, &host_function_work);
    task.needs_host = true;
    if (!task.arguments.host.function)
        return misuse(call, cudaErrorInvalidValue, "pass a function", "the function is null");
    const Stream *stream = handle_peek(call->client, task.arguments.host.stream, HANDLE_STREAM);
    if (task.arguments.host.takes_status && stream && stream->capture.graph)
        return capture_forbids(call, stream);
    return submit(call, task.arguments.host.stream, &task, SUBMIT_HELD);
}

static cudaError_t stop_garbled(const Call *call)
{
    device_stop(call->device, DEVICE_GARBLED);
    return cudaErrorUnknown;
}

/* A helper's request is never answered: the thread stays to obey notices. */
cudaError_t serve_help(Call *call)
{
    Client *client = call->client;
    uint64_t role = call->arguments->handle;
    if (!client->has_helpers || role >= HELPERS || client->helpers[role] ||
        client->helpers[!role] == call->channel)
        return stop_garbled(call);
    client->helpers[role] = call->channel;
    return cudaSuccess;
}

/* The host function has returned, and its thread is a helper again. */
cudaError_t serve_done(Call *call)
{
    if (!call_is_from_host_function(call))
        return stop_garbled(call);
    call->request.kind = REQUEST_HELP;
    scheduler_end_host_function(call->client);
    guard_restart(call->client);
    return cudaSuccess;
}
