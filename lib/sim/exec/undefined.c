#include "sim/exec/undefined.h"

#include "sim/isa/isa.h"

#include <string.h>

/* ---- Origins ---- */

static uint64_t origin_key(const SimSite *site, uint64_t cause)
{
    return (uintptr_t)site * UINT64_C(0x9e3779b97f4a7c15) + cause;
}

Origin origin_find(const Worker *worker, const SimSite *site, uint64_t cause)
{
    uint64_t key = origin_key(site, cause);
    return (Origin)GPOINTER_TO_UINT(g_hash_table_lookup(worker->origin_ids, &key));
}

Origin origin_add(Worker *worker, const SimSite *site, uint64_t cause, Finding *finding)
{
    /* Past 16,000 sources, further ones share the last one's description. */
    if (ORIGIN_FIRST_FREE + worker->origins->len * ORIGIN_STEP < UINT16_MAX)
        g_ptr_array_add(worker->origins, finding);
    else
        finding_free(finding);
    Origin origin = (Origin)(ORIGIN_FIRST_FREE + (worker->origins->len - 1) * ORIGIN_STEP);
    uint64_t key = origin_key(site, cause);
    g_hash_table_insert(worker->origin_ids, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(origin));
    return origin;
}

const Finding *origin_finding(const Worker *worker, Origin origin)
{
    return origin < ORIGIN_FIRST_FREE
               ? NULL
               : worker->origins->pdata[(origin - ORIGIN_FIRST_FREE) / ORIGIN_STEP];
}

Origin origin_merge(Origin a, Origin b)
{
    Origin source = !a || origin_source(b) == ORIGIN_TAG ? b : a;
    return origin_source(source) | ((a | b) & ORIGIN_COMPUTED);
}

void undefined_report(Worker *worker, Origin origin, const SimSite *use, const char *how)
{
    const Finding *source = origin_finding(worker, origin);
    if (!source || worker->sim->options.tag || !g_hash_table_add(worker->reported, (void *)source))
        return;
    Finding *finding = finding_copy(source);
    if (use && !finding->note && !source_line_equal(use->line, finding->at)) {
        finding->other = use->line;
        finding->note = g_strdup_printf("the value then %s", how);
    }
    worker_report(worker, finding);
}

static Origin unset_register(Warp *warp, const Op *op, uint32_t operand, uint32_t lane)
{
    Origin origin = origin_find(warp->worker, op->site, operand + 1);
    if (origin)
        return origin;
    if (site_is_toolkits(op->site))
        return origin_add(warp->worker, op->site, operand + 1, NULL);
    const PtxRegister *reg = program_value(warp->block->program, op->values[operand])->source;
    g_autofree char *name = reg && reg->source_name ? g_strdup_printf("'%s'", reg->source_name)
                                                    : g_strdup("a variable");
    Finding *finding =
        finding_new(FINDING_UNINITIALIZED, op->site->line,
                    "Give it a value where it is declared. A sum starts at zero: float sum = 0;",
                    "%s is used before it has been given a value", name);
    /* A fat binary loses the marks round asm, but outside a loop only asm updates a register. */
    if (op->site->flags & SITE_INLINE_PTX ||
        (op->destinations && op->values[0] == op->values[operand] && !op->site->loop))
        finding->fix = "An \"=\" operand of asm starts with no value. If the instruction reads it "
                       "too, write \"+\", as in \"+r\"(x), and give x a value first.";
    return origin_add(warp->worker, op->site, operand + 1, warp_blame(warp, 1U << lane, finding));
}

void sim_defer(const SimAccess *load, LaneMask lanes, Finding *finding)
{
    Warp *warp = (Warp *)load->warp;
    Origin origin = origin_find(warp->worker, load->site, FINDING_KINDS + finding->kind);
    if (origin)
        finding_free(finding);
    else
        origin = origin_add(warp->worker, load->site, FINDING_KINDS + finding->kind, finding);
    warp->suspect |= lanes;
    warp->suspicion = origin | ORIGIN_COMPUTED;
}

/* ---- Registers ---- */

static inline LaneMask undefined_lanes(const Warp *warp, uint32_t at)
{
    return warp->undefined[at / REGISTER_BYTES];
}

Taint taint_get(const Warp *warp, uint32_t at, uint32_t lane)
{
    if (!(undefined_lanes(warp, at) >> lane & 1))
        return (Taint){0};
    const Taints *taints = &warp->taints[at / REGISTER_BYTES];
    return taints->lanes[taints->are_alike ? 0 : lane];
}

static inline bool taints_equal(Taint a, Taint b)
{
    return a.bits == b.bits && a.origin == b.origin;
}

/* Those of the lanes that have the same taint as the first of them, or that like it have none. */
static inline LaneMask lanes_like_first(const Warp *warp, uint32_t at, LaneMask lanes)
{
    LaneMask undefined = undefined_lanes(warp, at) & lanes;
    if (!(undefined >> first_lane(lanes) & 1))
        return lanes & ~undefined;
    const Taints *taints = &warp->taints[at / REGISTER_BYTES];
    LaneMask others = 0;
    FOR_LANES_IN (lane, taints->are_alike ? 0 : undefined)
        others |= (LaneMask)!taints_equal(taints->lanes[lane], taints->lanes[first_lane(lanes)])
                  << lane;
    return undefined & ~others;
}

/* Parts a mask into groups of lanes that are alike in one register. */
#define FOR_ALIKE(group, warp, at, mask)                                     \
    for (LaneMask group##_rest = (mask), group = 0;                          \
         group##_rest && (group = lanes_like_first(warp, at, group##_rest)); \
         group##_rest &= ~group)

void taint_clear(Warp *warp, uint32_t at, LaneMask lanes)
{
    LaneMask *undefined = &warp->undefined[at / REGISTER_BYTES];
    if (*undefined && !(*undefined &= ~lanes))
        warp->tainted--;
}

static void taint_lanes(Warp *warp, uint32_t at, LaneMask lanes, Taint taint)
{
    if (!lanes || !taint.bits) {
        taint_clear(warp, at, lanes);
        return;
    }
    uint32_t slot = at / REGISTER_BYTES;
    if (!warp->taints)
        warp->taints =
            g_malloc_n(warp->block->program->register_bytes / REGISTER_BYTES, sizeof *warp->taints);
    if (!warp->undefined[slot] && !warp->tainted++ && warp->state == WARP_RUNNING)
        warp->state = WARP_CHANGED_MODE;
    Taints *taints = &warp->taints[slot];
    LaneMask others = warp->undefined[slot] & ~lanes;
    warp->undefined[slot] |= lanes;
    if (!others || (taints->are_alike && taints_equal(taints->lanes[0], taint))) {
        taints->are_alike = true;
        taints->lanes[0] = taint;
        return;
    }
    FOR_LANES_IN (lane, taints->are_alike ? others : 0)
        taints->lanes[lane] = taints->lanes[0];
    taints->are_alike = false;
    FOR_LANES_IN (lane, lanes)
        taints->lanes[lane] = taint;
}

void taint_set(Warp *warp, uint32_t at, uint32_t lane, Taint taint)
{
    taint_lanes(warp, at, 1U << lane, taint);
}

void taint_results(Warp *warp, const Op *op, LaneMask lanes, Origin origin)
{
    for (uint32_t i = 0; i < op->destinations; i++)
        taint_lanes(warp, op->operands.at[i], lanes, (Taint){UINT64_MAX, origin});
}

Taint taint_of_operand(Warp *warp, const Op *op, uint32_t operand, uint32_t lane)
{
    Taint taint = taint_get(warp, op->operands.at[operand], lane);
    taint.bits &= low_bits(op->bits[operand]);
    if (!taint.bits)
        return (Taint){0};
    if (taint.origin == ORIGIN_UNSET)
        taint.origin = unset_register(warp, op, operand, lane);
    return taint;
}

void run_undefine(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, 0, lane, 0);
    if (warp->worker->sim->options.checks)
        taint_results(warp, op, lanes->active, ORIGIN_UNSET);
}

/* ---- Operations ---- */

static void clear_results(Warp *warp, const Op *op, LaneMask lanes)
{
    for (uint32_t i = 0; i < op->destinations; i++)
        taint_clear(warp, op->operands.at[i], lanes);
}

static const char *use_of(const Op *op)
{
    if (op_has(op, READS_MEMORY | WRITES_MEMORY))
        return "goes into this address";
    return op->kind == OP_BRANCH || op->kind == OP_SWITCH || op->kind == OP_CHOICE
               ? "decides this branch"
               : "is used here";
}

static void require_defined(Warp *warp, const Op *op, uint32_t operand, LaneMask lanes)
{
    uint32_t at = op->operands.at[operand];
    FOR_LANES_IN (lane, lanes & undefined_lanes(warp, at)) {
        Taint taint = taint_of_operand(warp, op, operand, lane);
        if (origin_source(taint.origin) == ORIGIN_TAG)
            warp->tagged |= 1U << lane;
        else if (taint.bits)
            undefined_report(warp->worker, taint.origin, op->site, use_of(op));
    }
}

typedef uint64_t Snapshot[ISA_MAX_OPERANDS][LANES];

static size_t operand_bytes(const Op *op, uint32_t operand)
{
    return op->bits[operand] > 32 ? 2 * REGISTER_BYTES : REGISTER_BYTES;
}

static void restore(Warp *warp, const Op *op, Snapshot saved)
{
    for (uint32_t i = 0; i < op->count; i++)
        memcpy(lanes32(&warp->lanes, op->operands.at[i]), saved[i], operand_bytes(op, i));
}

/* Runs the operation with its undefined bits as ones in the chosen sources, and zeros in others. */
static void run_probe(Warp *warp, const Op *op, uint64_t chosen)
{
    for (uint32_t i = op->destinations; i < op_operand_count(op); i++) {
        uint32_t at = op->operands.at[i];
        bool wide = op->bits[i] > 32;
        FOR_ALIKE (group, warp, at, undefined_lanes(warp, at)) {
            uint64_t bits = taint_get(warp, at, first_lane(group)).bits;
            uint64_t ones = chosen >> i & 1 ? bits : 0;
            FOR_LANES_IN (lane, group)
                register_set(warp, at, wide, lane,
                             (register_get(warp, at, wide, lane) & ~bits) | ones);
        }
    }
    op->run(&warp->lanes, &op->operands);
}

typedef struct {
    Snapshot changed;                  /* the undefined bits of each result */
    LaneMask swayed[ISA_MAX_OPERANDS]; /* the lanes in which one source alone changes a result */
    LaneMask explained;                /* those in which any does */
} Probed;

/* The result bits that depend on undefined ones are those that change when they do. This way no
 * instruction needs a second definition, of how it treats them. */
static void probe(Warp *warp, const Op *op, uint64_t tainted_sources, Probed *probed)
{
    Snapshot saved;
    Snapshot baseline;
    for (uint32_t i = 0; i < op->count; i++)
        memcpy(saved[i], lanes32(&warp->lanes, op->operands.at[i]), operand_bytes(op, i));
    run_probe(warp, op, 0);
    for (uint32_t d = 0; d < op->destinations; d++) {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            baseline[d][lane] = operand_get(warp, op, d, lane);
            probed->changed[d][lane] = 0;
        }
    }
    memset(probed->swayed, 0, sizeof probed->swayed);
    probed->explained = 0;
    /* All of them together, and then each alone, since a ^ b hides a change in both. */
    bool one_by_one = op->flags & OP_BITWISE && tainted_sources & (tainted_sources - 1);
    uint64_t rest = one_by_one ? tainted_sources : 0;
    for (uint64_t chosen = tainted_sources; chosen; chosen = rest & -rest, rest &= rest - 1) {
        restore(warp, op, saved);
        run_probe(warp, op, chosen);
        LaneMask swayed = 0;
        for (uint32_t d = 0; d < op->destinations; d++) {
            for (uint32_t lane = 0; lane < LANES; lane++) {
                uint64_t changed = baseline[d][lane] ^ operand_get(warp, op, d, lane);
                probed->changed[d][lane] |= changed;
                swayed |= (LaneMask)(changed != 0) << lane;
            }
        }
        if (chosen != tainted_sources)
            probed->explained |= probed->swayed[__builtin_ctzll(chosen)] = swayed;
    }
    restore(warp, op, saved);
}

static void follow_move(Warp *warp, const Op *op, LaneMask lanes)
{
    FOR_ALIKE (group, warp, op->operands.at[1], lanes) {
        Taint taint = taint_get(warp, op->operands.at[1], first_lane(group));
        /* A copy into a call to the toolkit is the last that is seen of the variable's name. */
        if (taint.origin == ORIGIN_UNSET &&
            !program_value(warp->block->program, op->values[0])->source)
            taint = taint_of_operand(warp, op, 1, first_lane(group));
        taint_lanes(warp, op->operands.at[0], group, taint);
    }
}

/* Lanes whose results have one origin; ORIGIN_NONE if their sources are defined. */
typedef struct {
    LaneMask lanes;
    Origin origin;
} Group;

typedef struct {
    Group groups[LANES];
    uint32_t count;
} Groups;

static void merge_origin(Groups *all, LaneMask lanes, Origin origin)
{
    for (uint32_t g = all->count; g-- > 0;) {
        Group *group = &all->groups[g];
        if (!(group->lanes & lanes))
            continue;
        if (group->lanes & ~lanes)
            all->groups[all->count++] = (Group){group->lanes & ~lanes, group->origin};
        *group = (Group){group->lanes & lanes, origin_merge(group->origin, origin)};
    }
}

/* changed has each lane's undefined bits, or is NULL if all are. */
static void taint_result(Warp *warp, const Op *op, uint32_t at, const Group *group,
                         const uint64_t *changed)
{
    if (!group->origin || !changed) {
        taint_lanes(warp, at, group->lanes, (Taint){group->origin ? UINT64_MAX : 0, group->origin});
        return;
    }
    for (LaneMask rest = group->lanes, same; rest; rest &= ~same) {
        uint64_t bits = changed[first_lane(rest)];
        same = 0;
        FOR_LANES_IN (lane, rest)
            same |= (LaneMask)(changed[lane] == bits) << lane;
        bits = bits && op->kind == OP_WARP_WIDE ? UINT64_MAX : bits;
        taint_lanes(warp, at, same, (Taint){bits, group->origin});
    }
}

/* Returns the sources that are undefined. After a probe, a value that did not matter, such as the
 * one that a selection drops, is not blamed. An undefined condition always is. */
static uint64_t find_origins(Warp *warp, const Op *op, LaneMask lanes, const Probed *probed,
                             Groups *all)
{
    uint64_t tainted_sources = 0;
    all->groups[0] = (Group){lanes, ORIGIN_NONE};
    all->count = 1;
    for (uint32_t i = op->destinations; i < op_operand_count(op); i++) {
        uint32_t at = op->operands.at[i];
        LaneMask blameless = probed && op->bits[i] > 1 ? probed->explained & ~probed->swayed[i] : 0;
        FOR_ALIKE (alike, warp, at, lanes & undefined_lanes(warp, at) & ~blameless) {
            Taint taint = taint_of_operand(warp, op, i, first_lane(alike));
            if (!taint.bits)
                continue;
            if (op->bits[i] == 1 || !(op->flags & OP_BITWISE))
                taint.origin |= ORIGIN_COMPUTED;
            merge_origin(all, op->kind == OP_WARP_WIDE ? lanes : alike, taint.origin);
            tainted_sources |= UINT64_C(1) << i;
        }
    }
    return tainted_sources;
}

static void follow_arithmetic(Warp *warp, const Op *op, LaneMask lanes)
{
    Groups all;
    Probed probed;
    uint64_t tainted_sources = find_origins(warp, op, lanes, NULL, &all);
    bool is_probed = tainted_sources && (op->flags & OP_BITWISE || op->kind == OP_WARP_WIDE);
    if (is_probed)
        probe(warp, op, tainted_sources, &probed);
    /* A tag must survive whatever it meets. */
    if (is_probed && probed.explained && !warp->worker->sim->options.tag)
        find_origins(warp, op, lanes, &probed, &all);
    for (uint32_t d = 0; d < op->destinations; d++)
        for (uint32_t g = 0; g < all.count; g++)
            taint_result(warp, op, op->operands.at[d], &all.groups[g],
                         is_probed ? probed.changed[d] : NULL);
}

LaneMask enabled_lanes(Warp *warp, const Op *op)
{
    if (!(op->flags & OP_GUARDED))
        return warp->lanes.active;
    LaneMask holds = predicate_mask(lanes32(&warp->lanes, op->operands.at[op->count - 1]));
    return (op->flags & OP_GUARD_NEGATED ? ~holds : holds) & warp->lanes.active;
}

void undefined_step(Warp *warp, const Op *op)
{
    LaneMask lanes = enabled_lanes(warp, op);
    LaneMask undefined = 0;
    for (uint32_t i = op->destinations; i < op->count; i++)
        undefined |= undefined_lanes(warp, op->operands.at[i]);
    undefined &= warp->lanes.active;
    if (op->flags & OP_ALL_LANES && lanes != ALL_LANES) {
        op->run(&warp->lanes, &op->operands);
        return;
    }

    if (undefined) {
        if (op->flags & OP_GUARDED)
            require_defined(warp, op, op->count - 1U, warp->lanes.active);
        for (uint32_t i = 0; i < op->strict; i++)
            require_defined(warp, op, op->destinations + i, lanes);
    }
    if (op->flags & OP_TAGS)
        warp->tagged = lanes;
    if (undefined && op->kind == OP_MOVE)
        follow_move(warp, op, lanes);
    else if (undefined && op_has(op, COMPUTES))
        follow_arithmetic(warp, op, lanes);
    else if (!op_has(op, OWN_TAINTS))
        clear_results(warp, op, lanes);

    op->run(&warp->lanes, &op->operands);
    if (op->flags & OP_UNTAGS)
        clear_results(warp, op, lanes);
    else if (warp->tagged && op->kind != OP_EXCHANGE)
        taint_results(warp, op, warp->tagged & lanes, ORIGIN_TAG);
    warp->tagged = 0;
}
