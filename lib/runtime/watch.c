/* Watches what the host does with memory that cannot simply be closed to it: a buffer that shares
 * its pages with other things, or one of which only some values are bad.
 *
 * The host is stepped, one instruction at a time, for a while after the call that began a watch.
 * Pages that are wholly the buffer's are closed as a tripwire, which starts the stepping again
 * however much later the host gets there. Memory that nothing wrote holds poison, so a use is an
 * instruction that computes with that value, wherever it has been copied to meanwhile. */
#include "runtime/instruction.h"
#include "runtime/standin.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MAX_WATCHES = 32,
    STEPS_IN_ALL = 200000, /* a step takes some microseconds */
    WIDENED_FOR = 12,      /* steps, in which a byte of poison is followed in its register */
};

typedef struct {
    WatchKind kind;
    uint64_t begin, end;
    uint32_t poison, steps;
    uint64_t wire_begin, wire_end;
    atomic_bool is_on, is_wired;
} Watch;

static Watch watches[MAX_WATCHES];
static atomic_uint watch_count;
static atomic_int steps_in_all = STEPS_IN_ALL;
static _Thread_local uint32_t steps_left;
static _Thread_local struct {
    const Watch *watch;
    int reg, steps_left;
    uint8_t byte;
} widened;
_Thread_local int watch_is_blind;

#define FOR_WATCHES(watch) \
    for (Watch *watch = watches; watch < watches + MIN(watch_count, MAX_WATCHES); watch++)

/* ---- Tripwires ---- */

static void cut_wire(Watch *watch)
{
    if (atomic_exchange(&watch->is_wired, false))
        mprotect(POINTER(watch->wire_begin), watch->wire_end - watch->wire_begin,
                 PROT_READ | PROT_WRITE);
}

void watch_cut_wires(uint64_t address, size_t size)
{
    FOR_WATCHES (watch)
        if (address < watch->wire_end && watch->wire_begin < address + size)
            cut_wire(watch);
}

/* The whole pages of the range; or else the one before it, which a loop would reach first. */
static void lay_wire(Watch *watch, uint64_t buffer)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t begin = (watch->begin + page - 1) / page * page, end = watch->end / page * page;
    if (begin >= end && watch->kind == WATCH_POISON)
        begin = end - page;
    if (begin >= end || begin < buffer || !host_owns_pages(buffer))
        return;
    watch_cut_wires(begin, end - begin);
    watch->wire_begin = begin;
    watch->wire_end = end;
    watch->is_wired = true;
    mprotect(POINTER(begin), end - begin, watch->kind == WATCH_BEING_READ ? PROT_READ : PROT_NONE);
}

void watch_begin(const uint64_t values[RESULT_COUNT])
{
    if (steps_in_all <= 0 || !signals_are_ours())
        return;
    Watch *watch = watches;
    while (watch < watches + MIN(watch_count, MAX_WATCHES) && watch->is_on)
        watch++;
    if (watch == watches + MIN(watch_count, MAX_WATCHES))
        watch = &watches[watch_count++ % MAX_WATCHES];
    cut_wire(watch);
    *watch = (Watch){values[0],
                     values[1],
                     values[2],
                     .poison = (uint32_t)values[4],
                     .steps = (uint32_t)values[5],
                     .is_on = true};
    lay_wire(watch, values[3]);
    steps_left = MAX(steps_left, watch->steps);
}

void watch_end_pending(void)
{
    bool has_poison = false;
    FOR_WATCHES (watch) {
        has_poison |= watch->kind == WATCH_POISON && watch->is_on;
        if (watch->kind != WATCH_POISON) {
            watch->is_on = false;
            cut_wire(watch);
        }
    }
    steps_left = has_poison ? steps_left : 0;
}

void watch_resume(void)
{
    if (steps_left > 0 && !channel_is_busy() && signals_are_ours())
        start_stepping();
}

/* ---- Looking at an instruction ---- */

static void report(const Watch *seen, const ucontext_t *context, uint64_t address, bool is_write)
{
    uint32_t frames[MAX_FRAMES], poison = seen->poison;
    FOR_WATCHES (watch) {
        if (watch->poison == poison) {
            watch->is_on = false;
            cut_wire(watch);
        }
    }
    capture_frames(frames, program_counter(context));
    Forwarded *call = CALL(REQUEST_WATCHED, .watched = {poison, address, is_write});
    call->frames = frames;
    forward(call);
}

/* The instruction may be about to fault on it. */
static uint64_t peek(uint64_t address, size_t size)
{
    uint64_t bits = 0;
    process_vm_readv(getpid(), &(struct iovec){&bits, size}, 1,
                     &(struct iovec){POINTER(address), size}, 1, 0);
    return bits;
}

static bool is_poison(const Watch *watch, Input input)
{
    uint32_t high = (uint32_t)(input.bits >> 32);
    return input.size >= 4 && (uint32_t)input.bits == watch->poison &&
           (input.size == 4 || high == watch->poison || high == 0 || high == UINT32_MAX);
}

static bool holds(const Watch *watch, uint64_t address)
{
    return address >= watch->begin && address < watch->end;
}

static bool is_in_poison(const Watch *watch, uint64_t address)
{
    return holds(watch, address) &&
           peek(address - (address - watch->begin) % 4, 4) == watch->poison;
}

static bool uses_poison(const Watch *watch, const Instruction *instruction, Input in_memory)
{
    for (uint32_t i = 0; i < instruction->input_count; i++) {
        Input input = instruction->inputs[i];
        if (is_poison(watch, input) ||
            (widened.steps_left > 0 && widened.watch == watch && input.reg == widened.reg &&
             (uint8_t)input.bits == widened.byte))
            return true;
    }
    if (instruction->widens_into != NO_REGISTER && is_in_poison(watch, instruction->address))
        widened = (__typeof__(widened)){watch, instruction->widens_into, WIDENED_FOR,
                                        (uint8_t)peek(instruction->address, 1)};
    return in_memory.size >= 4 ? is_poison(watch, in_memory)
                               : in_memory.size && is_in_poison(watch, instruction->address);
}

static bool is_too_early(const Watch *watch, uint64_t address, bool is_write)
{
    return holds(watch, address) &&
           (watch->kind == WATCH_BEING_WRITTEN || (watch->kind == WATCH_BEING_READ && is_write));
}

bool watch_step(const ucontext_t *context)
{
    if (steps_left == 0 || channel_is_busy())
        return false;
    host_clock_skip();
    Instruction instruction = instruction_at(context);
    Input in_memory = {.size = instruction.memory_input_size};
    if (in_memory.size >= 4)
        in_memory.bits = peek(instruction.address, in_memory.size);
    bool has_any = false;
    widened.steps_left--;
    FOR_WATCHES (watch) {
        if (watch->is_on && !watch_is_blind &&
            (watch->kind == WATCH_POISON
                 ? uses_poison(watch, &instruction, in_memory)
                 : is_too_early(watch, instruction.address, instruction.stores)))
            report(watch, context, instruction.address, instruction.stores);
        has_any |= watch->is_on;
    }
    steps_left = has_any && !instruction.is_risky && --steps_in_all > 0 ? steps_left - 1 : 0;
    return steps_left > 0;
}

bool watch_takes_fault(ucontext_t *context, uint64_t address)
{
    static _Thread_local uint64_t retried;
    bool is_write = fault_is_write(context), was_wired = false;
    FOR_WATCHES (watch) {
        bool is_here = address >= watch->wire_begin && address < watch->wire_end;
        was_wired |= is_here;
        if (!is_here || !watch->is_wired)
            continue;
        cut_wire(watch);
        if (channel_is_busy() || watch_is_blind || !watch->is_on)
            return true;
        if (is_too_early(watch, address, is_write)) {
            report(watch, context, address, is_write);
        } else if (signals_can_step(&context->uc_sigmask)) {
            host_clock_leave(host_clock_enter(), false);
            steps_left = MAX(steps_left, is_write ? 1 : watch->steps);
            set_stepping(context, watch_step(context));
        }
        return true;
    }
    /* Another thread may have cut the wire since this one tripped. */
    bool is_new = was_wired && retried != address;
    retried = address;
    return is_new;
}
