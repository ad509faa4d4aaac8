#include "device/work.h"

#include "device/call.h"
#include "device/family.h"
#include "device/kernel.h"
#include "device/stream.h"
#include "device/timeline.h"

enum {
    MAX_QUEUES = 4096,
    PAUSES_AT_ONCE =
        16, /* then the host gets a hearing, in case the kernel never ends without it */
    FIRST_LINGER = 100 * G_TIME_SPAN_MILLISECOND,
    FIRST_PATIENCE = 250 * G_TIME_SPAN_MILLISECOND,
};

const WorkType empty_work = {.node_type = cudaGraphNodeTypeEmpty};

static void work_free(void *data)
{
    Work *work = data;
    if (work->task.payload)
        g_bytes_unref(work->task.payload);
    family_free(work->family);
    vector_clear(&work->after);
    log_entry_release(work->log);
    g_free(work);
}

static void queue_free(void *data)
{
    Queue *queue = data;
    g_queue_clear_full(&queue->pending, work_free);
    g_array_unref(queue->ends);
    g_free(queue);
}

void scheduler_init(Scheduler *scheduler)
{
    *scheduler = (Scheduler){.queues = g_ptr_array_new_with_free_func(queue_free),
                             .busy = g_ptr_array_new(),
                             .spare = g_array_new(false, false, sizeof(uint32_t)),
                             .linger = FIRST_LINGER,
                             .patience = FIRST_PATIENCE};
}

void scheduler_clear(Scheduler *scheduler)
{
    g_ptr_array_unref(scheduler->queues);
    g_ptr_array_unref(scheduler->busy);
    g_array_unref(scheduler->spare);
    vector_clear(&scheduler->finished);
    vector_clear(&scheduler->untold);
}

/* ---- Queues ---- */

uint32_t queue_claim(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    for (guint i = 0; i < scheduler->spare->len; i++) {
        uint32_t number = g_array_index(scheduler->spare, uint32_t, i);
        const Queue *queue = scheduler->queues->pdata[number];
        if (vector_at(&client->waited_for, number) == queue->issued) {
            g_array_remove_index_fast(scheduler->spare, i);
            return number;
        }
    }
    if (scheduler->claimed < MAX_QUEUES) {
        Queue *queue = g_new0(Queue, 1);
        queue->ends = g_array_new(false, false, sizeof(uint64_t));
        g_ptr_array_add(scheduler->queues, queue);
    }
    /* Streams that share a queue are more ordered than they need be, as on a GPU. */
    return scheduler->claimed++ % MAX_QUEUES;
}

void queue_release(Client *client, uint32_t queue)
{
    if (client->scheduler.spare->len < MAX_QUEUES)
        g_array_append_val(client->scheduler.spare, queue);
}

Work *work_queue(Stream *stream, uint32_t number, const Task *task, VectorClock *order,
                 DeviceCall *log)
{
    Client *client = stream->context->client;
    Scheduler *scheduler = &client->scheduler;
    Queue *queue = scheduler->queues->pdata[number];
    Work *work = g_new(Work, 1);
    *work = (Work){.task = *task,
                   .client = client,
                   .stream = stream,
                   .ticket = {number, ++queue->issued},
                   .log = g_rc_box_acquire(log),
                   .state = WORK_PAUSED,
                   .turn = scheduler->turns++,
                   .queued_at = client->time};
    if (task->payload)
        g_bytes_ref(task->payload);
    vector_copy(&work->after, order);
    vector_add(order, work->ticket);
    log->gpu = stream->context->ordinal;
    log_set_order(client->device, log, order);

    if (g_queue_is_empty(&queue->pending))
        g_ptr_array_add(scheduler->busy, queue);
    g_queue_push_tail(&queue->pending, work);
    scheduler->pending++;
    scheduler->needing_host += task->needs_host;
    client->shared.has_new_work = true;
    return work;
}

/* ---- Running ---- */

static Work *head_of(const Scheduler *scheduler, guint busy)
{
    return g_queue_peek_head(&((Queue *)scheduler->busy->pdata[busy])->pending);
}

static void wake_waiting(Scheduler *scheduler, const Work *except)
{
    for (guint i = 0; i < scheduler->busy->len; i++) {
        Work *work = head_of(scheduler, i);
        if (work->state == WORK_WAITING && work != except)
            work->state = WORK_PAUSED;
    }
}

bool scheduler_has_waiting(const Scheduler *scheduler)
{
    for (guint i = 0; i < scheduler->busy->len; i++)
        if (head_of(scheduler, i)->state == WORK_WAITING)
            return true;
    return false;
}

bool scheduler_has_conversing(const Scheduler *scheduler)
{
    for (guint i = 0; i < scheduler->busy->len; i++)
        if (head_of(scheduler, i)->converses)
            return true;
    return false;
}

const Work *scheduler_self_renewing(const Scheduler *scheduler)
{
    for (guint i = 0; i < scheduler->busy->len; i++) {
        const Work *work = head_of(scheduler, i);
        if (work->family ||
            (work->has_branched && work->task.arguments.branch.kind == BRANCH_WHILE))
            return work;
    }
    return NULL;
}

static bool can_run(const Work *work)
{
    const Client *client = work->client;
    if (work->state != WORK_PAUSED || !vector_covers(&client->scheduler.finished, &work->after))
        return false;
    if (!work->task.needs_host || client->is_gone)
        return true;
    if (work->task.type != &host_function_work)
        return client_listener(client);
    return client->helpers[HELPER_OF_HOST_FUNCTIONS] && !client->scheduler.host_function;
}

static Work *next_to_run(const Scheduler *scheduler)
{
    Work *next = NULL;
    for (guint i = 0; i < scheduler->busy->len; i++) {
        Work *work = head_of(scheduler, i);
        if ((!next || work->turn < next->turn) && can_run(work))
            next = work;
    }
    return next;
}

static void finish(Work *work)
{
    Scheduler *scheduler = &work->client->scheduler;
    Queue *queue = scheduler->queues->pdata[work->ticket.queue];
    timeline_place(work);
    if (work->has_printed)
        work->client->device->output.printed_by = work->end;
    vector_add(&scheduler->finished, work->ticket);
    scheduler->pending--;
    scheduler->needing_host -= work->task.needs_host;
    g_queue_pop_head(&queue->pending);
    if (g_queue_is_empty(&queue->pending))
        g_ptr_array_remove_fast(scheduler->busy, queue);
    work_free(work);
}

/* After a fault a GPU does nothing more. */
static WorkState take_turn(Work *work)
{
    const WorkType *type = work->task.type;
    if (!type->run ||
        (work->stream->context->fault && !type->runs_past_faults && !work_has_begun(work)))
        return WORK_FINISHED;
    guard_prepare_work(work->client);
    return type->run(work);
}

bool scheduler_run(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    if (scheduler->is_running)
        return false;
    scheduler->is_running = true;
    wake_waiting(scheduler, NULL);
    int pauses = 0;
    for (Work *work; pauses < PAUSES_AT_ONCE && device_is_running(client->device) &&
                     !host_function_has_the_floor(client) && (work = next_to_run(scheduler));) {
        work->state = take_turn(work);
        if (work->state != WORK_WAITING)
            wake_waiting(scheduler, work);
        if (work->state == WORK_PAUSED) {
            work->turn = scheduler->turns++;
            pauses += work->converses ? PAUSES_AT_ONCE / 2 : 1;
        } else if (work->state == WORK_FINISHED) {
            finish(work);
        }
    }
    scheduler->is_running = false;
    return pauses >= PAUSES_AT_ONCE;
}

void scheduler_end_host_function(Client *client)
{
    Work *work = g_steal_pointer(&client->scheduler.host_function);
    if (work)
        finish(work);
}

void scheduler_give_up(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    for (guint i = 0; i < scheduler->busy->len && device_is_running(client->device); i++)
        if (head_of(scheduler, i)->state == WORK_WAITING)
            launch_end(head_of(scheduler, i));
}
