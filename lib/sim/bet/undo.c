/* An object as it was, saved a chunk at a time just before a bet first writes each. One that the
 * launch does not read needs no saving, since running it again writes the same bytes. */
#include "sim/bet/bet.h"
#include "sim/pages.h"

#include <string.h>

enum { WORTH_KEEPING = 256 << 20 };

struct Undo {
    int is_in_use;
    int *states;
    uint8_t *bytes, *defined;
};

static size_t chunk_count(const Object *object)
{
    return MIN(object->base.size, REACHABLE_BYTES) / CHUNK_BYTES + 1;
}

static size_t chunk_size(const Object *object, size_t chunk)
{
    return MIN(CHUNK_BYTES, object->base.size - chunk * CHUNK_BYTES);
}

static void begin_use(Bet *bet, Object *object)
{
    pthread_mutex_lock(&bet->lock);
    if (!object->undo) {
        Undo *undo = g_new0(Undo, 1);
        undo->states = g_new0(int, chunk_count(object));
        undo->bytes = pages_new(object->region.size);
        undo->defined = pages_new(object->region.size / 8 + 1);
        g_atomic_pointer_set(&object->undo, undo);
    }
    if (!object->undo->is_in_use)
        g_ptr_array_add(bet->saved, object);
    g_atomic_int_set(&object->undo->is_in_use, true);
    pthread_mutex_unlock(&bet->lock);
}

/* Copies a chunk's bytes and their definedness, to the undo or back. */
static void copy_chunk(const Object *object, size_t chunk, bool restores)
{
    const Region *region = &object->region;
    size_t start = chunk * CHUNK_BYTES;
    size_t size = chunk_size(object, chunk);
    uint8_t *bytes[] = {object->undo->bytes + start, region->bytes + start};
    memcpy(bytes[restores], bytes[!restores], size);
    if (!region->defined || start + size <= region->defined_prefix)
        return;
    uint8_t *bits[] = {object->undo->defined + start / 8, (uint8_t *)region->defined + start / 8};
    memcpy(bits[restores], bits[!restores], (size + 7) / 8);
}

void undo_save_chunk(const Object *object, size_t chunk)
{
    int *state = &object->undo->states[chunk];
    if (!g_atomic_int_compare_and_exchange(state, CHUNK_UNSAVED, CHUNK_BEING_SAVED)) {
        while (g_atomic_int_get(state) == CHUNK_BEING_SAVED)
            g_thread_yield();
        return;
    }
    bool is_unwritten =
        region_is_untouched(&object->region, chunk * CHUNK_BYTES, chunk_size(object, chunk));
    if (!is_unwritten)
        copy_chunk(object, chunk, false);
    g_atomic_int_set(state, is_unwritten ? CHUNK_WAS_UNWRITTEN : CHUNK_SAVED);
}

const int *undo_open(Bet *bet, Object *object)
{
    const Undo *undo = g_atomic_pointer_get(&object->undo);
    if (G_UNLIKELY(!undo || !g_atomic_int_get(&undo->is_in_use)))
        begin_use(bet, object);
    return object->undo->states;
}

void undo_finish(Object *object, bool keep)
{
    Undo *undo = object->undo;
    for (size_t chunk = 0; !keep && chunk < chunk_count(object); chunk++) {
        if (undo->states[chunk] == CHUNK_SAVED) {
            copy_chunk(object, chunk, true);
        } else if (undo->states[chunk] == CHUNK_WAS_UNWRITTEN) {
            memset(object->region.bytes + chunk * CHUNK_BYTES, 0, chunk_size(object, chunk));
            region_undefine(&object->region, chunk * CHUNK_BYTES, chunk_size(object, chunk),
                            ORIGIN_NONE);
        }
    }
    memset(undo->states, 0, chunk_count(object) * sizeof *undo->states);
    undo->is_in_use = false;
    if (object->base.size > WORTH_KEEPING)
        undo_free(object);
}

void undo_free(Object *object)
{
    Undo *undo = g_steal_pointer(&object->undo);
    if (!undo)
        return;
    pages_free(undo->bytes, object->region.size);
    pages_free(undo->defined, object->region.size / 8 + 1);
    g_free(undo->states);
    g_free(undo);
}
