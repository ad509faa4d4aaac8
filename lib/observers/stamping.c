/* There are four ways, from the quickest to the most general: by rows, as one vector, lane by lane
 * where nothing is in the way, and cell by cell. The first three give up at any doubt. */
#include "observers/stamping.h"

/* Too old to matter, or this very thread's. */
ALWAYS_INLINE bool is_harmless(const History *history, Stamp stamp, uint32_t lane)
{
    return (stamp < history->floor) | ((stamp >= history->run) & (stamp % LANES == lane));
}

ALWAYS_INLINE Role role_of(const Check *check)
{
    return check->access->kind == SIM_LOAD ? FIRST_READER
           : check->stamp & STAMP_ATOMIC   ? FIRST_UPDATER
                                           : WRITER;
}

/* A bit for each role that can conflict with this access, of those that have stamps. */
ALWAYS_INLINE uint32_t rival_roles(const Check *check, Stamp *const stamps[ROLES])
{
    uint32_t roles = 0;
    for (Role role = WRITER; role < ROLES; role++)
        roles |= (uint32_t)(stamps[role] != NULL) << role;
    if (check->access->kind == SIM_LOAD)
        roles &= ~(1U << FIRST_READER | 1U << OTHER_READER);
    if (check->stamp & STAMP_ATOMIC)
        roles &= ~(1U << FIRST_UPDATER | 1U << OTHER_UPDATER);
    return roles;
}

/* The rivals, and the role whose stamps this access would replace. */
ALWAYS_INLINE uint32_t roles_in_the_way(const Check *check, Stamp *const stamps[ROLES])
{
    Role own = role_of(check);
    return rival_roles(check, stamps) | (uint32_t)(stamps[own] != NULL) << own;
}

ALWAYS_INLINE bool fills_two_rows(const SimAccess *access)
{
    const uint32_t *offsets = access->offsets;
    uint32_t misses = (offsets[0] | offsets[HALF]) & (HALF * access->size - 1);
    if (access->lanes != ALL_LANES || misses || offsets[0] == offsets[HALF])
        return false;
    for (uint32_t lane = 0; !access->is_dense && lane < LANES; lane++)
        misses |= offsets[lane] ^ (offsets[lane & HALF] + lane % HALF * access->size);
    return !misses;
}

ALWAYS_INLINE bool stamp_rows(const Check *check, Shadow *shadow)
{
    const uint32_t *offsets = check->access->offsets;
    size_t lower = (offsets[0] >> shadow->shift) / HALF;
    size_t upper = (offsets[HALF] >> shadow->shift) / HALF;
    if (!fills_two_rows(check->access) || shadow->is_split[lower] || shadow->is_split[upper])
        return false;
    FOR_LANES_IN (role, roles_in_the_way(check, shadow->rows))
        if (!is_harmless(check->history, shadow->rows[role][lower], 0) ||
            !is_harmless(check->history, shadow->rows[role][upper], HALF))
            return false;
    Stamp *rows = shadow_rows(shadow, role_of(check));
    rows[lower] = check->stamp;
    rows[upper] = check->stamp + HALF;
    return true;
}

ALWAYS_INLINE void split_range(Shadow *shadow, size_t first_byte, size_t last_byte)
{
    size_t last = (last_byte >> shadow->shift) / HALF;
    for (size_t row = (first_byte >> shadow->shift) / HALF; shadow->is_split && row <= last; row++)
        if (!shadow->is_split[row])
            shadow_split_row(shadow, row);
}

ALWAYS_INLINE void split_rows(Shadow *shadow, const SimAccess *access)
{
    const uint32_t *offsets = access->offsets;
    if (access->is_dense) {
        split_range(shadow, offsets[__builtin_ctz(access->lanes)],
                    offsets[LANES - 1 - __builtin_clz(access->lanes)] + access->size - 1);
        return;
    }
    FOR_LANES_IN (lane, access->lanes)
        split_range(shadow, offsets[lane], offsets[lane] + access->size - 1);
}

ALWAYS_INLINE bool stamp_dense(const Check *check, Shadow *shadow)
{
    const History history = *check->history;
    LaneMask lanes = check->access->lanes;
    /* Lane 0 may be idle and lie before the object, where the spare cells are. */
    uint32_t first = (uint32_t)__builtin_ctz(lanes);
    ptrdiff_t start = (ptrdiff_t)(check->access->offsets[first] >> shadow->shift) - first;
    uint32_t doubts[LANES] = {0};
    FOR_LANES_IN (role, roles_in_the_way(check, shadow->cells)) {
        const Stamp *cells = shadow->cells[role] + start;
        FOR_LANES (lane)
            doubts[lane] |= !is_harmless(&history, cells[lane], (uint32_t)lane);
    }
    uint32_t doubt = 0;
    FOR_LANES (lane)
        doubt |= doubts[lane] & lanes >> lane;
    if (doubt)
        return false;
    Stamp *cells = shadow_cells(shadow, role_of(check)) + start;
    Stamp stamp = check->stamp;
    FOR_LANES (lane) {
        Stamp on = -(lanes >> lane & 1);
        cells[lane] = ((stamp + (uint32_t)lane) & on) | (cells[lane] & ~on);
    }
    return true;
}

/* Two of a kind are enough: if the first is ordered before the newest, the newest stands for both.
 * Finding that out is worth it only for a recent one. */
ALWAYS_INLINE void note_one_of_many(const Check *check, const History *history, Shadow *shadow,
                                    Role role, size_t cell, uint32_t lane)
{
    Stamp *first = &shadow->cells[role][cell];
    Stamp recent = shadow->is_shared ? history->run : history->block_run;
    bool superseded =
        is_harmless(history, *first, lane) ||
        (*first >= recent && ordered_by_barriers(check->block, history_event(history, *first)->when,
                                                 *first % LANES, check->access->warp->index, lane));
    *(superseded ? first : &shadow_cells(shadow, role + 1)[cell]) = check->stamp + lane;
}

/* Returns the lanes that it has not dealt with. */
ALWAYS_INLINE LaneMask stamp_scattered(const Check *check, Shadow *shadow)
{
    const History history = *check->history;
    const uint32_t *offsets = check->access->offsets;
    LaneMask lanes = check->access->lanes;
    uint32_t shift = shadow->shift;
    Role own = role_of(check);
    Stamp *cells = shadow_cells(shadow, own);
    FOR_LANES_IN (role, rival_roles(check, shadow->cells) & ~(1U << own)) {
        const Stamp *rivals = shadow->cells[role];
        Stamp newest = 0;
        FOR_LANES_IN (lane, lanes)
            newest = MAX(newest, rivals[offsets[lane] >> shift]);
        if (newest < history.floor)
            continue;
        FOR_LANES_IN (lane, lanes)
            if (!is_harmless(&history, rivals[offsets[lane] >> shift], lane))
                return lanes;
    }
    if (own != WRITER) {
        FOR_LANES_IN (lane, lanes)
            note_one_of_many(check, &history, shadow, own, offsets[lane] >> shift, lane);
        return 0;
    }
    Stamp stamp = check->stamp;
    FOR_LANES_IN (lane, lanes) {
        Stamp *cell = &cells[offsets[lane] >> shift];
        if (*cell >= history.floor && !is_harmless(&history, *cell, lane))
            return lanes & ALL_LANES << lane;
        *cell = stamp + lane;
    }
    return 0;
}

static void stamp_cells(const Check *check, Shadow *shadow, LaneMask lanes)
{
    const SimAccess *access = check->access;
    uint32_t cell_size = 1U << shadow->shift;
    Role own = role_of(check);
    shadow_cells(shadow, own);
    uint32_t rivals = rival_roles(check, shadow->cells);
    FOR_LANES_IN (lane, lanes) {
        for (uint32_t part = 0; part < access->size; part += cell_size) {
            if (access->site->unused_bytes >> part & 1)
                continue;
            uint32_t byte = access->offsets[lane] + part;
            size_t cell = byte >> shadow->shift;
            FOR_LANES_IN (role, rivals) {
                Stamp earlier = shadow->cells[role][cell];
                if (!is_harmless(check->history, earlier, lane) &&
                    !(earlier & check->stamp & STAMP_ATOMIC))
                    conflict_examine(check, lane, byte, cell_size, earlier,
                                     shadow->cells[WRITER] ? shadow->cells[WRITER][cell] : 0);
                /* The write now stands for them, which leaves both places to the next readers. */
                if (own == WRITER && role >= FIRST_READER && shadow->is_shared)
                    shadow->cells[role][cell] = 0;
            }
            if (own == WRITER)
                shadow->cells[WRITER][cell] = check->stamp + lane;
            else if (!(access->site->flags & SITE_SPECULATIVE))
                note_one_of_many(check, check->history, shadow, own, cell, lane);
        }
    }
}

ALWAYS_INLINE bool is_one_address(const SimAccess *access)
{
    uint32_t first = access->offsets[__builtin_ctz(access->lanes)];
    uint32_t differs = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        differs |= (access->offsets[lane] ^ first) & -(access->lanes >> lane & 1);
    return !differs;
}

VECTORISED(stamp_access, (Check * check, History *history, Moment when), (check, history, when))
{
    const SimAccess *access = check->access;
    const SimSite *site = access->site;
    bool is_atomic = access_is_atomic_for_all(access);
    Event event = {when, site->index, access->kind,
                   access->kind == SIM_STORE && !access->is_dense && is_one_address(access),
                   access->lanes};
    check->stamp = history_add(history, event) | (is_atomic ? STAMP_ATOMIC : 0);

    uint32_t size = access_cell_size(access);
    Shadow *shadow = history_shadow(history, access->object, size);
    if (size >> shadow->shift == 0)
        shadow_refine(shadow, size);
    if (!shadow->is_shared)
        shadow_widen(shadow, access);
    bool is_simple = access->size == 1U << shadow->shift && !(site->flags & SITE_SPECULATIVE) &&
                     !site->unused_bytes;
    if (shadow->is_split) {
        if (is_simple && stamp_rows(check, shadow))
            return;
        split_rows(shadow, access);
    }
    if (is_simple && access->is_dense && stamp_dense(check, shadow))
        return;
    LaneMask rest = is_simple ? stamp_scattered(check, shadow) : access->lanes;
    if (rest)
        stamp_cells(check, shadow, rest);
}

StampAccess access_stamper(VectorLevel level)
{
    return stamp_access[level];
}
