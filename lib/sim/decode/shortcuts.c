/* Finds two patterns that most kernels spend their time in, and lets an operation at the start of
 * each do the whole of it. The other operations stay, for whenever a shortcut cannot be taken. */
#include "sim/decode/decode.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/products.h"
#include "sim/isa/isa.h"

/* __syncthreads(); if (something about threadIdx) { ... } __syncthreads(); */
static void link_barriers(Op *barrier)
{
    const Op *branch = barrier + 1;
    if (!(branch->flags & OP_INVARIANT) || branch->flags & OP_LOOPS)
        return;
    const Op *next = branch->target + (branch->target->kind == OP_JOIN);
    if (next->flags & OP_SYNCTHREADS)
        barrier->data = next;
}

static bool has_one_use(const Draft *draft, ValueId value)
{
    return occurrence_count(draft->reads, value) == 1 &&
           occurrence_count(draft->writes, value) == 1;
}

static bool loads_a_factor(const Draft *draft, const Op *op)
{
    return op->kind == OP_LOAD && uses_survey(op) && op->element == sizeof(float) &&
           op->destinations == 1 && !(op->flags & (OP_GUARDED | OP_SURVEYS)) &&
           !(op->site->flags & (SITE_SPECULATIVE | SITE_ACQUIRES | SITE_ATOMIC)) &&
           has_one_use(draft, op->values[0]);
}

/* The load among the operations from first up to op that gives op's operand, if there is one. */
static const Op *factor_of(const Op *first, const Op *op, uint32_t operand)
{
    for (const Op *load = op; load-- > first;)
        if (load->kind == OP_LOAD && load->values[0] == op->values[operand])
            return load;
    return NULL;
}

static bool extends(const Factors *factors, uint32_t count, const Op *load)
{
    return !count || (load->survey == factors->lowest->survey &&
                      (load->offset - factors->lowest->offset) % (int64_t)sizeof(float) == 0);
}

static void add_factor(Factors *factors, uint32_t count, const Op *load)
{
    if (!count || load->offset < factors->lowest->offset)
        factors->lowest = load;
    if (!count || load->offset > factors->highest->offset)
        factors->highest = load;
    factors->loads[count] = (SimEcho){load->site, (int32_t)load->offset};
}

/* sum = fma(a[i], b[j], sum), unrolled. The chain ends where no loaded value is left over. */
static Products find_products(const Draft *draft, const Op *first, const Op *end)
{
    Products found = {0};
    Products chain = {0};
    uint32_t loads = 0;
    for (const Op *op = first; op < end && chain.count < MOST_PRODUCTS; op++) {
        if (loads_a_factor(draft, op) && op->offset == (int32_t)op->offset) {
            loads++;
            continue;
        }
        if (!isa_is_plain_fma(op->run, draft->sim->level))
            break;
        const Op *a = factor_of(first, op, 1);
        const Op *b = factor_of(first, op, 2);
        bool swapped = a && !extends(&chain.sides[0], chain.count, a);
        if (!a || !b || !extends(&chain.sides[swapped], chain.count, a) ||
            !extends(&chain.sides[!swapped], chain.count, b) ||
            (chain.count
                 ? op->values[3] != chain.last->values[0] || !has_one_use(draft, op->values[3])
                 : factor_of(first, op, 3) != NULL))
            break;
        add_factor(&chain.sides[swapped], chain.count, a);
        add_factor(&chain.sides[!swapped], chain.count, b);
        if (!chain.count++)
            chain.start = op->operands.at[3];
        chain.last = op;
        if (loads == 2 * chain.count)
            found = chain;
    }
    return found;
}

void find_shortcuts(const Draft *draft, const uint32_t *starts, const uint32_t *ends)
{
    Program *program = draft->program;
    for (uint32_t b = 0; b < draft->blocks->len; b++) {
        const Op *end = program->ops + ends[b];
        for (Op *op = program->ops + starts[b]; op < end; op++) {
            if (op->flags & OP_SYNCTHREADS)
                link_barriers(op);
            if (op->kind != OP_LOAD)
                continue;
            Products products = find_products(draft, op, end);
            if (products.count < 2)
                continue;
            Products *kept = program_allocate(program, sizeof *kept);
            *kept = products;
            op->data = kept;
            op->inner = op->run;
            op->run = products_handler(draft->sim->level);
            op += products.last - op;
        }
    }
}
