#include "sim/native/spacing.h"

/* What a source does to an expression's result while the other sources stay the same. */
enum { ADDS = '+', MULTIPLIES = '*', SHIFTS = '<' };

typedef struct {
    const char *expression;
    const char *roles;    /* of its sources; a factor's partner is the other of the first two */
    SpacingTestKind wrap; /* for a source that is narrower than the result */
} Linear;

static const Linear linears[] = {
    {"add32", "++", TEST_UNSIGNED_WRAP},       {"add64", "++", TEST_UNSIGNED_WRAP},
    {"sub32", "+", TEST_UNSIGNED_WRAP},        {"sub64", "+", TEST_UNSIGNED_WRAP},
    {"mul32", "**", TEST_UNSIGNED_WRAP},       {"mul64", "**", TEST_UNSIGNED_WRAP},
    {"mad32", "**+", TEST_UNSIGNED_WRAP},      {"mad64", "**+", TEST_UNSIGNED_WRAP},
    {"shl32", "<", TEST_UNSIGNED_WRAP},        {"shl64", "<", TEST_UNSIGNED_WRAP},
    {"mul_wide_s32", "**", TEST_SIGNED_WRAP},  {"mul_wide_u32", "**", TEST_UNSIGNED_WRAP},
    {"mad_wide_s32", "**+", TEST_SIGNED_WRAP}, {"mad_wide_u32", "**+", TEST_UNSIGNED_WRAP},
    {"s64_s32", "+", TEST_SIGNED_WRAP},        {"u64_u32", "+", TEST_UNSIGNED_WRAP},
    {"same_bits", "+", TEST_UNSIGNED_WRAP},    {"plus_mode", "+", TEST_UNSIGNED_WRAP},
};

static const Linear *linear_named(const char *expression)
{
    for (size_t i = 0; i < G_N_ELEMENTS(linears); i++)
        if (g_str_equal(linears[i].expression, expression))
            return &linears[i];
    return NULL;
}

/* What a rise of one in a source adds to the result; 0 if that is not known. */
static uint64_t slope(const Stretch *stretch, const Node *node, const Linear *linear,
                      uint32_t source)
{
    int role = linear && source < strlen(linear->roles) ? linear->roles[source] : 0;
    if (role != MULTIPLIES && role != SHIFTS)
        return role == ADDS;
    const Node *partner = stretch_node(stretch, node->sources[1 - source]);
    if (partner->kind != NODE_CONSTANT)
        return 0;
    return role == MULTIPLIES   ? partner->bits
           : partner->bits < 32 ? UINT64_C(1) << partner->bits
                                : 0;
}

static void add_test(GArray *tests, SpacingTest test)
{
    for (guint i = 0; i < tests->len; i++) {
        const SpacingTest *known = &g_array_index(tests, SpacingTest, i);
        if (known->kind == test.kind && known->node == test.node && known->step == test.step)
            return;
    }
    g_array_append_val(tests, test);
}

/* MOST_SOURCES unless just one of them varies from lane to lane. */
static uint32_t only_varying_source(const Stretch *stretch, const Node *node)
{
    uint32_t found = MOST_SOURCES;
    for (uint32_t i = 0; i < node->source_count; i++) {
        if (stretch_node(stretch, node->sources[i])->is_uniform)
            continue;
        if (found != MOST_SOURCES)
            return MOST_SOURCES;
        found = i;
    }
    return found;
}

void spacing_require(const Stretch *stretch, NodeId id, uint64_t step, GArray *tests)
{
    for (;;) {
        const Node *node = stretch_node(stretch, id);
        if (node->is_uniform && !step)
            return;
        uint32_t source = only_varying_source(stretch, node);
        const Linear *linear = source < MOST_SOURCES ? linear_named(node->expression) : NULL;
        uint64_t factor = slope(stretch, node, linear, source);
        if (!factor || step % factor)
            break;
        step /= factor;
        id = node->sources[source];
        if (step && node->wide && !stretch_node(stretch, id)->wide)
            add_test(tests, (SpacingTest){linear->wrap, id, step});
    }
    add_test(tests, (SpacingTest){TEST_SPACING, id, step});
}
