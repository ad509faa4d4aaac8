/* Finds where each branch's paths meet again: its immediate post-dominator, by the iterative
 * method of Cooper, Harvey and Kennedy. An early return would push that to the kernel's end, while
 * hardware reconverges the lanes that stay. So edges to a return are left out where they can be. */
#include "sim/decode/decode.h"

#define UNSEEN UINT32_MAX

typedef struct {
    Draft *draft;
    uint32_t sink;      /* a node after every exit */
    bool *leaves;       /* the block does nothing but lead to an exit */
    uint32_t *left_out; /* per block: the successor whose edge is ignored, or NO_BLOCK */
    uint32_t *number;   /* in postorder of the reversed graph */
    uint32_t *dominator;
    GArray *order;
} Graph;

static const Op *last_op(const Draft *draft, const BasicBlock *block)
{
    return draft_op(draft, block->end - 1);
}

static bool is_empty(const Draft *draft, const BasicBlock *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        OpKind kind = draft_op(draft, i)->kind;
        if (kind != OP_NOTHING && kind != OP_JUMP && kind != OP_EXIT)
            return false;
    }
    return true;
}

/* Follows straight-line code to an exit. Work on the way must be on this path alone. */
static bool runs_to_exit(const Draft *draft, uint32_t index, bool may_work)
{
    enum { LONGEST_TAIL = 64 };
    for (uint32_t steps = 0; steps < LONGEST_TAIL; steps++) {
        const BasicBlock *block = draft_block(draft, index);
        may_work &= block->prior->len == 1;
        if (!may_work && !is_empty(draft, block))
            return false;
        if (block->next->len != 1)
            return last_op(draft, block)->kind == OP_EXIT;
        index = block_at(block->next, 0);
    }
    return false;
}

static void choose_edges(Graph *graph, uint32_t index)
{
    const BasicBlock *block = draft_block(graph->draft, index);
    graph->leaves[index] = runs_to_exit(graph->draft, index, false);
    graph->left_out[index] = NO_BLOCK;
    if (last_op(graph->draft, block)->kind != OP_BRANCH)
        return;
    uint32_t one = block_at(block->next, 0);
    uint32_t other = block_at(block->next, 1);
    bool one_exits = runs_to_exit(graph->draft, one, true);
    if (one_exits != runs_to_exit(graph->draft, other, true))
        graph->left_out[index] = one_exits ? one : other;
}

typedef struct {
    uint32_t block, edge;
} Visit;

static void search_back(Graph *graph, uint32_t from)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_append_val(stack, ((Visit){from, 0}));
    graph->number[from] = 0;
    while (stack->len) {
        Visit *top = &g_array_index(stack, Visit, stack->len - 1);
        const GArray *prior = draft_block(graph->draft, top->block)->prior;
        if (top->edge == prior->len) {
            graph->number[top->block] = graph->order->len;
            g_array_append_val(graph->order, top->block);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t before = block_at(prior, top->edge++);
        if (graph->number[before] == UNSEEN && graph->left_out[before] != top->block) {
            graph->number[before] = 0;
            g_array_append_val(stack, ((Visit){before, 0}));
        }
    }
}

static void number_blocks(Graph *graph)
{
    g_array_set_size(graph->order, 0);
    for (uint32_t b = 0; b < graph->sink; b++)
        graph->number[b] = graph->dominator[b] = UNSEEN;
    for (uint32_t b = 0; b < graph->sink; b++)
        if (!draft_block(graph->draft, b)->next->len)
            search_back(graph, b);
    graph->number[graph->sink] = graph->order->len;
    graph->dominator[graph->sink] = graph->sink;
}

static uint32_t intersect(const Graph *graph, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (graph->number[a] < graph->number[b])
            a = graph->dominator[a];
        else
            b = graph->dominator[b];
    }
    return a;
}

static bool refine(Graph *graph, uint32_t index)
{
    const GArray *next = draft_block(graph->draft, index)->next;
    uint32_t dominator = next->len ? UNSEEN : graph->sink;
    for (uint32_t i = 0; i < next->len; i++) {
        uint32_t after = block_at(next, i);
        if (after != graph->left_out[index] && graph->dominator[after] != UNSEEN)
            dominator = dominator == UNSEEN ? after : intersect(graph, dominator, after);
    }
    bool changed = graph->dominator[index] != dominator;
    graph->dominator[index] = dominator;
    return changed;
}

void find_joins(Draft *draft)
{
    uint32_t count = draft->blocks->len;
    g_autofree bool *leaves = g_new(bool, count);
    g_autofree uint32_t *left_out = g_new(uint32_t, count);
    g_autofree uint32_t *number = g_new(uint32_t, count + 1);
    g_autofree uint32_t *dominator = g_new(uint32_t, count + 1);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Graph graph = {draft, count, leaves, left_out, number, dominator, order};
    for (uint32_t b = 0; b < count; b++)
        choose_edges(&graph, b);

    /* A loop whose only way out is to return needs that edge after all. */
    number_blocks(&graph);
    for (uint32_t b = count; b-- > 0;) {
        if (number[b] == UNSEEN && left_out[b] != NO_BLOCK) {
            left_out[b] = NO_BLOCK;
            search_back(&graph, b);
        }
    }
    number_blocks(&graph);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = order->len; i-- > 0;)
            changed |= refine(&graph, block_at(order, i));
    }

    for (uint32_t b = 0; b < count; b++) {
        uint32_t join = dominator[b];
        if (draft_block(draft, b)->next->len > 1 && left_out[b] == NO_BLOCK && join < count &&
            !leaves[join]) {
            draft_block(draft, b)->join = join;
            draft_block(draft, join)->is_join = true;
        }
    }
}
