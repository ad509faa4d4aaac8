/* A kernel that polls memory for ever. The host stands still during a launch, so this is a hang
 * only if nothing was going to change that memory. The host runs on until that is known. */
#include "device/state.h"

#include <string.h>

typedef struct {
    const Block *block;
    size_t offset, size;
    uint8_t bytes[];
} Polled;

void stall_note_poll(Device *device, const Block *block, ByteSet range)
{
    Stall *stall = &device->stall;
    if (!stall->polled)
        stall->polled = g_ptr_array_new_with_free_func(g_free);
    /* Registered memory is out of sight. */
    stall->is_excused |= block->allocator == ALLOCATOR_REGISTERED;
    if (!block->view)
        return;
    size_t size = range.end - range.begin;
    Polled *polled = g_malloc(sizeof *polled + size);
    *polled = (Polled){block, range.begin, size};
    memcpy(polled->bytes, block->view + range.begin, size);
    g_ptr_array_add(stall->polled, polled);
    stall->is_excused |= lines_imports(device->lines, "pthread_create") ||
                         lines_imports(device->lines, "_ZNSt6thread*") ||
                         lines_imports(device->lines, "GOMP_*");
}

bool stall_begin(Device *device, Moment moment)
{
    Stall *stall = &device->stall;
    GPtrArray *findings = sim_findings(device->sim)->items;
    Finding *last = findings->len ? findings->pdata[findings->len - 1] : NULL;
    if (!stall->polled || !last || last->kind != FINDING_HANG)
        return false;
    stall->hang = last;
    stall->moment = moment;
    if (last->is_timeout)
        stall_end(device);
    return true;
}

void stall_meet_work(Device *device, const Clock *clock)
{
    if (!clock_has_seen(clock, device->stall.moment)) {
        device->stall.is_excused = true;
        stall_end(device);
    }
}

void stall_end(Device *device)
{
    Stall *stall = &device->stall;
    Finding *hang = g_steal_pointer(&stall->hang);
    if (!hang)
        return;
    for (guint i = 0; i < stall->polled->len; i++) {
        const Polled *polled = stall->polled->pdata[i];
        const uint8_t *view = polled->block->view;
        stall->is_excused |=
            view && memcmp(view + polled->offset, polled->bytes, polled->size) != 0;
    }
    if (stall->is_excused) {
        hang->kind = FINDING_UNSUPPORTED;
        hang->is_timeout = false;
        hang->fix = "run this program on a GPU";
        g_free(hang->message);
        hang->message = g_strdup("the simulator lacks a way for a running kernel to wait for the "
                                 "host or for later work");
    }
    device_stop(device, stall->is_excused ? DEVICE_UNSUPPORTED : DEVICE_HUNG);
}
