/* REPEATED_LOADS: how often the threads of a block each fetch for themselves what one of them could
 * have fetched for all. Totals cannot tell, since registers save as much traffic as tiles do. */
#include "judge/trial.h"

/* Who loaded a word last, and between which barriers. */
typedef struct {
    uint64_t launch, block;
    uint32_t phase, thread;
} Loader;

typedef struct {
    SimObserver observer;
    Session *session;
    guint buffer;
    Loader *loaders; /* by word */
    uint64_t launch; /* from 1 */
    Measure repeats;
} Reloads;

enum { WORD = 4 };

static void count_launch(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    ((Reloads *)self)->launch++;
}

static void note_load(SimObserver *self, const SimAccess *access)
{
    Reloads *reloads = (Reloads *)self;
    if (access->kind != SIM_LOAD || access->object != reloads->session->objects[reloads->buffer])
        return;
    const SimBlock *block = access->warp->block;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (!(access->lanes >> lane & 1))
            continue;
        Loader now = {reloads->launch, block->number, block->phase,
                      access->warp->index * LANES + lane};
        Loader *last = &reloads->loaders[access->offsets[lane] / WORD];
        if (last->launch == now.launch && last->block == now.block && last->phase == now.phase &&
            last->thread != now.thread) {
            reloads->repeats.value++;
            reloads->repeats.file = access->site->line.file;
            reloads->repeats.line = access->site->line.line;
        }
        *last = now;
    }
}

Measure repeated_loads(const Buffer *buffer)
{
    Trial *trial = current_trial();
    Reloads reloads = {
        .observer = {.spaces = 1U << PTX_GLOBAL, .launch_began = count_launch, .access = note_load},
        .loaders = trial_keep(g_new0(Loader, buffer_size(buffer) / WORD + 1)),
    };
    g_ptr_array_find(trial->buffers, buffer, &reloads.buffer);
    watch_again(counted_session()->kind.variant, &reloads.observer, &reloads.session);
    return reloads.repeats;
}
