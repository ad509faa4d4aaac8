/* Between two branches ptxas orders instructions as it likes, so each starts once its sources are
 * ready: loads rise to the top, as far as stores and the supply of registers let them. */
#include "clock/path.h"

#include "sim/rehearsal/rehearsal.h"

#include <string.h>

enum {
    MOST_LOADS_IN_FLIGHT = 64,
    MOST_GROUPS = 8,
    REGISTERS_FOR_OTHER_THINGS = 14,
    PREDICATE_TO_BRANCH_CYCLES = 7,
    BARRIER_LATENCY = 13,
    CYCLES_FOR_EACH_PASS = 2,
};
static const double PIPE_SHARPNESS = 8, PHASE_SHARPNESS = 1.6, FENCE_ROUND_TRIPS = 1.9;

typedef struct {
    double at;
    uint32_t site; /* the slowest instruction on the way to it */
} Ready;

typedef struct {
    double now, since_branch; /* on its own clock, where a pass of a loop counts once */
    double elapsed;           /* since the last barrier, with the passes that were skipped */
    double last_store[PTX_PARAM + 1];
    double loads[MOST_LOADS_IN_FLIGHT]; /* when each of the latest words arrives */
    uint32_t load_count, unrolled_passes, group_count;
    Ready copies, groups[MOST_GROUPS];
    Ready bulk_loads[1 + TOLD_MBARRIERS]; /* by the mbarrier that they report to */
    bool is_at_barrier;
    double last_reading, slept; /* on the block's clock */
    uint32_t last_reading_site;
    Ready *registers;
} WarpPath;

typedef struct {
    const PathSetting *setting;
    WarpPath *warps;
    double share;
    double elapsed, busy[SM_RESOURCES]; /* up to the last barrier, and since */
    double barrier_repeats;
} Path;

double busiest_pipe(const double busy[SM_RESOURCES])
{
    double sum = 0;
    for (Resource pipe = 0; pipe < SM_RESOURCES; pipe++) {
        double fourth = busy[pipe] * busy[pipe] * busy[pipe] * busy[pipe];
        sum += fourth * fourth;
    }
    return pow(sum, 1 / PIPE_SHARPNESS);
}

static void end_phase(Path *path)
{
    uint32_t count = path->setting->warps;
    double longest = 0, latest = 0;
    for (const WarpPath *warp = path->warps; warp < path->warps + count; warp++) {
        longest = MAX(longest, warp->elapsed);
        latest = MAX(latest, warp->now);
    }
    double cycles = overlap(longest, busiest_pipe(path->busy), PHASE_SHARPNESS);
    /* One warp cannot queue behind itself. */
    cycles = longest + (cycles - longest) * (count - 1) / count;
    path->elapsed += cycles;
    latest += (cycles - longest) / path->barrier_repeats;
    memset(path->busy, 0, sizeof path->busy);
    for (WarpPath *warp = path->warps; warp < path->warps + count; warp++) {
        warp->now = warp->since_branch = latest;
        warp->elapsed = 0;
        warp->is_at_barrier = false;
    }
}

static double memory_latency(const PathSetting *setting, const Event *event)
{
    const GpuSpeeds *speeds = &setting->gpu->speeds;
    const Reach *reach = &setting->reaches[event->site];
    double passes = CYCLES_FOR_EACH_PASS * MAX(event->amount - 1, 0);
    if (!reach->object)
        return 0;
    if (reach->space == PTX_CONST)
        return event->amount ? speeds->constant_latency + event->amount : BARRIER_LATENCY;
    if (reach->space == PTX_SHARED)
        return speeds->shared_latency + passes;
    if (reach->kind == SIM_UPDATE)
        return speeds->atomic_latency + passes;
    return (event->missed_lines ? setting->sites[event->site].miss_latency : speeds->l1_latency) +
           passes;
}

/* A load needs registers to arrive in, and must follow a store that may be to the same place. */
static double start_load(const PathSetting *setting, WarpPath *warp, const Machine *machine,
                         double start, double latency)
{
    PtxSpace space = setting->reaches[machine->site->index].space;
    uint32_t room = CLAMP(setting->registers, REGISTERS_FOR_OTHER_THINGS + 8U,
                          REGISTERS_FOR_OTHER_THINGS + MOST_LOADS_IN_FLIGHT) -
                    REGISTERS_FOR_OTHER_THINGS;
    if (!machine->is_read_only)
        start = MAX(start, warp->last_store[space]);
    for (uint32_t i = 0; i < machine->result_words; i++) {
        double *slot = &warp->loads[warp->load_count++ % room];
        start = MAX(start, *slot);
        *slot = start + latency;
    }
    return start;
}

static void read_clock(Path *path, WarpPath *warp, const Event *event)
{
    PathSite *site = &path->setting->sites[event->site];
    bool is_again = warp->last_reading_site == event->site;
    double cycles = (path->elapsed + warp->elapsed - warp->last_reading - warp->slept) /
                    (is_again ? event->repeats : 1);
    /* A loop that waits for the clock was rehearsed at this pace. */
    double wait = is_again ? MAX(REHEARSED_CYCLES_PER_READING - cycles, 0) : 0;
    warp->now += wait;
    warp->elapsed += wait * event->repeats;
    site->stalled += wait * event->repeats * path->share;
    site->reading_cycles[is_again] += (cycles + wait) * path->share;
    site->readings[is_again] += path->share;
    warp->last_reading = path->elapsed + warp->elapsed;
    warp->last_reading_site = event->site;
    warp->slept = 0;
}

static Ready later(Ready a, Ready b)
{
    return b.at > a.at ? b : a;
}

static void start_copy(const PathSetting *setting, WarpPath *warp, const Event *event, double start)
{
    Ready *copies = event->mbarrier ? &warp->bulk_loads[event->mbarrier] : &warp->copies;
    *copies = later(*copies,
                    (Ready){MAX(start, warp->now) + memory_latency(setting, event), event->site});
}

static Ready copies_awaited(const WarpPath *warp, const Machine *machine)
{
    uint32_t left = machine->copies_left;
    if (left == 0)
        return warp->copies;
    return left < MIN(warp->group_count, MOST_GROUPS)
               ? warp->groups[(warp->group_count - 1 - left) % MOST_GROUPS]
               : (Ready){0};
}

static void take_step(Path *path, const Event *event)
{
    const PathSetting *setting = path->setting;
    const Machine *machine = &setting->code->sites[event->site];
    WarpPath *warp = &path->warps[event->warp];
    if (warp->is_at_barrier)
        end_phase(path);
    for (Resource pipe = 0; pipe < SM_RESOURCES; pipe++)
        path->busy[pipe] += (double)setting->sites[event->site].busy[pipe] * event->repeats;

    Ready start = {warp->since_branch, event->site};
    for (uint32_t i = 0; i < MOST_SOURCES && machine->sources[i]; i++)
        start = later(start, warp->registers[machine->sources[i]]);
    double latency = machine->latency, pause = 0, before = warp->now;
    double fence_cycles = FENCE_ROUND_TRIPS * setting->gpu->speeds.atomic_latency;
    bool is_boundary = false;
    switch (machine->role) {
    case ROLE_LOADS:
        latency += memory_latency(setting, event);
        start.at = start_load(setting, warp, machine, start.at, latency);
        break;
    case ROLE_UPDATES:
    case ROLE_STORES:
        latency = memory_latency(setting, event);
        start.at = MAX(start.at, warp->now) + (machine->fences ? fence_cycles : 0);
        warp->last_store[setting->reaches[event->site].space] = start.at;
        break;
    case ROLE_COPIES:
        start_copy(setting, warp, event, start.at);
        break;
    case ROLE_COMMITS_COPIES:
        warp->groups[warp->group_count++ % MOST_GROUPS] = warp->copies;
        break;
    case ROLE_AWAITS_COPIES:
        start = later(start, event->mbarrier && warp->bulk_loads[event->mbarrier].at > 0
                                 ? warp->bulk_loads[event->mbarrier]
                                 : copies_awaited(warp, machine));
        is_boundary = true;
        break;
    case ROLE_BRANCHES:
        is_boundary = !machine->is_unrolled || ++warp->unrolled_passes % UNROLLING == 0;
        start.at = is_boundary ? start.at + PREDICATE_TO_BRANCH_CYCLES : warp->now;
        pause = is_boundary ? machine->latency : 0;
        break;
    case ROLE_BARRIER:
        pause = BARRIER_LATENCY;
        warp->is_at_barrier = true;
        path->barrier_repeats = event->repeats;
        break;
    case ROLE_FENCE:
    case ROLE_SLEEPS:
        pause = machine->role == ROLE_FENCE ? fence_cycles : event->amount;
        warp->slept += (double)event->amount * event->repeats;
        is_boundary = true;
        break;
    case ROLE_READS_CLOCK:
        read_clock(path, warp, event);
        before = start.at = warp->now;
        is_boundary = true;
        break;
    case ROLE_COMPUTES:
        break;
    }

    double stall = MAX(start.at - warp->now, 0), weight = event->repeats * path->share;
    setting->sites[start.site].stalled += stall * weight;
    setting->sites[event->site].stalled += (machine->own_cycles + pause) * weight;
    warp->now += stall + machine->own_cycles + pause;
    warp->elapsed += (warp->now - before) * event->repeats;
    if (is_boundary)
        warp->since_branch = warp->now;
    Ready result = {start.at + latency, latency > 0 ? event->site : start.site};
    for (uint32_t i = 0; i < MOST_RESULTS && machine->results[i]; i++)
        warp->registers[machine->results[i]] = result;
}

double path_cycles(const PathSetting *setting, const Event *events, size_t count, double share)
{
    size_t registers = setting->code->register_count;
    g_autofree WarpPath *warps = g_new0(WarpPath, setting->warps);
    g_autofree Ready *file = g_new0(Ready, registers * setting->warps);
    for (uint32_t i = 0; i < setting->warps; i++)
        warps[i].registers = file + i * registers;
    Path path = {.setting = setting, .warps = warps, .share = share, .barrier_repeats = 1};
    for (size_t i = 0; i < count; i++)
        take_step(&path, &events[i]);
    end_phase(&path);
    return path.elapsed;
}
