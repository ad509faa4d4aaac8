/* shfl, vote, match, redux, elect and bar.warp.sync. The lanes of a member mask wait for one
 * another, even in different copies of the instruction; those that have exited are not waited for.
 * Only bar.warp.sync orders their accesses to memory. */
#include "sim/checks/checks.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

enum { RESULT, RESULT_PREDICATE, MEMBERS, VALUE, LANE, CLAMP };

ALWAYS_INLINE bool is_shuffle(ExchangeMode mode)
{
    return mode >= SHUFFLE_UP && mode <= SHUFFLE_IDX;
}

/* The lane that a shuffle reads. *in_range is false if it falls back on its own. */
ALWAYS_INLINE uint32_t shuffle_source(ExchangeMode mode, uint32_t lane, uint32_t b, uint32_t c,
                                      uint32_t *in_range)
{
    int32_t segment = (int32_t)(c >> 8 & 31);
    int32_t lowest = (int32_t)lane & segment;
    int32_t limit = lowest | ((int32_t)(c & 31) & ~segment);
    int32_t step = (int32_t)(b & 31);
    int32_t source = mode == SHUFFLE_UP     ? (int32_t)lane - step
                     : mode == SHUFFLE_DOWN ? (int32_t)lane + step
                     : mode == SHUFFLE_BFLY ? (int32_t)lane ^ step
                                            : lowest | (step & ~segment);
    *in_range = mode == SHUFFLE_UP ? source >= limit : source <= limit;
    return *in_range ? (uint32_t)source : lane;
}

static Taint absent_lane(Warp *warp, const Op *op, uint32_t lane, uint32_t source)
{
    if (!warp->worker->sim->options.checks)
        return (Taint){0};
    Origin origin = origin_find(warp->worker, op->site, 0);
    if (!origin) {
        Finding *finding = finding_new(
            FINDING_WARP_MASK, op->site->line,
            "Keep every lane alive until after the shuffle, and give spare lanes a neutral value "
            "such as 0.",
            "lane %u reads lane %u, which does not take part in this shuffle", lane, source);
        origin = origin_add(warp->worker, op->site, 0, warp_blame(warp, 1U << lane, finding));
    }
    return (Taint){UINT32_MAX, (Origin)(origin | ORIGIN_COMPUTED)};
}

/* What vote and redux give every lane of the group. */
ALWAYS_INLINE uint32_t combine(ExchangeMode mode, LaneMask group, const uint32_t values[LANES])
{
    if (mode < REDUX_ADD) {
        LaneMask ballot = predicate_mask(values) & group;
        return mode == VOTE_ALL   ? ballot == group
               : mode == VOTE_ANY ? ballot != 0
               : mode == VOTE_UNI ? ballot == group || ballot == 0
                                  : ballot;
    }
    uint32_t total = values[first_lane(group)];
    FOR_LANES_IN (lane, group & (group - 1)) {
        uint32_t value = values[lane];
        total = mode == REDUX_ADD    ? total + value
                : mode == REDUX_AND  ? total & value
                : mode == REDUX_OR   ? total | value
                : mode == REDUX_XOR  ? total ^ value
                : mode == REDUX_MIN  ? MIN(total, value)
                : mode == REDUX_MAX  ? MAX(total, value)
                : mode == REDUX_SMIN ? (uint32_t)MIN((int32_t)total, (int32_t)value)
                                     : (uint32_t)MAX((int32_t)total, (int32_t)value);
    }
    return total;
}

static LaneMask lanes_holding(LaneMask group, const uint64_t values[LANES], uint64_t value)
{
    LaneMask equal = 0;
    FOR_LANES_IN (lane, group)
        equal |= (LaneMask)(values[lane] == value) << lane;
    return equal;
}

/* Each lane of the group is in ops[lane]. */
static void exchange(Warp *warp, const Op *const ops[LANES], LaneMask group)
{
    const Op *any = ops[first_lane(group)];
    ExchangeMode mode = (ExchangeMode)any->operands.mode;
    if (mode == EXCHANGE_SYNC) {
        warp_sync(warp, any, SIM_SYNC_WARP, group, 0);
        return;
    }

    uint64_t values[LANES] = {0};
    uint32_t narrow[LANES] = {0};
    Taint taints[LANES] = {0};
    Taint spoiled = {0};
    FOR_LANES_IN (lane, group) {
        values[lane] = operand_get(warp, ops[lane], VALUE, lane);
        narrow[lane] = (uint32_t)values[lane];
        if (warp->tainted && (taints[lane] = taint_of_operand(warp, ops[lane], VALUE, lane)).bits) {
            spoiled.bits |= mode == VOTE_BALLOT ? 1U << lane : UINT32_MAX;
            spoiled.origin = origin_merge(spoiled.origin, taints[lane].origin) | ORIGIN_COMPUTED;
        }
    }
    uint32_t combined = is_shuffle(mode) ? 0 : combine(mode, group, narrow);
    FOR_LANES_IN (lane, group) {
        const Op *op = ops[lane];
        uint64_t result = combined;
        uint32_t predicate = 0;
        Taint taint = spoiled;
        if (is_shuffle(mode)) {
            uint32_t source =
                shuffle_source(mode, lane, (uint32_t)operand_get(warp, op, LANE, lane),
                               (uint32_t)operand_get(warp, op, CLAMP, lane), &predicate);
            result = values[source];
            taint = taint_of_operand(warp, op, LANE, lane);
            if (taint.bits)
                taint.bits = UINT32_MAX;
            else
                taint = group >> source & 1 ? taints[source] : absent_lane(warp, op, lane, source);
        } else if (mode == MATCH_ANY || mode == MATCH_ALL) {
            result = lanes_holding(group, values, values[lane]);
            predicate = result == group;
            if (mode == MATCH_ALL && !predicate)
                result = 0;
        }
        if (mode == ELECT) {
            result = first_lane(group);
            predicate = lane == result;
        }
        if (op->flags & OP_TAGS)
            taint = (Taint){UINT32_MAX, ORIGIN_TAG};
        operand_set(warp, op, RESULT, lane, result);
        operand_set(warp, op, RESULT_PREDICATE, lane, predicate);
        if (taint.bits || warp->tainted) {
            taint_set(warp, op->operands.at[RESULT], lane, taint);
            taint_clear(warp, op->operands.at[RESULT_PREDICATE], 1U << lane);
        }
    }
}

static void report_mask(Warp *warp, const Op *op, LaneMask group, LaneMask missing)
{
    LaneMask members = (LaneMask)operand_get(warp, op, MEMBERS, first_lane(group));
    if (warp_first_at(warp, op->site, FINDING_WARP_MASK))
        worker_report(warp->worker, wrong_mask(&warp->base, op->site, members, group, missing));
}

/* Completes each group of the present lanes that is whole, and returns their lanes. */
static LaneMask complete_groups(Warp *warp, const Op *const ops[LANES], LaneMask present,
                                bool force)
{
    LaneMask done = 0;
    for (LaneMask rest = present; rest;) {
        uint32_t leader = first_lane(rest);
        const Op *op = ops[leader];
        LaneMask members = (LaneMask)operand_get(warp, op, MEMBERS, leader);
        LaneMask group = 0;
        FOR_LANES_IN (lane, rest)
            if (ops[lane]->operands.mode == op->operands.mode &&
                operand_get(warp, ops[lane], MEMBERS, lane) == members)
                group |= 1U << lane;
        rest &= ~group;

        LaneMask missing = members & warp->alive & ~group;
        LaneMask uninvited = group & ~members;
        if (missing && !uninvited && !force)
            continue;
        if (missing || uninvited)
            report_mask(warp, op, group, missing);
        if (warp->block->program->has_detours)
            warp_announce_flow(warp, (SimFlow){.kind = SIM_MISSED,
                                               .site = op->site,
                                               .lanes = members & warp_threads(warp) & ~warp->alive,
                                               .present = group,
                                               .mask = members});
        exchange(warp, ops, group);
        done |= group;
    }
    return done;
}

bool exchanges_complete(Warp *warp, bool force)
{
    const Op *ops[LANES];
    LaneMask present = 0;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        const Path *path = &warp->paths[i];
        if (path->state != PATH_AT_EXCHANGE)
            continue;
        present |= path->lanes;
        FOR_LANES_IN (lane, path->lanes)
            ops[lane] = path->pc - 1;
    }
    LaneMask done = complete_groups(warp, ops, present, force);
    if (done)
        paths_wake(warp, done);
    return done != 0;
}

/* True if the active lanes all give one mask, and it names just them. */
ALWAYS_INLINE bool is_self_contained(Lanes *lanes, const Operands *operands)
{
    const uint32_t *members = lanes32(lanes, operands->at[MEMBERS]);
    LaneMask first = members[first_lane(lanes->active)];
    uint32_t differs = 0;
    for (int lane = 0; lane < LANES; lane++)
        differs |= (members[lane] ^ first) & lanes->on32[lane];
    const Warp *warp = WARP_OF(lanes);
    return !differs && (first & warp->alive) == lanes->active &&
           (first == lanes->active || !warp->block->program->has_detours);
}

/* Garbage in the warp's other registers, which CUB's kernels always hold, does not matter. */
ALWAYS_INLINE bool has_undefined_operand(const Warp *warp, const Op *op)
{
    LaneMask undefined = 0;
    for (uint32_t i = 0; warp->tainted && i < op->count; i++)
        undefined |= warp->undefined[op->operands.at[i] / REGISTER_BYTES];
    return undefined & warp->lanes.active;
}

ALWAYS_INLINE bool is_plain(Lanes *lanes, const Operands *operands)
{
    return !has_undefined_operand(WARP_OF(lanes), OP_OF(operands)) &&
           !(OP_OF(operands)->flags & OP_TAGS) && is_self_contained(lanes, operands);
}

static void run_exchange(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *ops[LANES];
    const uint32_t *members = lanes32(lanes, operands->at[MEMBERS]);
    LaneMask named = 0;
    FOR_LANES_IN (lane, lanes->active) {
        ops[lane] = OP_OF(operands);
        named |= members[lane];
    }
    if (named & warp->alive & ~lanes->active)
        path_wait(warp, PATH_AT_EXCHANGE);
    else
        complete_groups(warp, ops, lanes->active, true);
}

ALWAYS_INLINE void shuffle(Lanes *lanes, const Operands *operands, ExchangeMode mode)
{
    if (lanes->active != ALL_LANES || !is_plain(lanes, operands)) {
        run_exchange(lanes, operands);
        return;
    }
    const uint32_t *value = lanes32(lanes, operands->at[VALUE]);
    const uint32_t *b = lanes32(lanes, operands->at[LANE]);
    const uint32_t *c = lanes32(lanes, operands->at[CLAMP]);
    uint32_t *predicate = lanes32(lanes, operands->at[RESULT_PREDICATE]);
    uint32_t sources[LANES];
    uint32_t results[LANES];
    FOR_LANES (lane)
        sources[lane] = shuffle_source(mode, (uint32_t)lane, b[lane], c[lane], &predicate[lane]);
    FOR_LANES (lane)
        results[lane] = value[sources[lane]];
    __builtin_memcpy(lanes32(lanes, operands->at[RESULT]), results, sizeof results);
}

#define SHUFFLE_HANDLER(name, mode)     \
    VECTOR_HANDLER(name)                \
    {                                   \
        shuffle(lanes, operands, mode); \
    }
SHUFFLE_HANDLER(shuffle_up, SHUFFLE_UP)
SHUFFLE_HANDLER(shuffle_down, SHUFFLE_DOWN)
SHUFFLE_HANDLER(shuffle_bfly, SHUFFLE_BFLY)
SHUFFLE_HANDLER(shuffle_idx, SHUFFLE_IDX)

VECTOR_HANDLER(sync_warp)
{
    if (is_self_contained(lanes, operands))
        warp_sync(WARP_OF(lanes), OP_OF(operands), SIM_SYNC_WARP, lanes->active, 0);
    else
        run_exchange(lanes, operands);
}

VECTOR_HANDLER(vote_or_redux)
{
    if (!is_plain(lanes, operands)) {
        run_exchange(lanes, operands);
        return;
    }
    uint32_t combined =
        combine((ExchangeMode)operands->mode, lanes->active, lanes32(lanes, operands->at[VALUE]));
    uint32_t *result = lanes32(lanes, operands->at[RESULT]);
    FOR_LANES (lane)
        lane_set32(lanes, result, lane, combined);
}

Handler exchange_handler(ExchangeMode mode, VectorLevel level)
{
    static const Handler *const quick[] = {[EXCHANGE_SYNC] = sync_warp,
                                           [SHUFFLE_UP] = shuffle_up,
                                           [SHUFFLE_DOWN] = shuffle_down,
                                           [SHUFFLE_BFLY] = shuffle_bfly,
                                           [SHUFFLE_IDX] = shuffle_idx};
    if (mode == MATCH_ANY || mode == MATCH_ALL || mode == ELECT)
        return run_exchange;
    return (mode < G_N_ELEMENTS(quick) ? quick[mode] : vote_or_redux)[level];
}

void run_active_mask(Lanes *lanes, const Operands *operands)
{
    uint32_t *result = lanes32(lanes, operands->at[0]);
    FOR_LANES (lane)
        lane_set32(lanes, result, lane, lanes->active);
}
