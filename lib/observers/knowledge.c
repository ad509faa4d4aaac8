#include "observers/knowledge.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

/* A Patricia tree, as in Okasaki and Gill's "Fast Mergeable Integer Maps". */
struct Knowledge {
    uint64_t prefix; /* a leaf's key, or the bits above `bit` that a branch's keys share */
    uint64_t bit;    /* on which a branch's sides differ; 0 for a leaf */
    Knowledge *sides[2];
    /* A branch remembers the last one that added nothing to it. After a grid barrier every block
     * unites the same two trees, and would otherwise walk both whole. */
    uint64_t serial, covered_serial;
    uint32_t references;
    uint32_t clocks[]; /* a leaf has LANES */
};

static Knowledge *hold(Knowledge *node)
{
    if (node)
        node->references++;
    return node;
}

static void drop(Knowledge *node)
{
    if (!node || --node->references)
        return;
    drop(node->sides[0]);
    drop(node->sides[1]);
    g_free(node);
}

static uint64_t above(uint64_t key, uint64_t bit)
{
    return key & -(bit << 1);
}

static Knowledge *leaf_new(uint64_t key, const uint32_t clocks[LANES])
{
    Knowledge *leaf = g_malloc(sizeof *leaf + LANES * sizeof *clocks);
    *leaf = (Knowledge){.prefix = key, .references = 1};
    memcpy(leaf->clocks, clocks, LANES * sizeof *clocks);
    return leaf;
}

/* Takes the sides. */
static Knowledge *branch_new(uint64_t key, uint64_t bit, Knowledge *low, Knowledge *high)
{
    static _Atomic uint64_t branches;
    Knowledge *branch = g_new(Knowledge, 1);
    *branch = (Knowledge){above(key, bit), bit, {low, high}, .serial = ++branches, .references = 1};
    return branch;
}

/* A node that already says as much, if one does. Of two equal ones it is always the same, so that
 * equal trees come to share their nodes. */
static Knowledge *either(Knowledge *a, bool a_will_do, Knowledge *b, bool b_will_do)
{
    if (a_will_do && b_will_do)
        return hold((uintptr_t)a < (uintptr_t)b ? a : b);
    return hold(a_will_do ? a : b_will_do ? b : NULL);
}

static Knowledge *unite_leaves(Knowledge *a, Knowledge *b)
{
    uint32_t clocks[LANES];
    uint32_t a_lags = 0;
    uint32_t b_lags = 0;
    FOR_LANES (lane) {
        clocks[lane] = MAX(a->clocks[lane], b->clocks[lane]);
        a_lags |= clocks[lane] ^ a->clocks[lane];
        b_lags |= clocks[lane] ^ b->clocks[lane];
    }
    Knowledge *same = either(a, !a_lags, b, !b_lags);
    return same ? same : leaf_new(a->prefix, clocks);
}

static bool has_sides(const Knowledge *node, const Knowledge *low, const Knowledge *high)
{
    return node->sides[0] == low && node->sides[1] == high;
}

static Knowledge *unite(Knowledge *a, Knowledge *b)
{
    if (!a || !b || a == b)
        return hold(a ? a : b);
    if (a->bit < b->bit)
        return unite(b, a);
    if (b->bit && (a->covered_serial == b->serial || b->covered_serial == a->serial))
        return hold(a->covered_serial == b->serial ? a : b);
    if (!a->bit && a->prefix == b->prefix)
        return unite_leaves(a, b);
    if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
        uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        bool a_is_high = a->prefix & bit;
        return branch_new(a->prefix, bit, hold(a_is_high ? b : a), hold(a_is_high ? a : b));
    }
    Knowledge *parts[2] = {b->sides[0], b->sides[1]};
    if (b->bit < a->bit) {
        bool is_high = b->prefix & a->bit;
        parts[is_high] = b;
        parts[!is_high] = NULL;
    }
    Knowledge *low = unite(a->sides[0], parts[0]);
    Knowledge *high = unite(a->sides[1], parts[1]);
    Knowledge *same = either(a, has_sides(a, low, high), b, has_sides(b, low, high));
    if (!same)
        return branch_new(a->prefix, a->bit, low, high);
    drop(low);
    drop(high);
    if (a->bit == b->bit)
        same->covered_serial = same == a ? b->serial : a->serial;
    return same;
}

void knowledge_clear(Knowledge **knowledge)
{
    drop(g_steal_pointer(knowledge));
}

void knowledge_add(Knowledge **knowledge, Knowledge *more)
{
    if (!more || more == *knowledge)
        return;
    Knowledge *both = unite(*knowledge, more);
    drop(*knowledge);
    *knowledge = both;
}

void knowledge_note(Knowledge **knowledge, uint64_t key, const uint32_t clocks[LANES])
{
    Knowledge *leaf = leaf_new(key, clocks);
    knowledge_add(knowledge, leaf);
    drop(leaf);
}

void knowledge_note_lanes(Knowledge **knowledge, uint64_t key, LaneMask lanes, uint32_t clock)
{
    uint32_t clocks[LANES];
    FOR_LANES (lane)
        clocks[lane] = lanes >> lane & 1 ? clock : 0;
    knowledge_note(knowledge, key, clocks);
}

const uint32_t *knowledge_clocks(const Knowledge *knowledge, uint64_t key)
{
    static const uint32_t zeros[LANES];
    while (knowledge && knowledge->bit)
        knowledge = knowledge->sides[(key & knowledge->bit) != 0];
    return knowledge && knowledge->prefix == key ? knowledge->clocks : zeros;
}
