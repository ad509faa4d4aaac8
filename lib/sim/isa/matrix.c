/* The tensor cores: mma, wmma.mma and movmatrix. Fragments are unpacked into matrices of doubles,
 * which hold every element and every product of the narrow types exactly. */
#include "sim/isa/fragment.h"
#include "sim/isa/lanewise.h"

enum { MAX_FACTOR = 4096, MAX_FLOAT_FACTOR = 512, MAX_RESULT = 256, STRIP = 8 };

/* The mode's first two types are those of D and A. The rest lies where other modifiers would. */
enum { M_SHIFT = 26, N_SHIFT = 29, K_SHIFT = 32, B_SHIFT = 36, C_SHIFT = 42 };
#define WMMA MODIFIER(0)

typedef struct {
    MatrixShape shape;
    Fragment d, a, b, c;
} Product;

ALWAYS_INLINE bool describe(Mode mode, Product *product)
{
    MatrixShape shape = {(u16)(1 << (mode >> M_SHIFT & 7)), (u16)(1 << (mode >> N_SHIFT & 7)),
                         (u16)(1 << (mode >> K_SHIFT & 15))};
    product->shape = shape;
    return fragment_describe(FRAGMENT_C, shape, mode_type(mode), mode & WMMA, &product->d) &&
           fragment_describe(FRAGMENT_A, shape, mode_source_type(mode), mode & WMMA, &product->a) &&
           fragment_describe(FRAGMENT_B, shape, mode >> B_SHIFT & 63, mode & WMMA, &product->b) &&
           fragment_describe(FRAGMENT_C, shape, mode >> C_SHIFT & 63, mode & WMMA, &product->c);
}

#define DECODE(expression)                                     \
    FOR_LANES (lane) {                                         \
        u32 bits G_GNUC_UNUSED = read_u32(reg, lane) >> shift; \
        values[lane] = (expression);                           \
    }                                                          \
    break

/* One element of every lane. */
ALWAYS_INLINE void decode(const Fragment *fragment, const void *reg, u32 shift, f64 *values)
{
    u32 mask = (u32)low_bits(fragment->element_bits);
    u32 sign = (T(S4) | T(S8) | T(S32)) >> fragment->type & 1 ? mask / 2 + 1 : 0;

    switch (fragment->type) {
    case PTX_F16:
        DECODE(from_f16(bits));
    case PTX_BF16:
        DECODE(from_bf16(bits));
    case PTX_TF32:
        DECODE(as_f32(bits & ~UINT32_C(0x1fff)));
    case PTX_F32:
        DECODE(as_f32(bits));
    case PTX_F64:
        DECODE(read_f64(reg, lane));
    case PTX_E4M3:
    case PTX_E5M2:
        for (int lane = 0; lane < LANES; lane++)
            values[lane] = (f64)isa_decode_float(read_u32(reg, lane) >> shift, fragment->type);
        break;
    default:
        DECODE((s32)(((bits & mask) ^ sign) - sign));
    }
}

/* Factors are stored with k as the slow index, and C row by row. */
ALWAYS_INLINE u32 index_of(const Fragment *fragment, u32 element, u32 lane)
{
    FragmentPlace place = fragment_place(fragment, element, lane);
    return fragment->role == FRAGMENT_C && !fragment->transposed
               ? place.row * fragment->columns + place.column
               : place.column * fragment->rows + place.row;
}

ALWAYS_INLINE void unpack(Lanes *lanes, const Operands *operands, u32 first, Fragment fragment,
                          f64 *restrict matrix)
{
    const size_t down = index_of(&fragment, 0, 4), along = index_of(&fragment, 0, 1);

    for (u32 element = 0; element < fragment.elements; element++) {
        f64 values[LANES];
        decode(&fragment, operand(lanes, operands, first + element / fragment.per_register),
               element % fragment.per_register * fragment.element_bits, values);
        f64 *to = matrix + index_of(&fragment, element, 0);
#pragma GCC unroll 32
        for (size_t lane = 0; lane < LANES; lane++)
            to[lane / 4 * down + lane % 4 * along] = values[lane];
    }
}

/* The values already fit the type. */
ALWAYS_INLINE void repack(Lanes *lanes, const Operands *operands, Fragment fragment,
                          const f64 *matrix)
{
    const size_t down = index_of(&fragment, 0, 4), along = index_of(&fragment, 0, 1);

    for (u32 element = 0; element < fragment.elements; element++) {
        void *reg = operand(lanes, operands, element / fragment.per_register);
        f64 values[LANES];
        const f64 *from = matrix + index_of(&fragment, element, 0);
#pragma GCC unroll 32
        for (size_t lane = 0; lane < LANES; lane++)
            values[lane] = from[lane / 4 * down + lane % 4 * along];
        if (fragment.type == PTX_F32) {
            FOR_LANES (lane)
                write_f32(lanes, reg, lane, canonical((f32)values[lane]));
        } else if (fragment.type == PTX_F16) {
            FOR_LANES (lane)
                write_u32(lanes, reg, lane,
                          read_u32(reg, lane) >> 16 | to_f16((f32)values[lane]) << 16);
        } else if (fragment.type == PTX_F64) {
            FOR_LANES (lane)
                write_f64(lanes, reg, lane, values[lane]);
        } else {
            FOR_LANES (lane)
                write_s32(lanes, reg, lane, (s32)values[lane]);
        }
    }
}

typedef struct {
    Product product;
    _Alignas(64) f64 a[MAX_FACTOR], b[MAX_FACTOR], c[MAX_RESULT];
} Matrices;

ALWAYS_INLINE void unpack_all(Lanes *lanes, const Operands *operands, Matrices *all)
{
    describe(operands->mode, &all->product);
    const Fragment *sources[] = {&all->product.a, &all->product.b, &all->product.c};
    f64 *matrices[] = {all->a, all->b, all->c};
    u32 first = all->product.d.register_count;

#pragma GCC unroll 1
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        unpack(lanes, operands, first, *sources[i], matrices[i]);
        first += sources[i]->register_count;
    }
}

/* Sizes are multiples of a strip, which is a vector or two. */
#define FOR_STRIP(j) INDEPENDENT_LANES _Pragma("GCC unroll 1") for (size_t j = 0; j < STRIP; j++)
#define FOR_ELEMENTS(at, count)                       \
    for (size_t run = 0; run < (count); run += LANES) \
    INDEPENDENT_LANES for (size_t at = run, left = LANES; left > 0; at++, left--)

/* One step along k: the result at + j takes the product of a and b[j]. */
#define FOR_PRODUCTS(factors, k)                                     \
    for (size_t column = 0, step = (k); column < n; column += STRIP) \
        for (size_t row = 0, at = column; row < m; row++, at += n)   \
            for (const f64 a = (factors)->a[step * m + row],         \
                           *b = (factors)->b + step * n + column;    \
                 b; b = NULL)                                        \
                FOR_STRIP (j)

ALWAYS_INLINE f64 larger(f64 a, f64 b)
{
    return a > b ? a : b;
}

/* The power of two that a value's exponent field stands for; 0 for zero. */
ALWAYS_INLINE f64 binade(f64 value, f64 least)
{
    return larger(as_f64(bits64(value) & bits64(INFINITY)), value == 0 ? 0 : least);
}

typedef struct {
    _Alignas(64) f64 a[MAX_FLOAT_FACTOR], b[MAX_FLOAT_FACTOR];
} Binades;

/* Hopper adds the accumulator and a run of products in one step. It aligns them to the largest
 * exponent, which for a product is the sum of its factors' exponents, and cuts each off 25 bits
 * below that. */
ALWAYS_INLINE void add_products(Matrices *all, const Binades *binades, const u8 *ks, size_t count)
{
    const size_t m = all->product.shape.m, n = all->product.shape.n;
    const bool in_half = all->product.c.type == PTX_F16 && all->product.d.type == PTX_F16;
    const f64 least = in_half ? F16_MIN : FLT_MIN, limit = in_half ? 0x1p16 : 0x1p128;
    const f64 precision = in_half ? 0x1p-10 : 0x1p-23;
    _Alignas(64) f64 top[MAX_RESULT], scale[MAX_RESULT];
    f64 *c = all->c;

    FOR_ELEMENTS (at, m * n)
        top[at] = larger(binade(c[at], least), 0x1p-133);
    for (const u8 *k = ks; k < ks + count; k++)
        FOR_PRODUCTS (binades, *k)
            top[at + j] = larger(a * b[j], top[at + j]);
    FOR_ELEMENTS (at, m * n) {
        scale[at] = 0x1p25 / MIN(top[at], 0x1p300);
        c[at] = trunc(c[at] * scale[at]) + 0.0;
    }
    for (const u8 *k = ks; k < ks + count; k++)
        FOR_PRODUCTS (all, *k)
            c[at + j] += trunc(a * b[j] * scale[at + j]);

    /* An f32 sum is rounded towards zero, and an f16 one to nearest. */

    FOR_ELEMENTS (at, m * n) {
        f64 sum = c[at] / scale[at];
        f64 unit = MIN(larger(binade(sum, 0), least), 0x1p300) * precision, units = sum / unit;
        f64 rounded = (precision == 0x1p-10 ? rint(units) : trunc(units)) * unit + 0.0;
        c[at] = fabs(rounded) >= limit ? rounded * INFINITY : rounded;
    }
}

VECTOR_HANDLER(mma_float)
{
    static const u8 in_order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const u8 by_halves[] = {0, 1, 4, 5, 8,  9,  12, 13, 16, 17, 20, 21, 24, 25, 28, 29,
                                   2, 3, 6, 7, 10, 11, 14, 15, 18, 19, 22, 23, 26, 27, 30, 31};
    Matrices all;
    Binades binades;
    f64 addend[MAX_RESULT];

    unpack_all(lanes, operands, &all);
    const size_t m = all.product.shape.m, n = all.product.shape.n, k = all.product.shape.k;
    const PtxType type = all.product.a.type;
    const size_t step = type == PTX_TF32 && (operands->mode & WMMA) ? 4 : MIN(k, 16);
    const f64 least = type == PTX_TF32 || type == PTX_BF16 ? FLT_MIN : F16_MIN;
    /* 8-bit factors go through as f16, half of each register at a time, and C is added last. */
    const bool is_fp8 = all.product.a.element_bits == 8;

    FOR_ELEMENTS (i, m * k)
        binades.a[i] = binade(all.a[i], least);
    FOR_ELEMENTS (i, n * k)
        binades.b[i] = binade(all.b[i], least);
    for (size_t i = 0; is_fp8 && i < m * n; i++) {
        addend[i] = all.c[i];
        all.c[i] = 0;
    }
    for (size_t from = 0; from < k; from += step)
        add_products(&all, &binades, (is_fp8 ? by_halves : in_order) + from, step);
    for (size_t i = 0; is_fp8 && i < m * n; i++)
        all.c[i] = (f32)all.c[i] + (f32)addend[i];
    repack(lanes, operands, all.product.d, all.c);
}

/* f64 is a chain of fused steps. The same chain is exact for integers, and for bits, where and is
 * a product and xor a difference. */
ROUNDED_HANDLER(mma_chained)
{
    Matrices all;

    unpack_all(lanes, operands, &all);
    const size_t m = all.product.shape.m, n = all.product.shape.n, k = all.product.shape.k;
    f64 *c = all.c;

    for (size_t i = 0; i < k; i++) {
        if (all.product.d.type == PTX_F64)
            FOR_PRODUCTS (&all, i)
                c[at + j] = fused64(a, b[j], c[at + j]);
        else if (operands->mode & XOR)
            FOR_PRODUCTS (&all, i)
                c[at + j] += fabs(a - b[j]);
        else
            FOR_PRODUCTS (&all, i)
                c[at + j] += a * b[j];
    }
    if (all.product.d.type == PTX_S32 && (operands->mode & SATFINITE))
        FOR_ELEMENTS (at, m * n)
            all.c[at] = CLAMP(all.c[at], INT32_MIN, INT32_MAX);
    else if (all.product.d.type == PTX_S32)
        FOR_ELEMENTS (at, m * n)
            all.c[at] = (s32)(s64)all.c[at];
    repack(lanes, operands, all.product.d, all.c);
}

/* Transposes one 8 x 8 tile of 16-bit elements. */
RARE_HANDLER(movmatrix)
{
    u32 tile[LANES];

    memcpy(tile, operand(lanes, operands, 1), sizeof(tile));
    RARE_LOOP (lane) {
        int from = lane % 4 * 8 + lane / 8, shift = lane / 4 % 2 * 16;
        write_u32(lanes, operand(lanes, operands, 0), lane,
                  (tile[from] >> shift & 0xffff) | tile[from + 4] >> shift << 16);
    }
}

static bool read_modifier(const char *name, bool is_wmma, Mode *mode)
{
    static const struct {
        const char *name;
        Mode bits;
    } known[] = {
        {"sync", 0},  {"aligned", 0}, {"row", 0}, {"col", 0}, {"popc", 0}, {"satfinite", SATFINITE},
        {"and", AND}, {"xor", XOR},   {"rn", RN}, {"rz", RZ}, {"rm", RM},  {"rp", RP},
    };
    MatrixShape shape;

    if (fragment_read_shape(name, &shape)) {
        *mode |= (Mode)__builtin_ctz(shape.m) << M_SHIFT | (Mode)__builtin_ctz(shape.n) << N_SHIFT |
                 (Mode)__builtin_ctz(shape.k) << K_SHIFT;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(name, known[i].name)) {
            *mode |= known[i].bits;
            return true;
        }
    }
    return is_wmma && g_str_equal(name, "mma");
}

/* The modifiers that go with these types of D, A, B and C; false if the types do not go together.
 */
static bool allowed_modifiers(const PtxType *types, Mode *allowed)
{
    static const struct {
        TypeSet factors, sums;
        Mode allowed;
    } kinds[] = {
        {T(F16), T(F16) | T(F32), 0},
        {T(BF16), T(F32), 0},
        {T(TF32), T(F32), 0},
        {T(E4M3) | T(E5M2), T(F32), 0},
        {T(F64), T(F64), ROUNDING},
        {T(U8) | T(S8), T(S32), SATFINITE},
        {T(U4) | T(S4), T(S32), SATFINITE},
        {T(B1), T(S32), AND | XOR},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        *allowed = kinds[i].allowed;
        if ((kinds[i].sums >> types[0] & kinds[i].factors >> types[1] &
             kinds[i].factors >> types[2] & kinds[i].sums >> types[3]) &
            1)
            return true;
    }
    return false;
}

static bool add_fragment(const PtxOperand *operand, const Fragment *fragment, IsaForm *form)
{
    if ((operand->kind == PTX_VECTOR ? operand->item_count : 1) != fragment->register_count ||
        form->operand_count + fragment->register_count > ISA_MAX_OPERANDS)
        return false;
    for (u32 i = 0; i < fragment->register_count; i++)
        form->types[form->operand_count++] =
            fragment->type == PTX_F32 || fragment->type == PTX_F64 ? fragment->type : PTX_B32;
    return true;
}

static bool select_product(const PtxInstruction *instruction, bool is_wmma, VectorLevel level,
                           IsaForm *form)
{
    const PtxType *given = instruction->types;
    /* wmma leaves f16 factors unnamed. */
    const PtxType implied[] = {given[0], PTX_F16, PTX_F16, given[1]};
    const PtxType *types = is_wmma && given[2] == PTX_NO_TYPE ? implied : given;
    Mode mode = (is_wmma ? WMMA : 0) | (Mode)types[0] << MODE_TYPE_SHIFT |
                (Mode)types[1] << MODE_SOURCE_SHIFT | (Mode)types[2] << B_SHIFT |
                (Mode)types[3] << C_SHIFT;
    Mode allowed;
    Product product;

    for (const char *const *name = instruction->modifiers; *name; name++)
        if (!read_modifier(*name, is_wmma, &mode))
            return false;
    if (!allowed_modifiers(types, &allowed) ||
        (mode & (ROUNDING | SATFINITE | AND | XOR) & ~allowed) || !describe(mode, &product) ||
        instruction->operand_count != 4)
        return false;

    bool is_chained = types[0] == PTX_S32 || types[0] == PTX_F64;
    MatrixShape shape = product.shape;
    if (!is_chained && (MAX(shape.m, shape.n) * shape.k > MAX_FLOAT_FACTOR ||
                        shape.k * product.a.element_bits > 256))
        return false;
    const PtxOperand *operands = instruction->operands;
    *form = (IsaForm){
        .handler = is_chained ? mma_chained->handlers[level] : mma_float[level],
        .mode = mode,
        .flags = ISA_WARP_WIDE,
        .destination_count = product.d.register_count,
    };
    return add_fragment(&operands[0], &product.d, form) &&
           add_fragment(&operands[1], &product.a, form) &&
           add_fragment(&operands[2], &product.b, form) &&
           add_fragment(&operands[3], &product.c, form);
}

bool isa_select_matrix(const PtxInstruction *instruction, VectorLevel level, IsaForm *form)
{
    if (g_str_equal(instruction->mnemonic, "movmatrix.sync.aligned.m8n8.trans.b16")) {
        *form =
            (IsaForm){movmatrix->handlers[level], 0, ISA_WARP_WIDE, 1, 2, {PTX_B32, PTX_B32}, NULL};
        return instruction->operand_count == 2;
    }
    if (ptx_has_modifier(instruction, "m8n8k4") && instruction->types[1] == PTX_F16)
        return isa_select_quad_pairs(instruction, form);
    if (g_str_equal(instruction->opcode, "wmma"))
        return ptx_has_modifier(instruction, "mma") &&
               select_product(instruction, true, level, form);
    return g_str_equal(instruction->opcode, "mma") &&
           select_product(instruction, false, level, form);
}
