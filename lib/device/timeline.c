#include "device/timeline.h"

#include "device/peers.h"

enum {
    QUERY_NANOSECONDS = 400,
    POLL_NANOSECONDS = 2000,
    POLLS_PER_DOUBLING = 8,
    MOST_DOUBLINGS = 24,
    LOOKS_AT_NEW_MEMORY = 16,
};

/* A graph's kernels follow one another more closely than a stream's. */
static const double GRAPH_SAVING = 0.4;

static const GpuSpeeds *speeds_of(const Client *client)
{
    return &model_gpu(client->device->model)->speeds;
}

/* ---- How long things take ---- */

/* Managed memory moves when a kernel first uses it, unless nothing has been put in it. What the
 * host does with it afterwards cannot be seen. */
static Residence residence_of(const SimObject *object, void *data)
{
    Device *device = data;
    Allocation *allocation = allocation_of(device, object);
    /* A peer is as far away as the host. */
    if (allocation->home && allocation->home->ordinal != device->gpu_being_timed)
        return LIVES_ON_HOST;
    if (allocation->allocator == ALLOCATOR_DEVICE || allocation->is_on_gpu)
        return LIVES_ON_GPU;
    if (allocation->allocator != ALLOCATOR_MANAGED)
        return LIVES_ON_HOST;
    allocation->is_on_gpu = true;
    return allocation->view && allocation->was_untouched ? LIVES_ON_GPU : MOVES_TO_GPU;
}

Model *timeline_model_new(Device *device)
{
    const DeviceOptions *options = &device->options;
    return model_new((ModelOptions){options->timed_as ? options->timed_as : sim_gpu(device->sim),
                                    options->ptxas_usage, residence_of, device});
}

Duration timeline_launch_duration(const Work *work, SimLaunch *launch, uint64_t after_ns)
{
    Device *device = work->client->device;
    device->gpu_being_timed = launch->gpu;
    return device->options.kernels == KERNELS_ONLY_RUN
               ? (Duration){.ns = 2 * speeds_of(work->client)->launch_call_ns}
               : model_launch(device->model, launch, timeline_start_of(work) + after_ns);
}

void timeline_time_launch(Work *work, SimLaunch *launch)
{
    Device *device = work->client->device;
    const GpuSpeeds *speeds = speeds_of(work->client);
    if (device->options.kernels == KERNELS_ONLY_RUN) {
        work->duration = timeline_launch_duration(work, launch, 0);
        return;
    }
    /* A rehearsal's reading makes pages exist. */
    const GPtrArray *mapped = work->client->shared.mapped;
    for (guint i = 0; i < mapped->len; i++) {
        Allocation *allocation = mapped->pdata[i];
        if (allocation->allocator == ALLOCATOR_MANAGED && !allocation->is_on_gpu &&
            allocation->launches_seen++ < LOOKS_AT_NEW_MEMORY)
            allocation->was_untouched = allocation_is_untouched(allocation);
    }
    work->duration = timeline_launch_duration(work, launch, 0);
    work->duration.ns -= work->is_in_graph ? GRAPH_SAVING * speeds->kernel_ns : 0;
}

static CopySide side_of(DevicePlace place)
{
    static const CopySideKind kinds[] = {[MEMORY_NONE] = SIDE_NONE,
                                         [MEMORY_PAGEABLE] = SIDE_PAGEABLE,
                                         [MEMORY_PINNED] = SIDE_PINNED,
                                         [MEMORY_MANAGED] = SIDE_GPU,
                                         [MEMORY_DEVICE] = SIDE_GPU};
    return (CopySide){kinds[place.kind], place.object, place.offset};
}

void timeline_time_transfer(Work *work)
{
    const Task *task = &work->task;
    Device *device = work->client->device;
    CopySide to = side_of(task->to);
    if (task->to.kind == MEMORY_DEVICE && task->from.kind == MEMORY_DEVICE &&
        task->to.object->gpu != task->from.object->gpu)
        to = (CopySide){.kind = SIDE_PINNED};
    work->duration = model_transfer(device->model, to, side_of(task->from),
                                    task->arguments.transfer.width * task->arguments.transfer.rows);
    if (task->to.kind == MEMORY_MANAGED)
        allocation_of(device, task->to.object)->is_on_gpu = true;
}

void timeline_time_routine(Work *work, const Routine *routine)
{
    work->duration = model_routine(work->client->device->model, routine);
}

void timeline_time_prefetch(Work *work, Allocation *allocation)
{
    bool to_gpu = work->task.arguments.memory.flags;
    CopySide gpu = {SIDE_GPU, allocation->object, 0}, host = {.kind = SIDE_PINNED};
    uint64_t bytes = MIN(work->task.arguments.memory.size, allocation->object->size);
    if (allocation->is_on_gpu != to_gpu || bytes < allocation->object->size)
        work->duration = model_transfer(work->client->device->model, to_gpu ? gpu : host,
                                        to_gpu ? host : gpu, bytes);
    allocation->is_on_gpu = to_gpu;
}

/* ---- Work ---- */

static uint64_t end_of(const Scheduler *scheduler, Ticket ticket)
{
    const GArray *ends = ((const Queue *)scheduler->queues->pdata[ticket.queue])->ends;
    uint32_t later = vector_at(&scheduler->finished, ticket.queue) - ticket.number;
    return later < ends->len ? g_array_index(ends, uint64_t, ends->len - 1 - later) : 0;
}

uint64_t timeline_end_of(const Client *client, const VectorClock *work)
{
    uint64_t latest = 0;
    for (uint32_t queue = 0; queue < work->queues; queue++) {
        uint64_t end = end_of(&client->scheduler, (Ticket){queue, work->numbers[queue]});
        latest = MAX(latest, end);
    }
    return latest;
}

uint64_t timeline_start_of(const Work *work)
{
    uint64_t ready = timeline_end_of(work->client, &work->after);
    return MAX(work->queued_at, ready);
}

/* A transfer takes the engine of the GPU whose memory it uses, whichever stream it is in. */
static Engines *engines_for(const Work *work)
{
    const DevicePlace *place =
        work->task.from.kind == MEMORY_DEVICE ? &work->task.from : &work->task.to;
    return place->kind == MEMORY_DEVICE ? &gpu_context_at(work->client, place->object->gpu)->engines
                                        : &work->stream->context->engines;
}

void timeline_place(Work *work)
{
    Queue *queue = work->client->scheduler.queues->pdata[work->ticket.queue];
    work->start = timeline_start_of(work);
    work->end =
        engines_book(engines_for(work), speeds_of(work->client), work->duration, &work->start);
    work->log->start = work->start;
    work->log->end = work->end;
    g_array_append_val(queue->ends, work->end);
}

/* ---- The host ---- */

static double cost_of(const Call *call)
{
    const GpuSpeeds *speeds = speeds_of(call->client);
    switch (call->request.kind) {
    case REQUEST_LAUNCH:
    case REQUEST_GRAPH_LAUNCH:
        return speeds->launch_call_ns;
    case REQUEST_ALLOCATE:
    case REQUEST_FREE:
        return call->arguments->memory.is_async ? speeds->other_call_ns : speeds->allocation_ns;
    case REQUEST_COPY:
        return (speeds->launch_call_ns + speeds->other_call_ns) / 2;
    case REQUEST_FILL:
    case REQUEST_PREFETCH:
    case REQUEST_EVENT_RECORD:
    case REQUEST_STREAM_WAIT:
    case REQUEST_HOST_FUNCTION:
        return speeds->other_call_ns;
    case REQUEST_LOAD:
    case REQUEST_FIND_KERNEL:
    case REQUEST_SIGNAL:
        return 0;
    default:
        return QUERY_NANOSECONDS;
    }
}

void timeline_note_call(const Call *call)
{
    Client *client = call->client;
    if (call->device->options.times_host)
        client->time = MAX(client->time, MIN(call->request.host_time, INT64_MAX / 2));
    client->time += (uint64_t)cost_of(call);
}

/* Whatever is queued from now on starts after the host's time, so earlier ends can be forgotten. */
void timeline_note_wait(Client *client, const VectorClock *work)
{
    const Scheduler *scheduler = &client->scheduler;
    uint64_t end = timeline_end_of(client, work);
    if (end > client->time)
        client->time = end + (uint64_t)speeds_of(client)->wake_ns;
    client->polls = 0;
    for (uint32_t i = 0; scheduler->pending == 0 && i < work->queues; i++)
        if (work->numbers[i] == vector_at(&scheduler->finished, i))
            g_array_set_size(((Queue *)scheduler->queues->pdata[i])->ends, 0);
}

/* Time passes ever faster, so that a loop of queries is short however long the work takes. */
bool timeline_poll(Client *client, const VectorClock *work)
{
    uint64_t end = timeline_end_of(client, work);
    if (end <= client->time)
        return true;
    uint32_t doublings = client->polls++ / POLLS_PER_DOUBLING;
    uint64_t step = doublings ? (uint64_t)POLL_NANOSECONDS << MIN(doublings, MOST_DOUBLINGS) : 0;
    client->time = MIN(client->time + step, end);
    return false;
}
