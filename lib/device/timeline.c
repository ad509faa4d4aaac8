#include "device/timeline.h"

enum {
    CALL_NANOSECONDS = 2000,
    LAUNCH_NANOSECONDS = 4000,
    TRANSFER_NANOSECONDS = 5000,
    POLLS_PER_DOUBLING = 8,
    MOST_DOUBLINGS = 24,
};

/* In each nanosecond: warp instructions, and bytes. */
static const double INSTRUCTION_RATE = 150;
static const double PAGEABLE_RATE = 10, PINNED_RATE = 25, DEVICE_RATE = 700;

uint64_t timeline_launch_duration(uint64_t warp_instructions)
{
    return LAUNCH_NANOSECONDS + (uint64_t)((double)warp_instructions / INSTRUCTION_RATE);
}

uint64_t timeline_transfer_duration(const Task *task)
{
    DeviceMemoryKind to = task->to.kind, from = task->from.kind;
    DeviceMemoryKind slowest = from ? MIN(to, from) : to;
    double rate = slowest == MEMORY_PAGEABLE ? PAGEABLE_RATE
                  : slowest == MEMORY_PINNED ? PINNED_RATE
                                             : DEVICE_RATE;
    double bytes = (double)(task->arguments.transfer.width * task->arguments.transfer.rows);
    return TRANSFER_NANOSECONDS + (uint64_t)(bytes / rate);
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

void timeline_place(Work *work)
{
    Queue *queue = work->client->scheduler.queues->pdata[work->ticket.queue];
    work->log->start = work->start = timeline_start_of(work);
    work->log->end = work->end = work->start + work->duration;
    g_array_append_val(queue->ends, work->end);
}

/* ---- The host ---- */

void timeline_note_call(const Call *call)
{
    call->client->time += CALL_NANOSECONDS;
}

/* Whatever is queued from now on starts after the host's time, so earlier ends can be forgotten. */
void timeline_note_wait(Client *client, const VectorClock *work)
{
    const Scheduler *scheduler = &client->scheduler;
    uint64_t end = timeline_end_of(client, work);
    client->time = MAX(client->time, end);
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
    uint64_t step = doublings ? (uint64_t)CALL_NANOSECONDS << MIN(doublings, MOST_DOUBLINGS) : 0;
    client->time = MIN(client->time + step, end);
    return false;
}
