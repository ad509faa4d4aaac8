#include "observers/writers.h"

typedef struct {
    const SimSite *site;
    uint64_t block;
    uint32_t thread, launch;
} Writer;

typedef struct {
    size_t element_size;
    Writer last[];
} Watched;

struct Writers {
    SimObserver observer;
    GHashTable *watched; /* SimObject to Watched */
    GArray *launches;    /* of SimLaunch, for their shapes */
};

static void launch_began(SimObserver *self, const SimLaunch *launch)
{
    g_array_append_val(((Writers *)self)->launches, *launch);
}

static void note_access(SimObserver *self, const SimAccess *access)
{
    const Writers *writers = (Writers *)self;
    Watched *watched =
        access->kind == SIM_LOAD ? NULL : g_hash_table_lookup(writers->watched, access->object);
    if (!watched)
        return;
    const SimWarp *warp = access->warp;
    FOR_LANES_IN (lane, access->lanes) {
        Writer writer = {access->site, warp->block->number, warp->index * LANES + lane,
                         writers->launches->len - 1};
        size_t first = access->offsets[lane], last = first + access->size - 1;
        for (size_t i = first / watched->element_size; i <= last / watched->element_size; i++)
            watched->last[i] = writer;
    }
}

static void forget(SimObserver *self, const SimObject *object)
{
    g_hash_table_remove(((Writers *)self)->watched, object);
}

Writers *writers_new(void)
{
    Writers *writers = g_new0(Writers, 1);
    writers->observer = (SimObserver){.spaces = 1U << PTX_GLOBAL,
                                      .launch_began = launch_began,
                                      .access = note_access,
                                      .released = forget};
    writers->watched = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    writers->launches = g_array_new(false, false, sizeof(SimLaunch));
    return writers;
}

void writers_free(Writers *writers)
{
    if (!writers)
        return;
    g_hash_table_unref(writers->watched);
    g_array_unref(writers->launches);
    g_free(writers);
}

SimObserver *writers_observer(Writers *writers)
{
    return &writers->observer;
}

void writers_watch(Writers *writers, const SimObject *object, size_t element_size)
{
    Watched *watched =
        g_malloc0(sizeof(Watched) + (object->size / element_size + 1) * sizeof(Writer));
    watched->element_size = element_size;
    g_hash_table_insert(writers->watched, (void *)object, watched);
}

char *writers_describe(const Writers *writers, const SimObject *object, size_t offset,
                       SourceLine *at)
{
    const Watched *watched = g_hash_table_lookup(writers->watched, object);
    const Writer *writer = watched ? &watched->last[offset / watched->element_size] : NULL;
    if (!writer || !writer->site)
        return NULL;
    *at = writer->site->line;
    return sim_describe_thread(&g_array_index(writers->launches, SimLaunch, writer->launch),
                               writer->block, writer->thread);
}
