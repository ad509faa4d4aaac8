/* Operands for the cases. The first threads get edge values, in every pairing. Each later warp
 * draws random values in one style, so that a whole matrix can be of like magnitudes. */
#include "cases.h"

#include <math.h>
#include <string.h>

enum { EDGES = 32 };

// clang-format off
static const ValueType types[] = {
    {"pred", PREDICATE, 32, 1, 0, 0}, {"lane", SMALL, 32, 1, 0, 32}, {"byte", SMALL, 32, 1, 0, 256},
    {"b8",  INTEGER, 8,  1, 0, 0}, {"u8",  INTEGER, 8,  1, 0, 0}, {"s8",  INTEGER, 8,  1, 0, 0},
    {"b16", INTEGER, 16, 1, 0, 0}, {"u16", INTEGER, 16, 1, 0, 0}, {"s16", INTEGER, 16, 1, 0, 0},
    {"b32", INTEGER, 32, 1, 0, 0}, {"u32", INTEGER, 32, 1, 0, 0}, {"s32", INTEGER, 32, 1, 0, 0},
    {"b64", INTEGER, 64, 1, 0, 0}, {"u64", INTEGER, 64, 1, 0, 0}, {"s64", INTEGER, 64, 1, 0, 0},
    {"f16",    FLOATING, 16, 1, 5, 0}, {"f16x2",  FLOATING, 32, 2, 5,  0},
    {"bf16",   FLOATING, 16, 1, 8, 0}, {"bf16x2", FLOATING, 32, 2, 8,  0},
    {"e4m3x4", FLOATING, 32, 4, 4, 0}, {"e5m2x4", FLOATING, 32, 4, 5,  0},
    {"f32",    FLOATING, 32, 1, 8, 0}, {"f64",    FLOATING, 64, 1, 11, 0},
    {"tf32",   FLOATING, 32, 1, 8, 0},
};
// clang-format on

const ValueType *value_type(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(types[i].name, name))
            return &types[i];
    g_error("no such type of operand: %s", name);
}

static uint64_t ones(uint32_t count)
{
    return count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* splitmix64 */
static uint64_t next(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

typedef struct {
    uint32_t fraction_bits, sign_bit;
    int64_t bias;
} Layout;

static Layout layout_of(const ValueType *type)
{
    uint32_t sign_bit = type->bits / type->fields - 1;
    return (Layout){sign_bit - type->exponent_bits, sign_bit,
                    (int64_t)ones(type->exponent_bits - 1)};
}

/* The bits of 2^exponent, or of the nearest power that is finite. */
static uint64_t power(Layout layout, int64_t exponent)
{
    return (uint64_t)CLAMP(layout.bias + exponent, 0, 2 * layout.bias) << layout.fraction_bits;
}

double value_as_double(const ValueType *type, uint64_t bits, uint32_t field)
{
    Layout layout = layout_of(type);
    bits >>= field * (layout.sign_bit + 1);
    uint64_t fraction = bits & ones(layout.fraction_bits);
    int64_t exponent = (int64_t)(bits >> layout.fraction_bits & ones(type->exponent_bits));
    double value = ldexp((double)(fraction | (uint64_t)(exponent > 0) << layout.fraction_bits),
                         (int)(MAX(exponent, 1) - layout.bias - layout.fraction_bits));

    if (exponent > 2 * layout.bias)
        value = fraction ? NAN : INFINITY;
    return bits >> layout.sign_bit & 1 ? -value : value;
}

static uint64_t float_edge(const ValueType *type, uint32_t index)
{
    Layout layout = layout_of(type);
    uint64_t least = UINT64_C(1) << layout.fraction_bits, one = power(layout, 0);
    uint64_t infinity = ones(type->exponent_bits) << layout.fraction_bits;
    // clang-format off
    const uint64_t magnitudes[EDGES / 2] = {
        0, 1, least - 1, least, power(layout, -1), one - 1, one, one + 1, one + least / 2,
        power(layout, 1) + least / 4, power(layout, 31), power(layout, 63),
        infinity - 1, infinity, infinity + least / 2 + 1, infinity + least / 4,
    };
    // clang-format on
    return magnitudes[index / 2] | (uint64_t)(index % 2) << layout.sign_bit;
}

static uint64_t integer_edge(const ValueType *type, uint32_t index)
{
    uint64_t top = UINT64_C(1) << (type->bits - 1);
    // clang-format off
    const uint64_t edges[EDGES] = {
        0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 127, 128, 255, 256, 0x7fff, 0x8000, 0xffff,
        0x10000, 0x7fffff, 0x800000, 0x1000001, top - 1, top, top + 1,
        ~UINT64_C(0), ~UINT64_C(1), ~UINT64_C(127), ~UINT64_C(0x8000),
    };
    // clang-format on
    return edges[index];
}

typedef enum { NEAR_ONE, SPREAD, WIDE, ANY_BITS, TINY, FEW_BITS, SOME_EDGES, ALIKE, STYLES } Style;

static uint64_t random_float(const ValueType *type, Style style, uint64_t *state)
{
    Layout layout = layout_of(type);
    uint64_t bits = next(state), choice = next(state);
    int64_t reach = style == WIDE ? 70 : style == SPREAD ? 28 : style == ALIKE ? 0 : 4;
    int64_t exponent = (int64_t)(choice >> 32) % (2 * reach + 1) - reach;
    uint64_t fraction = bits & ones(layout.fraction_bits);

    if (style == ANY_BITS)
        return bits;
    if (style == SOME_EDGES && choice % 16 == 0)
        return float_edge(type, (uint32_t)(choice >> 8) % EDGES);
    if (style == TINY && choice % 4 != 0)
        exponent -= layout.bias;
    if (style == FEW_BITS)
        fraction &= ~ones((uint32_t)(choice % (layout.fraction_bits + 1)));
    return (bits >> 63) << layout.sign_bit | power(layout, exponent) | fraction;
}

static uint64_t random_integer(const ValueType *type, Style style, uint64_t *state)
{
    uint64_t bits = next(state), choice = next(state);

    if (style == TINY)
        return bits % 70;
    if (style == ALIKE)
        return choice % 64 ? 5 : 4;
    if (style == SOME_EDGES && choice % 2)
        return integer_edge(type, (uint32_t)(bits % EDGES));
    if (style == SPREAD || style == WIDE)
        return ((bits & ones(type->bits)) >> choice % type->bits) ^ -(choice >> 63);
    return bits;
}

/* An edge value if edge is below EDGES, or else a random one. */
static uint64_t make_value(const ValueType *type, uint32_t edge, Style style, uint64_t *state)
{
    uint32_t width = type->bits / type->fields;
    uint64_t value = 0;

    if (type->kind == PREDICATE)
        return style == ALIKE || next(state) % 2;
    if (type->kind == SMALL)
        return next(state) % (style % 2 ? type->limit : MIN(type->limit, 70));
    if (type->kind == INTEGER)
        return edge < EDGES ? integer_edge(type, edge) : random_integer(type, style, state);
    for (uint32_t field = 0; field < type->fields; field++) {
        uint64_t bits = edge < EDGES ? float_edge(type, (edge + 7 * field) % EDGES)
                                     : random_float(type, style, state);
        value |= (bits & ones(width)) << field * width;
    }
    return value;
}

uint64_t *case_make_inputs(const Case *test)
{
    size_t slots = case_slots(test, test->inputs), at = 0;
    uint64_t *in = g_new(uint64_t, slots), state = g_str_hash(test->name);
    uint32_t edge_threads = test->inputs->len == 1 ? EDGES : test->threads / 2;

    /* In a matrix, so many edge values would make every result a NaN. */
    if (test->has_table || strstr(test->name, "mma."))
        edge_threads = 0;
    for (guint i = 0; i < test->inputs->len; i++) {
        for (uint32_t thread = 0; thread < test->threads; thread++) {
            uint32_t edge = i < 2 ? thread + i * (thread / EDGES) : (uint32_t)next(&state);
            in[at++] =
                make_value(test->inputs->pdata[i], thread < edge_threads ? edge % EDGES : EDGES,
                           thread / 32 % STYLES, &state);
        }
    }
    while (at < slots)
        in[at++] = next(&state);
    return in;
}
