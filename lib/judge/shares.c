/* How the work is shared out, which totals cannot tell: among blocks, and along an array. */
#include "judge/trial.h"

typedef struct {
    SimObserver observer;
    Session *session;
    GArray *so_far; /* of uint64_t: the instructions of the block in each slot */
    uint64_t most;
} BlockWork;

static void start_block(SimObserver *self, const SimBlock *block)
{
    GArray *so_far = ((BlockWork *)self)->so_far;
    g_array_set_size(so_far, MAX(so_far->len, block->slot + 1));
    g_array_index(so_far, uint64_t, block->slot) = 0;
}

static void count_step(SimObserver *self, const SimStep *step)
{
    BlockWork *work = (BlockWork *)self;
    uint64_t so_far = ++g_array_index(work->so_far, uint64_t, step->warp->block->slot);
    work->most = MAX(work->most, so_far);
}

Measure busiest_block(void)
{
    g_autoptr(GArray) so_far = g_array_new(false, true, sizeof(uint64_t));
    BlockWork work = {.observer = {.block_began = start_block, .step = count_step},
                      .so_far = so_far};
    watch_again(counted_session()->kind.variant, &work.observer, &work.session);
    return (Measure){.value = (double)work.most};
}

typedef struct {
    SimObserver observer;
    Session *session;
    guint buffer;
    size_t begin, end; /* in bytes */
    Measure loaded;
} RangeLoads;

static void count_load(SimObserver *self, const SimAccess *access)
{
    RangeLoads *range = (RangeLoads *)self;
    if (access->kind != SIM_LOAD || access->object != range->session->objects[range->buffer])
        return;
    FOR_LANES_IN (lane, access->lanes) {
        size_t begin = MAX(access->offsets[lane], range->begin);
        size_t end = MIN(access->offsets[lane] + access->size, range->end);
        if (begin < end) {
            range->loaded.value += (double)(end - begin);
            range->loaded.file = access->site->line.file;
            range->loaded.line = access->site->line.line;
        }
    }
}

Measure bytes_loaded_from(const void *array, size_t first, size_t count)
{
    counted_counters();
    const Buffer *buffer = buffer_of(array);
    RangeLoads range = {
        .observer = {.spaces = 1U << PTX_GLOBAL, .access = count_load},
        .begin = first * buffer->element_size,
        .end = (first + count) * buffer->element_size,
        .loaded.what = trial_keep(g_strdup_printf("bytes loaded from part of %s", buffer->name)),
    };
    g_ptr_array_find(current_trial()->buffers, buffer, &range.buffer);
    watch_again(counted_session()->kind.variant, &range.observer, &range.session);
    return range.loaded;
}
