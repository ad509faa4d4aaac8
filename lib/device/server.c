/* The device's loop: take a request, run work if the host could notice, answer the calls that are
 * due.
 *
 * Work is held back until the host waits for it, asks about it or touches memory that it shares
 * with the device, which is closed meanwhile (guard.c). A host that does none of these for a while
 * gets its work run all the same. Since work runs in one order whenever it runs, only a program
 * that depends on timing can tell. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/stream.h"

enum {
    IDLE_MILLISECONDS = 50,
    MAX_PENDING = 1024, /* as on a GPU, the host waits when it is this far ahead */
};

static Channel *channel_at(const Client *client, guint index)
{
    return client->channels->pdata[index];
}

/* ---- Work and replies ---- */

static bool has_call_to_resume(Client *client)
{
    Scheduler *scheduler = &client->scheduler;
    bool has_any = false;
    scheduler->is_awaited = client->is_gone || scheduler->pending >= MAX_PENDING;
    scheduler->is_for_fault = false;
    for (guint i = 0; i < client->channels->len; i++) {
        const Call *call = channel_at(client, i)->call;
        if (call && call->catches_up) {
            has_any = true;
            scheduler->is_awaited |= call->waits || call->request.kind == REQUEST_EXCHANGE;
            scheduler->is_for_fault |= call->request.kind == REQUEST_SIGNAL;
        }
    }
    return has_any;
}

static bool resume_calls(Client *client)
{
    bool has_resumed = false;
    for (guint i = 0; i < client->channels->len && !client->is_gone; i++) {
        Call *call = channel_at(client, i)->call;
        if (call && device_is_running(client->device) && !host_function_has_the_floor(client))
            has_resumed |= call_resume(call);
    }
    return has_resumed;
}

/* With every thread of the host at rest, a kernel that still waits will do so for ever. */
static void look_for_deadlock(Client *client, bool is_owner_waiting)
{
    Device *device = client->device;
    Scheduler *scheduler = &client->scheduler;
    if (!scheduler_has_waiting(scheduler) || (device->exchange && !is_owner_waiting) ||
        !client_is_blocked(client))
        return;
    uint64_t turns = scheduler->turns, pending = scheduler->pending;
    ring_drain(client);
    scheduler_run(client);
    if (scheduler->turns == turns && scheduler->pending == pending)
        scheduler_give_up(client);
}

/* Returns how many milliseconds may pass before the client needs attention again. */
static int attend_to(Client *client, bool is_idle, bool is_owner_waiting)
{
    Scheduler *scheduler = &client->scheduler;
    if (is_idle || client->is_gone || scheduler->is_under_way)
        ring_drain(client);
    bool must_run = (is_idle && !scheduler->linger_until) || is_owner_waiting ||
                    scheduler->is_under_way || host_function_is_overdue(client);
    bool has_broken_off = false;
    while (has_call_to_resume(client) || must_run || scheduler->is_awaited) {
        scheduler->is_awaited |= is_owner_waiting;
        has_broken_off = scheduler_run(client);
        scheduler->is_under_way = scheduler->pending > 0;
        if (!resume_calls(client))
            break;
        must_run = false;
    }
    if (has_broken_off)
        return 0;
    if (!host_function_has_the_floor(client))
        look_for_deadlock(client, is_owner_waiting);
    return scheduler->is_under_way || scheduler->linger_until ? 1 : IDLE_MILLISECONDS;
}

/* ---- Requests ---- */

static void take_request(Channel *channel)
{
    Call *call = call_receive(channel);
    if (call && channel->call) {
        call_free(call);
        device_stop(channel->client->device, DEVICE_GARBLED);
    } else if (call) {
        ring_drain(channel->client);
        call_serve(call);
    }
}

/* Returns false if nothing came in time. */
static bool take_requests(Device *device, int milliseconds)
{
    guint count = 0;
    for (guint c = 0; c < device->clients->len; c++)
        count += 1 + ((Client *)device->clients->pdata[c])->channels->len;
    g_autofree struct pollfd *fds = g_new(struct pollfd, count + 1);
    struct pollfd *fd = fds;
    for (guint c = 0; c < device->clients->len; c++) {
        const Client *client = device->clients->pdata[c];
        for (guint i = 0; i <= client->channels->len; i++) {
            int socket = i < client->channels->len ? channel_at(client, i)->socket : client->door;
            *fd++ = (struct pollfd){client->is_gone ? -1 : socket, POLLIN, 0};
        }
    }
    if (!child_poll(device, fds, count, milliseconds))
        return false;
    fd = fds;
    for (guint c = 0; c < device->clients->len; c++) {
        Client *client = device->clients->pdata[c];
        for (guint i = 0; i < client->channels->len; i++)
            if (fd++->revents)
                take_request(channel_at(client, i));
        if (fd++->revents && !client->is_gone)
            client_answer_door(client);
    }
    return true;
}

/* ---- The loop ---- */

static bool has_pending_work(const Device *device)
{
    for (guint i = 0; i < device->clients->len; i++)
        if (((const Client *)device->clients->pdata[i])->scheduler.pending)
            return true;
    return false;
}

static bool has_live_client(const Device *device)
{
    for (guint i = 0; i < device->clients->len; i++)
        if (!((const Client *)device->clients->pdata[i])->is_gone)
            return true;
    return false;
}

/* An endless loop of calls spends most of its time on this side. */
static void charge(Device *device, double seconds)
{
    device->serving_seconds += seconds;
    if (device->serving_seconds > device->options.host_cpu_seconds)
        stop_hung(device, device->last_call_at);
}

/* Work that the program left behind is still run, for its findings. */
static void serve(Device *device, bool is_owner_waiting)
{
    bool is_timed = device->options.host_cpu_seconds > 0, has_exited = false;
    gint64 quiet_since = device->last_heard = g_get_monotonic_time();
    for (int patience = 0; device_is_running(device);) {
        double began = is_timed ? thread_cpu_seconds() : 0;
        bool is_quiet = !take_requests(device, patience);
        gint64 now = g_get_monotonic_time();
        bool is_idle = is_quiet && now - quiet_since >= IDLE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
        quiet_since = is_idle || !is_quiet ? now : quiet_since;
        has_exited |= is_quiet && child_has_exited(&device->child);

        /* The end of the process follows that of its sockets closely, as a rule. */
        patience = has_live_client(device) ? IDLE_MILLISECONDS : 1;
        for (guint i = 0; i < device->clients->len; i++) {
            if (has_exited)
                client_hang_up(device->clients->pdata[i]);
            int clients = attend_to(device->clients->pdata[i], is_idle, is_owner_waiting);
            patience = MIN(patience, clients);
        }
        device_announce(device, false);
        if (is_timed)
            charge(device, thread_cpu_seconds() - began);
        if (has_exited && !has_pending_work(device))
            child_note_exit(device);
        if (is_owner_waiting ? !has_pending_work(device) : device->message != NULL)
            return;
    }
}

static void review_end(Device *device)
{
    allocations_review(device);
    if (device->end.how == DEVICE_EXITED)
        output_report_lost(device);
    if (device->excused && device->end.how == DEVICE_EXITED && device->end.status != 0)
        device_report(device, g_steal_pointer(&device->excused));
    device_announce(device, true);
}

GBytes *device_serve(Device *device)
{
    serve(device, false);
    if (!device->message)
        review_end(device);
    return g_steal_pointer(&device->message);
}

void device_answer(Device *device, const void *answer, size_t size)
{
    Call *call = g_steal_pointer(&device->exchange);
    if (!call)
        return;
    call->answer = g_byte_array_append(g_byte_array_new(), answer, (guint)size);
    call_reply(call);
}

int device_synchronize(Device *device)
{
    if (has_pending_work(device))
        serve(device, true);
    cudaError_t error = cudaSuccess;
    for (guint c = 0; c < device->clients->len; c++) {
        Client *client = device->clients->pdata[c];
        guard_prepare_work(client);
        host_learns(client, &client->scheduler.finished);
        output_flush(client);
        for (guint i = 0; i < client->contexts->len; i++) {
            cudaError_t sticky = gpu_context_reveal_fault(client->contexts->pdata[i]);
            error = error ? error : sticky;
        }
    }
    return (int)error;
}
