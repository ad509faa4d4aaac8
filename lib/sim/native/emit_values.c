/* The values of a stretch, as statements for one lane. */
#include "sim/exec/access.h"
#include "sim/isa/mode.h"
#include "sim/native/emitter.h"

/* A vector loop can take one address, or neighbouring words. Other loads go through an array. */
bool is_staged(const Stretch *stretch, const StretchAccess *load)
{
    uint32_t step = stretch_group(stretch, load->group)->step;
    return step && (step != load->op->element || step < 4);
}

void emit_memory(const Emitter *emitter, const Node *node)
{
    const StretchAccess *load = stretch_access(emitter->stretch, node->access);
    const AccessGroup *group = stretch_group(emitter->stretch, load->group);
    const Op *op = load->op;
    uint32_t g = load->group;
    char sign = op->operands.mode & LOAD_SIGNED ? 's' : 'u';
    int64_t offset = op->offset - group->lowest + (int64_t)node->part * op->element;
    EMIT("((const %c%d *)(bytes%u + %" PRId64, sign, 8 * op->element, g, offset);
    if (group->step != UNEVEN)
        EMIT(" + starts%u[half]))[k * %u]", g, group->step / op->element);
    else if (group->is_local)
        EMIT(" + lane * (size_t)stride%u + windows[%u].offsets[lane]))[0]", g, g);
    else
        EMIT("))[(%s)(windows[%u].offsets[lane] / %u)]", op->element > 1 ? "s32" : "u32", g,
             op->element);
}

void emit_node(const Emitter *emitter, NodeId id)
{
    const Node *node = stretch_node(emitter->stretch, id);
    EMIT("const u%d n%u = ", width_of(node), id);
    if (node->kind == NODE_CONSTANT) {
        EMIT("%" PRIu64 "U", node->bits);
    } else if (node->kind == NODE_REGISTER) {
        EMIT("lanes%d(lanes, %" PRIu64 ")[%s]", width_of(node), node->bits,
             node->is_uniform ? "0" : "lane");
    } else if (node->kind == NODE_COMPUTED) {
        bool is_unseen = node->bets_on_number ||
                         (!node->shows_nan && g_str_has_suffix(node->expression, "_f32"));
        EMIT("%s_of(", node->expression);
        for (uint32_t i = 0; i < node->source_count; i++)
            EMIT("n%u, ", node->sources[i]);
        EMIT("%" PRIu64 "U)", node->bits | (is_unseen ? NAN_IS_UNSEEN : 0));
    } else if (is_staged(emitter->stretch, stretch_access(emitter->stretch, node->access))) {
        EMIT("staged%u[lane]", id);
    } else {
        emit_memory(emitter, node);
    }
    EMIT(";\n");
}

void want_sources(const Emitter *emitter)
{
    for (NodeId id = emitter->stretch->nodes->len; id-- > 0;) {
        const Node *node = stretch_node(emitter->stretch, id);
        for (uint32_t i = 0; emitter->wanted[id] && i < node->source_count; i++)
            emitter->wanted[node->sources[i]] = true;
        emitter->wanted[id] &= !node->is_uniform;
    }
}

static bool is_same_in_a_half(const Stretch *stretch, const Node *node)
{
    return node->kind == NODE_LOADED &&
           stretch_group(stretch, stretch_access(stretch, node->access)->group)->step == 0;
}

void emit_wanted(const Emitter *emitter, NodeId *next, NodeId end)
{
    for (; *next < end; ++*next) {
        if (emitter->wanted[*next])
            emit_node(emitter, *next);
        emitter->wanted[*next] = false;
    }
}

void open_lane_loop(const Emitter *emitter)
{
    want_sources(emitter);
    EMIT("FOR_HALVES {\nconst int k = 0;\n");
    for (NodeId id = 0; id < emitter->stretch->nodes->len; id++) {
        if (emitter->wanted[id] &&
            is_same_in_a_half(emitter->stretch, stretch_node(emitter->stretch, id))) {
            emit_node(emitter, id);
            emitter->wanted[id] = false;
        }
    }
    EMIT("FOR_HALF (k) {\nconst int lane = half * HALF + k;\n");
}

static bool needs_packing(const Op *store)
{
    return store->count > 2 || store->element < 4;
}

#define FOR_STORED_PARTS(store, s, part)                                                           \
    for (uint32_t s = 0; stretch->load_count + s < stretch->accesses->len; s++)                    \
        for (const StretchAccess *store = stretch_access(stretch, stretch->load_count + s); store; \
             store = NULL)                                                                         \
            for (uint32_t part = 0; part + 1U < store->op->count; part++)

static void emit_packing(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    FOR_STORED_PARTS (store, s, part) {
        uint32_t count = store->op->count - 1U;
        if (needs_packing(store->op))
            EMIT("%s((u%d *)stored%u)[lane * %u + %u] = unpacked%u_%u[lane];\n%s",
                 part ? "" : "FOR_LANES (lane) {\n", 8 * store->op->element, s, count, part, s,
                 part, part + 1 < count ? "" : "}\n");
    }
}

static void emit_result(const Emitter *emitter, const Result *result, const char *value)
{
    int width = width_of(stretch_node(emitter->stretch, result->value));
    if (emitter->stretch->is_whole_warp)
        EMIT("lanes%d(lanes, %u)[lane] = %s;\n", width, result->at, value);
    else
        EMIT("lane_set%d(lanes, lanes%d(lanes, %u), lane, %s);\n", width, width, result->at, value);
}

#define FOR_RESULTS(result, r)                                                                    \
    for (guint r = 0; r < emitter->stretch->results->len; r++)                                    \
        for (const Result *result = &g_array_index(emitter->stretch->results, Result, r); result; \
             result = NULL)

static bool must_be_number(const Node *node)
{
    return node->bets_on_number && node->shows_nan;
}

static void emit_nan_test(const Emitter *emitter)
{
    EMIT("nans[lane] = (0");
    for (NodeId id = 0; id < emitter->stretch->nodes->len; id++)
        if (must_be_number(stretch_node(emitter->stretch, id)))
            EMIT(" | (as_f64(n%u) != as_f64(n%u))", id, id);
    EMIT(") & %s;\n", emitter->stretch->is_whole_warp ? "1" : "lanes->on32[lane]");
}

static void emit_held_results(const Emitter *emitter)
{
    EMIT("if (UNLIKELY(has_any_bit(nans))) goto fail;\nFOR_LANES (lane) {\n");
    FOR_RESULTS (result, r) {
        g_autofree char *value = g_strdup_printf("held%u[lane]", r);
        emit_result(emitter, result, value);
    }
    EMIT("}\n");
}

void emit_arithmetic(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    FOR_RESULTS (result, r) {
        emitter->wanted[result->value] = true;
        if (stretch->bets_on_numbers)
            EMIT("_Alignas(64) u%d held%u[LANES];\n",
                 width_of(stretch_node(stretch, result->value)), r);
    }
    for (NodeId id = 0; id < stretch->nodes->len; id++)
        emitter->wanted[id] |= must_be_number(stretch_node(stretch, id));
    EMIT("_Alignas(64) u32 nans[LANES];\n");
    FOR_STORED_PARTS (store, s, part) {
        emitter->wanted[store->values[part]] = true;
        if (part == 0)
            EMIT("_Alignas(64) u8 stored%u[LANES * %u];\n", s, access_size(store->op));
        if (needs_packing(store->op))
            EMIT("_Alignas(64) u%d unpacked%u_%u[LANES];\n", store->op->element == 8 ? 64 : 32, s,
                 part);
    }
    if (stretch_has_condition(stretch))
        emitter->wanted[stretch->condition] = true;

    open_lane_loop(emitter);
    NodeId next = 0;
    FOR_RESULTS (result, r) {
        g_autofree char *value = g_strdup_printf("n%u", result->value);
        emit_wanted(emitter, &next, result->after + 1);
        if (stretch->bets_on_numbers)
            EMIT("held%u[lane] = %s;\n", r, value);
        else
            emit_result(emitter, result, value);
    }
    emit_wanted(emitter, &next, stretch->nodes->len);
    FOR_STORED_PARTS (store, s, part) {
        if (needs_packing(store->op))
            EMIT("unpacked%u_%u[lane] = n%u;\n", s, part, store->values[part]);
        else
            EMIT("((u%d *)stored%u)[lane] = n%u;\n", 8 * store->op->element, s,
                 store->values[part]);
    }
    if (stretch_has_condition(stretch))
        EMIT("truths[lane] = n%u;\n", stretch->condition);
    if (stretch->bets_on_numbers)
        emit_nan_test(emitter);
    EMIT("}\n}\n");
    if (stretch->bets_on_numbers)
        emit_held_results(emitter);
    emit_packing(emitter);
}
