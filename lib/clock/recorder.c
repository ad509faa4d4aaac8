#include "clock/recorder.h"

#include "observers/cost.h"
#include "sim/rehearsal/rehearsal.h"

#include <string.h>

enum {
    REMEMBERED_LINES = 1 << 15,
    REMEMBERED_PLACES = 1 << 12,
    WARPS = GPU_MAX_THREADS_PER_BLOCK / LANES,
    SECTORS_IN_LINE = LINE_BYTES / SECTOR_BYTES,
    MOST_WINDOWS = 8,
    TAGS_IN_A_CYCLE = 4,
    CONSTANT_PASS_CYCLES = 2,
    CONSTANT_MISS_CYCLES = 6,
    CONSTANT_CACHE_BYTES = 2048,
    SWAP_LOOP_CYCLES = 4,     /* floats in shared memory are added by compare-and-swap... */
    SWAP_RETRY_CYCLES = 14,   /* ...and lanes with one address take turns */
    REMOTE_ATOMIC_CYCLES = 3, /* for each lane, in another block's shared memory */
};

/* A line that this block has used. Warps run one after another here and side by side on a GPU, so
 * time is counted for each warp, in the lines that were new to it. */
typedef struct {
    uint64_t line;
    double time;
    uint32_t rehearsal;
    uint8_t sectors, warp;
} Cached;

typedef struct {
    double now;
    uint32_t depth;
    struct {
        double repeats, began;
    } windows[MOST_WINDOWS]; /* of the loops that it is being hurried through */
} WarpTime;

/* How much the blocks so far have written to one place. */
typedef struct {
    uint64_t place;
    double before, now; /* in earlier blocks, and in this one */
    uint32_t rehearsal;
} Tally;

typedef struct {
    Tally tallies[REMEMBERED_PLACES];
    double before, now, pairs, meetings;
} Crowd;

struct Recorder {
    SimObserver observer;
    RecorderSetting setting;
    uint32_t rehearsal, first_rehearsal;
    Work *work;
    GArray *events;
    Event event; /* of the step that is under way */
    WarpTime times[WARPS];
    double new_to_warps, new_to_blocks; /* lines, in this launch: warps may share them */
    Cached cached[REMEMBERED_LINES];
    Crowd slices[SIM_UPDATE + 1], sectors;
};

/* A request, by the lines that it touches. */
typedef struct {
    uint32_t count;
    uint64_t lines[LANES];
    uint8_t sectors[LANES];
} Lines;

static uint32_t slot_of(uint64_t key, uint32_t slots)
{
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % slots;
}

static uint32_t sector_count(uint8_t sectors)
{
    return (uint32_t)(UINT64_C(0x4332322132212110) >> 4 * sectors & 15);
}

static void add_address(Lines *lines, uint64_t address)
{
    uint32_t at = lines->count;
    while (at > 0 && lines->lines[at - 1] != address / LINE_BYTES)
        at--;
    if (!at) {
        lines->lines[lines->count] = address / LINE_BYTES;
        lines->sectors[lines->count] = 0;
        at = ++lines->count;
    }
    lines->sectors[at - 1] |= (uint8_t)(1U << address / SECTOR_BYTES % SECTORS_IN_LINE);
}

static void add_flow(Flow *flow, uint8_t sectors, double times)
{
    flow->lines += sectors ? times : 0;
    flow->bursts += times * (!!(sectors & 3) + !!(sectors & 12));
    flow->sectors += times * sector_count(sectors);
}

/* Rows and columns have one or two distances between neighbouring lanes. */
static bool has_no_pattern(const SimAccess *access)
{
    uint32_t steps[2] = {0}, known = 0, strays = 0, last = 0;
    bool is_first = true;
    FOR_LANES_IN (lane, access->lanes) {
        uint32_t step = access->offsets[lane] - last;
        last = access->offsets[lane];
        if (is_first || (known > 0 && step == steps[0]) || (known > 1 && step == steps[1]))
            is_first = false;
        else if (known < 2)
            steps[known++] = step;
        else
            strays++;
    }
    return strays > LANES / 4;
}

/* ---- Crowding ---- */

static void crowd_add(const Recorder *recorder, Crowd *crowd, uint64_t place, double amount)
{
    Tally *tally = &crowd->tallies[slot_of(place, REMEMBERED_PLACES)];
    if (tally->place != place || tally->rehearsal < recorder->first_rehearsal)
        *tally = (Tally){.place = place, .rehearsal = recorder->rehearsal};
    if (tally->rehearsal != recorder->rehearsal)
        *tally = (Tally){place, tally->before + tally->now, 0, recorder->rehearsal};
    tally->now += amount;
    crowd->now += amount;
    crowd->meetings += amount * tally->before;
    crowd->pairs += amount * crowd->before;
}

static void crowd_next_block(Crowd *crowd, bool is_first)
{
    crowd->before = is_first ? 0 : crowd->before + crowd->now;
    crowd->now = 0;
    if (is_first)
        crowd->pairs = crowd->meetings = 0;
}

static double chance_of_meeting(const Crowd *crowd)
{
    return crowd->pairs > 0 ? crowd->meetings / crowd->pairs : 0;
}

Crowding recorder_crowding(const Recorder *recorder, SimAccessKind kind)
{
    return (Crowding){chance_of_meeting(&recorder->slices[kind]),
                      kind == SIM_UPDATE ? chance_of_meeting(&recorder->sectors) : 0};
}

/* ---- Global and local memory ---- */

/* The passes of a loop that were skipped go by at the end of the window that stands for them. */
static double *catch_up(WarpTime *time, double repeats)
{
    while (time->depth && time->windows[time->depth - 1].repeats > repeats) {
        time->depth--;
        double outside = time->depth ? time->windows[time->depth - 1].repeats : 1;
        time->now += (time->now - time->windows[time->depth].began) *
                     (time->windows[time->depth].repeats / MAX(outside, repeats) - 1);
    }
    if (time->depth < MOST_WINDOWS &&
        repeats > (time->depth ? time->windows[time->depth - 1].repeats : 1)) {
        time->windows[time->depth].repeats = repeats;
        time->windows[time->depth++].began = time->now;
    }
    return &time->now;
}

static void pass_through_l1(Recorder *recorder, const SimAccess *access, const Lines *lines,
                            Work *work)
{
    const RecorderSetting *setting = &recorder->setting;
    double repeats = access->warp->repeats,
           *time = catch_up(&recorder->times[access->warp->index], repeats);
    bool bypasses = bypasses_l1(access->site);
    for (uint32_t i = 0; i < lines->count; i++) {
        Cached *cached = &recorder->cached[slot_of(lines->lines[i], REMEMBERED_LINES)];
        bool is_known = cached->rehearsal == recorder->rehearsal && cached->line == lines->lines[i];
        double age =
            is_known ? fabs(*time - cached->time) * recorder->new_to_blocks / recorder->new_to_warps
                     : 0;
        double room = setting->l1_lines / (age * setting->warps_on_sm + 1);
        double kept = bypasses ? 0 : room >= 1 ? 1 : room * room;
        uint8_t old = is_known ? lines->sectors[i] & cached->sectors : 0;
        if (access->kind == SIM_LOAD) {
            add_flow(&work->flow, lines->sectors[i] & (uint8_t)~old, repeats * kept);
            add_flow(&work->flow, lines->sectors[i], repeats * (1 - kept));
            recorder->event.missed_lines |= old != lines->sectors[i] || kept < 0.5;
        } else {
            add_flow(&work->flow, lines->sectors[i], repeats);
        }
        if (age * setting->warps_on_gpu * sector_count(cached->sectors) * SECTOR_BYTES >
            setting->gpu->l2_bytes)
            work->forgotten_sectors += repeats * sector_count(old);
        bool is_others = is_known && cached->warp != access->warp->index;
        bool is_new = !is_known || is_others || kept < 1;
        *time += is_new;
        recorder->new_to_warps += is_new;
        recorder->new_to_blocks += is_new && !is_others;
        *cached = (Cached){lines->lines[i], *time, recorder->rehearsal,
                           (uint8_t)(lines->sectors[i] | (is_known ? cached->sectors : 0)),
                           (uint8_t)access->warp->index};
    }
}

/* How many lanes, up to and with this one, have its address. */
static uint32_t place_in_line(const SimAccess *access, uint32_t lane)
{
    uint32_t place = 0;
    FOR_LANES_IN (other, access->lanes & ALL_LANES >> (LANES - 1 - lane))
        place += access->offsets[other] == access->offsets[lane];
    return place;
}

static void update_global(Recorder *recorder, const SimAccess *access, const Machine *machine,
                          Work *work)
{
    /* ptxas has one lane act for all where it can, which is not for floats: their order matters. */
    bool is_combined = is_uniform(machine) && !machine->is_float;
    uint64_t sectors[LANES];
    uint32_t passes[LANES], count = 0;
    FOR_LANES_IN (lane, is_combined ? access->lanes & -access->lanes : access->lanes) {
        uint64_t sector = (access->object->address + access->offsets[lane]) / SECTOR_BYTES;
        uint32_t at = 0, place = place_in_line(access, lane);
        while (at < count && sectors[at] != sector)
            at++;
        if (at == count)
            passes[count++] = 0;
        sectors[at] = sector;
        passes[at] = MAX(passes[at], place);
        work->lanes_in_line += place > 1 ? access->warp->repeats : 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        double amount = passes[i] * access->warp->repeats;
        work->atomic_passes += amount;
        crowd_add(recorder, &recorder->sectors, sectors[i], amount);
        crowd_add(recorder, &recorder->slices[SIM_UPDATE], sectors[i] * SECTOR_BYTES / SLICE_BYTES,
                  amount);
    }
}

/* L1 has the banks of shared memory, and looks up four lines in a cycle. */
static uint32_t l1_cycles(const SimAccess *access, const Lines *lines)
{
    uint32_t least = MAX((lines->count + TAGS_IN_A_CYCLE - 1) / TAGS_IN_A_CYCLE,
                         access->size * (uint32_t)__builtin_popcount(access->lanes) / LINE_BYTES);
    if (access->is_dense || lines->count == 1)
        return least;
    Request request = {0};
    request_add(&request, access);
    request.space = PTX_SHARED;
    return MAX(least, request_cost(&request).actual);
}

static uint32_t access_global(Recorder *recorder, const SimAccess *access, const Machine *machine,
                              Work *work)
{
    Lines lines;
    lines.count = 0;
    FOR_LANES_IN (lane, access->lanes)
        add_address(&lines, access->object->address + access->offsets[lane]);
    double repeats = access->warp->repeats, before = work->flow.sectors;
    pass_through_l1(recorder, access, &lines, work);
    if (lines.count > TAGS_IN_A_CYCLE && has_no_pattern(access))
        work->scattered_sectors += work->flow.sectors - before;
    for (uint32_t i = 0; i < lines.count; i++) {
        work->sectors_asked += repeats * sector_count(lines.sectors[i]);
        if (access->kind == SIM_STORE)
            crowd_add(recorder, &recorder->slices[SIM_STORE],
                      lines.lines[i] * LINE_BYTES / SLICE_BYTES,
                      repeats * sector_count(lines.sectors[i]));
    }
    if (access->kind == SIM_UPDATE)
        update_global(recorder, access, machine, work);
    return l1_cycles(access, &lines);
}

/* Local memory is global memory in which a warp's lanes have their words side by side. */
static uint32_t access_local(Recorder *recorder, const SimAccess *access, Work *work)
{
    uint32_t cycles = 0;
    for (uint32_t word = 0; word * BANK_BYTES < access->size; word++) {
        Lines lines;
        lines.count = 0;
        uint64_t base = (uint64_t)(access->object->id * WARPS + access->warp->index) << 32;
        FOR_LANES_IN (lane, access->lanes)
            add_address(&lines,
                        base + (uint64_t)(access->offsets[lane] / BANK_BYTES + word) * LINE_BYTES +
                            (uint64_t)lane * BANK_BYTES);
        pass_through_l1(recorder, access, &lines, work);
        cycles += (lines.count + TAGS_IN_A_CYCLE - 1) / TAGS_IN_A_CYCLE;
    }
    return cycles;
}

/* ---- Shared and constant memory ---- */

static uint32_t update_shared(const SimAccess *access, const Machine *machine, uint32_t wavefronts,
                              Work *work)
{
    uint32_t in_bank[BANKS] = {0}, most_in_bank = 0, longest_line = 0;
    FOR_LANES_IN (lane, access->lanes) {
        uint32_t count = ++in_bank[access->offsets[lane] / BANK_BYTES % BANKS];
        uint32_t place = count > 1 ? place_in_line(access, lane) : 1;
        most_in_bank = MAX(most_in_bank, count);
        longest_line = MAX(longest_line, place);
        work->lanes_in_line += place > 1 ? access->warp->repeats : 0;
    }
    if (access->owner)
        return (uint32_t)__builtin_popcount(access->lanes) * REMOTE_ATOMIC_CYCLES;
    if (machine->is_float || access->size > BANK_BYTES)
        return wavefronts * SWAP_LOOP_CYCLES + (longest_line - 1) * SWAP_RETRY_CYCLES;
    return machine->adds_one || is_uniform(machine) ? wavefronts : most_in_bank;
}

static Cost cost_of(const SimAccess *access)
{
    if (access->is_dense && access->lanes == ALL_LANES)
        return dense_cost(access);
    Request request = {0};
    request_add(&request, access);
    return request_cost(&request);
}

static Cost access_shared(Recorder *recorder, const SimAccess *access, const Machine *machine)
{
    Reach *leader = &recorder->setting.reaches[machine->merged_into];
    if (!machine->merged_into || leader->is_unmerged)
        return cost_of(access);
    if (!machine->merged_bytes)
        return (Cost){0};
    uint32_t offsets[LANES];
    FOR_LANES_IN (lane, access->lanes) {
        offsets[lane] = access->offsets[lane] - machine->merged_offset;
        leader->is_unmerged |= offsets[lane] % machine->merged_bytes != 0;
    }
    SimAccess merged = *access;
    merged.offsets = offsets;
    merged.size = machine->merged_bytes;
    merged.is_dense = false;
    return cost_of(leader->is_unmerged ? access : &merged);
}

static double access_constant(const SimAccess *access, const Machine *machine, const Reach *reach)
{
    double span = (double)(reach->high - reach->low);
    double misses = span > CONSTANT_CACHE_BYTES ? 1 - CONSTANT_CACHE_BYTES / span : 0;
    if (is_uniform(machine))
        return 0;
    uint32_t passes = cost_of(access).actual;
    return passes * CONSTANT_PASS_CYCLES + (passes - 1) * misses * CONSTANT_MISS_CYCLES;
}

/* ---- Events ---- */

static void extend(Reach *reach, const SimAccess *access)
{
    if (reach->object != access->object) {
        *reach = (Reach){access->object->space, access->kind, access->object, .low = UINT64_MAX,
                         .is_unmerged = reach->is_unmerged};
    }
    FOR_LANES_IN (lane, reach->space == PTX_SHARED ? 0 : access->lanes) {
        reach->low = MIN(reach->low, access->offsets[lane]);
        reach->high = MAX(reach->high, (uint64_t)access->offsets[lane] + access->size);
    }
}

static uint8_t mbarrier_number(uint64_t key)
{
    return (uint8_t)(1 + key / sizeof(uint64_t) % TOLD_MBARRIERS);
}

static void synced(SimObserver *self, const SimSync *sync)
{
    if (sync->kind == SIM_SYNC_WAIT && sync->warp->repeats > 0)
        ((Recorder *)self)->event.mbarrier = mbarrier_number(sync->key);
}

static void accessed(SimObserver *self, const SimAccess *access)
{
    Recorder *recorder = (Recorder *)self;
    if (access->warp->repeats == 0)
        return;
    if (access->pending && access->pending->queue == SIM_QUEUE_MBARRIER)
        recorder->event.mbarrier = mbarrier_number(access->pending->barrier);
    const Machine *machine = &recorder->setting.code->sites[access->site->index];
    Reach *reach = &recorder->setting.reaches[access->site->index];
    Work *work = &recorder->work[access->site->index];
    PtxSpace space = access->object->space;
    double repeats = access->warp->repeats, cycles = 0;
    double ideal = MAX(access->size / BANK_BYTES, 1);
    /* A copy is known by its side in global memory. */
    if (machine->role != ROLE_COPIES || space == PTX_GLOBAL) {
        extend(reach, access);
        if (is_handed_out(machine) && space == PTX_GLOBAL)
            reach->high = access->object->size;
        work->bytes += repeats * access->size * __builtin_popcount(access->lanes);
    }
    if (space == PTX_CONST) {
        cycles = access_constant(access, machine, reach);
        ideal = CONSTANT_PASS_CYCLES;
    } else if (space == PTX_SHARED) {
        Cost cost = access_shared(recorder, access, machine);
        cycles = access->kind == SIM_UPDATE ? update_shared(access, machine, cost.actual, work)
                                            : cost.actual;
        ideal = cost.ideal;
        /* The simulator moves a fragment in small pieces where ldmatrix moves words. */
        if (access->site->kind == SITE_MATRIX && access->size < BANK_BYTES)
            ideal = (cycles *= (double)access->size / BANK_BYTES) / cost.actual;
    } else {
        cycles = space == PTX_LOCAL ? access_local(recorder, access, work)
                                    : access_global(recorder, access, machine, work);
    }
    bool goes_round_l1 = site_is_bulk_copy(access->site) && space == PTX_GLOBAL;
    cycles = access->site->kind == SITE_TEXTURE || goes_round_l1 ? 0 : cycles;
    *(space == PTX_CONST ? &work->constant_cycles : &work->l1_cycles) += repeats * cycles;
    work->wasted_cycles += repeats * MAX(cycles - ideal, 0);
    recorder->event.amount += (float)cycles;
}

static uint64_t nanoseconds_asked(const SimStep *step)
{
    const PtxOperand *operand = step->site->instruction->operands;
    SimValue value = {.bits = operand->bits};
    sim_step_values(step, (uint32_t)__builtin_ctz(step->enabled), &value, 1);
    return value.bits;
}

static void stepped(SimObserver *self, const SimStep *step)
{
    Recorder *recorder = (Recorder *)self;
    if (step->warp->repeats == 0)
        return;
    const Machine *machine = &recorder->setting.code->sites[step->site->index];
    Work *work = &recorder->work[step->site->index];
    Event event = recorder->event;
    recorder->event = (Event){0};
    work->executions += step->warp->repeats;
    work->lanes += step->warp->repeats *
                   __builtin_popcount(step->site->kind == SITE_JUMP ? step->lanes : step->enabled);
    event.site = step->site->index;
    event.repeats = (float)step->warp->repeats;
    event.warp = (uint8_t)step->warp->index;
    if (machine->role == ROLE_SLEEPS && step->enabled)
        event.amount = (float)gpu_sleep_cycles(recorder->setting.gpu, nanoseconds_asked(step));
    g_array_append_val(recorder->events, event);
}

Recorder *recorder_new(void)
{
    Recorder *recorder = g_new0(Recorder, 1);
    recorder->observer = (SimObserver){
        .spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED | 1 << PTX_CONST | 1 << PTX_LOCAL,
        .access = accessed,
        .sync = synced,
        .step = stepped,
    };
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    g_free(recorder->work);
    g_free(recorder);
}

void recorder_begin(Recorder *recorder, RecorderSetting setting)
{
    recorder->setting = setting;
    recorder->work = g_renew(Work, recorder->work, setting.code->site_count);
    recorder->new_to_warps = recorder->new_to_blocks = 0;
    recorder->first_rehearsal = recorder->rehearsal + 1;
}

const Work *recorder_rehearse(Recorder *recorder, const SimLaunch *launch, uint64_t block,
                              GArray *events)
{
    bool is_first = ++recorder->rehearsal == recorder->first_rehearsal;
    crowd_next_block(&recorder->slices[SIM_STORE], is_first);
    crowd_next_block(&recorder->slices[SIM_UPDATE], is_first);
    crowd_next_block(&recorder->sectors, is_first);
    memset(recorder->work, 0, recorder->setting.code->site_count * sizeof(Work));
    memset(recorder->times, 0, sizeof recorder->times);
    recorder->events = events;
    recorder->event = (Event){0};
    sim_rehearse(launch, block, &recorder->observer);
    return recorder->work;
}
