/* A breadth-first walk over a program's operations. The caller goes through `reached` as it grows,
 * and says how far to go on from each. */
#ifndef WARPSCHOOL_SIM_WALK_H
#define WARPSCHOOL_SIM_WALK_H

#include "sim/program.h"

typedef struct {
    const Program *program;
    GPtrArray *reached; /* of Op, each once */
    uint32_t *seen_in;  /* for each operation, the id of the last walk that reached it */
    uint32_t id;        /* not 0; walks with different ids can share seen_in */
} Walk;

static inline void walk_reach(const Walk *walk, const Op *op)
{
    if (op && walk->seen_in[op - walk->program->ops] != walk->id) {
        walk->seen_in[op - walk->program->ops] = walk->id;
        g_ptr_array_add(walk->reached, (void *)op);
    }
}

/* Reaches all that can run straight after the operation. */
static inline void walk_past(const Walk *walk, const Op *op)
{
    const Switch *table = op->data;
    walk_reach(walk, op->target);
    for (uint32_t i = 0; op->kind == OP_SWITCH && i < table->count; i++)
        walk_reach(walk, table->targets[i]);
    if (!op_has(op, NEVER_FALLS_THROUGH))
        walk_reach(walk, op + 1);
}

#endif
