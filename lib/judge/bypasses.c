/* BARRIER_BYPASSES: threads that go round a barrier and then run off the end of the kernel.
 *
 * A GPU takes them for threads that returned early, which nobody waits for, and so does the
 * optimiser. But CUDA allows the return and forbids the barrier in a branch, and -G keeps the two
 * apart. */
#include "judge/trial.h"

typedef struct {
    uint32_t barriers; /* that it has reached */
    bool has_returned; /* since the last of them */
} Thread;

typedef struct {
    Thread threads[GPU_MAX_THREADS_PER_BLOCK];
    uint32_t barriers; /* the most that a thread has reached */
    SourceLine last_barrier;
} BlockRecord;

typedef struct {
    SimObserver observer;
    GHashTable *blocks; /* of this launch, by number */
    Measure bypasses;
} Bypasses;

static bool is_jump(const PtxInstruction *instruction)
{
    return g_str_equal(instruction->opcode, "bra") && !instruction->guard;
}

/* With -G, the closing brace of a function that has return statements is a jump to its `ret`, and
 * each of those statements is another. */
static bool is_return_statement(const SimSite *site)
{
    const PtxFunction *function = site->function;
    if (!is_jump(site->instruction) || function->instruction_count < 2)
        return false;
    uint32_t last = function->instruction_count - 1;
    const PtxInstruction *ret = &function->instructions[last], *brace = ret - 1;
    return site->instruction != brace && site->instruction->operands[0].index == last &&
           is_jump(brace) && brace->location && ret->location &&
           brace->location->line == ret->location->line;
}

static void note_step(SimObserver *self, const SimStep *step)
{
    bool is_barrier = pattern_matches("bar|barrier", step->site, PTX_GENERIC) &&
                      !ptx_has_modifier(step->site->instruction, "warp");
    if (!is_barrier && !is_return_statement(step->site))
        return;
    GHashTable *blocks = ((Bypasses *)self)->blocks;
    void *key = GSIZE_TO_POINTER(step->warp->block->number);
    BlockRecord *block = g_hash_table_lookup(blocks, key);
    if (!block)
        g_hash_table_insert(blocks, key, block = g_new0(BlockRecord, 1));
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (!(step->enabled >> lane & 1))
            continue;
        Thread *thread = &block->threads[step->warp->index * LANES + lane];
        thread->has_returned = !is_barrier;
        thread->barriers += is_barrier;
        if (thread->barriers > block->barriers) {
            block->barriers = thread->barriers;
            block->last_barrier = step->site->line;
        }
    }
}

static void count_bypasses(SimObserver *self, const SimLaunch *launch)
{
    Bypasses *watcher = (Bypasses *)self;
    uint32_t threads = launch->block.x * launch->block.y * launch->block.z;
    GHashTableIter blocks;
    void *value;
    for (g_hash_table_iter_init(&blocks, watcher->blocks);
         g_hash_table_iter_next(&blocks, NULL, &value); g_hash_table_iter_remove(&blocks)) {
        const BlockRecord *block = value;
        for (const Thread *thread = block->threads; thread < block->threads + threads; thread++)
            if (thread->barriers < block->barriers && !thread->has_returned) {
                watcher->bypasses.value++;
                watcher->bypasses.file = block->last_barrier.file;
                watcher->bypasses.line = block->last_barrier.line;
            }
    }
}

Measure barrier_bypasses(void)
{
    Bypasses watcher = {.observer = {.step = note_step, .launch_ended = count_bypasses},
                        .blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    Session *session;
    watch_again("debug", &watcher.observer, &session);
    g_hash_table_unref(watcher.blocks);
    return watcher.bypasses;
}
