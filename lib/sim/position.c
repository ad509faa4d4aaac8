#include "sim/position.h"

#include <inttypes.h>

enum { MOST_STEPS = 12 };

/* The last before this one that sets the register, or NULL. */
static const PtxInstruction *setter_of(const PtxFunction *function, const PtxInstruction *user,
                                       const PtxOperand *reg)
{
    while (reg->kind == PTX_REGISTER && user > function->instructions) {
        user--;
        if (user->operand_count > 1 && user->operands->kind == PTX_REGISTER &&
            user->operands->index == reg->index)
            return user;
    }
    return NULL;
}

static uint64_t finer(uint64_t a, uint64_t b)
{
    return a && b ? MIN(a, b) : a | b;
}

/* The least that an index is multiplied by on its way into an address; 0 if none is seen. */
static uint64_t stride_of(const PtxFunction *function, const PtxInstruction *user,
                          const PtxOperand *reg, int steps)
{
    const PtxInstruction *setter = steps < MOST_STEPS ? setter_of(function, user, reg) : NULL;
    if (!setter)
        return 0;
    const char *opcode = setter->opcode;
    const PtxOperand *in = setter->operands + 1;
    uint64_t constant = setter->operand_count > 2 && in[1].kind == PTX_INTEGER ? in[1].bits : 0;
    if (g_str_equal(opcode, "mov") || g_str_equal(opcode, "cvta"))
        return stride_of(function, setter, in, steps + 1);
    if (g_str_equal(opcode, "add") && setter->operand_count > 2)
        return finer(stride_of(function, setter, in, steps + 1),
                     stride_of(function, setter, in + 1, steps + 1));
    if (g_str_equal(opcode, "mad") && setter->operand_count > 3)
        return finer(constant, stride_of(function, setter, in + 2, steps + 1));
    if (g_str_equal(opcode, "shl"))
        return constant && constant < 32 ? UINT64_C(1) << constant : 0;
    return g_str_equal(opcode, "mul") ? constant : g_str_equal(opcode, "cvt");
}

uint64_t site_element_size(const SimKernel *kernel, const SimSite *site, uint32_t size)
{
    const PtxInstruction *instruction = site->instruction;
    const PtxOperand *address = instruction->operands;
    while (address < instruction->operands + instruction->operand_count &&
           address->kind != PTX_ADDRESS)
        address++;
    if (address == instruction->operands + instruction->operand_count || !address->item_count)
        return size;
    uint64_t stride = stride_of(site->function, instruction, address->items, 0);
    if (!stride)
        return address->offset || address->items->offset ? 0 : size;
    /* The optimiser makes a[2 * i] look like an array of pairs. */
    return stride <= size ? size : sim_kernel_ptx(kernel)->is_debug ? stride : 0;
}

char *site_describe_position(const SimKernel *kernel, const SimSite *site, uint32_t size,
                             uint64_t byte)
{
    uint64_t element = site_element_size(kernel, site, size);
    if (!element)
        return g_strdup_printf("byte %" PRIu64, byte);
    return element == size ? g_strdup_printf("element %" PRIu64, byte / element)
                           : g_strdup_printf("byte %" PRIu64 " of element %" PRIu64, byte % element,
                                             byte / element);
}
