/* The proof of last resort that a block never ends, for loops that store or have barriers: all its
 * registers and all the memory that it can write are as they once were. Comparing that costs much,
 * so it is tried ever more rarely, and only once a single warp's registers have repeated. */
#include "sim/exec/warp.h"

enum { FIRST_INTERVAL = 1 << 22, INTERVAL_GROWTH = 4, ROUNDS_PER_SEARCH = 256 };
enum { MOST_BYTES_PER_INSTRUCTION = 16 };

uint64_t warp_state_hash(const Warp *warp)
{
    uint64_t hash = hash_mix((uintptr_t)warp->pc, warp->lanes.active);
    for (uint32_t i = 0; i < warp->path_count; i++)
        hash = hash_mix(hash_mix(hash, (uintptr_t)warp->paths[i].pc), warp->paths[i].lanes);
    return hash_bytes(hash, &warp->lanes, warp->block->program->register_bytes);
}

/* 0 if there is more memory than this search can afford. */
static uint64_t block_state_hash(const Block *block)
{
    const GPtrArray *objects = block->worker->sim->memory.objects;
    uint64_t allowance = block->cycle.interval * MOST_BYTES_PER_INSTRUCTION;
    uint64_t hash = block->runnable;
    for (guint i = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];
        if (object->base.space != PTX_GLOBAL || !worker_may_write(block->worker, object))
            continue;
        if (object->region.size > allowance)
            return 0;
        allowance -= object->region.size;
        hash = hash_bytes(hash, object->region.bytes, object->region.size);
    }
    for (guint slot = 1; slot < block->program->shared->len; slot++)
        hash = hash_bytes(hash, block->shared[slot].bytes, block->shared[slot].size);
    FOR_LANES_IN (index, block->live) {
        const Warp *warp = block->warps[index];
        hash =
            hash_bytes(hash_mix(hash, warp_state_hash(warp)), warp->local.bytes, warp->local.size);
    }
    return hash;
}

static void plan_search(Block *block, uint64_t interval)
{
    block->cycle = (CycleSearch){.interval = interval};
    block->next_cycle_check = block->worker->executed + interval;
}

void cycles_start_block(Block *block)
{
    plan_search(block, FIRST_INTERVAL);
    if (!block->program->is_self_contained || block->program->routines->len)
        block->next_cycle_check = UINT64_MAX;
}

void cycles_check_block(Block *block)
{
    CycleSearch *search = &block->cycle;
    if (!search->rounds_left) {
        search->rounds_left = ROUNDS_PER_SEARCH;
        search->warp = first_lane(block->runnable);
        search->warp_hash = warp_state_hash(block->warps[search->warp]);
        return;
    }
    Warp *warp = block->warps[search->warp];
    bool repeats = warp->alive && warp_state_hash(warp) == search->warp_hash;
    if (repeats && block->worker->bet) {
        /* Other threads may keep changing memory. */
        warp_halt(warp, SIM_CANCELLED);
        return;
    }
    uint64_t earlier = search->block_hash;
    if (repeats)
        search->block_hash = block_state_hash(block);
    if (repeats && earlier && earlier == search->block_hash)
        progress_report_endless(warp);
    else if (!--search->rounds_left || (repeats && (earlier || !search->block_hash)))
        plan_search(block, search->interval * INTERVAL_GROWTH);
}
