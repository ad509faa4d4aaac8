#include "device/guard.h"

#include "device/hazards.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MAX_STEPS = 100000,      /* accesses let through one at a time; then such pages are opened */
    MAX_PAGES_OPENED = 1024, /* at once */
    MAX_WATCHES = 16,
    WATCH_STEPS = 5000,
    SHORTEST_STREAK = 8,
    BYTES_PER_CALL = 4 << 20, /* closing and opening these costs about a round trip */
    OPEN = PROT_READ | PROT_WRITE,
};

void shared_memory_init(SharedMemory *shared)
{
    *shared = (SharedMemory){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                             .on_host = g_ptr_array_new()};
}

void shared_memory_clear(SharedMemory *shared)
{
    g_ptr_array_unref(shared->mapped);
    g_ptr_array_unref(shared->registered);
    g_ptr_array_unref(shared->watched);
    g_ptr_array_unref(shared->on_host);
}

static void protect(const Allocation *allocation, size_t offset, size_t size, int protection)
{
    if (protection != PROT_NONE)
        ring_revoke_permits(allocation->sharer);
    uint64_t address = allocation->object->address + offset;
    client_order(allocation->sharer,
                 (Notice){NOTICE_PROTECT, .values = {address, size, protection}});
}

void guard_watch(Allocation *allocation)
{
    if (!allocation->view)
        return;
    if (!allocation->is_watched)
        g_ptr_array_add(allocation->sharer->shared.watched, allocation);
    allocation->is_watched = true;
    allocation->needs_closing = true;
}

void guard_restart(Client *client)
{
    const GPtrArray *watched = client->shared.watched;
    for (guint i = 0; i < watched->len; i++)
        guard_watch(watched->pdata[i]);
    guard_settle(client);
}

/* Closing memory pays once the host has shown that it queues much between its waits. */
bool guard_lets_work_be_held(Client *client)
{
    SharedMemory *shared = &client->shared;
    size_t cost = shared->mapped->len + shared->bytes / BYTES_PER_CALL;
    if (shared->registered->len > 0)
        return false;
    return cost == 0 || client->scheduler.linger_until || ++shared->streak > SHORTEST_STREAK + cost;
}

static bool is_withheld(const Allocation *allocation)
{
    return allocation->backing && !allocation->is_on_host;
}

static bool settle(Allocation *allocation, bool is_work_pending)
{
    bool was_used = allocation->uses->len > 0 || allocation->guard != GUARD_OPEN;
    hazards_prune(allocation);
    bool is_free = (allocation->uses->len == 0 || allocation->is_accused) &&
                   !is_withheld(allocation) && !is_work_pending;
    Guard wanted = is_free                     ? GUARD_OPEN
                   : allocation->needs_closing ? GUARD_CLOSED
                                               : allocation->guard;
    if (wanted != allocation->guard)
        protect(allocation, 0, allocation->shared_size, is_free ? OPEN : PROT_NONE);
    allocation->guard = wanted;
    allocation->needs_closing = false;
    if (is_free && was_used)
        unwritten_give_to_host(allocation);
    return is_free;
}

/* Where a kernel has raised a flag, the host may be waiting by that, unseen. */
static bool can_be_watched(const Allocation *registered)
{
    for (guint i = 0; i < registered->uses->len; i++) {
        const Use *use = registered->uses->pdata[i];
        if (use->touch.kind >= TOUCH_ATOMIC || use->has_fenced)
            return false;
    }
    return !registered->is_accused;
}

static void watch_registered(Client *client)
{
    SharedMemory *shared = &client->shared;
    if (shared->has_watches)
        client_order(client, (Notice){.kind = NOTICE_UNWATCH});
    guint count = 0;
    for (guint r = 0; client->unwritten.can_watch && r < shared->registered->len; r++) {
        Allocation *registered = shared->registered->pdata[r];
        uint64_t start = registered->host_address;
        hazards_prune(registered);
        for (guint i = can_be_watched(registered) ? registered->uses->len : 0;
             i-- > 0 && count < MAX_WATCHES; count++) {
            const Touch *touch = &((const Use *)registered->uses->pdata[i])->touch;
            size_t end = touch->bytes.bits ? byteset_next(&touch->bytes, touch->bytes.begin, false)
                                           : touch->bytes.end;
            WatchKind kind = touch_writes(touch->kind) ? WATCH_BEING_WRITTEN : WATCH_BEING_READ;
            client_order(client,
                         (Notice){NOTICE_WATCH, .values = {kind, start + touch->bytes.begin,
                                                           start + end, start, 0, WATCH_STEPS}});
        }
    }
    shared->has_watches = count > 0;
}

void guard_settle(Client *client)
{
    SharedMemory *shared = &client->shared;
    const Scheduler *scheduler = &client->scheduler;
    bool is_work_pending = scheduler->pending > (scheduler->host_function != NULL);
    for (guint i = 0; is_work_pending && shared->has_new_work && i < shared->mapped->len; i++)
        guard_watch(shared->mapped->pdata[i]);
    shared->has_new_work = false;
    watch_registered(client);
    for (guint i = shared->watched->len; i-- > 0;) {
        Allocation *allocation = shared->watched->pdata[i];
        if (settle(allocation, is_work_pending)) {
            allocation->is_watched = false;
            g_ptr_array_remove_index_fast(shared->watched, i);
        }
    }
}

/* ---- Counting what the host can read ---- */

void guard_note_write(Device *device, const SimObject *object, size_t size, DeviceCall *log)
{
    Allocation *allocation = object ? allocation_of(device, object) : NULL;
    if (allocation && allocation->allocator == ALLOCATOR_MANAGED)
        allocation->unseen = MIN(allocation->unseen + size, object->size);
    else if (!allocation || allocation->allocator != ALLOCATOR_DEVICE)
        log->bytes_to_host += size;
}

void guard_prepare_work(Client *client)
{
    GPtrArray *on_host = client->shared.on_host;
    unwritten_take_from_host(client);
    for (guint i = 0; i < on_host->len; i++) {
        Allocation *allocation = on_host->pdata[i];
        memcpy(allocation->backing, allocation->view, allocation->object->size);
        allocation->is_on_host = false;
        guard_watch(allocation);
    }
    if (on_host->len)
        g_ptr_array_set_size(on_host, 0);
}

static void give_to_host(const Call *call, Allocation *allocation)
{
    memcpy(allocation->view, allocation->backing, allocation->object->size);
    allocation->is_on_host = true;
    g_ptr_array_add(call->client->shared.on_host, allocation);
    if (!allocation->unseen)
        return;
    DeviceCall *entry = log_entry_new(CALL_HOST_TOUCH, "a host access", call->at);
    entry->from = place_of(call->client, call->arguments->signal.address);
    entry->bytes_to_host = allocation->unseen;
    log_set_order(call->device, entry, &call->client->waited_for);
    log_add(call->device, entry);
    log_entry_release(entry);
    allocation->unseen = 0;
}

/* ---- Faults ---- */

/* Whether whoever has faulted comes after this use: a host function does by its place in a stream.
 */
static bool comes_after(const Call *call, const Use *use)
{
    const Client *client = call->client;
    return vector_has(&client->waited_for, use->ticket) ||
           (call_is_from_host_function(call) &&
            vector_has(&client->scheduler.host_function->after, use->ticket));
}

/* Work that may be unfinished, and that wrote, or else read, one of these bytes. */
static const Use *pending_use(const Call *call, const Allocation *allocation, ByteSet bytes,
                              bool writes)
{
    for (guint i = allocation->uses->len; i-- > 0 && !allocation->is_accused;) {
        const Use *use = allocation->uses->pdata[i];
        TouchKind kind = use->touch.kind;
        if (touch_writes(kind) == writes && kind != TOUCH_POLL && kind != TOUCH_SYSTEM_ATOMIC &&
            !comes_after(call, use) && byteset_first_common(&use->touch.bytes, &bytes) != NO_BYTE)
            return use;
    }
    return NULL;
}

static int protection_of(const Call *call, const Allocation *allocation, size_t page,
                         size_t page_size)
{
    ByteSet bytes = {page, page + page_size, NULL};
    if (pending_use(call, allocation, bytes, true))
        return PROT_NONE;
    return pending_use(call, allocation, bytes, false) ? PROT_READ : OPEN;
}

static const char *advice_on_waiting(const Client *client)
{
    if (client->has_queried)
        return "a query only asks, and returns at once: wait with cudaStreamSynchronize or "
               "cudaEventSynchronize, or ask until it says cudaSuccess";
    if (client->contexts->len > 1)
        return "wait first, with cudaStreamSynchronize for each stream: cudaDeviceSynchronize "
               "waits for the current device alone";
    return "wait first: cudaDeviceSynchronize, cudaStreamSynchronize or cudaEventSynchronize";
}

static void report_early_access(const Call *call, Allocation *allocation, const Use *use,
                                size_t offset, bool is_write)
{
    const SimObject *object = allocation->object;
    g_autofree char *work = use_describe(use);
    Finding *finding = finding_new(FINDING_STREAM_ORDER, call->at, advice_on_waiting(call->client),
                                   "the host %s byte %zu of %s, which the device may still be %s",
                                   is_write ? "writes" : "reads", offset, object->name,
                                   touch_writes(use->touch.kind) ? "writing" : "reading");
    finding->other = use->at;
    finding->note =
        g_strdup_printf("%s %s it, and the host has not waited", work, touch_verb(use->touch.kind));
    finding->subject = object->address;
    device_report(call->device, finding);
    allocation->is_accused = true;
}

/* Seeing a flag that a kernel raised is a way of waiting for it. */
static void learn_from_flag(Client *client, const Use *use)
{
    if (vector_has(&client->scheduler.finished, use->ticket))
        vector_add(&client->waited_for, use->ticket);
}

static void judge_access(const Call *call, Allocation *allocation, size_t offset, bool is_write)
{
    ByteSet byte = {offset, offset + 1, NULL};
    const Use *use = pending_use(call, allocation, byte, true);
    if (!use && is_write)
        use = pending_use(call, allocation, byte, false);
    if (use && use->touch.kind >= (use->has_fenced ? TOUCH_ATOMIC : TOUCH_SIGNAL))
        learn_from_flag(call->client, use);
    else if (use)
        report_early_access(call, allocation, use, offset, is_write);
}

void guard_serve_watched(Call *call)
{
    uint64_t address = call->arguments->watched.address;
    Allocation *registered = registered_allocation(call->client, address);
    if (registered)
        judge_access(call, registered, address - registered->host_address,
                     call->arguments->watched.is_write);
}

void guard_serve_fault(Call *call, Allocation *allocation)
{
    size_t offset = call->arguments->signal.address - allocation->object->address;
    bool is_write = call->arguments->signal.is_write;
    allocation->host_may_have_set = true;
    if (is_withheld(allocation))
        give_to_host(call, allocation);

    judge_access(call, allocation, offset, is_write);

    size_t page_size = page_round_up(1), page = offset / page_size * page_size, end;
    int protection = protection_of(call, allocation, page, page_size);
    bool suffices = protection == OPEN || (protection == PROT_READ && !is_write);
    if (call->arguments->signal.can_step && !suffices && call->client->shared.steps++ < MAX_STEPS) {
        call->results[0] = true;
        return;
    }
    size_t last = MIN(allocation->shared_size, page + MAX_PAGES_OPENED * page_size);
    for (end = page + page_size; suffices && end < last; end += page_size)
        if (protection_of(call, allocation, end, page_size) != protection)
            break;
    protect(allocation, page, end - page,
            suffices && call->arguments->signal.can_step ? protection : OPEN);
    allocation->guard = GUARD_AJAR;
}
