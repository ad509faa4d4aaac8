/* Splits the operations into basic blocks, and links them. */
#include "sim/decode/decode.h"

static void link_blocks(Draft *draft, uint32_t from, uint32_t to_op)
{
    uint32_t to = draft->block_of[to_op];
    g_array_append_val(draft_block(draft, from)->next, to);
    g_array_append_val(draft_block(draft, to)->prior, from);
}

static uint32_t jump_labels(const Op *op, const Label **labels)
{
    const Switch *table = op->data;
    *labels = op->kind == OP_SWITCH ? table->labels : &op->label;
    return op->kind == OP_SWITCH ? table->count : op->kind == OP_BRANCH || op->kind == OP_JUMP;
}

void find_blocks(Draft *draft)
{
    uint32_t count = draft->ops->len;
    g_autofree bool *leads = g_new0(bool, count + 1);
    leads[0] = true;
    for (uint32_t i = 0; i < count; i++) {
        const Label *labels = NULL;
        for (uint32_t k = jump_labels(draft_op(draft, i), &labels); k-- > 0;)
            leads[draft_label(draft, labels[k])] = true;
        leads[i + 1] |= op_has(draft_op(draft, i), ENDS_BLOCK);
    }

    draft->block_of = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (leads[i]) {
            BasicBlock block = {.first = i,
                                .next = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .prior = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .join = NO_BLOCK,
                                .is_entry = i == 0};
            g_array_append_val(draft->blocks, block);
        }
        draft->block_of[i] = draft->blocks->len - 1;
        draft_block(draft, draft->block_of[i])->end = i + 1;
    }

    for (uint32_t b = 0; b < draft->blocks->len; b++) {
        uint32_t end = draft_block(draft, b)->end;
        const Op *last = draft_op(draft, end - 1);
        if (!op_has(last, NEVER_FALLS_THROUGH))
            link_blocks(draft, b, end);
        const Label *labels = NULL;
        for (uint32_t k = jump_labels(last, &labels); k-- > 0;)
            link_blocks(draft, b, draft_label(draft, labels[k]));
    }
    for (guint i = 0; i < draft->program->routines->len; i++) {
        const Routine *routine = draft->program->routines->pdata[i];
        draft_block(draft, draft->block_of[draft_label(draft, routine->label)])->is_entry = true;
    }
}
