/* Which extern __shared__ name each access goes through, in a kernel that has several. */
#include "sim/decode/decode.h"

static const PtxVariable several;

static bool merge(const PtxVariable **into, const PtxVariable *name)
{
    const PtxVariable *before = *into;
    if (name && name != before)
        *into = before ? &several : name;
    return *into != before;
}

void find_aliases(Draft *draft)
{
    Program *program = draft->program;
    g_autofree const PtxVariable **names = g_new(const PtxVariable *, program->values->len);
    const PtxVariable *all = NULL;
    for (ValueId id = 0; id < program->values->len; id++)
        merge(&all, names[id] = program_value(program, id)->dynamic_array);
    program->has_aliases = all == &several;
    for (bool changed = program->has_aliases; changed;) {
        changed = false;
        for (uint32_t i = 0; i < draft->ops->len; i++) {
            const Op *op = draft_op(draft, i);
            for (uint32_t k = op->destinations; op_has(op, KEEPS_POINTER) && k < op->count; k++)
                changed |= merge(&names[op->values[0]], names[op->values[k]]);
            if (op_has(op, READS_MEMORY | WRITES_MEMORY)) {
                const PtxVariable *name = names[op->values[op->destinations]];
                op->site->dynamic_array = name == &several ? NULL : name;
            }
        }
    }
}
