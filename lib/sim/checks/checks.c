#include "sim/checks/checks.h"

#include <string.h>

static const CheckerKind *const kinds[CHECKER_COUNT] = {&skipped_syncs, &dead_locals,
                                                        &shared_aliases};

typedef struct {
    SimObserver base;
    size_t block_bytes;
    GPtrArray *blocks; /* by slot */
    GHashTable *pairs;
} Checker;

static void block_began(SimObserver *self, const SimBlock *block)
{
    Checker *checker = (Checker *)self;
    if (checker->blocks->len <= block->slot)
        g_ptr_array_set_size(checker->blocks, (gint)block->slot + 1);
    void **state = &checker->blocks->pdata[block->slot];
    if (!*state)
        *state = g_malloc(checker->block_bytes);
    memset(*state, 0, checker->block_bytes);
}

static SimObserver *checker_new(SimObserver events, size_t block_bytes)
{
    Checker *checker = g_new(Checker, 1);
    *checker = (Checker){events, block_bytes, g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new(NULL, NULL)};
    return &checker->base;
}

static void checker_free(SimObserver *self)
{
    Checker *checker = (Checker *)self;
    g_ptr_array_unref(checker->blocks);
    g_hash_table_unref(checker->pairs);
    g_free(checker);
}

static SimObserver *fork_checker(SimObserver *self)
{
    return checker_new(*self, ((Checker *)self)->block_bytes);
}

static void join_checker(G_GNUC_UNUSED SimObserver *self, SimObserver *replica,
                         G_GNUC_UNUSED bool keep)
{
    checker_free(replica);
}

void checkers_add(Observers *observers, const SimLaunch *launch)
{
    for (size_t i = 0; i < CHECKER_COUNT; i++) {
        size_t block_bytes = kinds[i]->block_bytes(launch->kernel->program, launch);
        SimObserver events = kinds[i]->events;
        events.block_began = block_began;
        events.fork = fork_checker;
        events.join = join_checker;
        if (block_bytes)
            observers->items[observers->count++] = checker_new(events, block_bytes);
    }
}

void checkers_free(Observers *observers, uint32_t first)
{
    while (observers->count > first)
        checker_free(observers->items[--observers->count]);
}

void *checker_block(SimObserver *self, const SimWarp *warp)
{
    return ((Checker *)self)->blocks->pdata[warp->block->slot];
}

bool checker_first_with(SimObserver *self, const SimSite *one, const SimSite *other)
{
    return g_hash_table_add(((Checker *)self)->pairs,
                            GSIZE_TO_POINTER((size_t)one->index << 32 | other->index));
}
