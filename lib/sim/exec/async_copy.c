/* cp.async. The bytes move at once, but count as undefined until their thread has waited for
 * them, so using them sooner is a finding whatever the timing would have been. */
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { TO, FROM, BYTES_READ };

static const char wait_fix[] = "Commit the copies, wait for their group (cp.async.wait_group, "
                               "__pipeline_wait_prior), and then "
                               "__syncthreads() if other threads read them.";

typedef struct {
    const Op *op;
    Place place;
    uint32_t groups[LANES];
    uint8_t bytes[LANES * 16];
    Payload *undefined; /* NULL unless the source held something undefined or dyed */
} Copy;

static void copy_clear(void *copy)
{
    g_free(((Copy *)copy)->undefined);
}

void async_copies_free(Warp *warp)
{
    g_clear_pointer(&warp->copies, g_array_unref);
}

static Origin in_flight(Warp *warp, const Op *op)
{
    Origin origin = origin_find(warp->worker, op->site, (uintptr_t)wait_fix);
    return origin ? origin
                  : origin_add(warp->worker, op->site, (uintptr_t)wait_fix,
                               finding_new(FINDING_RACE, op->site->line, wait_fix, "in flight"));
}

Origin async_copy_blame_read(Warp *warp, const Op *op, uint32_t lane, Origin origin)
{
    const Finding *copy = origin_finding(warp->worker, origin);
    if (!copy || copy->fix != wait_fix || copy->note)
        return origin;
    Origin read = origin_find(warp->worker, op->site, (uintptr_t)copy);
    if (!read) {
        Finding *finding =
            finding_new(FINDING_RACE, op->site->line, wait_fix,
                        "reads shared memory before waiting for the cp.async that fills it");
        finding->other = copy->at;
        finding->note = g_strdup("the copy starts here, and may still be in flight");
        finding->subject = (uintptr_t)wait_fix;
        read = origin_add(warp->worker, op->site, (uintptr_t)copy,
                          warp_blame(warp, 1U << lane, finding));
    }
    return read | ORIGIN_COMPUTED;
}

/* Bytes past those that a lane asks for are zero, and are not read. */
static void read_source(Warp *warp, const Op *op, Payload *payload)
{
    uint64_t from[LANES] = {0};
    LaneMask whole = 0;
    LaneMask partial = 0;
    FOR_LANES_IN (lane, warp->lanes.active) {
        uint64_t count = operand_get(warp, op, BYTES_READ, lane);
        whole |= (LaneMask)(count >= op->element) << lane;
        partial |= (LaneMask)(count && count < op->element) << lane;
    }
    FOR_LANES_IN (lane, whole | partial)
        from[lane] = operand_get(warp, op, FROM, lane) + op->operands.mode;
    payload->size = op->element;
    access_load(warp, op, PTX_GLOBAL, from, whole, payload);
    FOR_LANES_IN (lane, partial) {
        Payload byte;
        byte.size = 1;
        for (uint32_t i = 0; i < operand_get(warp, op, BYTES_READ, lane); i++, from[lane]++) {
            Taint taint;
            access_load(warp, op, PTX_GLOBAL, from, 1U << lane, &byte);
            uint64_t value = payload_get(&byte, lane, 0, 1, &taint);
            payload_set(payload, lane, i, 1, value, taint);
        }
    }
    FOR_LANES_IN (lane, warp->dyed) {
        payload->undefined |= 1U << lane;
        for (uint32_t i = 0; i < payload->size; i++)
            payload->origins[lane * payload->size + i] = ORIGIN_DYE;
    }
}

void run_async_copy(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Payload payload;
    read_source(warp, op, &payload);
    uint64_t to[LANES];
    access_addresses(warp, op, TO, to);
    bool tracks_undefined = warp->worker->sim->tracks_undefined;
    if (!tracks_undefined && warp->worker->observers.count == 0) {
        access_store(warp, op, PTX_SHARED, to, lanes->active, &payload);
        return;
    }
    if (!warp->copies) {
        warp->copies = g_array_new(FALSE, FALSE, sizeof(Copy));
        g_array_set_clear_func(warp->copies, copy_clear);
    }
    Origin origin = tracks_undefined ? in_flight(warp, op) : 0;
    size_t size = op->element;
    Request request = {op, SIM_STORE, PTX_SHARED, to, op->element, lanes->active, false};
    Copy copy = {.op = op};
    while (request_next(warp, &request, &copy.place)) {
        const Place *place = &copy.place;
        place_announce(warp, op, place, SIM_STORE, op->element, payload.bytes);
        FOR_LANES_IN (lane, place->lanes) {
            memcpy(place->region->bytes + place->offsets[lane], payload.bytes + lane * size, size);
            region_undefine(place->region, place->offsets[lane], size, origin);
        }
        memcpy(copy.groups, warp->groups, sizeof copy.groups);
        memcpy(copy.bytes, payload.bytes, LANES * size);
        copy.undefined = payload.undefined ? g_memdup2(&payload, sizeof payload) : NULL;
        g_array_append_val(warp->copies, copy);
    }
}

void run_async_commit(Lanes *lanes, const Operands *operands)
{
    (void)operands;
    FOR_LANES_IN (lane, lanes->active)
        WARP_OF(lanes)->groups[lane]++;
}

static void land(Warp *warp, const Copy *copy, LaneMask lanes)
{
    Place place = copy->place;
    place.lanes = lanes;
    SimAccess access =
        place_access(warp, copy->op, &place, SIM_STORE, copy->op->element, copy->bytes);
    NOTIFY(&warp->worker->observers, landed, &access);
    if (warp->worker->sim->tracks_undefined)
        place_define(warp, &place, copy->op->element);
    FOR_LANES_IN (lane, copy->undefined ? lanes : 0)
        place_write(warp, copy->op, &place, lane, copy->undefined);
}

void async_copies_land(Warp *warp, LaneMask lanes, int64_t groups_left)
{
    for (guint i = 0; warp->copies && i < warp->copies->len;) {
        Copy *copy = &g_array_index(warp->copies, Copy, i);
        LaneMask due = 0;
        FOR_LANES_IN (lane, lanes & copy->place.lanes)
            due |= (LaneMask)(warp->groups[lane] - copy->groups[lane] > groups_left) << lane;
        if (due)
            land(warp, copy, due);
        if (copy->place.lanes &= ~due)
            i++;
        else
            g_array_remove_index(warp->copies, i);
    }
}

void run_async_wait(Lanes *lanes, const Operands *operands)
{
    async_copies_land(WARP_OF(lanes), lanes->active, (int64_t)operands->mode);
}
