/* Volta's mma.m8n8k4 for f16, in which a warp makes four products at once: lanes 0 to 3 and 16 to
 * 19 hold the first, and so on. Later GPUs emulate it with ordinary f32 arithmetic. */
#include "sim/isa/lanewise.h"

#define A_BY_COLUMNS MODIFIER(0)
#define B_BY_ROWS MODIFIER(1)

enum { PRODUCTS = 4, SIDE = 8, DEPTH = 4 };

/* A lane's place among the eight that share a product. */
static int rank(int lane)
{
    return lane % 4 + lane / 16 * 4;
}

static u32 sum_registers(PtxType type)
{
    return type == PTX_F32 ? SIDE : SIDE / 2;
}

static f32 read_element(Lanes *lanes, const Operands *operands, u32 first, PtxType type, int lane,
                        int element)
{
    if (type == PTX_F32)
        return read_f32(operand(lanes, operands, first + (u32)element), lane);
    u32 pair = read_u32(operand(lanes, operands, first + (u32)element / 2), lane);
    return from_f16(pair >> element % 2 * 16);
}

/* A lane holds a run along k, or else a run across it. */
static f32 *factor_element(f32 (*factor)[DEPTH], bool across, int lane, int element)
{
    return across ? &factor[lane / 16 * 4 + element][lane % 4] : &factor[rank(lane)][element];
}

static f32 *sum_element(f32 (*sum)[SIDE], PtxType type, int lane, int element)
{
    if (type == PTX_F16)
        return &sum[rank(lane)][element];
    return &sum[(rank(lane) & 5) | (element & 2)][(element & 5) | (lane & 2)];
}

static void multiply_add(f32 (*a)[DEPTH], f32 (*b)[DEPTH], f32 (*sum)[SIDE])
{
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            f32 dot = 0;
            for (int k = 0; k < DEPTH; k++)
                dot = fmaf(a[row][k], b[column][k], dot);
            sum[row][column] += dot;
        }
}

static void quad_pairs(Lanes *lanes, const Operands *operands)
{
    const Mode mode = operands->mode;
    const PtxType d_type = mode_type(mode), c_type = mode_source_type(mode);
    const u32 first = sum_registers(d_type);
    f32 a[PRODUCTS][SIDE][DEPTH], b[PRODUCTS][SIDE][DEPTH], sum[PRODUCTS][SIDE][SIDE];

    for (int lane = 0; lane < LANES; lane++) {
        int product = lane / 4 % PRODUCTS;
        for (int i = 0; i < DEPTH; i++) {
            *factor_element(a[product], mode & A_BY_COLUMNS, lane, i) =
                read_element(lanes, operands, first, PTX_F16, lane, i);
            *factor_element(b[product], mode & B_BY_ROWS, lane, i) =
                read_element(lanes, operands, first + 2, PTX_F16, lane, i);
        }
        for (int i = 0; i < SIDE; i++)
            *sum_element(sum[product], c_type, lane, i) =
                read_element(lanes, operands, first + 4, c_type, lane, i);
    }
    for (int product = 0; product < PRODUCTS; product++)
        multiply_add(a[product], b[product], sum[product]);
    for (int lane = 0; lane < LANES; lane++) {
        f32(*own)[SIDE] = sum[lane / 4 % PRODUCTS];
        for (u32 i = 0; i < first; i++) {
            const f32 *d = sum_element(own, d_type, lane, (int)(i * SIDE / first));
            write_u32(lanes, operand(lanes, operands, i), lane,
                      d_type == PTX_F32 ? bits32(canonical(*d))
                                        : to_f16(d[0]) | to_f16(d[1]) << 16);
        }
    }
}

bool isa_select_quad_pairs(const PtxInstruction *instruction, IsaForm *form)
{
    const PtxType d_type = instruction->types[0], c_type = instruction->types[3];
    const u32 counts[] = {sum_registers(d_type), 2, 2, sum_registers(c_type)};
    const PtxType types[] = {d_type, PTX_F16, PTX_F16, c_type};
    u32 layouts = 0;

    *form = (IsaForm){
        .handler = quad_pairs,
        .mode = (Mode)d_type << MODE_TYPE_SHIFT | (Mode)c_type << MODE_SOURCE_SHIFT,
        .flags = ISA_WARP_WIDE,
        .destination_count = counts[0],
    };
    for (const char *const *name = instruction->modifiers; *name; name++) {
        if (g_str_equal(*name, "row"))
            form->mode |= layouts++ == 1 ? B_BY_ROWS : 0;
        else if (g_str_equal(*name, "col"))
            form->mode |= layouts++ == 0 ? A_BY_COLUMNS : 0;
        else if (!g_strv_contains((const char *[]){"sync", "aligned", "m8n8k4", NULL}, *name))
            return false;
    }
    if (layouts != 2 || instruction->operand_count != G_N_ELEMENTS(counts))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (instruction->operands[i].item_count != counts[i] || instruction->types[i] != types[i] ||
            (types[i] != PTX_F16 && types[i] != PTX_F32))
            return false;
        for (u32 j = 0; j < counts[i]; j++)
            form->types[form->operand_count++] = types[i] == PTX_F32 ? PTX_F32 : PTX_B32;
    }
    return true;
}
