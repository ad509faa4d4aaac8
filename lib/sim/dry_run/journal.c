#include "sim/dry_run/dry_run.h"

#include <string.h>

enum { CHUNK_BYTES = 64 };

typedef struct {
    Object *object;
    size_t start;
    uint64_t undefined; /* a bit per byte */
    uint8_t bytes[CHUNK_BYTES];
    Origin origins[CHUNK_BYTES];
} Chunk;

typedef struct {
    SimObserver base;
    GArray *chunks;
    GHashTable *saved; /* an address in each */
} Journal;

static size_t chunk_size(const Chunk *chunk)
{
    return MIN(CHUNK_BYTES, chunk->object->base.size - chunk->start);
}

static void save(Journal *journal, Object *object, size_t start)
{
    const Region *region = &object->region;
    Chunk chunk = {.object = object, .start = start};
    size_t size = chunk_size(&chunk);
    memcpy(chunk.bytes, region->bytes + start, size);
    if (!region_is_defined(region, start, size))
        chunk.undefined = ~region->defined[start / CHUNK_BYTES] & low_bits((uint32_t)size);
    if (chunk.undefined && region->origins)
        memcpy(chunk.origins, region->origins + start, size * sizeof(Origin));
    g_array_append_val(journal->chunks, chunk);
}

static void on_access(SimObserver *self, const SimAccess *access)
{
    Journal *journal = (Journal *)self;
    size_t previous = SIZE_MAX;
    FOR_LANES_IN (lane, access->kind == SIM_LOAD ? 0 : access->lanes) {
        size_t end = (size_t)access->offsets[lane] + access->size;
        for (size_t start = access->offsets[lane] / CHUNK_BYTES * (size_t)CHUNK_BYTES; start < end;
             start += CHUNK_BYTES) {
            if (start != previous &&
                g_hash_table_add(journal->saved, GSIZE_TO_POINTER(access->object->address + start)))
                save(journal, (Object *)access->object, start);
            previous = start;
        }
    }
}

SimObserver *journal_new(void)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){{.spaces = 1U << PTX_GLOBAL, .access = on_access},
                         g_array_new(FALSE, FALSE, sizeof(Chunk)),
                         g_hash_table_new(NULL, NULL)};
    return &journal->base;
}

size_t journal_length(const SimObserver *journal)
{
    return ((const Journal *)journal)->chunks->len;
}

static void add_garbage(GArray *garbage, Garbage byte)
{
    Garbage *last = garbage->len ? &g_array_index(garbage, Garbage, garbage->len - 1) : NULL;
    if (last && last->object == byte.object && last->origin == byte.origin &&
        last->offset + last->size == byte.offset)
        last->size++;
    else
        g_array_append_val(garbage, byte);
}

static void find_garbage(const Chunk *chunk, GArray *garbage)
{
    const Region *region = &chunk->object->region;
    if (!region->origins || region_is_defined(region, chunk->start, chunk_size(chunk)))
        return;
    for (size_t i = 0; i < chunk_size(chunk); i++) {
        size_t offset = chunk->start + i;
        Origin origin = region_origin(region, offset);
        bool is_new = !(chunk->undefined >> i & 1) || origin != chunk->origins[i];
        if (origin && is_new && !region_is_defined(region, offset, 1))
            add_garbage(garbage, (Garbage){chunk->object, offset, 1, origin});
    }
}

static void restore(const Chunk *chunk)
{
    Region *region = &chunk->object->region;
    size_t size = chunk_size(chunk);
    memcpy(region->bytes + chunk->start, chunk->bytes, size);
    region_define(region, chunk->start, size, false);
    for (size_t first = 0, end = 0; chunk->undefined && first < size; first = end) {
        bool is_undefined = chunk->undefined >> first & 1;
        while (end < size && (chunk->undefined >> end & 1) == is_undefined &&
               chunk->origins[end] == chunk->origins[first])
            end++;
        if (is_undefined)
            region_undefine(region, chunk->start + first, end - first, chunk->origins[first]);
    }
}

bool journal_undo(SimObserver *self, Sim *sim, GArray *garbage)
{
    Journal *journal = (Journal *)self;
    bool is_sound = true;
    for (guint i = 0; i < journal->chunks->len; i++) {
        const Chunk *chunk = &g_array_index(journal->chunks, Chunk, i);
        if (chunk->object->base.freed)
            continue;
        find_garbage(chunk, garbage);
        restore(chunk);
        if (chunk->undefined)
            g_hash_table_add(sim->memory.incomplete, chunk->object);
        is_sound &= !chunk->object->is_unshared;
    }
    g_array_unref(journal->chunks);
    g_hash_table_unref(journal->saved);
    g_free(journal);
    return is_sound;
}
