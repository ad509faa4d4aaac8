/* The accesses of a stretch: where they lie, whether they may be made, and the stores. */
#include "sim/native/emitter.h"
#include "sim/native/spacing.h"

static uint32_t level_of(const Stretch *stretch, const AccessGroup *group)
{
    return stretch_node(stretch, group->address)->level;
}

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
    FOR_GROUPS_AT (group, g, level) {
        EMIT("u64 addresses%u[2], starts%u[2];\n", g, g);
        emitter->wanted[group->address] = true;
    }
    FOR_TESTS_FROM (test, t, first_test) {
        EMIT("u%d origin%u[2];\n", width_of(stretch_node(emitter->stretch, test->node)), t);
        emitter->wanted[test->node] = true;
    }
    want_sources(emitter);
    EMIT("FOR_BOTH_LEADERS {\nconst int lane = leader(active, side), half = lane / HALF, k = lane "
         "%% HALF;\n");
    emit_wanted(emitter, &(NodeId){0}, emitter->stretch->nodes->len);
    FOR_GROUPS_AT (group, g, level) {
        EMIT("addresses%u[side] = ", g);
        emit_address(emitter, group);
        EMIT(" - (u64)k * %u;\n", group->step == UNEVEN ? 0 : group->step);
    }
    FOR_TESTS_FROM (test, t, first_test) {
        uint64_t rise = (HALF - 1) * test->step;
        if (test->kind == TEST_SPACING)
            EMIT("origin%u[side] = n%u - (u64)k * %" PRIu64 ";\n", t, test->node, test->step);
        else if (test->kind == TEST_SIGNED_WRAP)
            EMIT("if (UNLIKELY((s32)n%u > INT32_MAX - %" PRIu64 ")) goto fail;\n", test->node,
                 rise);
        else
            EMIT("if (UNLIKELY(n%u > UINT32_MAX - %" PRIu64 ")) goto fail;\n", test->node, rise);
    }
    EMIT("}\n");
}

static void emit_window(const Emitter *emitter, const AccessGroup *group, uint32_t g)
{
    EMIT("const Fit fit%u = enter_window(lanes, io, &windows[%u], addresses%u, %u, %d, %d, "
         "starts%u);\n",
         g, g, g, access_size(group->first), group->is_local, group->overhangs, g);
    EMIT("if (UNLIKELY(fit%u == OUTSIDE)) goto fail;\n", g);
    EMIT("u8 *const bytes%u = windows[%u].bytes;\n", g, g);
    if (group->step == UNEVEN)
        EMIT("const u64 base%u = windows[%u].base, room%u = windows[%u].room, stride%u = "
             "windows[%u].lane_stride;\n",
             g, g, g, g, g, g);
    else if (group->step && group->prefetches)
        EMIT("prefetch_beyond(bytes%u, starts%u, %u);\n", g, g, group->step);
}

static void emit_lane_tests(const Emitter *emitter, uint32_t level, guint first_test)
{
    bool has_any = false;
    FOR_GROUPS_AT (group, g, level)
        has_any |= emitter->wanted[group->address] |= group->step == UNEVEN;
    FOR_TESTS_FROM (test, t, first_test)
        has_any |= emitter->wanted[test->node] |= test->kind == TEST_SPACING;
    if (!has_any)
        return;
    open_lane_loop(emitter);
    emit_wanted(emitter, &(NodeId){0}, emitter->stretch->nodes->len);
    EMIT("u32 fails = 0, on = %s;\n",
         emitter->stretch->is_whole_warp ? "UINT32_MAX" : "lanes->on32[lane]");
    FOR_TESTS_FROM (test, t, first_test) {
        int width = width_of(stretch_node(emitter->stretch, test->node));
        if (test->kind == TEST_SPACING)
            EMIT("fails |= differs%d(n%u, origin%u[half] + (u%d)k * %" PRIu64 ");\n", width,
                 test->node, t, width, test->step);
    }
    FOR_GROUPS_AT (group, g, level) {
        if (group->step != UNEVEN)
            continue;
        int width = width_of(stretch_node(emitter->stretch, group->address));
        EMIT("const u%d offset%u = ", width, g);
        emit_address(emitter, group);
        EMIT(" - base%u;\nconst u32 strays%u = (offset%u >= (u%d)room%u) | ((u32)offset%u %% %u != "
             "0);\n",
             g, g, g, width, g, g, access_size(group->first));
        EMIT("windows[%u].offsets[lane] = (u32)offset%u & (strays%u - 1) & on;\n", g, g, g);
        EMIT("fails |= strays%u;\n", g);
    }
    EMIT("truths[lane] = fails & on;\n}\n}\nif (UNLIKELY(has_any_bit(truths))) goto fail;\n");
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
    FOR_GROUPS_AT (group, g, level) {
        has_any = true;
        if (group->step != UNEVEN)
            spacing_require(emitter->stretch, group->address, group->step, emitter->tests);
    }
    if (!has_any)
        return false;
    emit_leaders(emitter, level, first_test);
    FOR_GROUPS_AT (group, g, level)
        emit_window(emitter, group, g);
    emit_lane_tests(emitter, level, first_test);
    emit_staged_loads(emitter, level);
    return true;
}

static void emit_needs_check(const Emitter *emitter, uint32_t g)
{
    const AccessGroup *group = stretch_group(emitter->stretch, g);
    EMIT("const bool needs_check%u = fit%u == OVERHANGING || ", g, g);
    if (group->step == UNEVEN)
        EMIT("room%u - 1", g);
    else
        EMIT("MAX(starts%u[0], starts%u[1])", g, g);
    EMIT(" + %" PRIu64 " > *windows[%u].plain_below", group_reach(group), g);
    if (group->footprint)
        EMIT(" && !io->is_plain(&windows[%u], starts%u[0], starts%u[1])", g, g, g);
    EMIT(";\n");
}

static int64_t offset_in_group(const Stretch *stretch, const StretchAccess *access)
{
    return access->op->offset - stretch_group(stretch, access->group)->lowest;
}

static void emit_call(const Emitter *emitter, const char *function, const StretchAccess *access,
                      const char *stored)
{
    uint32_t g = access->group;
    int64_t offset = offset_in_group(emitter->stretch, access);
    EMIT("windows[%u].%s(lanes, &windows[%u], %u, ", g, function, g, index_of(emitter, access->op));
    if (stretch_group(emitter->stretch, g)->step == UNEVEN)
        EMIT("%" PRId64 ", 0, %s)", offset, stored);
    else
        EMIT("starts%u[0] + %" PRId64 ", starts%u[1] + %" PRId64 ", %s)", g, offset, g, offset,
             stored);
}

/* A condition: that the access may not be made. */
static void emit_refusal(const Emitter *emitter, const StretchAccess *access, const char *stored)
{
    EMIT("needs_check%u && !", access->group);
    emit_call(emitter, "check", access, stored);
}

void emit_addresses(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    for (uint32_t level = 0; emit_level(emitter, level); level++)
        continue;
    for (uint32_t g = 0; g < stretch->groups->len; g++) {
        const AccessGroup *group = stretch_group(stretch, g);
        emit_needs_check(emitter, g);
        if (group->first->kind == OP_LOAD && !group->needs_check)
            EMIT("if (UNLIKELY(needs_check%u)) goto fail;\n", g);
    }
    for (uint32_t i = 0; i < stretch->load_count; i++) {
        if (!stretch_group(stretch, stretch_access(stretch, i)->group)->needs_check)
            continue;
        EMIT("if (UNLIKELY(");
        emit_refusal(emitter, stretch_access(stretch, i), "0");
        EMIT(")) goto fail;\n");
    }
}

static void emit_store(const Emitter *emitter, const StretchAccess *store, const char *stored)
{
    uint32_t g = store->group;
    uint32_t size = access_size(store->op);
    const AccessGroup *group = stretch_group(emitter->stretch, g);
    EMIT("if (!(");
    emit_refusal(emitter, store, stored);
    EMIT(")) {\nu8 *const to = bytes%u + %" PRId64 ";\n", g,
         offset_in_group(emitter->stretch, store));
    if (group->step == size) {
        EMIT("copy_warp%s%u(lanes, to + starts%u[0], to + starts%u[1], %s);\n}\n",
             emitter->stretch->is_whole_warp ? "_whole" : "", size, g, g, stored);
        return;
    }
    EMIT("FOR_LANES_IN (lane, active) memcpy(to + ");
    if (group->step != UNEVEN)
        EMIT("starts%u[lane / HALF] + lane %% HALF * %u", g, group->step);
    else
        EMIT("windows[%u].offsets[lane] + %d * stride%u * lane", g, group->is_local, g);
    EMIT(", %s + lane * %u, %u);\n}\n", stored, size, size);
}

void emit_effects(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    for (uint32_t i = 0; i < stretch->load_count; i++) {
        const StretchAccess *load = stretch_access(stretch, i);
        if (!stretch_group(stretch, load->group)->is_observed)
            continue;
        EMIT("if (windows[%u].announce) ", load->group);
        emit_call(emitter, "announce", load, "0");
        EMIT(";\n");
    }
    for (uint32_t s = 0; stretch->load_count + s < stretch->accesses->len; s++) {
        g_autofree char *stored = g_strdup_printf("stored%u", s);
        emit_store(emitter, stretch_access(stretch, stretch->load_count + s), stored);
    }
    if (stretch->accesses->len > stretch->load_count)
        EMIT("++*io->changes;\n");
}
