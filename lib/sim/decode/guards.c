/* Finds each `if` that has a __syncthreads() in just one arm and more barriers after it. A thread
 * that takes the other arm has not returned early: it has gone round a barrier. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

typedef struct {
    const Draft *draft;
    bool *syncs;     /* per block */
    uint32_t *marks; /* per block: the last search that came to it */
    uint32_t search;
    GArray *pending;
} Guards;

static void visit(Guards *guards, uint32_t block, uint32_t end)
{
    if (block != end && guards->marks[block] != guards->search) {
        guards->marks[block] = guards->search;
        g_array_append_val(guards->pending, block);
    }
}

/* Marks what can be reached from one block without passing another. */
static bool leads_to_barrier(Guards *guards, uint32_t from, uint32_t end)
{
    bool found = false;
    guards->search++;
    g_array_set_size(guards->pending, 0);
    visit(guards, from, end);
    for (guint done = 0; done < guards->pending->len; done++) {
        uint32_t index = block_at(guards->pending, done);
        const GArray *next = draft_block(guards->draft, index)->next;
        found |= guards->syncs[index];
        for (guint i = 0; i < next->len; i++)
            visit(guards, block_at(next, i), end);
    }
    return found;
}

static void examine(Guards *guards, uint32_t index)
{
    const Draft *draft = guards->draft;
    const BasicBlock *block = draft_block(draft, index);
    Op *op = draft_op(draft, block->end - 1);
    if (op->kind != OP_BRANCH || block->join == NO_BLOCK)
        return;
    uint32_t arms[2] = {index + 1, draft->block_of[draft_label(draft, op->label)]};
    bool syncs[2];
    for (int taken = 0; taken < 2; taken++) {
        syncs[taken] = leads_to_barrier(guards, arms[taken], block->join);
        if (guards->marks[index] == guards->search)
            return; /* it ends a loop */
    }
    if (syncs[0] != syncs[1] && leads_to_barrier(guards, block->join, NO_BLOCK)) {
        op->run = run_barrier_guard;
        op->flags |= OP_GUARDS_BARRIER | (syncs[0] ? OP_SKIPS_IF_TAKEN : 0);
    }
}

void find_barrier_guards(Draft *draft)
{
    uint32_t count = draft->blocks->len;
    g_autofree bool *syncs = g_new0(bool, count);
    g_autofree uint32_t *marks = g_new0(uint32_t, count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Guards guards = {draft, syncs, marks, 0, pending};
    bool any = false;
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (op->kind == OP_BARRIER && op->operands.mode & BARRIER_ALIGNED)
            any = syncs[draft->block_of[i]] = true;
    }
    for (uint32_t b = 0; any && b < count; b++)
        examine(&guards, b);
}
