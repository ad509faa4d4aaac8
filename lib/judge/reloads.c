/* What is touched more than once between two barriers.
 *
 * REPEATED_LOADS: how often the threads of a block each fetch for themselves what one of them could
 * have fetched for all. Totals cannot tell, since registers save as much traffic as tiles do.
 *
 * FRESH_SECTORS: a lane that takes a few neighbouring elements one by one asks for its sector each
 * time, but the cache keeps it, and the warp uses all of it. Only the first time counts, for loads
 * and stores alike. */
#include "judge/trial.h"

/* Who has loaded a word or a sector, and between which barriers. */
typedef struct {
    uint64_t launch, block;
    uint32_t phase;
    uint32_t who; /* of a word, the last thread, from 1; of a sector, a bit for each warp */
} Loaders;

typedef struct {
    SimObserver observer;
    Metric metric;
    Session *session;
    guint buffer;
    Loaders *loaders; /* by word or by sector */
    uint64_t launch;  /* from 1 */
    Measure count;
} Reloads;

enum { WORD = 4, SECTOR = 32 };

static void count_launch(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    ((Reloads *)self)->launch++;
}

static uint32_t *who_loaded(const Reloads *reloads, const SimBlock *block, uint32_t index)
{
    Loaders *last = &reloads->loaders[index];
    if (last->launch != reloads->launch || last->block != block->number ||
        last->phase != block->phase)
        *last = (Loaders){reloads->launch, block->number, block->phase, 0};
    return &last->who;
}

static bool repeats_a_load(const Reloads *reloads, const SimAccess *access, uint32_t lane)
{
    uint32_t *last = who_loaded(reloads, access->warp->block, access->offsets[lane] / WORD);
    uint32_t before = *last;
    *last = access->warp->index * LANES + lane + 1;
    return before && before != *last;
}

static bool meets_fresh_sector(const Reloads *reloads, const SimAccess *access, uint32_t lane)
{
    uint32_t *warps = who_loaded(reloads, access->warp->block, access->offsets[lane] / SECTOR);
    uint32_t before = *warps;
    *warps |= 1U << access->warp->index;
    return before != *warps;
}

static void note_access(SimObserver *self, const SimAccess *access)
{
    Reloads *reloads = (Reloads *)self;
    if (access->object != reloads->session->objects[reloads->buffer] ||
        (reloads->metric == REPEATED_LOADS && access->kind != SIM_LOAD))
        return;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (!(access->lanes >> lane & 1))
            continue;
        if (reloads->metric == REPEATED_LOADS ? repeats_a_load(reloads, access, lane)
                                              : meets_fresh_sector(reloads, access, lane)) {
            reloads->count.value++;
            reloads->count.file = access->site->line.file;
            reloads->count.line = access->site->line.line;
        }
    }
}

Measure count_reloads(Metric metric, const Buffer *buffer)
{
    Trial *trial = current_trial();
    Reloads reloads = {
        .observer = {.spaces = 1U << PTX_GLOBAL,
                     .launch_began = count_launch,
                     .access = note_access},
        .metric = metric,
        .loaders = trial_keep(g_new0(Loaders, buffer_size(buffer) / WORD + 1)),
    };
    g_ptr_array_find(trial->buffers, buffer, &reloads.buffer);
    watch_again(counted_session()->kind.variant, &reloads.observer, &reloads.session);
    return reloads.count;
}
