/* Writes a stretch as C. First come its addresses, a level of loads at a time, with every test that
 * could send it back to the interpreter. Then one loop over the lanes does all of the arithmetic.
 */
#include "sim/exec/access.h"
#include "sim/isa/mode.h"
#include "sim/native/spacing.h"

typedef struct {
    GString *out;
    const Stretch *stretch;
    bool *wanted; /* per node, for the loop in hand */
    GArray *tests;
} Emitter;

#define EMIT(...) g_string_append_printf(emitter->out, __VA_ARGS__)

static int width_of(const Node *node)
{
    return node->wide ? 64 : 32;
}

static uint32_t level_of(const Stretch *stretch, const AccessGroup *group)
{
    return stretch_node(stretch, group->address)->level;
}

/* ---- Values ---- */

/* A vector loop can take one address, or neighbouring words. Other loads go through an array. */
static bool is_staged(const Stretch *stretch, const StretchAccess *load)
{
    uint32_t step = stretch_group(stretch, load->group)->step;
    return step && (step != load->op->element || step < 4);
}

static void emit_memory(const Emitter *emitter, const Node *node)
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
        EMIT(" + lane * (size_t)stride%u + io->spreads[%u].offsets[lane]))[0]", g, g);
    else
        EMIT("))[(%s)(io->spreads[%u].offsets[lane] / %u)]", op->element > 1 ? "s32" : "u32", g,
             op->element);
}

static void emit_node(const Emitter *emitter, NodeId id)
{
    const Node *node = stretch_node(emitter->stretch, id);
    EMIT("const u%d n%u = ", width_of(node), id);
    if (node->kind == NODE_CONSTANT) {
        EMIT("%" PRIu64 "U", node->bits);
    } else if (node->kind == NODE_REGISTER) {
        EMIT("lanes%d(lanes, %" PRIu64 ")[%s]", width_of(node), node->bits,
             node->is_uniform ? "0" : "lane");
    } else if (node->kind == NODE_COMPUTED) {
        bool is_unseen = !node->shows_nan && g_str_has_suffix(node->expression, "_f32");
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

static void want(const Emitter *emitter, NodeId id)
{
    emitter->wanted[id] = true;
}

static void want_sources(const Emitter *emitter)
{
    for (NodeId id = emitter->stretch->nodes->len; id-- > 0;) {
        const Node *node = stretch_node(emitter->stretch, id);
        for (uint32_t i = 0; emitter->wanted[id] && i < node->source_count; i++)
            want(emitter, node->sources[i]);
        emitter->wanted[id] &= !node->is_uniform;
    }
}

static bool is_same_in_a_half(const Stretch *stretch, const Node *node)
{
    return node->kind == NODE_LOADED &&
           stretch_group(stretch, stretch_access(stretch, node->access)->group)->step == 0;
}

/* Emits the wanted nodes up to an end. */
static void emit_wanted(const Emitter *emitter, NodeId *next, NodeId end)
{
    for (; *next < end; ++*next) {
        if (emitter->wanted[*next])
            emit_node(emitter, *next);
        emitter->wanted[*next] = false;
    }
}

static void open_lane_loop(const Emitter *emitter)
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

/* ---- Addresses ---- */

#define FOR_GROUPS_AT(group, g, level)                                      \
    for (uint32_t g = 0; g < emitter->stretch->groups->len; g++)            \
        for (const AccessGroup *group = stretch_group(emitter->stretch, g); \
             group && level_of(emitter->stretch, group) == (level); group = NULL)

#define FOR_TESTS_FROM(test, t, first)                                                       \
    for (guint t = first; t < emitter->tests->len; t++)                                      \
        for (const SpacingTest *test = &g_array_index(emitter->tests, SpacingTest, t); test; \
             test = NULL)

static void emit_address(const Emitter *emitter, const AccessGroup *group)
{
    EMIT("(u64)(u%d)(n%u + %" PRIu64 "U)", width_of(stretch_node(emitter->stretch, group->address)),
         group->address, (uint64_t)group->lowest);
}

/* The first active lane of each half says where all of it should be. */
static void emit_leaders(const Emitter *emitter, uint32_t level, guint first_test)
{
    FOR_GROUPS_AT(group, g, level)
    {
        EMIT("u64 addresses%u[2], starts%u[2];\n", g, g);
        want(emitter, group->address);
    }
    FOR_TESTS_FROM(test, t, first_test)
    {
        EMIT("u%d origin%u[2];\n", width_of(stretch_node(emitter->stretch, test->node)), t);
        want(emitter, test->node);
    }
    want_sources(emitter);
    EMIT("FOR_BOTH_LEADERS {\nconst int lane = leader(active, side), half = lane / HALF, k = lane "
         "%% HALF;\n");
    emit_wanted(emitter, &(NodeId){0}, emitter->stretch->nodes->len);
    FOR_GROUPS_AT(group, g, level)
    {
        EMIT("addresses%u[side] = ", g);
        emit_address(emitter, group);
        EMIT(" - (u64)k * %u;\n", group->step == UNEVEN ? 0 : group->step);
    }
    FOR_TESTS_FROM(test, t, first_test)
    {
        uint64_t rise = (HALF - 1) * test->step;
        if (test->kind == TEST_SPACING)
            EMIT("origin%u[side] = n%u - (u64)k * %" PRIu64 ";\n", t, test->node, test->step);
        else if (test->kind == TEST_SIGNED_WRAP)
            EMIT("if (UNLIKELY((s32)n%u > INT32_MAX - %" PRIu64 ")) return false;\n", test->node,
                 rise);
        else
            EMIT("if (UNLIKELY(n%u > UINT32_MAX - %" PRIu64 ")) return false;\n", test->node, rise);
    }
    EMIT("}\n");
}

static void emit_window(const Emitter *emitter, const AccessGroup *group, uint32_t g)
{
    EMIT("if (UNLIKELY(!enter_window(lanes, io, %u, &windows[%u], addresses%u, %u, %d, starts%u))) "
         "return false;\n",
         g, g, g, access_size(group->first), group->is_local, g);
    EMIT("const u8 *const bytes%u = windows[%u].bytes;\n", g, g);
    if (group->step == UNEVEN)
        EMIT("const u64 base%u = windows[%u].base, room%u = windows[%u].room, stride%u = "
             "windows[%u].lane_stride;\n",
             g, g, g, g, g, g);
}

static void emit_lane_tests(const Emitter *emitter, uint32_t level, guint first_test)
{
    bool has_any = false;
    FOR_GROUPS_AT(group, g, level)
    has_any |= emitter->wanted[group->address] |= group->step == UNEVEN;
    FOR_TESTS_FROM(test, t, first_test)
    has_any |= emitter->wanted[test->node] |= test->kind == TEST_SPACING;
    if (!has_any)
        return;
    open_lane_loop(emitter);
    emit_wanted(emitter, &(NodeId){0}, emitter->stretch->nodes->len);
    EMIT("u32 fails = 0;\n");
    FOR_TESTS_FROM(test, t, first_test)
    {
        int width = width_of(stretch_node(emitter->stretch, test->node));
        if (test->kind == TEST_SPACING)
            EMIT("fails |= n%u != origin%u[half] + (u%d)k * %" PRIu64 ";\n", test->node, t, width,
                 test->step);
    }
    FOR_GROUPS_AT(group, g, level)
    {
        if (group->step != UNEVEN)
            continue;
        int width = width_of(stretch_node(emitter->stretch, group->address));
        EMIT("const u%d offset%u = ", width, g);
        emit_address(emitter, group);
        EMIT(" - base%u;\nconst u32 strays%u = (offset%u >= (u%d)room%u) | ((u32)offset%u %% %u != "
             "0);\n",
             g, g, g, width, g, g, access_size(group->first));
        EMIT(
            "io->spreads[%u].offsets[lane] = (u32)offset%u & (strays%u - 1) & lanes->on32[lane];\n",
            g, g, g);
        EMIT("fails |= strays%u;\n", g);
    }
    EMIT("truths[lane] = fails;\n}\n}\nif (UNLIKELY(mask_of(truths) & active)) return false;\n");
}

static void emit_staged_loads(const Emitter *emitter, uint32_t level)
{
    const Stretch *stretch = emitter->stretch;
    for (uint32_t i = 0; i < stretch->load_count; i++) {
        const StretchAccess *load = stretch_access(stretch, i);
        if (!is_staged(stretch, load) ||
            level_of(stretch, stretch_group(stretch, load->group)) != level)
            continue;
        for (uint32_t part = 0; part < load->op->destinations; part++)
            EMIT("_Alignas(64) u%d staged%u[LANES];\n", load->op->element == 8 ? 64 : 32,
                 load->values[part]);
        EMIT("FOR_HALVES FOR_HALF (k) {\nconst int lane = half * HALF + k;\n");
        for (uint32_t part = 0; part < load->op->destinations; part++) {
            EMIT("staged%u[lane] = ", load->values[part]);
            emit_memory(emitter, stretch_node(stretch, load->values[part]));
            EMIT(";\n");
        }
        EMIT("}\n");
    }
}

static bool emit_level(const Emitter *emitter, uint32_t level)
{
    guint first_test = emitter->tests->len;
    bool has_any = false;
    FOR_GROUPS_AT(group, g, level)
    {
        has_any = true;
        if (group->step != UNEVEN)
            spacing_require(emitter->stretch, group->address, group->step, emitter->tests);
    }
    if (!has_any)
        return false;
    emit_leaders(emitter, level, first_test);
    FOR_GROUPS_AT(group, g, level)
    emit_window(emitter, group, g);
    emit_lane_tests(emitter, level, first_test);
    emit_staged_loads(emitter, level);
    return true;
}

static void emit_starts(const Emitter *emitter, OpKind kind)
{
    for (uint32_t g = 0; g < emitter->stretch->groups->len; g++) {
        const AccessGroup *group = stretch_group(emitter->stretch, g);
        if (group->first->kind == kind && group->step != UNEVEN)
            EMIT("io->spreads[%u].starts[0] = starts%u[0];\nio->spreads[%u].starts[1] = "
                 "starts%u[1];\n",
                 g, g, g, g);
    }
}

static void emit_examination(const Emitter *emitter)
{
    EMIT("if (false");
    for (uint32_t g = 0; g < emitter->stretch->groups->len; g++) {
        const AccessGroup *group = stretch_group(emitter->stretch, g);
        if (group->first->kind != OP_LOAD)
            continue;
        if (group->step == UNEVEN)
            EMIT(" |\n(room%u - 1", g);
        else
            EMIT(" |\n(MAX(starts%u[0], starts%u[1])", g, g);
        EMIT(" + %" PRIu64 " > *windows[%u].plain_below)", group_reach(group), g);
    }
    EMIT(") {\n");
    emit_starts(emitter, OP_LOAD);
    EMIT("bool passes;\nio->examine(lanes, io, &passes);\nif (!passes) return false;\n}\n");
}

/* ---- Results ---- */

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
    FOR_STORED_PARTS(store, s, part)
    {
        uint32_t count = store->op->count - 1U;
        if (needs_packing(store->op))
            EMIT("%s((u%d *)io->stored[%u])[lane * %u + %u] = unpacked%u_%u[lane];\n%s",
                 part ? "" : "FOR_LANES (lane) {\n", 8 * store->op->element, s, count, part, s,
                 part, part + 1 < count ? "" : "}\n");
    }
}

static void emit_arithmetic(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    for (guint i = 0; i < stretch->results->len; i++)
        want(emitter, g_array_index(stretch->results, Result, i).value);
    FOR_STORED_PARTS(store, s, part)
    {
        want(emitter, store->values[part]);
        if (needs_packing(store->op))
            EMIT("_Alignas(64) u%d unpacked%u_%u[LANES];\n", store->op->element == 8 ? 64 : 32, s,
                 part);
    }
    if (stretch->branch)
        want(emitter, stretch->condition);

    open_lane_loop(emitter);
    NodeId next = 0;
    for (guint i = 0; i < stretch->results->len; i++) {
        const Result *result = &g_array_index(stretch->results, Result, i);
        int width = width_of(stretch_node(stretch, result->value));
        emit_wanted(emitter, &next, result->after + 1);
        EMIT("lane_set%d(lanes, lanes%d(lanes, %u), lane, n%u);\n", width, width, result->at,
             result->value);
    }
    emit_wanted(emitter, &next, stretch->nodes->len);
    FOR_STORED_PARTS(store, s, part)
    {
        if (needs_packing(store->op))
            EMIT("unpacked%u_%u[lane] = n%u;\n", s, part, store->values[part]);
        else
            EMIT("((u%d *)io->stored[%u])[lane] = n%u;\n", 8 * store->op->element, s,
                 store->values[part]);
    }
    if (stretch->branch)
        EMIT("truths[lane] = n%u;\n", stretch->condition);
    EMIT("}\n}\n");
    emit_packing(emitter);
    emit_starts(emitter, OP_STORE);
    if (stretch->branch)
        EMIT("io->holds = mask_of(truths);\n");
}

static void emit_stretch(GString *out, const Stretch *stretch, guint index)
{
    g_autofree bool *wanted = g_new0(bool, stretch->nodes->len);
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(SpacingTest));
    const Emitter *emitter = &(Emitter){out, stretch, wanted, tests};
    EMIT("HOT static bool stretch%u(Lanes *lanes, StretchIo *io)\n{\n", index);
    EMIT("const Window *windows = io->windows + %u;\n", stretch->first_window);
    EMIT("const LaneMask active = lanes->active;\n_Alignas(64) u32 truths[LANES];\n");
    for (NodeId id = 0; id < stretch->nodes->len; id++)
        if (stretch_node(stretch, id)->is_uniform)
            emit_node(emitter, id);
    for (uint32_t level = 0; emit_level(emitter, level); level++)
        continue;
    emit_examination(emitter);
    emit_arithmetic(emitter);
    EMIT("return true;\n}\n\n");
}

char *stretches_emit(const GPtrArray *stretches)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < stretches->len; i++)
        emit_stretch(out, stretches->pdata[i], i);
    g_string_append(out, "const StretchCode stretches[] = {");
    for (guint i = 0; i < stretches->len; i++)
        g_string_append_printf(out, "stretch%u, ", i);
    g_string_append(out, "0};\n");
    return g_string_free(out, FALSE);
}
