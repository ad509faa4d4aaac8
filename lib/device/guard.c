/* The host's own accesses. Pinned or managed memory that unfinished work has touched is closed to
 * the child, so each access faults and comes here. It is a finding if it meets that work's bytes;
 * otherwise as many pages are opened as can be. */
#include "device/state.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAX_STEPS = 100000,      /* accesses let through one at a time; then such pages are opened */
    MAX_PAGES_OPENED = 1024, /* at once */
    OPEN = PROT_READ | PROT_WRITE,
};

static void protect(Device *device, const Block *block, size_t offset, size_t size, int protection)
{
    uint64_t address = block->object->address + offset;
    child_notify(device, &(Notice){NOTICE_PROTECT, .values = {address, size, protection}}, -1);
}

void guard_watch(Device *device, Block *block)
{
    if (!block->view)
        return;
    if (!block->is_watched)
        g_ptr_array_add(device->watched, block);
    block->is_watched = true;
    block->needs_closing = true;
}

void guard_restart(Device *device)
{
    for (guint i = 0; i < device->watched->len; i++)
        ((Block *)device->watched->pdata[i])->needs_closing = true;
    guard_settle(device);
}

static bool is_withheld(const Block *block)
{
    return block->backing && !block->is_on_host;
}

void guard_settle(Device *device)
{
    for (guint i = device->watched->len; i-- > 0;) {
        Block *block = device->watched->pdata[i];
        bool was_used = block->uses->len > 0 || block->guard != GUARD_OPEN;
        hazards_prune(device, block);
        bool is_free = (block->uses->len == 0 || block->is_accused) && !is_withheld(block);
        Guard wanted = is_free ? GUARD_OPEN : block->needs_closing ? GUARD_CLOSED : block->guard;
        if (is_free && was_used)
            unset_end(device, block);
        if (wanted != block->guard)
            protect(device, block, 0, block->shared_size, is_free ? OPEN : PROT_NONE);
        block->guard = wanted;
        block->needs_closing = false;
        if (is_free) {
            block->is_watched = false;
            g_ptr_array_remove_index_fast(device->watched, i);
        }
    }
}

/* ---- Counting what the host can read ---- */

void guard_note_write(Device *device, const SimObject *object, size_t size, DeviceCall *log)
{
    Block *block = object ? block_of(device, object) : NULL;
    if (block && block->allocator == ALLOCATOR_MANAGED)
        block->unseen = MIN(block->unseen + size, object->size);
    else if (!block || block->allocator != ALLOCATOR_DEVICE)
        log->bytes_to_host += size;
}

void guard_take_from_host(Device *device)
{
    for (guint i = 0; i < device->on_host->len; i++) {
        Block *block = device->on_host->pdata[i];
        memcpy(block->backing, block->view, block->object->size);
        block->is_on_host = false;
        guard_watch(device, block);
    }
    g_ptr_array_set_size(device->on_host, 0);
}

static void give_to_host(Device *device, const Call *call, Block *block)
{
    memcpy(block->view, block->backing, block->object->size);
    block->is_on_host = true;
    g_ptr_array_add(device->on_host, block);
    DeviceCall entry = {CALL_HOST_TOUCH, "a host access", call->log.at,
                        .from = place_of(device, call->arguments->signal.address),
                        .bytes_to_host = block->unseen};
    if (block->unseen)
        device_add_log(device, &entry, &device->host);
    block->unseen = 0;
}

/* ---- Faults ---- */

/* Unfinished work that wrote, or else read, one of these bytes. */
static const Use *pending_use(const Device *device, const Block *block, ByteSet bytes, bool writes)
{
    const Clock *seen = device->callback ? device->callback->clock : &device->host;
    for (guint i = block->uses->len; i-- > 0 && !block->is_accused;) {
        const Use *use = block->uses->pdata[i];
        if (touch_writes(use->touch.kind) == writes && use->touch.kind != TOUCH_POLL &&
            !clock_has_seen(seen, use->moment) &&
            byteset_first_common(&use->touch.bytes, &bytes) != NO_BYTE)
            return use;
    }
    return NULL;
}

static int protection_of(const Device *device, const Block *block, size_t page, size_t page_size)
{
    ByteSet bytes = {page, page + page_size, NULL};
    if (pending_use(device, block, bytes, true))
        return PROT_NONE;
    return pending_use(device, block, bytes, false) ? PROT_READ : OPEN;
}

static void report_early_access(Device *device, const Call *call, Block *block, const Use *use)
{
    const SimObject *object = block->object;
    g_autofree char *work = use_describe(use);
    Finding *finding = finding_new(
        FINDING_STREAM_ORDER, call->log.at,
        "wait first: cudaDeviceSynchronize, cudaStreamSynchronize or cudaEventSynchronize",
        "the host %s byte %" PRIu64 " of %s, which the device may still be %s",
        call->arguments->signal.is_write ? "writes" : "reads",
        call->arguments->signal.address - object->address, object->name,
        touch_writes(use->touch.kind) ? "writing" : "reading");
    finding->other = use->at;
    finding->note =
        g_strdup_printf("%s %s it, and the host has not waited", work, touch_verb(use->touch.kind));
    finding->subject = object->address;
    findings_add(sim_findings(device->sim), finding);
    block->is_accused = true;
}

void guard_serve_fault(Device *device, Call *call, Block *block)
{
    size_t offset = call->arguments->signal.address - block->object->address;
    bool is_write = call->arguments->signal.is_write;
    unset_end(device, block);
    if (is_withheld(block))
        give_to_host(device, call, block);

    ByteSet byte = {offset, offset + 1, NULL};
    const Use *use = pending_use(device, block, byte, true);
    if (!use && is_write)
        use = pending_use(device, block, byte, false);
    /* Seeing a flag that a kernel raised is a way of waiting for it. */
    if (use && use->touch.kind >= (use->has_fenced ? TOUCH_ATOMIC : TOUCH_SIGNAL))
        clock_advance(&device->host, use->moment);
    else if (use)
        report_early_access(device, call, block, use);

    size_t page_size = page_round_up(1), page = offset / page_size * page_size, end;
    int protection = protection_of(device, block, page, page_size);
    bool suffices = protection == OPEN || (protection == PROT_READ && !is_write);
    if (call->arguments->signal.can_step && !suffices && device->steps++ < MAX_STEPS) {
        call->results[0] = true;
        return;
    }
    size_t last = MIN(block->shared_size, page + MAX_PAGES_OPENED * page_size);
    for (end = page + page_size; suffices && end < last; end += page_size)
        if (protection_of(device, block, end, page_size) != protection)
            break;
    protect(device, block, page, end - page,
            suffices && call->arguments->signal.can_step ? protection : OPEN);
    block->guard = GUARD_AJAR;
}
