#include "observers/shadow.h"

#include "sim/pages.h"

/* Past this many events with no barrier or launch between, the older ones are forgotten. */
enum { MOST_EVENTS = 1 << 22, FIRST_STAMP = 1 << STAMP_EVENT_SHIFT, LARGEST_CELL = 16 };
#define LAST_FLOOR (UINT32_MAX - ((Stamp)MOST_EVENTS << STAMP_EVENT_SHIFT))

static size_t cell_count(const Shadow *shadow)
{
    return (shadow->size >> shadow->shift) + 1;
}

static size_t role_bytes(const Shadow *shadow)
{
    return (cell_count(shadow) + 2 * (size_t)LANES) * sizeof(Stamp);
}

static void free_roles(Shadow *shadow)
{
    for (Role role = WRITER; role < ROLES; role++)
        if (shadow->cells[role])
            pages_free(g_steal_pointer(&shadow->cells[role]) - LANES, role_bytes(shadow));
}

static void shadow_free(void *shadow)
{
    if (shadow)
        free_roles(shadow);
    g_free(shadow);
}

void history_init(History *history)
{
    *history =
        (History){.floor = FIRST_STAMP, .shadows = g_ptr_array_new_with_free_func(shadow_free)};
}

void history_clear(History *history)
{
    g_free(history->events);
    g_ptr_array_unref(history->shadows);
}

void history_drop_shadows(History *history)
{
    g_ptr_array_set_size(history->shadows, 0);
}

void history_drop_shadow(History *history, uint32_t id)
{
    if (id < history->shadows->len)
        shadow_free(g_steal_pointer(&history->shadows->pdata[id]));
}

void history_forget(History *history)
{
    history->floor += history->count << STAMP_EVENT_SHIFT;
    history->count = 0;
    if (history->floor < LAST_FLOOR)
        return;
    history->floor = FIRST_STAMP;
    for (guint id = 0; id < history->shadows->len; id++)
        if (history->shadows->pdata[id])
            free_roles(history->shadows->pdata[id]);
}

void history_make_room(History *history)
{
    if (history->capacity == MOST_EVENTS) {
        history_forget(history);
        return;
    }
    history->capacity = MAX(history->capacity * 4, 256);
    history->events = g_renew(Event, history->events, history->capacity);
}

Shadow *history_add_shadow(History *history, const SimObject *object, uint32_t size)
{
    Shadow *shadow = g_new(Shadow, 1);
    *shadow = (Shadow){.size = object->size,
                       .shift = (uint32_t)__builtin_ctz(MIN(size, LARGEST_CELL)),
                       .lowest = object->space == PTX_SHARED ? 0 : SIZE_MAX,
                       .highest = object->space == PTX_SHARED ? object->size : 0};
    if (object->id >= history->shadows->len)
        g_ptr_array_set_size(history->shadows, (gint)object->id + 1);
    history->shadows->pdata[object->id] = shadow;
    return shadow;
}

Stamp *shadow_add_role(Shadow *shadow, Role role)
{
    return shadow->cells[role] = (Stamp *)pages_new(role_bytes(shadow)) + LANES;
}

void shadow_refine(Shadow *shadow, uint32_t size)
{
    Shadow coarse = *shadow;
    shadow->shift = (uint32_t)__builtin_ctz(size);
    size_t end = MIN(cell_count(shadow), (shadow->highest >> shadow->shift) + 1);
    for (Role role = WRITER; role < ROLES; role++) {
        if (!coarse.cells[role])
            continue;
        Stamp *cells = shadow_add_role(shadow, role);
        for (size_t i = shadow->lowest >> shadow->shift; i < end; i++)
            cells[i] = coarse.cells[role][i >> (coarse.shift - shadow->shift)];
    }
    free_roles(&coarse);
}

static bool holds(const Shadow *shadow, Role role, size_t byte)
{
    return shadow->cells[role] && shadow->cells[role][byte >> shadow->shift];
}

static bool shadows_overlap(const Shadow *a, const Shadow *b)
{
    size_t step = (size_t)1 << MIN(a->shift, b->shift);
    size_t end = MIN(MIN(a->highest, b->highest), a->size);
    for (size_t byte = MAX(a->lowest, b->lowest); byte < end; byte += step) {
        bool a_wrote = holds(a, WRITER, byte);
        if (holds(b, WRITER, byte) ? a_wrote || holds(a, FIRST_READER, byte)
                                   : a_wrote && holds(b, FIRST_READER, byte))
            return true;
    }
    return false;
}

bool histories_overlap(const History *a, const History *b)
{
    for (guint id = 0; id < MIN(a->shadows->len, b->shadows->len); id++) {
        const Shadow *one = a->shadows->pdata[id];
        const Shadow *other = b->shadows->pdata[id];
        if (one && other && (one->cells[WRITER] || other->cells[WRITER]) &&
            shadows_overlap(one, other))
            return true;
    }
    return false;
}
