/* Calls that could not be inlined. Every function uses the same registers, so a call saves those
 * that its caller still needs, on a stack that each lane has to itself. */
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

/* Where the sizes of real frames are unknown, this many calls still overflow the default stack. */
enum { SURELY_TOO_DEEP = 4096, SMALLEST_FRAME = 8 };

typedef struct {
    uint64_t value;
    Taint taint;
} Saved;

typedef struct {
    const Op *call;
    const Routine *callee;
    size_t recursion_bytes; /* of a GPU's stack, taken by this call and those below it */
    uint32_t frame;         /* where the callee's local memory starts */
} Return;

struct CallStack {
    GArray *returns;
    GArray *saved;
    GArray *passing; /* of Saved: arguments or results on their way */
};

uint32_t calls_depth(const Warp *warp, uint32_t lane)
{
    return warp->calls ? warp->calls[lane].returns->len : 0;
}

void calls_free(Warp *warp)
{
    for (uint32_t lane = 0; warp->calls && lane < LANES; lane++) {
        g_array_unref(warp->calls[lane].returns);
        g_array_unref(warp->calls[lane].saved);
        g_array_unref(warp->calls[lane].passing);
    }
    g_clear_pointer(&warp->calls, g_free);
}

static CallStack *stack_of(Warp *warp, uint32_t lane)
{
    if (!warp->calls) {
        warp->calls = g_new(CallStack, LANES);
        for (uint32_t i = 0; i < LANES; i++)
            warp->calls[i] = (CallStack){g_array_new(FALSE, FALSE, sizeof(Return)),
                                         g_array_new(FALSE, FALSE, sizeof(Saved)),
                                         g_array_new(FALSE, FALSE, sizeof(Saved))};
    }
    return &warp->calls[lane];
}

static uint32_t frame_of(const Warp *warp, uint32_t lane)
{
    uint32_t depth = calls_depth(warp, lane);
    return depth ? g_array_index(warp->calls[lane].returns, Return, depth - 1).frame : 0;
}

static void save(Warp *warp, uint32_t lane, const ValueId *ids, uint32_t count, GArray *onto)
{
    uint32_t start = onto->len;
    g_array_set_size(onto, start + count);
    for (uint32_t i = 0; i < count; i++) {
        const Value *value = program_value(warp->block->program, ids[i]);
        g_array_index(onto, Saved, start + i) = (Saved){
            register_get(warp, value->at, value->wide, lane), taint_get(warp, value->at, lane)};
    }
}

static void restore(Warp *warp, uint32_t lane, const ValueId *ids, uint32_t count, GArray *from)
{
    count = MIN(count, from->len);
    uint32_t start = from->len - count;
    for (uint32_t i = 0; i < count; i++) {
        const Value *value = program_value(warp->block->program, ids[i]);
        const Saved *saved = &g_array_index(from, Saved, start + i);
        register_set(warp, value->at, value->wide, lane, saved->value);
        taint_set(warp, value->at, lane, saved->taint);
    }
    g_array_set_size(from, start);
}

static const Routine *routine_at(const Program *program, uint64_t address)
{
    for (guint i = 0; i < program->routines->len; i++) {
        const Routine *routine = program->routines->pdata[i];
        if (routine->function->address == address)
            return routine;
    }
    return NULL;
}

static void fail(Warp *warp, uint32_t lane, Finding *finding)
{
    warp_report(warp, 1U << lane, finding);
    warp_halt(warp, SIM_ILLEGAL_ADDRESS);
}

static void report_overflow(Warp *warp, const Op *op, uint32_t lane)
{
    fail(warp, lane,
         finding_new(FINDING_STACK_OVERFLOW, op->site->line,
                     "Check that the recursion ends. If it does, make it a loop, or ask for more "
                     "before the launch: cudaDeviceSetLimit(cudaLimitStackSize, bytes).",
                     "a thread's stack of %zu bytes overflows after %u nested calls",
                     warp->worker->run->stack_limit, calls_depth(warp, lane)));
}

/* The driver finds room for any chain of calls that ptxas can foresee, so only recursion counts. */
static size_t recursion_bytes(const GArray *returns, const Routine *callee)
{
    size_t below =
        returns->len ? g_array_index(returns, Return, returns->len - 1).recursion_bytes : 0;
    for (guint i = 0; i < returns->len; i++)
        if (g_array_index(returns, Return, i).callee == callee)
            return below + callee->stack_bytes;
    return below;
}

void run_call(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const CallSite *call = op->data;
    uint32_t first_argument = call->routine ? 0 : 1;
    const Op *targets[LANES];
    FOR_LANES_IN (lane, lanes->active) {
        const Routine *callee =
            call->routine ? call->routine
                          : routine_at(warp->block->program, operand_get(warp, op, 0, lane));
        if (!callee) {
            fail(warp, lane,
                 finding_new(FINDING_INVALID_POINTER, op->site->line,
                             "Take a __device__ function's address in device code, and build an "
                             "object with virtual functions on the device.",
                             "calls through a pointer that is not to a device function"));
            return;
        }
        targets[lane] = callee->entry;
        CallStack *stack = stack_of(warp, lane);
        size_t limit = warp->worker->run->stack_limit;
        Return back = {op, callee, recursion_bytes(stack->returns, callee),
                       frame_of(warp, lane) + call->frame_size};
        if (back.recursion_bytes > limit ||
            stack->returns->len >= MAX(SURELY_TOO_DEEP, limit / SMALLEST_FRAME)) {
            report_overflow(warp, op, lane);
            return;
        }
        g_array_append_val(stack->returns, back);
        save(warp, lane, call->saved->ids, call->saved->count, stack->saved);
        g_array_set_size(stack->passing, 0);
        save(warp, lane, op->values + first_argument, op->count - first_argument, stack->passing);
    }
    path_scatter(warp, targets, op->join);
    path_count_call(warp);
}

void run_return(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const Op *targets[LANES];
    FOR_LANES_IN (lane, lanes->active) {
        CallStack *stack = &warp->calls[lane];
        const Op *caller = g_array_index(stack->returns, Return, stack->returns->len - 1).call;
        const CallSite *call = caller->data;
        g_array_set_size(stack->returns, stack->returns->len - 1);
        save(warp, lane, op->values, op->count, stack->passing);
        restore(warp, lane, call->saved->ids, call->saved->count, stack->saved);
        targets[lane] = caller + 1;
    }
    path_scatter(warp, targets, NULL);
}

void run_receive(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active)
        restore(warp, lane, op->values, op->count, warp->calls[lane].passing);
}

void run_enter(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active) {
        size_t start = frame_of(warp, lane) + (size_t)op->offset;
        if (start + operands->mode > warp->worker->local_stride) {
            report_overflow(warp, op, lane);
            return;
        }
        region_undefine(&warp->local, (size_t)lane * warp->worker->local_stride + start,
                        operands->mode, ORIGIN_NONE);
    }
}

void run_frame_address(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, 0, lane,
                    operand_get(warp, op, 1, lane) | (uint64_t)frame_of(warp, lane)
                                                         << LOCAL_FRAME_SHIFT);
}

/* The last ALLOCA_WINDOW bytes of each lane's local memory are for this. */
void run_alloca(Lanes *lanes, const Operands *operands)
{
    enum { POINTER, NOW_TAKEN, SIZE, TAKEN };
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const Object *window = op->data;
    size_t stride = warp->worker->local_stride;
    size_t limit = warp->worker->run->stack_limit;
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t size = MIN(operand_get(warp, op, SIZE, lane), UINT32_MAX);
        uint64_t begin = MIN(operand_get(warp, op, TAKEN, lane), UINT32_MAX);
        uint64_t end = align_up(begin, operands->mode) + align_up(size, operands->mode);
        if (end > limit) {
            fail(warp, lane,
                 finding_new(FINDING_STACK_OVERFLOW, op->site->line,
                             "Take less, or ask for more before the launch: "
                             "cudaDeviceSetLimit(cudaLimitStackSize, bytes).",
                             "alloca takes %" PRIu64 " bytes in all, of a thread's stack of %zu",
                             end, limit));
            return;
        }
        size_t frame = stride - 2 * (size_t)ALLOCA_WINDOW + end;
        if (end > ALLOCA_WINDOW || frame << LOCAL_FRAME_SHIFT & ~LOCAL_FRAME_MASK) {
            warp_unsupported(warp, op, "more than 128 KiB from alloca in one thread");
            return;
        }
        region_undefine(&warp->local, (lane + 1) * stride - ALLOCA_WINDOW + begin, end - begin,
                        ORIGIN_NONE);
        operand_set(warp, op, POINTER, lane,
                    (window->base.address | frame << LOCAL_FRAME_SHIFT) + ALLOCA_WINDOW -
                        align_up(size, operands->mode));
        operand_set(warp, op, NOW_TAKEN, lane, end);
    }
}
