/* The video instructions, which __vadd4 and its like become. One works on one, two or four fields:
 * it picks each from its sources, computes without overflow, may saturate, and then either merges
 * the results into c or combines them with it. */
#include "sim/isa/lanewise.h"

typedef enum { VADD, VSUB, VABSDIFF, VMIN, VMAX, VAVRG, VSET, VSHL, VSHR, NO_OPERATION } Operation;

static const char *const operation_names[] = {"add",  "sub", "absdiff", "min", "max",
                                              "avrg", "set", "shl",     "shr", NULL};

/* The mode. A selector holds, for each field, four bits that number the part of b:a to take. */
typedef struct {
    u16 a_selector, b_selector;
    unsigned d_mask : 4;
    unsigned a_size : 3, b_size : 3; /* of a field, in bytes */
    unsigned fields : 3;
    unsigned operation : 4, secondary : 4, accepted : 3;
    unsigned d_signed : 1, a_signed : 1, b_signed : 1, saturates : 1, wraps : 1;
} Video;
G_STATIC_ASSERT(sizeof(Video) == sizeof(Mode));

static s64 operate(Video video, Operation operation, s64 a, s64 b)
{
    u32 shift = video.wraps ? b & 31 : (u32)MIN((u64)b, 32);

    switch (operation) {
    case VADD:
        return a + b;
    case VSUB:
        return a - b;
    case VABSDIFF:
        return a > b ? a - b : b - a;
    case VMIN:
        return MIN(a, b);
    case VMAX:
        return MAX(a, b);
    case VAVRG:
        return (a + b + (a + b >= 0)) >> 1;
    case VSET:
        return (video.accepted & (a < b ? LT : a == b ? EQ : GT)) != 0;
    case VSHL:
        return extend((u64)a << shift, 34, true);
    default:
        return a >> shift;
    }
}

static s64 pick(u64 both, u32 selector, u32 field, u32 size, bool is_signed)
{
    return extend(both >> (selector >> 4 * field & 7) * 8 * size, 8 * size, is_signed);
}

static u32 compute(u64 both, u32 c, Mode mode)
{
    Video video;

    memcpy(&video, &mode, sizeof(video));
    u32 width = 32 / video.fields;
    for (u32 field = 0; field < video.fields; field++) {
        if (!(video.d_mask >> field & 1))
            continue;
        s64 result = operate(video, video.operation,
                             pick(both, video.a_selector, field, video.a_size, video.a_signed),
                             pick(both, video.b_selector, field, video.b_size, video.b_signed));
        if (video.saturates)
            result = (s64)clamp_to_width(result, width, video.d_signed);
        u32 mask = (u32)low_bits(width) << field * width;
        c = video.secondary == NO_OPERATION
                ? (c & ~mask) | ((u32)result << field * width & mask)
                : (u32)operate(video, video.secondary, result, extend(c, 32, video.d_signed));
    }
    return c;
}

BINARY(RARE, without_c, u32, compute((u64)b << 32 | a, 0, mode))
TERNARY(RARE, with_c, u32, compute((u64)b << 32 | a, c, mode))

static u32 find_name(const char *const *names, const char *name, size_t length)
{
    u32 i = 0;

    while (names[i] && (strlen(names[i]) != length || strncmp(names[i], name, length) != 0))
        i++;
    return i;
}

static bool read_modifier(const char *name, Video *video)
{
    /* In the order of the sets of outcomes that they accept. */
    static const char *const tests[] = {"lt", "eq", "le", "gt", "ne", "ge", NULL};
    u32 test = find_name(tests, name, strlen(name));
    Operation secondary = find_name(operation_names, name, strlen(name));

    if (tests[test] && video->operation == VSET)
        video->accepted = test + 1;
    else if (secondary == VADD || secondary == VMIN || secondary == VMAX)
        video->secondary = secondary;
    else if (g_str_equal(name, "sat"))
        video->saturates = true;
    else if (g_str_equal(name, "wrap"))
        video->wraps = true;
    else
        return g_str_equal(name, "clamp");
    return true;
}

typedef struct {
    u32 size;   /* of a part, in bytes */
    u32 digits; /* the parts, a nibble each */
    u32 mask;   /* the parts, a bit each */
} Selector;

/* Reads the .b3210 or .h1 after a register, or gives the parts of source 0 (a) or 1 (b) in order.
 */
static Selector read_selector(const PtxOperand *operand, u32 fields, u32 source)
{
    const char *dot = operand->kind == PTX_REGISTER ? strrchr(operand->name, '.') : NULL;
    Selector selector = {4 / fields, 0, 0};

    if (!dot || (dot[1] != 'b' && dot[1] != 'h')) {
        for (u32 i = 0; i < fields; i++)
            selector.digits |= (source * fields + i) << 4 * i;
        selector.mask = (u32)low_bits(fields);
        return selector;
    }
    selector.size = dot[1] == 'b' ? 1 : 2;
    for (const char *digit = dot + 2; g_ascii_isdigit(*digit); digit++) {
        u32 part = (u32)(*digit - '0') % (8 / selector.size);
        /* A lone field is numbered within its own register. */
        selector.digits =
            selector.digits << 4 | (fields == 1 ? part | source * 4 / selector.size : part);
        selector.mask |= 1U << part;
    }
    return selector;
}

bool isa_select_video(const PtxInstruction *instruction, IsaForm *form)
{
    if (instruction->opcode[0] != 'v' || instruction->operand_count < 3 ||
        instruction->operand_count > 4)
        return false;

    const char *name = instruction->opcode + 1;
    size_t length = strcspn(name, "24");
    Video video = {
        .operation = find_name(operation_names, name, length),
        .fields = name[length] ? (u32)(name[length] - '0') : 1,
        .secondary = NO_OPERATION,
    };
    if (video.operation == NO_OPERATION)
        return false;
    for (const char *const *modifier = instruction->modifiers; *modifier; modifier++)
        if (!read_modifier(*modifier, &video))
            return false;

    /* vset does not name its result's type, which is unsigned. */
    const PtxType *sources = instruction->types + (video.operation != VSET);
    if (!(INT32 >> instruction->types[0] & INT32 >> sources[0] & INT32 >> sources[1] & 1))
        return false;
    video.d_signed = video.operation != VSET && instruction->types[0] == PTX_S32;
    video.a_signed = sources[0] == PTX_S32;
    video.b_signed = sources[1] == PTX_S32;

    Selector d = read_selector(&instruction->operands[0], video.fields, 0);
    Selector a = read_selector(&instruction->operands[1], video.fields, 0);
    Selector b = read_selector(&instruction->operands[2], video.fields, 1);
    /* Recent GPUs emulate these two, and not as the PTX manual says: there is no one right answer.
     */
    if (video.fields == 1 &&
        (d.size < 4 || (video.operation == VADD && video.saturates && !video.d_signed)))
        return false;
    video.d_mask = d.mask;

    video.a_selector = (u16)a.digits;
    video.a_size = a.size;
    video.b_selector = (u16)b.digits;
    video.b_size = b.size;

    *form = (IsaForm){
        .handler =
            (instruction->operand_count == 4 ? with_c : without_c)->handlers[VECTORS_BASELINE],
        .destination_count = 1,
        .operand_count = instruction->operand_count,
        .types = {PTX_B32, PTX_B32, PTX_B32, PTX_B32},
    };
    memcpy(&form->mode, &video, sizeof(video));
    return true;
}
