/* Recognises, by where a loaded value goes, the accesses that look like mistakes and are not: the
 * read that seeds a compare-and-swap, the check before a set, a load that the optimiser moved out
 * of its condition, and the copying of a struct's padding. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

enum { MOST_FOLLOWED = 96, NEIGHBOURHOOD = 24 };

/* The operations that use an operation's results, followed through arithmetic. */
typedef struct {
    ValueId values[MOST_FOLLOWED];
    uint32_t value_count;
    struct {
        uint32_t op;
        ValueId value;
    } uses[MOST_FOLLOWED];
    uint32_t use_count;
    bool incomplete;
} Uses;

static void add_results(Uses *uses, const Op *op)
{
    for (uint32_t d = 0; d < op->destinations; d++) {
        uint32_t known = 0;
        while (known < uses->value_count && uses->values[known] != op->values[d])
            known++;
        if (known == MOST_FOLLOWED)
            uses->incomplete = true;
        else if (known == uses->value_count)
            uses->values[uses->value_count++] = op->values[d];
    }
}

static bool may_discard(const Op *op, ValueId value)
{
    return op->count >= 4 && op->values[3] != value && op->site->kind == SITE_SELECT;
}

static void follow(const Draft *draft, uint32_t from, bool through_selects, Uses *uses)
{
    uses->value_count = uses->use_count = 0;
    uses->incomplete = false;
    add_results(uses, draft_op(draft, from));
    for (uint32_t v = 0; v < uses->value_count; v++) {
        FOR_OCCURRENCES (at, draft->reads, uses->values[v]) {
            const Op *op = draft_op(draft, *at);
            if (op_has(op, LANEWISE)) {
                if (through_selects || !may_discard(op, uses->values[v]))
                    add_results(uses, op);
            } else if (uses->use_count < MOST_FOLLOWED) {
                uses->uses[uses->use_count].op = *at;
                uses->uses[uses->use_count++].value = uses->values[v];
            } else {
                uses->incomplete = true;
            }
        }
    }
}

bool decides_exit(const Draft *draft, uint32_t op, const uint32_t *marks, uint32_t mark)
{
    Uses uses;
    follow(draft, op, true, &uses);
    for (uint32_t i = 0; i < uses.use_count; i++) {
        const Op *use = draft_op(draft, uses.uses[i].op);
        uint32_t index = draft->block_of[uses.uses[i].op];
        const GArray *next = draft_block(draft, index)->next;
        if (marks[index] != mark)
            continue;
        /* A vote or a shuffle is how a whole warp waits. */
        if (use->kind == OP_EXCHANGE && draft_op(draft, op)->kind != OP_EXCHANGE &&
            decides_exit(draft, uses.uses[i].op, marks, mark))
            return true;
        if (use->kind == OP_BRANCH &&
            (marks[block_at(next, 0)] != mark || marks[block_at(next, 1)] != mark))
            return true;
    }
    return false;
}

static bool names_a_variable(const Draft *draft, ValueId value)
{
    for (uint32_t steps = 0; steps < NEIGHBOURHOOD && occurrence_count(draft->writes, value) == 1;
         steps++) {
        const Op *op = draft_op(draft, draft->writes.ops[draft->writes.starts[value]]);
        if (op->kind != OP_MOVE)
            break;
        value = op->values[1];
    }
    return program_value(draft->program, value)->kind == VALUE_ADDRESS;
}

/* A load that is moved up out of a branch or a loop lands at the end of a block. It is not there
 * if a store or a barrier follows, and it is not from there if it goes into a running total. */
static bool is_in_its_own_place(const Draft *draft, uint32_t index, const Uses *uses)
{
    const BasicBlock *block = draft_block(draft, draft->block_of[index]);
    for (uint32_t i = index + 1; i < block->end; i++) {
        const Op *later = draft_op(draft, i);
        if (op_has(later, WRITES_MEMORY) || later->kind == OP_BARRIER)
            return true;
    }
    for (uint32_t v = 0; v < uses->value_count; v++) {
        bool is_read = false;
        FOR_OCCURRENCES (write, draft->writes, uses->values[v]) {
            FOR_OCCURRENCES (read, draft->reads, uses->values[v])
                is_read |= *write > index && *write < block->end && *read >= block->first &&
                           *read <= *write;
        }
        if (is_read)
            return true;
    }
    return false;
}

static void classify_optimised_load(const Draft *draft, uint32_t index)
{
    const Op *op = draft_op(draft, index);
    for (uint32_t d = 0; d < op->destinations; d++)
        if (!occurrence_count(draft->reads, op->values[d]))
            op->site->unused_bytes |= (uint32_t)low_bits(op->element) << d * op->element;
    Uses uses;
    follow(draft, index, false, &uses);
    bool surely_used = uses.incomplete;
    bool is_variable = names_a_variable(draft, op->values[op->destinations]);
    for (uint32_t i = 0; i < uses.use_count; i++)
        surely_used |= !is_variable || draft->block_of[uses.uses[i].op] == draft->block_of[index];
    if (!surely_used && !(uses.use_count && is_in_its_own_place(draft, index, &uses)))
        op->site->flags |= SITE_SPECULATIVE;
}

static void classify_load(const Draft *draft, uint32_t index)
{
    const Op *op = draft_op(draft, index);
    Uses uses;
    follow(draft, index, true, &uses);
    bool only_compared = uses.use_count && !uses.incomplete;
    for (uint32_t i = 0; i < uses.use_count; i++) {
        const Op *use = draft_op(draft, uses.uses[i].op);
        only_compared &= use->kind == OP_BRANCH;
        if (use->kind == OP_ATOMIC && ((const Atomic *)use->data)->compares &&
            use->values[2] == uses.uses[i].value)
            op->site->flags |= SITE_ATOMIC;
    }
    if (only_compared)
        op->site->flags |= SITE_CHECKS;
    if (!draft->program->kernel->ptx->is_debug && !(op->site->flags & SITE_ACQUIRES))
        classify_optimised_load(draft, index);
}

/* One statement that stores several times, or bytes, or a vector, is copying something whole. */
static bool stores_a_part(const Draft *draft, uint32_t index)
{
    const Op *op = draft_op(draft, index);
    if (op->element == 1 || op_operand_count(op) > 2 || op->space == PTX_LOCAL)
        return true;
    if (ptx_type_is_float(op->site->instruction->types[0]))
        return false;
    const BasicBlock *block = draft_block(draft, draft->block_of[index]);
    uint32_t first = MAX(block->first + NEIGHBOURHOOD, index) - NEIGHBOURHOOD;
    for (uint32_t i = first; i < MIN(block->end, index + NEIGHBOURHOOD); i++) {
        const Op *other = draft_op(draft, i);
        if (i != index && other->kind == OP_STORE &&
            source_line_equal(other->site->line, op->site->line))
            return true;
    }
    return false;
}

void find_idioms(Draft *draft)
{
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        Op *op = draft_op(draft, i);
        if (op->kind == OP_LOAD && op->space != PTX_LOCAL && op->space != PTX_CONST)
            classify_load(draft, i);
        else if (op->kind == OP_STORE && stores_a_part(draft, i))
            op->flags |= OP_AGGREGATE;
    }
}
