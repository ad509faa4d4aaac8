/* Only the forms that compilers use for arithmetic and for moves are read. Any other instruction
 * seems to do nothing, so a watch can miss a use but does not invent one. */
#include "runtime/instruction.h"

#ifdef __x86_64__

#include <string.h>
#include <sys/syscall.h>

enum { TRAP_FLAG = 1 << 8, FAULT_IS_WRITE = 1 << 1 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { ESCAPE_0F = 0x100, ESCAPE_0F38 = 0x200 };                   /* added to opcodes */
enum { ONLY_RM = 1, BOTH = 3, ALL_THREE = 7, REG = 2, THIRD = 4 }; /* which operands count */

typedef struct {
    const ucontext_t *context;
    const uint8_t *next;
    unsigned opcode, rex;
    uint8_t prefix; /* 0x66, 0xF2, 0xF3 or 0 */
    int reg, rm;    /* rm is NO_REGISTER for memory */
    int third;      /* the further source of a VEX form, or NO_REGISTER */
    Instruction found;
} Decoder;

uintptr_t program_counter(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

bool fault_is_write(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & FAULT_IS_WRITE;
}

void set_stepping(ucontext_t *context, bool is_on)
{
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

/* The push must stay clear of the red zone. */
void start_stepping(void)
{
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; orq %0, (%%rsp); popfq; lea 128(%%rsp), %%rsp"
                     :
                     : "i"(TRAP_FLAG)
                     : "cc", "memory");
}

static bool within(unsigned value, unsigned first, unsigned last)
{
    return value >= first && value <= last;
}

static uint64_t general(const Decoder *decoder, int number)
{
    static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
    return (uint64_t)decoder->context->uc_mcontext.gregs[places[number]];
}

static uint64_t take_general(Decoder *decoder, int number, uint32_t size)
{
    uint64_t bits = general(decoder, number);
    decoder->found.inputs[decoder->found.input_count++] = (Input){bits, size, number};
    return bits;
}

/* Its lowest element. */
static void take_vector(Decoder *decoder, int number, uint32_t size)
{
    Input input = {.size = size, .reg = NO_REGISTER};
    memcpy(&input.bits, &decoder->context->uc_mcontext.fpregs->_xmm[number], sizeof input.bits);
    decoder->found.inputs[decoder->found.input_count++] = input;
}

/* ---- The encoding ---- */

static void read_vex(Decoder *decoder)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xF3, 0xF2};
    bool is_long = *decoder->next++ == 0xC4;
    unsigned first = *decoder->next++, last = is_long ? *decoder->next++ : first;
    decoder->rex = (~first >> 5 & (is_long ? REX_R | REX_X | REX_B : REX_R)) |
                   (is_long && last >> 7 ? REX_W : 0);
    decoder->third = (int)(~last >> 3 & 15);
    decoder->prefix = prefixes[last & 3];
    decoder->opcode = (is_long ? first & 31 : 1) * ESCAPE_0F + *decoder->next++;
}

static void read_opcode(Decoder *decoder)
{
    for (; *decoder->next == 0x66 || within(*decoder->next, 0xF2, 0xF3); decoder->next++)
        decoder->prefix = *decoder->next;
    if (within(*decoder->next, 0xC4, 0xC5)) {
        read_vex(decoder);
        return;
    }
    if (within(*decoder->next, 0x40, 0x4F))
        decoder->rex = *decoder->next++;
    decoder->opcode = *decoder->next++;
    if (decoder->opcode == 0x0F)
        decoder->opcode = ESCAPE_0F + *decoder->next++;
}

static bool is_fused(unsigned opcode)
{
    return within(opcode, ESCAPE_0F38 + 0x98, ESCAPE_0F38 + 0xBF);
}

static bool has_operand_byte(unsigned opcode)
{
    static const unsigned ranges[][2] = {
        {0x63, 0x63},   {0x69, 0x69},   {0x6B, 0x6B},   {0x80, 0x8B},   {0x8D, 0x8D},
        {0xC6, 0xC7},   {0xF6, 0xF7},   {0xFE, 0xFF},   {0x110, 0x117}, {0x128, 0x12F},
        {0x150, 0x16F}, {0x17E, 0x17F}, {0x1AF, 0x1AF}, {0x1B6, 0x1B7}, {0x1BE, 0x1BF},
        {0x1C2, 0x1C2}, {0x1D1, 0x1FE},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (within(opcode, ranges[i][0], ranges[i][1]))
            return true;
    return (opcode < 0x40 && opcode % 8 < 4) || is_fused(opcode);
}

static unsigned immediate_size(const Decoder *decoder)
{
    unsigned opcode = decoder->opcode;
    bool is_test = decoder->reg % 8 == 0;
    if (opcode == 0x69 || opcode == 0x81 || opcode == 0xC7 || (opcode == 0xF7 && is_test))
        return decoder->prefix == 0x66 ? 2 : 4;
    return opcode == 0x6B || opcode == 0x80 || opcode == 0x83 || opcode == 0xC6 ||
           opcode == 0x1C2 || (opcode == 0xF6 && is_test);
}

static int extended(const Decoder *decoder, unsigned field, unsigned bit)
{
    return (int)(field & 7) + (decoder->rex & bit ? 8 : 0);
}

static uint64_t read_displacement(Decoder *decoder, size_t size)
{
    int32_t wide = 0;
    memcpy(&wide, decoder->next, size);
    decoder->next += size;
    return (uint64_t)(int64_t)(size == 1 ? (int8_t)wide : wide);
}

static void read_operands(Decoder *decoder)
{
    enum { SCALED = 4, NO_BASE = 5, DIRECT = 3 };
    unsigned byte = *decoder->next++, mode = byte >> 6, base = byte & 7;
    decoder->reg = extended(decoder, byte >> 3, REX_R);
    decoder->rm = mode == DIRECT ? extended(decoder, base, REX_B) : NO_REGISTER;
    if (mode == DIRECT)
        return;
    uint64_t address = 0;
    bool is_scaled = base == SCALED;
    if (is_scaled) {
        unsigned scaling = *decoder->next++;
        int index = extended(decoder, scaling >> 3, REX_X);
        address = index == SCALED ? 0 : take_general(decoder, index, 8) << (scaling >> 6);
        base = scaling & 7;
    }
    bool has_base = mode != 0 || base != NO_BASE;
    if (has_base)
        address += take_general(decoder, extended(decoder, base, REX_B), 8);
    address += read_displacement(decoder, mode == 2 || !has_base ? 4 : mode);
    if (!has_base && !is_scaled)
        address += (uintptr_t)decoder->next + immediate_size(decoder);
    decoder->found.address = decoder->opcode == 0x8D ? 0 : address;
}

/* ---- The meaning ---- */

/* "And" and "or" are left out: they also put a field into a word whose rest is padding. */
static unsigned integer_operands(const Decoder *decoder)
{
    enum { OR = 1, BORROWING = 3, AND = 4, SUBTRACT = 5, XOR = 6 };
    unsigned opcode = decoder->opcode;
    unsigned operation = opcode < 0x40 ? opcode / 8 : (unsigned)decoder->reg % 8;
    bool is_left_out = operation == OR || operation == AND || operation == BORROWING;
    bool zeroes = decoder->reg == decoder->rm && (operation == SUBTRACT || operation == XOR);
    if (opcode < 0x40)
        return is_left_out || zeroes ? 0 : BOTH;
    if (within(opcode, 0x80, 0x83))
        return is_left_out ? 0 : ONLY_RM;
    if (within(opcode, 0x84, 0x85) || opcode == 0x1AF)
        return BOTH;
    return opcode == 0x69 || opcode == 0x6B || within(opcode, 0xF6, 0xF7) || opcode == 0x12A ||
           (within(opcode, 0xFE, 0xFF) && operation < 2);
}

static unsigned vector_operands(const Decoder *decoder)
{
    switch (decoder->opcode) {
    case 0x12C:
    case 0x12D:
    case 0x151:
    case 0x15A:
    case 0x15B:
    case 0x1E6: /* conversions, root */
        return ONLY_RM;
    case 0x12E:
    case 0x12F: /* comparisons */
        return BOTH;
    case 0x158:
    case 0x159:
    case 0x15C:
    case 0x15D:
    case 0x15E:
    case 0x15F:
    case 0x1C2:
    case 0x1FE:
        return decoder->third == NO_REGISTER ? BOTH : ONLY_RM | THIRD;
    default:
        return is_fused(decoder->opcode) ? ALL_THREE : 0;
    }
}

static uint32_t integer_size(const Decoder *decoder)
{
    if (decoder->opcode < ESCAPE_0F && decoder->opcode % 2 == 0)
        return 1;
    return decoder->rex & REX_W ? 8 : decoder->prefix == 0x66 ? 2 : 4;
}

static uint32_t element_size(const Decoder *decoder)
{
    if (is_fused(decoder->opcode))
        return decoder->rex & REX_W ? 8 : 4;
    bool is_whole_number = decoder->opcode == 0x1FE || decoder->opcode == 0x15B;
    return !is_whole_number && (decoder->prefix == 0xF2 || decoder->prefix == 0x66) ? 8 : 4;
}

static void take_inputs(Decoder *decoder)
{
    unsigned integers = integer_operands(decoder), vectors = vector_operands(decoder);
    uint32_t size = integers ? integer_size(decoder) : element_size(decoder);
    if ((integers | vectors) && decoder->rm == NO_REGISTER)
        decoder->found.memory_input_size = size;
    else if (integers)
        take_general(decoder, decoder->rm, size);
    else if (vectors)
        take_vector(decoder, decoder->rm, size);
    if (integers & REG)
        take_general(decoder, decoder->reg, size);
    if (vectors & REG)
        take_vector(decoder, decoder->reg, size);
    if (vectors & THIRD)
        take_vector(decoder, decoder->third, size);
}

static bool stores(const Decoder *decoder)
{
    enum { COMPARE = 7 };
    unsigned opcode = decoder->opcode;
    return (opcode < 8 * COMPARE && opcode % 8 < 2) ||
           (within(opcode, 0x80, 0x83) && decoder->reg % 8 != COMPARE) ||
           within(opcode, 0x88, 0x89) || within(opcode, 0xC6, 0xC7) || opcode == 0x111 ||
           opcode == 0x129 || opcode == 0x17F || opcode == 0x1D6;
}

/* Others may block SIGTRAP, which would be fatal, or hand the flag to a new thread or process. */
static bool is_plain_system_call(uint64_t number)
{
    static const uint64_t plain[] = {
        SYS_read,       SYS_write,     SYS_writev,        SYS_openat,   SYS_close,  SYS_fstat,
        SYS_newfstatat, SYS_lseek,     SYS_ioctl,         SYS_brk,      SYS_mmap,   SYS_munmap,
        SYS_futex,      SYS_getrandom, SYS_clock_gettime, SYS_mprotect, SYS_madvise};
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (number == plain[i])
            return true;
    return false;
}

Instruction instruction_at(const ucontext_t *context)
{
    enum { SYSTEM_CALL = 0x105, PUSH_FLAGS = 0x9C };
    Decoder decoder = {context, (const uint8_t *)program_counter(context), .third = NO_REGISTER,
                       .found.widens_into = NO_REGISTER};
    read_opcode(&decoder);
    unsigned opcode = decoder.opcode;
    decoder.found.is_risky = opcode == PUSH_FLAGS ||
                             (opcode == SYSTEM_CALL && !is_plain_system_call(general(&decoder, 0)));
    if (opcode < 0x40 && within(opcode % 8, 4, 5)) { /* the accumulator and a constant */
        decoder.rm = 0;
        decoder.reg = NO_REGISTER;
        if (integer_operands(&decoder))
            take_general(&decoder, 0, integer_size(&decoder));
    } else if (has_operand_byte(opcode)) {
        read_operands(&decoder);
        take_inputs(&decoder);
        decoder.found.stores = stores(&decoder);
        if (within(opcode, 0x1B6, 0x1B7) || within(opcode, 0x1BE, 0x1BF))
            decoder.found.widens_into = decoder.reg;
    }
    return decoder.found;
}

#else

uintptr_t program_counter(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.pc;
}

bool fault_is_write(const ucontext_t *context)
{
    (void)context;
    return false;
}

void set_stepping(ucontext_t *context, bool is_on)
{
    (void)context;
    (void)is_on;
}

void start_stepping(void)
{
}

Instruction instruction_at(const ucontext_t *context)
{
    (void)context;
    return (Instruction){.widens_into = NO_REGISTER};
}

#endif
