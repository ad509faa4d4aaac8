/* Runs blocks one after another. Only when a block waits for memory to change does the next start
 * beside it, up to as many as a real GPU would hold. */
#include "gpu/occupancy.h"
#include "sim/exec/warp.h"

static uint32_t resident_limit(const Worker *worker)
{
    const SimLaunch *launch = worker->launch;
    const Gpu *gpu = sim_gpu(worker->sim);
    BlockNeeds needs = {.threads = launch->block.x * launch->block.y * launch->block.z,
                        .registers = launch->registers,
                        .shared = worker->program->static_shared + launch->dynamic_shared};
    return MAX(gpu_occupancy(gpu, needs).blocks, 1) * gpu->multiprocessors;
}

typedef struct {
    Worker *worker;
    GPtrArray *waiting, *spare; /* of Block */
} Residents;

static Block *take_block(Residents *residents)
{
    if (residents->spare->len)
        return g_ptr_array_steal_index(residents->spare, residents->spare->len - 1);
    Block *block = block_new(residents->worker);
    block->base.slot = residents->waiting->len;
    return block;
}

/* Gives every waiting block a turn, and reports them if none can ever go on. */
static void run_waiting(Residents *residents)
{
    Worker *worker = residents->worker;
    GPtrArray *waiting = residents->waiting;
    uint64_t changes = worker->changes;
    bool stuck = true;
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++) {
        Block *block = waiting->pdata[i];
        if (!worker->ended)
            block_run(block);
        stuck &= block->live && block->idle == block->runnable;
        if (block->live)
            waiting->pdata[kept++] = block;
        else
            g_ptr_array_add(residents->spare, block);
    }
    g_ptr_array_set_size(waiting, (gint)kept);
    if (stuck && changes == worker->changes && !worker->ended) {
        const Block *block = waiting->pdata[0];
        progress_report_endless(block->warps[first_lane(block->idle)]);
    }
}

static void free_blocks(GPtrArray *blocks)
{
    g_ptr_array_set_free_func(blocks, (GDestroyNotify)block_destroy);
    g_ptr_array_unref(blocks);
}

void grid_run(Worker *worker, uint64_t first_block, uint64_t end_block)
{
    Residents residents = {worker, g_ptr_array_new(), g_ptr_array_new()};
    /* Many small launches of one kernel would otherwise spend their time allocating. */
    Block **kept = &worker->launch->kernel->program->spare_block;
    if (!worker->concurrent && *kept && block_fits(*kept, worker->launch))
        g_ptr_array_add(residents.spare, g_steal_pointer(kept));

    uint32_t limit = resident_limit(worker);
    uint64_t next = first_block;
    while (!worker->ended && (next < end_block || residents.waiting->len)) {
        if (next == end_block || residents.waiting->len == limit) {
            run_waiting(&residents);
            continue;
        }
        Block *block = take_block(&residents);
        block_start(block, worker, next++);
        if (worker->executed >= worker->next_limit_check)
            progress_check_limits(block->warps[0]);
        if (!worker->ended)
            block_run(block);
        g_ptr_array_add(block->live ? residents.waiting : residents.spare, block);
    }

    if (!worker->concurrent && residents.spare->len) {
        block_destroy(*kept);
        *kept = take_block(&residents);
        (*kept)->base.slot = 0;
    }
    free_blocks(residents.waiting);
    free_blocks(residents.spare);
}
