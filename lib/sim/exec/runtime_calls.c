#include "sim/exec/runtime_calls.h"

#include "sim/exec/heap.h"

#include <string.h>

/* In instructions, so that a kernel which launches for ever ends as soon as another would. */
enum { CALL_COST = 500 };

/* Each Handover has a stretch of addresses in this window, where no object lies. */
#define HANDOVER_WINDOW UINT64_C(0x1d0000000000)
enum { HANDOVER_SHIFT = 28, MOST_HANDOVERS = 4096 };

/* A launch that has passed a pointer to its own shared or local memory. */
typedef struct {
    const SimSite *site;
    const Object *object;
} Handover;

struct RuntimeCalls {
    SimRuntime *runtime;
    void *data;
    GArray *handovers;
};

void sim_set_runtime(Sim *sim, SimRuntime *runtime, void *data)
{
    sim->runtime_calls = g_new(RuntimeCalls, 1);
    *sim->runtime_calls =
        (RuntimeCalls){runtime, data, g_array_new(false, false, sizeof(Handover))};
}

void runtime_calls_free(RuntimeCalls *calls)
{
    if (calls)
        g_array_unref(calls->handovers);
    g_free(calls);
}

const char *runtime_call_name(const char *function)
{
    static const char prefix[] = "__cudaCDP2";
    return g_str_has_prefix(function, prefix) ? function + strlen(prefix) : NULL;
}

bool sim_kernel_calls_runtime(SimKernel *kernel)
{
    return kernel_program(kernel)->calls_runtime;
}

size_t sim_heap_limit(const Sim *sim, uint32_t gpu)
{
    return sim->limits[gpu].heap;
}

size_t sim_stack_limit(const Sim *sim, uint32_t gpu)
{
    return sim->limits[gpu].stack;
}

SimObject *sim_allocate_unobserved(Sim *sim, size_t size, const char *name)
{
    Object *object = memory_allocate_small(sim, size, name);
    if (object) {
        object->base.space = PTX_PARAM;
        region_define(&object->region, 0, size, false);
    }
    return (SimObject *)object;
}

void run_runtime_call(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const Sim *sim = warp->worker->sim;
    const RuntimeCalls *calls = sim->runtime_calls;
    if (!calls && !sim->stage) {
        warp_unsupported(warp, op, "calls of the runtime from a kernel");
        return;
    }
    FOR_LANES_ORDERED (lane, lanes->active, warp->worker->lane_order) {
        SimRuntimeCall call = {op->data, op->site, &warp->base, lane, sim->first_dry_object != 0,
                               .op = op};
        for (uint32_t i = 1; i < MIN(op_operand_count(op), SIM_MOST_ARGUMENTS + 1); i++)
            call.arguments[i - 1] = operand_get(warp, op, i, lane);
        bool is_answered = calls && !warp->worker->ended;
        operand_set(warp, op, 0, lane, is_answered ? calls->runtime(&call, calls->data) : 0);
        warp->worker->executed += is_answered ? CALL_COST : 0;
    }
}

/* ---- During a call ---- */

static Warp *warp_of(const SimRuntimeCall *call)
{
    return (Warp *)call->warp;
}

void sim_call_read(const SimRuntimeCall *call, uint64_t address, void *to, size_t size)
{
    uint64_t addresses[LANES] = {0};
    Payload payload;
    payload.size = sizeof(uint32_t);
    for (size_t done = 0; done < size; done += payload.size) {
        addresses[call->lane] = address + done;
        access_load(warp_of(call), call->op, PTX_GENERIC, addresses, 1U << call->lane, &payload);
        memcpy((char *)to + done, payload.bytes + (size_t)call->lane * payload.size, payload.size);
    }
}

void sim_call_write(const SimRuntimeCall *call, uint64_t address, const void *from, size_t size)
{
    uint64_t addresses[LANES] = {0};
    Payload payload = {.size = sizeof(uint32_t)};
    for (size_t done = 0; done < size; done += payload.size) {
        addresses[call->lane] = address + done;
        memcpy(payload.bytes + (size_t)call->lane * payload.size, (const char *)from + done,
               payload.size);
        access_store(warp_of(call), call->op, PTX_GENERIC, addresses, 1U << call->lane, &payload);
    }
}

uint64_t sim_call_malloc(const SimRuntimeCall *call, size_t size)
{
    return heap_allocate(warp_of(call), call->op, size);
}

void sim_call_free(const SimRuntimeCall *call, uint64_t address)
{
    heap_free(warp_of(call), call->op, call->lane, address);
}

void sim_call_unsupported(const SimRuntimeCall *call, const char *what)
{
    warp_unsupported(warp_of(call), call->op, what);
}

/* ---- Pointers that a child cannot follow ---- */

static guint handover_number(GArray *handovers, Handover wanted)
{
    for (guint i = 0; i < handovers->len; i++)
        if (memcmp(&g_array_index(handovers, Handover, i), &wanted, sizeof wanted) == 0)
            return i;
    return g_array_append_val(handovers, wanted)->len - 1;
}

void sim_call_hand_over(const SimRuntimeCall *call, void *params, size_t size)
{
    Warp *warp = warp_of(call);
    GArray *handovers = warp->worker->sim->runtime_calls->handovers;
    uint64_t word, base;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        Place place;
        memcpy(&word, (char *)params + at, sizeof word);
        if (!(is_shared_address(word) || is_local_address(word)) ||
            !place_near(warp, word, &place, &base) || word - base > place.object->base.size ||
            handovers->len == MOST_HANDOVERS)
            continue;
        uint64_t number = handover_number(handovers, (Handover){call->site, place.object});
        word += HANDOVER_WINDOW + (number << HANDOVER_SHIFT) + (1U << (HANDOVER_SHIFT - 1)) - base;
        memcpy((char *)params + at, &word, sizeof word);
    }
}

Finding *describe_parents_address(const Warp *warp, const AccessRequest *request, uint64_t address)
{
    const RuntimeCalls *calls = warp->worker->sim->runtime_calls;
    uint64_t number = (address - HANDOVER_WINDOW) >> HANDOVER_SHIFT;
    if (!calls || number >= calls->handovers->len)
        return NULL;
    Handover handover = g_array_index(calls->handovers, Handover, number);
    const SimObject *object = &handover.object->base;
    Finding *finding = finding_new(
        FINDING_INVALID_POINTER, handover.site->line,
        "A child cannot reach its parent's shared or local memory. Pass the values themselves, or "
        "put them in global memory first.",
        "gives a child a pointer to %s, which is in %s memory", object->name,
        object->space == PTX_SHARED ? "shared" : "local");
    finding->other = request->op->site->line;
    finding->note = g_strdup_printf("the child %s through it here", access_verb(request->kind));
    return finding;
}
