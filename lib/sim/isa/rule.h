/* An instruction form is a row in its family's table: which types and modifiers it takes, the
 * shape of its operands, and its handler. The first row that fits is chosen, so a form's fast
 * handler stands above the general one that reads its modifiers from the mode. */
#ifndef WARPSCHOOL_SIM_ISA_RULE_H
#define WARPSCHOOL_SIM_ISA_RULE_H

#include "sim/isa/isa.h"
#include "sim/isa/mode.h"

/* How one form of an instruction is carried out. */
typedef struct {
    const Handler *handlers; /* one for each VectorLevel */
    const char *expression;  /* its name, if it is one that vectorises */
    bool rounds;             /* the handlers make the host round as the mode says */
} Meaning;

/* A shape is destinations, =, then sources, with { } and | as in PTX. A letter is a type:
 *   t  the instruction's first    w  twice as wide as t     b  b8     u  u32
 *   s  its second                 p  pred                   h  b16    */
typedef struct {
    const char *opcode;
    TypeSet types, source_types; /* 0 where the instruction has no second type */
    Mode required, optional;
    const char *shape;
    const Meaning *meaning;
    IsaFlags flags;
} Rule;

/* Each ends with a row of zeros. */
extern const Rule isa_move_rules[], isa_integer_rules[], isa_bit_rules[], isa_compare_rules[],
    isa_float_rules[], isa_approximate_rules[], isa_half_rules[], isa_convert_rules[];

/* The families whose operands no shape describes. */
bool isa_select_video(const PtxInstruction *instruction, IsaForm *form);
bool isa_select_quad_pairs(const PtxInstruction *instruction, IsaForm *form);
bool isa_select_matrix(const PtxInstruction *instruction, VectorLevel level, IsaForm *form);

#endif
