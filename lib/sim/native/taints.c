/* Compiled code computes on undefined values as on any others. Where they go only through
 * arithmetic, which they spoil whole, it is enough to mark the stretch's results afterwards. */
#include "sim/exec/undefined.h"
#include "sim/native/stretch.h"

static void find_strict_nodes(const Stretch *stretch)
{
    for (guint g = 0; g < stretch->groups->len; g++)
        stretch_node(stretch, stretch_group(stretch, g)->address)->is_strict = true;
    for (guint i = stretch->load_count; i < stretch->accesses->len; i++)
        for (uint32_t part = 0; part + 1U < stretch_access(stretch, i)->op->count; part++)
            stretch_node(stretch, stretch_access(stretch, i)->values[part])->is_strict = true;
    if (stretch_has_condition(stretch))
        stretch_node(stretch, stretch->condition)->is_strict = true;
    for (NodeId id = stretch->nodes->len; id-- > 0;) {
        const Node *node = stretch_node(stretch, id);
        for (uint32_t i = 0; i < node->source_count; i++)
            stretch_node(stretch, node->sources[i])->is_strict |= node->is_strict || !node->op;
        uint32_t at = (uint32_t)node->bits;
        if (node->kind == NODE_REGISTER && node->is_strict && !node->is_uniform)
            g_array_append_val(stretch->strict_inputs, at);
    }
}

/* In the order of the sources, since the first undefined one names a result's origin. */
static void add_flows(const Stretch *stretch, uint32_t result, NodeId id, uint32_t *seen_for)
{
    const Node *node = stretch_node(stretch, id);
    for (uint32_t i = 0; i < node->source_count; i++) {
        const Node *from = stretch_node(stretch, node->sources[i]);
        if (from->is_strict || from->is_uniform || seen_for[node->sources[i]] == result + 1)
            continue;
        seen_for[node->sources[i]] = result + 1;
        TaintFlow flow = {result, node->op->destinations + i, node->op};
        if (from->kind == NODE_REGISTER)
            g_array_append_val(stretch->flows, flow);
        add_flows(stretch, result, node->sources[i], seen_for);
    }
}

void stretch_find_flows(Stretch *stretch)
{
    find_strict_nodes(stretch);
    g_autofree uint32_t *seen_for = g_new0(uint32_t, stretch->nodes->len);
    for (guint r = 0; r < stretch->results->len; r++)
        add_flows(stretch, r, g_array_index(stretch->results, Result, r).value, seen_for);
}

static LaneMask undefined_at(const Warp *warp, uint32_t at)
{
    return warp->undefined[at / REGISTER_BYTES] & warp->lanes.active;
}

bool stretch_admits_taints(const Warp *warp, const Stretch *stretch)
{
    for (guint i = 0; i < stretch->strict_inputs->len; i++)
        if (undefined_at(warp, g_array_index(stretch->strict_inputs, uint32_t, i)))
            return false;
    return true;
}

typedef struct {
    LaneMask lanes;
    Origin origins[LANES]; /* of those lanes */
} Spoilt;

static void follow(Warp *warp, const TaintFlow *flow, Spoilt *spoilt)
{
    FOR_LANES_IN (lane, undefined_at(warp, flow->op->operands.at[flow->operand]) & ~spoilt->lanes) {
        Taint taint = taint_of_operand(warp, flow->op, flow->operand, lane);
        spoilt->origins[lane] = origin_source(taint.origin) | ORIGIN_COMPUTED;
        spoilt->lanes |= (LaneMask)(taint.bits != 0) << lane;
    }
}

static bool is_already(const Warp *warp, uint32_t at, const Spoilt *spoilt)
{
    bool is_same = undefined_at(warp, at) == spoilt->lanes;
    FOR_LANES_IN (lane, is_same ? spoilt->lanes : 0) {
        Taint taint = taint_get(warp, at, lane);
        is_same &= taint.bits == UINT64_MAX && taint.origin == spoilt->origins[lane];
    }
    return is_same;
}

bool stretch_follow_taints(Warp *warp, const Stretch *stretch)
{
    guint count = stretch->results->len;
    Spoilt *spoilt = g_newa(Spoilt, count + 1);
    for (guint r = 0; r < count; r++)
        spoilt[r].lanes = 0;
    for (guint i = 0; i < stretch->flows->len; i++) {
        const TaintFlow *flow = &g_array_index(stretch->flows, TaintFlow, i);
        follow(warp, flow, &spoilt[flow->result]);
    }
    bool changes = false;
    for (guint r = 0; r < count; r++)
        changes |= !is_already(warp, g_array_index(stretch->results, Result, r).at, &spoilt[r]);
    if (!changes)
        return false;
    for (guint i = 0; i < stretch->outputs->len; i++)
        taint_clear(warp, g_array_index(stretch->outputs, uint32_t, i), warp->lanes.active);
    for (guint r = 0; r < count; r++) {
        uint32_t at = g_array_index(stretch->results, Result, r).at;
        taint_clear(warp, at, warp->lanes.active);
        FOR_LANES_IN (lane, spoilt[r].lanes)
            taint_set(warp, at, lane, (Taint){UINT64_MAX, spoilt[r].origins[lane]});
    }
    return true;
}
