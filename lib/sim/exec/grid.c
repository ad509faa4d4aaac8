/* Runs blocks one after another. Only when a block waits for memory to change does the next start
 * beside it, up to as many as a real GPU would hold. Then the waiting ones take turns, in rounds.
 * A cluster goes through all this as one, and its leader stands for it.
 */
#include "gpu/occupancy.h"
#include "sim/exec/cluster.h"
#include "sim/exec/warp.h"

#include <string.h>

struct Grid {
    Worker *worker;
    uint64_t next, end;         /* positions in the launch's order */
    GPtrArray *waiting, *spare; /* of Block; the waiting ones by number */
    Block *paused;              /* a new block whose first run the slice cut short */
    guint turn;                 /* whose it is, among the waiting */
    bool is_stuck; /* in this round and this slice, every block so far has only repeated itself */
};

uint32_t grid_resident_limit(const SimLaunch *launch)
{
    const Gpu *gpu = sim_gpu(launch->kernel->module->sim);
    BlockNeeds needs = {.threads = (uint32_t)sim_dim_volume(launch->block),
                        .registers = launch->registers,
                        .shared =
                            sim_kernel_static_shared(launch->kernel) + launch->dynamic_shared};
    return gpu_resident_clusters(gpu, MAX(gpu_occupancy(gpu, needs).blocks, 1),
                                 (uint32_t)sim_dim_volume(sim_cluster_shape(launch)));
}

/* GPUs start blocks roughly in order, and a block may wait for an earlier one, as CUB's do. */
static uint64_t block_number(const Worker *worker, uint64_t position)
{
    const SimRun *run = worker->run;
    uint64_t count = run->cluster_count;
    if (run->schedule.order != SIM_IN_ORDER) {
        uint64_t span = worker->program->polls ? run->resident_limit : count;
        uint64_t start = position - position % span;
        position = start + order_pick(run->schedule.order, run->schedule.seed,
                                      MIN(span, count - start), position - start);
    }
    return run->sample ? g_array_index(run->sample, uint64_t, position) : position;
}

static uint32_t take_slot(GByteArray *slots)
{
    const uint8_t *vacant = slots->len ? memchr(slots->data, false, slots->len) : NULL;
    uint32_t slot = vacant ? (uint32_t)(vacant - slots->data) : slots->len;
    g_byte_array_set_size(slots, MAX(slots->len, slot + 1));
    slots->data[slot] = true;
    return slot;
}

static Block *take_block(Grid *grid)
{
    if (grid->spare->len)
        return g_ptr_array_steal_index(grid->spare, grid->spare->len - 1);
    /* Many small launches of one kernel would otherwise spend their time allocating. */
    Worker *worker = grid->worker;
    Block **kept = &worker->launch->kernel->spare_block;
    Block *block = worker->is_calling_thread && *kept && block_fits(*kept, worker)
                       ? g_steal_pointer(kept)
                       : block_new(worker);
    block->base.slot = take_slot(worker->slots);
    return block;
}

static Block *take_cluster(Grid *grid)
{
    Block *leader = take_block(grid);
    leader->members[0] = leader;
    for (uint64_t rank = 1; rank < sim_dim_volume(sim_cluster_shape(grid->worker->launch)); rank++)
        leader->members[rank] = take_block(grid);
    return leader;
}

static void put_back(Grid *grid, const Block *leader)
{
    FOR_MEMBERS (member, leader)
        g_ptr_array_add(grid->spare, member);
}

static void add_waiting(Grid *grid, Block *block)
{
    guint at = grid->waiting->len;
    while (at && ((Block *)grid->waiting->pdata[at - 1])->base.number > block->base.number)
        at--;
    g_ptr_array_insert(grid->waiting, (gint)at, block);
}

static void run_new_block(Grid *grid)
{
    Worker *worker = grid->worker;
    Block *block = g_steal_pointer(&grid->paused);
    if (!block) {
        block = take_cluster(grid);
        cluster_start(block, worker, block_number(worker, grid->next++));
        worker->fraction_started = (double)grid->next / (double)worker->run->cluster_count;
        if (worker->executed >= worker->next_limit_check || worker->sim->engine == ENGINE_EAGER)
            progress_check_limits(block->warps[0]);
    }
    if (!worker->ended && !cluster_run(block)) {
        grid->paused = block;
        return;
    }
    if (!cluster_is_live(block)) {
        put_back(grid, block);
        return;
    }
    add_waiting(grid, block);
    if (!worker->ended && worker->program->is_self_contained && cluster_is_idle(block))
        cluster_report_hang(block, false);
}

/* True if this ends a round which shows that no waiting block can go on. */
static bool run_waiting_block(Grid *grid)
{
    Block *block = grid->waiting->pdata[grid->turn];
    uint64_t changes = grid->worker->changes;
    grid->is_stuck |= grid->turn == 0;
    bool had_its_turn = cluster_run(block);
    grid->is_stuck &= had_its_turn && cluster_is_live(block) && cluster_is_idle(block) &&
                      changes == grid->worker->changes;
    if (!cluster_is_live(block))
        put_back(grid, g_ptr_array_steal_index(grid->waiting, grid->turn));
    else if (had_its_turn)
        grid->turn++;
    if (grid->turn < grid->waiting->len)
        return false;
    grid->turn = 0;
    return grid->is_stuck;
}

SimRunState grid_resume(Grid *grid)
{
    Worker *worker = grid->worker;
    grid->is_stuck = false;
    while (!worker->ended && (grid->paused || grid->next < grid->end || grid->waiting->len)) {
        if (worker->executed >= worker->slice_end && !grid->is_stuck)
            return SIM_PAUSED;
        bool has_room = grid->next < grid->end && grid->waiting->len < worker->run->resident_limit;
        if (grid->paused || (has_room && grid->turn == 0))
            run_new_block(grid);
        else if (run_waiting_block(grid) && !worker->ended)
            return SIM_WAITING;
    }
    return SIM_FINISHED;
}

void grid_report_hang(Grid *grid)
{
    cluster_report_hang(grid->waiting->pdata[0], grid->next < grid->end);
}

void grid_start_no_more(Grid *grid)
{
    grid->end = grid->next;
}

void grid_forget_addresses(Grid *grid)
{
    for (guint i = 0; i <= grid->waiting->len; i++) {
        const Block *leader = i < grid->waiting->len ? grid->waiting->pdata[i] : grid->paused;
        if (leader)
            FOR_MEMBERS (member, leader)
                block_forget_addresses(member);
    }
    for (guint i = 0; i < grid->spare->len; i++)
        block_forget_addresses(grid->spare->pdata[i]);
}

Grid *grid_new(Worker *worker, uint64_t first, uint64_t end)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.worker = worker,
                   .next = first,
                   .end = end,
                   .waiting = g_ptr_array_new(),
                   .spare = g_ptr_array_new()};
    return grid;
}

void grid_free(Grid *grid)
{
    Worker *worker = grid->worker;
    Block **kept = &worker->launch->kernel->spare_block;
    if (grid->paused)
        put_back(grid, grid->paused);
    for (guint i = 0; i < grid->waiting->len; i++)
        put_back(grid, grid->waiting->pdata[i]);
    g_ptr_array_unref(grid->waiting);
    for (guint i = 0; i < grid->spare->len; i++) {
        Block *block = grid->spare->pdata[i];
        worker->slots->data[block->base.slot] = false;
        if (i == 0 && worker->is_calling_thread && !block->live) {
            block_destroy(*kept);
            *kept = block;
        } else {
            block_destroy(block);
        }
    }
    g_ptr_array_unref(grid->spare);
    g_free(grid);
}

void grid_extend(Grid *grid, uint64_t first, uint64_t end)
{
    grid->next = first;
    grid->end = end;
}
