#include "observers/shadow.h"

#include "sim/pages.h"

#include <string.h>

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

static size_t row_count(const Shadow *shadow)
{
    return cell_count(shadow) / HALF + 1;
}

static void free_roles(Shadow *shadow)
{
    for (Role role = WRITER; role < ROLES; role++) {
        if (shadow->cells[role])
            pages_free(g_steal_pointer(&shadow->cells[role]) - LANES, role_bytes(shadow));
        pages_free(g_steal_pointer(&shadow->rows[role]), row_count(shadow) * sizeof(Stamp));
    }
    pages_free(g_steal_pointer(&shadow->is_split), row_count(shadow));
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
    pages_free(history->events, history->capacity * sizeof(Event));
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

void history_begin_launch(History *history)
{
    history_forget(history);
    history->launch_floor = history->floor;
    for (guint id = 0; id < history->shadows->len; id++) {
        Shadow *shadow = history->shadows->pdata[id];
        if (shadow) {
            shadow->lowest = SIZE_MAX;
            shadow->highest = 0;
        }
    }
}

void history_forget(History *history)
{
    history->floor += history->count << STAMP_EVENT_SHIFT;
    history->count = 0;
    if (history->floor < LAST_FLOOR)
        return;
    history->floor = history->launch_floor = FIRST_STAMP;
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
    uint32_t capacity = MAX(history->capacity * 4, 256);
    Event *events = pages_new(capacity * sizeof(Event));
    if (history->count)
        memcpy(events, history->events, history->count * sizeof(Event));
    pages_free(history->events, history->capacity * sizeof(Event));
    history->events = events;
    history->capacity = capacity;
}

Shadow *history_add_shadow(History *history, const SimObject *object, uint32_t size)
{
    Shadow *shadow = g_new(Shadow, 1);
    *shadow = (Shadow){.is_shared = object->space == PTX_SHARED,
                       .size = object->size,
                       .shift = (uint32_t)__builtin_ctz(MIN(size, LARGEST_CELL)),
                       .lowest = object->space == PTX_SHARED ? 0 : SIZE_MAX,
                       .highest = object->space == PTX_SHARED ? object->size : 0};
    shadow->is_split = pages_new(row_count(shadow));
    shadow->whole_rows = ((object->size >> shadow->shift) + HALF - 1) / HALF;
    if (object->id >= history->shadows->len)
        g_ptr_array_set_size(history->shadows, (gint)object->id + 1);
    history->shadows->pdata[object->id] = shadow;
    return shadow;
}

Stamp *shadow_add_role(Shadow *shadow, Role role)
{
    return shadow->cells[role] = (Stamp *)pages_new(role_bytes(shadow)) + LANES;
}

Stamp *shadow_rows(Shadow *shadow, Role role)
{
    if (!shadow->rows[role])
        shadow->rows[role] = pages_new(row_count(shadow) * sizeof(Stamp));
    return shadow->rows[role];
}

void shadow_split_row(Shadow *shadow, size_t row)
{
    shadow->is_split[row] = true;
    for (Role role = WRITER; role < ROLES; role++)
        for (uint32_t k = 0; shadow->rows[role] && shadow->rows[role][row] && k < HALF; k++)
            shadow_cells(shadow, role)[row * HALF + k] = shadow->rows[role][row] + k;
    if (--shadow->whole_rows == 0)
        pages_free(g_steal_pointer(&shadow->is_split), row_count(shadow));
}

static bool has_role(const Shadow *shadow, Role role)
{
    return shadow->cells[role] || shadow->rows[role];
}

static Stamp stamp_at(const Shadow *shadow, Role role, size_t byte)
{
    size_t cell = byte >> shadow->shift;
    if (!shadow->is_split || shadow->is_split[cell / HALF])
        return shadow->cells[role] ? shadow->cells[role][cell] : 0;
    Stamp first = shadow->rows[role] ? shadow->rows[role][cell / HALF] : 0;
    return first ? first + (Stamp)(cell % HALF) : 0;
}

void shadow_refine(Shadow *shadow, uint32_t size)
{
    Shadow coarse = *shadow;
    *shadow = (Shadow){.is_shared = coarse.is_shared,
                       .size = coarse.size,
                       .shift = (uint32_t)__builtin_ctz(size),
                       .lowest = coarse.lowest,
                       .highest = coarse.highest};
    size_t end = MIN(cell_count(shadow), (shadow->highest >> shadow->shift) + 1);
    for (Role role = WRITER; role < ROLES; role++)
        for (size_t i = shadow->lowest >> shadow->shift; has_role(&coarse, role) && i < end; i++)
            shadow_cells(shadow, role)[i] = stamp_at(&coarse, role, i << shadow->shift);
    free_roles(&coarse);
}

Shadow *history_cells_for(History *history, const SimAccess *access)
{
    uint32_t size = access_cell_size(access);
    Shadow *shadow = history_shadow(history, access->object, size);
    if (shadow->is_split)
        pages_free(g_steal_pointer(&shadow->is_split), row_count(shadow));
    if (size >> shadow->shift == 0)
        shadow_refine(shadow, size);
    shadow_widen(shadow, access);
    return shadow;
}
