/* mma, wmma.mma and movmatrix. Most products are cut into tiles for tensor_core.c. Those of f64, of
 * bits and of only 8 rows are unpacked into matrices of doubles instead. */
#include "sim/isa/fragment.h"
#include "sim/isa/lanewise.h"
#include "sim/isa/sparse.h"

enum { MAX_FACTOR = 4096, MAX_RESULT = 256, STRIP = 8 };

/* The mode's first two types are those of D and A. The rest lies where other modifiers would. */
enum { M_SHIFT = 26, N_SHIFT = 29, K_SHIFT = 32, B_SHIFT = 36, C_SHIFT = 42 };
/* Of a tiled product: its 16-byte pieces along k, the log of its factors' bits, a VectorLevel. */
enum { PIECES_SHIFT = 1, BITS_SHIFT = 3, LEVEL_SHIFT = 10 };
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

/* One element of every lane. */
ALWAYS_INLINE void decode(const Fragment *fragment, const void *reg, u32 shift, f64 *values)
{
    u32 mask = (u32)low_bits(fragment->element_bits);
    u32 sign = (T(S4) | T(S8) | T(S32)) >> fragment->type & 1 ? mask / 2 + 1 : 0;

    if (fragment->type == PTX_F64)
        memcpy(values, reg, LANES * sizeof *values);
    else
        FOR_LANES (lane)
            values[lane] = (s32)(((read_u32(reg, lane) >> shift & mask) ^ sign) - sign);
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
        if (fragment.type == PTX_F64) {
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

ALWAYS_INLINE u32 dimension(Mode mode, u32 shift)
{
    return 1U << (mode >> shift & 7);
}

ALWAYS_INLINE void point_at(const u32 **registers, Lanes *lanes, const Operands *operands,
                            u32 first, u32 count)
{
    for (u32 i = 0; i < count; i++)
        registers[i] = operand(lanes, operands, first + i);
}

/* Fills in the forms of A and B too. */
ALWAYS_INLINE SumForm tiled_forms(Mode mode, FactorForm *forms)
{
    const u32 pieces = mode >> PIECES_SHIFT & 3, bits = dimension(mode, BITS_SHIFT);
    forms[0] = (FactorForm){mode_source_type(mode), pieces, .as_half = true};
    forms[1] = (FactorForm){mode >> B_SHIFT & 63, pieces, .as_half = true};
    SumForm sum = {.addend = mode >> C_SHIFT & 63,
                   .result = mode_type(mode),
                   .slices = pieces * 32 >> __builtin_ctz(bits),
                   .saturates = mode & SATFINITE};
    /* 8-bit floats go through as f16, half of each register at a time. */
    sum.adds_last = bits == 8 && sum.result != PTX_S32;
    sum.slices_at_once = bits == 32 && mode & WMMA ? 1
                         : sum.adds_last           ? sum.slices / 2
                                                   : sum.slices;
    return sum;
}

/* The mode's k is that of A as it is stored. */
static void mma_sparse(Lanes *lanes, const Operands *operands)
{
    const TensorCore core = tensor_core((VectorLevel)(operands->mode >> LEVEL_SHIFT & 3));
    FactorForm forms[2];
    const SumForm sum = tiled_forms(operands->mode, forms);
    const u32 results = sum_registers(sum.result), factor = 2 * forms->pieces;
    const u32 metadata = results + 2 * factor + sum_registers(sum.addend);
    const u32 *registers[ISA_MAX_OPERANDS];
    TallFactor kept;

    point_at(registers, lanes, operands, 0, metadata + 2);
    const u32 *const *a = registers + results, *const *b = a + factor;
    core.unpack_tall(&kept, &forms[0], a);
    sparse_multiply(&core, &sum,
                    &(SparseFactor){&kept, registers[metadata], *registers[metadata + 1]},
                    &forms[1], b, b + factor, (u32 *const *)registers);
}

static void mma_tiled(Lanes *lanes, const Operands *operands)
{
    const Mode mode = operands->mode;
    const TensorCore core = tensor_core((VectorLevel)(mode >> LEVEL_SHIFT & 3));
    const u32 m = dimension(mode, M_SHIFT), n = dimension(mode, N_SHIFT);
    /* A wide product is computed as the transpose of a tall one. */
    const bool is_wide = n > m;
    const u32 talls = MAX(m, n) / TILE_ROWS, narrows = MIN(m, n) / TILE_COLUMNS;
    FactorForm forms[2];
    const SumForm sum = tiled_forms(mode, forms);
    const u32 pieces = forms->pieces;

    const u32 result_step = sum_registers(sum.result), addend_step = sum_registers(sum.addend);
    const bool is_padded = mode & WMMA && forms[0].type == PTX_F16;
    u32 starts[3] = {talls * narrows * result_step};
    starts[1] = starts[0] + (is_padded ? 8 : m / 8 * pieces);
    starts[2] = starts[1] + (is_padded ? 8 : n / 8 * pieces);

    TallFactor tall[2];
    NarrowFactor narrow[2];
    const u32 *sources[4];
    for (u32 i = 0; i < talls; i++) {
        point_at(sources, lanes, operands, starts[is_wide] + i * 2 * pieces, 2 * pieces);
        core.unpack_tall(&tall[i], &forms[is_wide], sources);
    }
    for (u32 i = 0; i < narrows; i++) {
        point_at(sources, lanes, operands, starts[!is_wide] + i * pieces, pieces);
        core.unpack_narrow(&narrow[i], &forms[!is_wide], sources);
    }
    /* There are at most two tiles, and the first's results may be the second's addends. */
    _Alignas(64) u32 held[4][LANES];
    for (u32 tile = talls * narrows; tile-- > 0;) {
        u32 *results[4];
        for (u32 i = 0; i < result_step; i++)
            results[i] = tile ? held[i] : operand(lanes, operands, i);
        point_at(sources, lanes, operands, starts[2] + tile * addend_step, addend_step);
        core.multiply(&sum, &tall[talls > 1 ? tile : 0], &narrow[narrows > 1 ? tile : 0], sources,
                      results);
    }
    for (u32 i = 0; talls * narrows > 1 && i < result_step; i++)
        memcpy(operand(lanes, operands, result_step + i), held[i], sizeof *held);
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
        {T(E4M3) | T(E5M2), T(F16) | T(F32), 0},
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
    bool is_sparse = false;

    for (const char *const *name = instruction->modifiers; *name; name++) {
        if (g_str_equal(*name, "sp") || g_str_equal(*name, "sp::ordered_metadata"))
            is_sparse = true;
        else if (!read_modifier(*name, is_wmma, &mode))
            return false;
    }
    mode -= (Mode)is_sparse << K_SHIFT;
    if (!allowed_modifiers(types, &allowed) ||
        (mode & (ROUNDING | SATFINITE | AND | XOR) & ~allowed) || !describe(mode, &product) ||
        instruction->operand_count != (is_sparse ? 6 : 4))
        return false;

    MatrixShape shape = product.shape;
    u32 bits = product.a.element_bits;
    bool is_chained =
        bits == 1 || bits == 64 || (MAX(shape.m, shape.n) == 8 && types[0] == PTX_S32);
    if (!is_chained && (MAX(shape.m, shape.n) == 8 || shape.k * bits > 256))
        return false;
    if (is_sparse && (is_chained || is_wmma || shape.m != TILE_ROWS || shape.n != TILE_COLUMNS))
        return false;
    if (!is_chained)
        mode |= (Mode)(shape.k * bits / 128) << PIECES_SHIFT |
                (Mode)__builtin_ctz(bits) << BITS_SHIFT | (Mode)level << LEVEL_SHIFT;
    const PtxOperand *operands = instruction->operands;
    *form = (IsaForm){
        .handler = is_chained  ? mma_chained->handlers[level]
                   : is_sparse ? mma_sparse
                               : mma_tiled,
        .mode = mode,
        .flags = ISA_WARP_WIDE,
        .destination_count = product.d.register_count,
    };
    const Fragment word = {.register_count = 1};
    product.b.register_count <<= is_sparse;
    return add_fragment(&operands[0], &product.d, form) &&
           add_fragment(&operands[1], &product.a, form) &&
           add_fragment(&operands[2], &product.b, form) &&
           add_fragment(&operands[3], &product.c, form) &&
           (!is_sparse ||
            (add_fragment(&operands[4], &word, form) && add_fragment(&operands[5], &word, form)));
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
