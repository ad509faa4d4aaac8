/* Finds the loops, and in them the reads that are waited on. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

typedef struct {
    Draft *draft;
    uint32_t *marks; /* per block: one more than the head of the loop in hand */
    GArray *members;
    uint32_t *entered, *left; /* times of a depth-first search, from 1 */
} Loops;

static void search(Loops *loops, uint32_t entry, uint32_t *clock)
{
    typedef struct {
        uint32_t block, edge;
    } Visit;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_append_val(stack, ((Visit){entry, 0}));
    loops->entered[entry] = ++*clock;
    while (stack->len) {
        Visit *top = &g_array_index(stack, Visit, stack->len - 1);
        const GArray *next = draft_block(loops->draft, top->block)->next;
        uint32_t after = top->edge < next->len ? block_at(next, top->edge++) : NO_BLOCK;
        if (after == NO_BLOCK) {
            loops->left[top->block] = ++*clock;
            g_array_set_size(stack, stack->len - 1);
        } else if (!loops->entered[after]) {
            loops->entered[after] = ++*clock;
            g_array_append_val(stack, ((Visit){after, 0}));
        }
    }
}

static bool descends_from(const Loops *loops, uint32_t block, uint32_t head)
{
    return loops->entered[block] >= loops->entered[head] && loops->left[block] <= loops->left[head];
}

/* The blocks below the head that lead back to it. False if there are none. */
static bool gather(Loops *loops, uint32_t head)
{
    g_array_set_size(loops->members, 0);
    for (uint32_t block = head, done = 0;; block = block_at(loops->members, done++)) {
        const GArray *prior = draft_block(loops->draft, block)->prior;
        for (uint32_t i = 0; i < prior->len; i++) {
            uint32_t before = block_at(prior, i);
            if (loops->marks[before] != head + 1 && descends_from(loops, before, head)) {
                loops->marks[before] = head + 1;
                g_array_append_val(loops->members, before);
            }
        }
        if (done == loops->members->len)
            return done > 0;
    }
}

static void mark_controlling(const Draft *draft, GArray *pending, ValueId id)
{
    Value *value = program_value(draft->program, id);
    if (!value->controls)
        g_array_append_val(pending, id);
    value->controls = true;
}

static void find_controlling_values(const Draft *draft)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(ValueId));
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (op->kind == OP_BRANCH || op->kind == OP_SWITCH)
            mark_controlling(draft, pending, op->values[0]);
    }
    for (guint done = 0; done < pending->len; done++) {
        ValueId id = g_array_index(pending, ValueId, done);
        FOR_OCCURRENCES (at, draft->writes, id) {
            const Op *op = draft_op(draft, *at);
            for (uint32_t k = op->destinations; k < op->count; k++)
                mark_controlling(draft, pending, op->values[k]);
        }
    }
}

static bool steers(const Draft *draft, const Op *op)
{
    bool controls = op->kind == OP_CALL;
    for (uint32_t d = 0; d < op->destinations; d++)
        controls |= program_value(draft->program, op->values[d])->controls;
    return controls;
}

/* Then a warp whose controlling values repeat, while no memory changes, repeats for ever. A clock
 * spoils that, and so does an atomic that has changed nothing yet but may with other operands. */
static bool is_steered_by_memory_alone(const Draft *draft)
{
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (steers(draft, op) && !op_has(op, COMPUTES | READS_MEMORY | SYNCHRONISES | IS_WAITED_ON))
            return false;
        for (uint32_t k = op->destinations + 1U; op->kind == OP_ATOMIC && k < op->count; k++) {
            const Value *operand = program_value(draft->program, op->values[k]);
            if (!operand->controls && operand->kind != VALUE_LITERAL && op->site->loop)
                return false;
        }
    }
    return true;
}

static bool is_self_contained(const Draft *draft)
{
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        bool may_be_flag = op->site->flags & SITE_ACQUIRES && op->space != PTX_SHARED;
        if (may_be_flag || op_has(op, IS_WAITED_ON) || op->site->order & ORDER_REMOTE ||
            (op->kind == OP_EFFECT && op->destinations))
            return false;
    }
    return true;
}

static bool looks_outside(const Draft *draft, const Op *op)
{
    return !op_has(op, COMPUTES) && steers(draft, op);
}

static bool is_waited_on(const Loops *loops, uint32_t index, uint32_t head)
{
    const Draft *draft = loops->draft;
    const Op *op = draft_op(draft, index);
    if (!op_has(op, READS_MEMORY) || !(op->site->flags & SITE_ACQUIRES))
        return false;
    /* With -G, libcu++ passes what it has read through the stack, where it cannot be followed. */
    bool looks = !(op->site->order & ORDER_COMBINES);
    return (draft->program->kernel->ptx->is_debug && op->site->flags & SITE_ATOMIC && looks) ||
           decides_exit(draft, index, loops->marks, head + 1);
}

/* Of two loops, one lies within the other or they are apart; the smaller is the inner. */
static void record(const Loops *loops, uint32_t head)
{
    Draft *draft = loops->draft;
    SimLoop *loop = program_allocate(draft->program, sizeof *loop);
    loop->index = draft->program->loop_count++;
    loop->head = draft_op(draft, draft_block(draft, head)->first)->site;
    for (uint32_t m = 0; m < loops->members->len; m++) {
        const BasicBlock *block = draft_block(draft, block_at(loops->members, m));
        loop->size += block->end - block->first;
    }
    for (uint32_t m = 0; m < loops->members->len; m++) {
        const BasicBlock *block = draft_block(draft, block_at(loops->members, m));
        for (uint32_t i = block->first; i < block->end; i++) {
            const SimLoop **link = &draft_op(draft, i)->site->loop;
            while (*link && (*link)->size < loop->size)
                link = (const SimLoop **)&(*link)->parent;
            if (*link == loop)
                continue;
            if (*link && !loop->parent)
                loop->parent = *link;
            *link = loop;
        }
    }
}

static void examine(Loops *loops, uint32_t head)
{
    Draft *draft = loops->draft;
    bool blind = true;
    for (uint32_t m = 0; m < loops->members->len; m++) {
        const BasicBlock *block = draft_block(draft, block_at(loops->members, m));
        for (uint32_t i = block->first; i < block->end; i++) {
            Op *op = draft_op(draft, i);
            blind &= !looks_outside(draft, op);
            draft->program->polls |= op_has(op, IS_WAITED_ON);
            if (is_waited_on(loops, i, head)) {
                op->flags |= OP_POLLS;
                op->site->flags |= SITE_ATOMIC;
                draft->program->polls = true;
            }
        }
    }
    for (uint32_t m = 0; blind && m < loops->members->len; m++) {
        Op *last = draft_op(draft, draft_block(draft, block_at(loops->members, m))->end - 1);
        if (last->flags & OP_LOOPS && last->label &&
            loops->marks[draft->block_of[draft_label(draft, last->label)]] == head + 1)
            last->flags |= OP_LOOPS_BLIND;
    }
    draft->program->has_loops = true;
    record(loops, head);
}

void find_loops(Draft *draft)
{
    uint32_t count = draft->blocks->len;
    g_autofree uint32_t *marks = g_new0(uint32_t, count);
    g_autofree uint32_t *entered = g_new0(uint32_t, count);
    g_autofree uint32_t *left = g_new0(uint32_t, count);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Loops loops = {draft, marks, members, entered, left};
    uint32_t clock = 0;
    for (uint32_t b = 0; b < count; b++)
        if (draft_block(draft, b)->is_entry)
            search(&loops, b, &clock);
    for (uint32_t b = 0; b < count; b++) {
        const BasicBlock *block = draft_block(draft, b);

        /* Every cycle has a jump backwards in it. */
        Op *last = draft_op(draft, block->end - 1);
        if (last->kind == OP_SWITCH ||
            (last->label && draft_label(draft, last->label) < block->end))
            last->flags |= OP_LOOPS;
    }
    find_controlling_values(draft);
    for (uint32_t b = 0; b < count; b++)
        if (entered[b] && gather(&loops, b))
            examine(&loops, b);
    draft->program->is_self_contained = is_self_contained(draft);
    bool by_memory = draft->program->has_loops && is_steered_by_memory_alone(draft);
    for (uint32_t b = 0; by_memory && b < count; b++) {
        Op *last = draft_op(draft, draft_block(draft, b)->end - 1);
        if (last->flags & OP_LOOPS && last->label)
            last->flags |= OP_LOOPS_BY_MEMORY;
    }
}
