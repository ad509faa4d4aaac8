/* Cuts a program into stretches, and follows the values through each. */
#include "sim/native/stretch.h"

#include "sim/exec/access.h"
#include "sim/exec/handlers.h"

/* The compiler's time grows faster than a stretch does. */
enum { LONGEST_STRETCH = 320, MOST_COMPILED = 6000, FURTHEST_OFFSET = 1 << 17, MOST_STORES = 16 };

typedef struct {
    const Op *first, *last; /* that name it */
    bool is_uniform;
    NodeId node;       /* in the stretch in hand... */
    const Op *node_in; /* ...if this is its first operation */
    const Op *set_by;  /* its latest there, or NULL */
    bool comes_in;     /* it is read there before it is set */
} ValueUse;

typedef struct {
    const Program *program;
    const OpProfile *profiles;
    ValueUse *uses;
    Stretch *stretch;
} Finder;

uint64_t group_reach(const AccessGroup *group)
{
    uint64_t across = group->step == UNEVEN ? 0 : (uint64_t)(HALF - 1) * group->step;
    return (uint64_t)(group->highest - group->lowest) + across + access_size(group->first);
}

static void note_uses(const Finder *finder)
{
    const Program *program = finder->program;
    for (ValueId id = 0; id < program->values->len; id++) {
        const Value *value = program_value(program, id);
        finder->uses[id].is_uniform = value->kind == VALUE_SPECIAL
                                          ? special_is_uniform((Special)value->bits)
                                          : value_is_preset(value) && value->kind != VALUE_HOISTED;
    }
    for (guint i = 0; i < program->prologue->len; i++) {
        const Op *op = &g_array_index(program->prologue, Op, i);
        bool is_uniform = op_has(op, LANEWISE);
        for (uint32_t k = op->destinations; k < op->count; k++)
            is_uniform &= finder->uses[op->values[k]].is_uniform;
        for (uint32_t d = 0; d < op->destinations; d++)
            finder->uses[op->values[d]].is_uniform = is_uniform;
    }
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++) {
        for (uint32_t k = 0; k < op->count; k++) {
            ValueUse *use = &finder->uses[op->values[k]];
            use->first = use->first ? use->first : op;
            use->last = op;
        }
    }
}

static NodeId add_node(Stretch *stretch, Node node)
{
    g_array_append_val(stretch->nodes, node);
    return stretch->nodes->len - 1;
}

static NodeId source(const Finder *finder, const Op *op, uint32_t operand)
{
    Stretch *stretch = finder->stretch;
    ValueUse *use = &finder->uses[op->values[operand]];
    if (use->node_in == stretch->first)
        return use->node;
    const Value *value = program_value(finder->program, op->values[operand]);
    bool is_constant = value->kind == VALUE_LITERAL || value->kind == VALUE_ADDRESS;
    use->node_in = stretch->first;
    use->set_by = NULL;
    use->comes_in = true;
    return use->node = add_node(stretch, (Node){.kind = is_constant ? NODE_CONSTANT : NODE_REGISTER,
                                                .wide = value->wide,
                                                .is_uniform = use->is_uniform,
                                                .bits = is_constant ? value->bits : value->at});
}

/* These give the GPU's one NaN, or a truth, for any NaN. */
static bool hides_nan(const char *expression)
{
    static const char *const names[] = {"add_f32", "sub_f32", "mul_f32", "div_f32",      "fma_f32",
                                        "rcp_f32", "neg_f32", "abs_f32", "fma_f32_down", "sqrt_f32",
                                        "min_f32", "max_f32", "ex2_f32", "setp_f32",     NULL};
    return g_strv_contains(names, expression);
}

/* These give a NaN for any NaN, but one that shows which it was. */
static bool hands_nan_on(const char *expression)
{
    static const char *const names[] = {"add_f64", "sub_f64",  "mul_f64", "div_f64", "fma_f64",
                                        "rcp_f64", "sqrt_f64", "neg_f64", "abs_f64", NULL};
    return g_strv_contains(names, expression);
}

static NodeId compute(Stretch *stretch, Node node)
{
    node.kind = NODE_COMPUTED;
    node.is_uniform = true;
    node.bets_on_number = hands_nan_on(node.expression);
    stretch->bets_on_numbers |= node.bets_on_number;
    for (uint32_t i = 0; i < node.source_count; i++) {
        Node *from = stretch_node(stretch, node.sources[i]);
        node.is_uniform &= from->is_uniform;
        node.level = MAX(node.level, from->level);
        from->shows_nan |=
            from->bets_on_number ? !node.bets_on_number : !hides_nan(node.expression);
    }
    return add_node(stretch, node);
}

static void set_result(const Finder *finder, const Op *op, uint32_t operand, NodeId node)
{
    Stretch *stretch = finder->stretch;
    ValueUse *use = &finder->uses[op->values[operand]];
    use->comes_in &= use->node_in == stretch->first;
    use->node = node;
    use->node_in = stretch->first;
    use->set_by = op;
    Result result = {node, stretch->nodes->len - 1, op->operands.at[operand]};
    g_array_append_val(stretch->results, result);
    g_array_append_val(stretch->outputs, result.at);
}

static NodeId under_guard(const Finder *finder, const Op *op, uint32_t operand, NodeId node)
{
    if (!(op->flags & OP_GUARDED))
        return node;
    bool negated = op->flags & OP_GUARD_NEGATED;
    bool wide = op->bits[operand] > 32;
    NodeId old = source(finder, op, operand);
    NodeId guard = source(finder, op, op->count - 1U);
    return compute(finder->stretch,
                   (Node){.wide = wide,
                          .expression = wide ? "selp64" : "selp32",
                          .sources = {negated ? old : node, negated ? node : old, guard},
                          .source_count = 3});
}

static void add_arithmetic(const Finder *finder, const Op *op)
{
    Node node = {.expression = op->expression,
                 .bits = op->operands.mode,
                 .op = op->flags & OP_BITWISE ? NULL : op};
    for (uint32_t i = op->destinations; i < op_operand_count(op); i++)
        node.sources[node.source_count++] = source(finder, op, i);
    Node *first = stretch_node(finder->stretch, node.sources[0]);
    first->is_strict |= op->kind == OP_MOVE && first->kind == NODE_REGISTER;
    NodeId results[MOST_SOURCES];
    for (uint32_t d = 0; d < op->destinations; d++) {
        node.wide = op->bits[d] > 32;
        node.bits = op->destinations > 1 ? d : node.bits;
        results[d] = under_guard(
            finder, op, d, op->kind == OP_MOVE ? node.sources[0] : compute(finder->stretch, node));
    }
    for (uint32_t d = 0; d < op->destinations; d++)
        set_result(finder, op, d, results[d]);
}

static bool belongs_in(const AccessGroup *group, const AccessGroup *other)
{
    const Op *a = group->first;
    const Op *b = other->first;
    return group->address == other->address && group->step == other->step &&
           group->is_local == other->is_local && group->is_observed == other->is_observed &&
           a->kind == b->kind && a->space == b->space && access_size(a) == access_size(b) &&
           (a->offset - b->offset) % access_size(a) == 0 &&
           ABS(a->offset - b->offset) < FURTHEST_OFFSET &&
           !((a->flags ^ b->flags) & OP_CANNOT_RACE);
}

static uint32_t join_group(Stretch *stretch, const AccessGroup *alone)
{
    for (uint32_t i = 0; i < stretch->groups->len; i++) {
        AccessGroup *group = stretch_group(stretch, i);
        if (belongs_in(group, alone)) {
            group->needs_check |= alone->needs_check;
            group->overhangs |= alone->overhangs;
            group->lowest = MIN(group->lowest, alone->lowest);
            group->highest = MAX(group->highest, alone->highest);
            return i;
        }
    }
    g_array_append_vals(stretch->groups, alone, 1);
    return stretch->groups->len - 1;
}

/* Not what each warp goes through many times, as that is mostly in the cache. */
static bool prefetches(const Finder *finder, const Op *op)
{
    enum { FEW_PASSES = 16 };
    const OpProfile *profile = &finder->profiles[op - finder->program->ops];
    return op->space != PTX_SHARED && profile_step(profile) == access_size(op) &&
           profile->runs / FEW_PASSES <= finder->profiles[0].runs;
}

static void add_access(const Finder *finder, const Op *op)
{
    Stretch *stretch = finder->stretch;
    const OpProfile *profile = &finder->profiles[op - finder->program->ops];
    NodeId address = source(finder, op, op->destinations);
    stretch_node(stretch, address)->shows_nan = true;
    AccessGroup alone = {
        .first = op,
        .address = address,
        .step = profile_step(profile),
        .is_local = profile->is_local,
        .is_observed = profile->is_observed && !(op->site->flags & SITE_SPECULATIVE),
        .needs_check = profile->needs_check,
        .prefetches = prefetches(finder, op),
        .overhangs = profile->overhangs && profile_step(profile) <= OVERHANG / HALF,
        .lowest = op->offset,
        .highest = op->offset};
    StretchAccess access = {.op = op, .group = join_group(stretch, &alone)};
    for (uint32_t part = 0; part + 1U < op->count; part++) {
        if (op->kind == OP_STORE) {
            access.values[part] = source(finder, op, part + 1);
            stretch_node(stretch, access.values[part])->shows_nan = true;
            continue;
        }
        access.values[part] =
            add_node(stretch, (Node){.kind = NODE_LOADED,
                                     .wide = op->element == 8,
                                     .level = stretch_node(stretch, address)->level + 1,
                                     .access = stretch->accesses->len,
                                     .part = part});
        set_result(finder, op, part, access.values[part]);
    }
    g_array_append_val(stretch->accesses, access);
    stretch->load_count += op->kind == OP_LOAD;
}

/* An operation with any other flag does more than its kind says. */
static bool has_only(const Op *op, OpFlags flags)
{
    return !(op->flags & ~flags);
}

static bool try_to_add(const Finder *finder, const Op *op)
{
    const Stretch *stretch = finder->stretch;
    uint32_t stores = stretch->accesses->len - stretch->load_count;
    if (!profile_is_compilable(&finder->profiles[op - finder->program->ops]))
        return false;
    if (op->kind == OP_CHOICE) {
        NodeId condition = source(finder, op, 0);
        stretch_node(stretch, condition)->is_strict = true;
        return true;
    }
    if (op_has(op, LANEWISE) && op->expression &&
        has_only(op, OP_GUARDED | OP_GUARD_NEGATED | OP_BITWISE)) {
        add_arithmetic(finder, op);
        return true;
    }
    /* The race detector may want to taint what such a load gives. */
    if (op->site->flags & SITE_SPECULATIVE &&
        finder->profiles[op - finder->program->ops].is_observed)
        return false;
    if (!uses_survey(op) || op->site->flags & (SITE_ATOMIC | SITE_ACQUIRES) ||
        !has_only(op, OP_SURVEYS | OP_WRITES | OP_AGGREGATE | OP_CANNOT_RACE) ||
        (op->kind == OP_LOAD ? stores : stores == MOST_STORES))
        return false;
    add_access(finder, op);
    return true;
}

static void add_steering(const Finder *finder, const Op *op)
{
    Stretch *stretch = finder->stretch;
    /* A loop that polls ends its turn for reasons of its own. */
    OpFlags loops = finder->program->polls ? 0 : OP_LOOPS | OP_LOOPS_BLIND | OP_LOOPS_BY_MEMORY;
    if ((op->kind != OP_BRANCH && op->kind != OP_JUMP && op->kind != OP_JOIN) || op->flow ||
        !has_only(op, loops | OP_TO_JOIN | OP_INVARIANT))
        return;
    stretch->steering = op;
    if (stretch_has_condition(stretch))
        stretch->condition = source(finder, op, 0);
}

/* Keeps the last setting of each value that something after the stretch, or its next run, reads. */
static void drop_passing_results(const Finder *finder)
{
    Stretch *stretch = finder->stretch;
    guint next = 0;
    guint kept = 0;
    for (const Op *op = stretch->first; op < stretch->end; op++) {
        for (uint32_t d = 0; d < op->destinations; d++) {
            const ValueUse *use = &finder->uses[op->values[d]];
            Result result = g_array_index(stretch->results, Result, next++);
            if (use->set_by != op || !(use->comes_in || use->first < stretch->first ||
                                       use->last >= stretch->end + (stretch->steering != NULL)))
                continue;
            stretch_node(stretch, result.value)->shows_nan = true;
            g_array_index(stretch->results, Result, kept++) = result;
        }
    }
    g_array_set_size(stretch->results, kept);
}

static bool is_overwritten(const Stretch *stretch, const StretchAccess *load)
{
    for (uint32_t i = stretch->load_count; i < stretch->accesses->len; i++) {
        const StretchAccess *store = stretch_access(stretch, i);
        if (stretch_group(stretch, store->group)->address ==
                stretch_group(stretch, load->group)->address &&
            store->op->offset == load->op->offset && store->op->space == load->op->space &&
            access_size(store->op) == access_size(load->op))
            return true;
    }
    return false;
}

static void find_overwritten_loads(const Stretch *stretch)
{
    for (uint32_t g = 0; g < stretch->groups->len; g++)
        stretch_group(stretch, g)->is_overwritten = true;
    for (uint32_t i = 0; i < stretch->load_count; i++)
        stretch_group(stretch, stretch_access(stretch, i)->group)->is_overwritten &=
            is_overwritten(stretch, stretch_access(stretch, i));
}

/* For padded tiles, which are never wholly defined. */
static void find_footprint(const Stretch *stretch, uint32_t g)
{
    enum { WORD = 64, LONGEST = 64 * WORD };
    AccessGroup *group = stretch_group(stretch, g);
    if (!(group->first->flags & OP_CANNOT_RACE) || !group->needs_check || group->step == UNEVEN ||
        group_reach(group) > LONGEST)
        return;
    size_t words = (group_reach(group) + WORD - 1) / WORD;
    uint64_t *bits = g_new0(uint64_t, words);
    for (uint32_t i = 0; i < stretch->load_count; i++) {
        const StretchAccess *load = stretch_access(stretch, i);
        for (size_t k = 0; load->group == g && k < HALF; k++) {
            size_t offset = (size_t)(load->op->offset - group->lowest) + k * group->step;
            bits[offset / WORD] |= region_bits(offset, access_size(load->op));
        }
    }
    group->footprint = g_bytes_new_take(bits, words * sizeof *bits);
}

static Stretch *stretch_new(const Op *first)
{
    Stretch *stretch = g_new(Stretch, 1);
    *stretch = (Stretch){.first = first,
                         .end = first,
                         .nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
                         .groups = g_array_new(FALSE, FALSE, sizeof(AccessGroup)),
                         .accesses = g_array_new(FALSE, FALSE, sizeof(StretchAccess)),
                         .results = g_array_new(FALSE, FALSE, sizeof(Result)),
                         .strict_inputs = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .flows = g_array_new(FALSE, FALSE, sizeof(TaintFlow)),
                         .outputs = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return stretch;
}

static void stretch_free(void *data)
{
    Stretch *stretch = data;
    for (uint32_t g = 0; g < stretch->groups->len; g++)
        g_bytes_unref(stretch_group(stretch, g)->footprint);
    g_array_unref(stretch->nodes);
    g_array_unref(stretch->groups);
    g_array_unref(stretch->accesses);
    g_array_unref(stretch->results);
    g_array_unref(stretch->strict_inputs);
    g_array_unref(stretch->flows);
    g_array_unref(stretch->outputs);
    g_free(stretch);
}

/* Operations that ran fewer times than this are left out, so that a huge kernel compiles soon. */
static uint32_t fewest_runs(const Program *program, const OpProfile *profiles)
{
    for (uint32_t fewest = 1;; fewest *= 2) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < program->op_count; i++)
            count += profiles[i].runs >= fewest;
        if (count <= MOST_COMPILED)
            return fewest;
    }
}

GPtrArray *stretches_find(const Program *program, const OpProfile *profiles)
{
    g_autofree ValueUse *uses = g_new0(ValueUse, program->values->len);
    g_autofree bool *is_target = g_new0(bool, program->op_count);
    Finder finder = {program, profiles, uses, NULL};
    note_uses(&finder);
    const Op *end = program->ops + program->op_count;
    for (const Op *op = program->ops; op < end; op++)
        if (op->target)
            is_target[op->target - program->ops] = true;

    GPtrArray *stretches = g_ptr_array_new_with_free_func(stretch_free);
    uint32_t fewest = fewest_runs(program, profiles);
    uint32_t windows = 0;
    for (const Op *op = program->ops; op < end; op++) {
        if (profiles[op - program->ops].runs < fewest &&
            !(op->kind == OP_JOIN && profiles[op + 1 - program->ops].runs >= fewest))
            continue;
        Stretch *stretch = finder.stretch = stretch_new(op);
        /* The last operation leaves, so this stops by then. */
        while (stretch->end - op < LONGEST_STRETCH &&
               (stretch->end == op || !is_target[stretch->end - program->ops]) &&
               try_to_add(&finder, stretch->end))
            stretch->end++;
        /* Whoever jumps to a join needs a stretch that starts there. */
        if (stretch->end == op || !is_target[stretch->end - program->ops])
            add_steering(&finder, stretch->end);
        if (stretch->end == op && !stretch->steering) {
            stretch_free(stretch);
            continue;
        }
        drop_passing_results(&finder);
        find_overwritten_loads(stretch);
        for (uint32_t g = 0; g < stretch->groups->len; g++)
            find_footprint(stretch, g);
        stretch_find_flows(stretch);
        stretch->is_whole_warp =
            stretch->nodes->len && profile_is_whole_warp(&profiles[op - program->ops]);
        stretch->first_window = windows;
        windows += stretch->groups->len;
        g_ptr_array_add(stretches, stretch);
        op = stretch->steering ? stretch->steering : stretch->end - 1;
    }
    return stretches;
}
