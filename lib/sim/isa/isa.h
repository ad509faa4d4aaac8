/* The meaning of every instruction that only turns registers into registers. Memory, control flow
 * and the exchanges that take a member mask (shfl, vote, match, redux) belong to the executor. */
#ifndef WARPSCHOOL_SIM_ISA_H
#define WARPSCHOOL_SIM_ISA_H

#include "ptx/ptx.h"
#include "sim/lanes.h"

enum { ISA_MAX_OPERANDS = 48 };

typedef enum {
    /* Each result bit copies or combines single source bits (mov, logic, shifts, selp, prmt, bfe,
     * bfi, integer cvt), so an undefined source bit need not spoil the whole result. */
    ISA_BITWISE = 1 << 0,
    /* Reads other lanes' registers and needs all 32 lanes active (mma, movmatrix). */
    ISA_WARP_WIDE = 1 << 1,
    /* The carry flag, a predicate, is one more source after the written ones... */
    ISA_READS_CARRY = 1 << 2,
    /* ...or one more destination after the written ones. Counts and types include it. */
    ISA_WRITES_CARRY = 1 << 3,
} IsaFlags;

/* Operands are the instruction's own in order, with {a, b} and a|b flattened. The caller supplies
 * each as a register of the class that its type implies: it encodes literals, applies the ! of
 * !p, gives _ a scratch register, and narrows or extends where PTX lets a register be wider than
 * its type. cvt extends an integer result of under 32 bits to 32. */
typedef struct {
    Handler handler;
    uint64_t mode;
    IsaFlags flags;
    uint32_t destination_count, operand_count;
    PtxType types[ISA_MAX_OPERANDS];
    const char *expression; /* see expression.h; NULL if only the handler can carry it out */
} IsaForm;

/* False unless the opcode, every modifier and the operands' shape are all understood. */
bool isa_select(const PtxInstruction *instruction, VectorLevel level, IsaForm *form);

/* The same for an instruction that the PTX does not hold, all of whose operands are registers. */
bool isa_select_named(const char *opcode, const char *const *modifiers, PtxType type,
                      uint32_t operand_count, VectorLevel level, IsaForm *form);

/* What atom and red leave in memory, given what was there; c is the third operand of cas. */
typedef uint64_t (*IsaUpdate)(uint64_t old, uint64_t b, uint64_t c);

/* The same for a warp, lowest lane first. b, c and olds are registers of size bytes, 4 or 8. */
typedef struct {
    uint8_t *memory;
    const uint32_t *offsets;
    LaneMask lanes;
    uint32_t size;
    const void *b, *c;
    void *olds;
} IsaUpdates;

typedef struct {
    IsaUpdate one;
    bool (*all)(IsaUpdates updates); /* true if memory has changed */
} IsaAtomic;

/* NULL if the operation or type is unknown. space is where the address turned out to lie. */
const IsaAtomic *isa_select_atomic(const PtxInstruction *instruction, PtxSpace space);

/* A literal operand as the bits of a value of the given type. */
uint64_t isa_encode_literal(const PtxOperand *literal, PtxType type);

#endif
