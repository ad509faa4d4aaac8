/* PTX does not say what an atomic or a volatile access is for, so this tells it from where values
 * go and come from: a ticket from a flag that is waited on, a peek from a result. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

#include <string.h>

/* What is true of a value. Uses flow back through arithmetic, and origins forward. */
enum {
    USE_STEERS = 1 << 0,
    USE_EQUATED = 1 << 1,
    USE_ADDRESS = 1 << 2,
    USE_DATA = 1 << 3,
    USES = (1 << 4) - 1,
    OF_BLOCK_INDEX = 1 << 4,
    OF_GRID_SIZE = 1 << 5,
    OF_WHOLE_GRID = 1 << 6, /* its size, multiplied by something */
    OF_LOOP = 1 << 7,
    OF_MEMORY = 1 << 8,
};

static bool is_computation(const Op *op)
{
    return op_has(op, LANEWISE) || op->kind == OP_EXCHANGE;
}

static bool is_access(const Op *op)
{
    return op_has(op, READS_MEMORY) || op_has(op, WRITES_MEMORY);
}

static bool has_opcode(const Op *op, const char *opcode)
{
    return strcmp(op->site->instruction->opcode, opcode) == 0;
}

static uint32_t origins_of_preset(const Value *value)
{
    const char *name = value->kind == VALUE_SPECIAL ? special_name((Special)value->bits) : "";
    return g_str_has_prefix(name, "%ctaid")    ? OF_BLOCK_INDEX
           : g_str_has_prefix(name, "%nctaid") ? OF_GRID_SIZE
                                               : 0;
}

/* atomicAdd(flag, 0) and atomicOr(flag, 0) are how older code reads a flag. */
static bool changes_nothing(const Draft *draft, const Op *op)
{
    ValueId id = op->values[2];
    for (int moves = 0; moves < 8 && occurrence_count(draft->writes, id) == 1; moves++) {
        const Op *maker = draft_op(draft, draft->writes.ops[draft->writes.starts[id]]);
        if (maker->kind != OP_MOVE)
            break;
        id = maker->values[1];
    }
    const Value *value = program_value(draft->program, id);
    return value->kind == VALUE_LITERAL && !value->bits &&
           !ptx_has_modifier(op->site->instruction, "and");
}

static void note_direct_facts(const Op *op, uint32_t *facts)
{
    const ValueId *sources = op->values + op->destinations;
    if (op->kind == OP_BRANCH)
        facts[sources[0]] |= USE_STEERS;
    if (op->kind == OP_PURE && has_opcode(op, "setp") &&
        (ptx_has_modifier(op->site->instruction, "eq") ||
         ptx_has_modifier(op->site->instruction, "ne"))) {
        facts[sources[0]] |= USE_EQUATED;
        facts[sources[1]] |= USE_EQUATED;
    }
    if (is_access(op))
        facts[sources[0]] |= USE_ADDRESS;
    bool keeps = op->kind == OP_STORE || op->site->order & ORDER_COMBINES;
    for (uint32_t i = op->destinations + 1U; is_access(op) && keeps && i < op_operand_count(op);
         i++)
        facts[op->values[i]] |= USE_DATA;
    for (uint32_t d = 0; is_access(op) && d < op->destinations; d++)
        facts[op->values[d]] |= op->bits[d] <= 32 ? OF_MEMORY : 0; /* a wider one is a pointer */
}

/* Whether an operation reads a value that is written again at or after it. */
static bool reads_a_counter(const Draft *draft, uint32_t index)
{
    const Op *op = draft_op(draft, index);
    for (uint32_t i = op->destinations; i < op_operand_count(op); i++)
        FOR_OCCURRENCES (write, draft->writes, op->values[i])
            if (*write >= index)
                return true;
    return false;
}

/* By a block's threads, that is, and not by an element's bytes. */
static bool multiplies(const Op *op)
{
    const PtxInstruction *instruction = op->site->instruction;
    bool shifts = has_opcode(op, "shl");
    if (!shifts && !has_opcode(op, "mul") && !has_opcode(op, "mad"))
        return false;
    const PtxOperand *factor = &instruction->operands[2];
    return factor->kind != PTX_INTEGER || factor->bits >= (shifts ? 5 : LANES);
}

static bool spread(const Op *op, uint32_t *facts)
{
    uint32_t uses = 0;
    uint32_t origins = 0;
    for (uint32_t i = 0; i < op_operand_count(op); i++) {
        uses |= i < op->destinations ? facts[op->values[i]] & USES : 0;
        origins |= i < op->destinations ? 0 : facts[op->values[i]] & ~(uint32_t)USES;
    }
    if (origins & OF_GRID_SIZE && op_operand_count(op) > 2)
        origins = (origins & ~(uint32_t)OF_GRID_SIZE) | (multiplies(op) ? OF_WHOLE_GRID : 0);
    /* What is compared is not itself stored. */
    if (op->destinations && op->bits[0] == 1)
        uses &= ~(uint32_t)(USE_DATA | USE_ADDRESS);
    bool changed = false;
    for (uint32_t i = 0; i < op_operand_count(op); i++) {
        uint32_t more = (i < op->destinations ? origins : uses) & ~facts[op->values[i]];
        facts[op->values[i]] |= more;
        changed |= more != 0;
    }
    return changed;
}

static uint32_t *find_facts(const Draft *draft)
{
    uint32_t *facts = g_new(uint32_t, draft->program->values->len);
    for (ValueId id = 0; id < draft->program->values->len; id++)
        facts[id] = origins_of_preset(program_value(draft->program, id));
    uint32_t count = draft->ops->len;
    for (uint32_t i = 0; i < count; i++) {
        const Op *op = draft_op(draft, i);
        note_direct_facts(op, facts);
        if (op_has(op, LANEWISE) && reads_a_counter(draft, i))
            facts[op->values[0]] |= OF_LOOP;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < 2 * count; i++) {
            const Op *op = draft_op(draft, i < count ? i : 2 * count - 1 - i);
            changed |= is_computation(op) && spread(op, facts);
        }
    }
    return facts;
}

static SimOrderFlags role_of_atomic(const Draft *draft, const Op *op, uint32_t uses)
{
    SimOrderFlags order = op->site->order;
    if (!occurrence_count(draft->reads, op->values[0]) && !(order & ORDER_ACQUIRE) &&
        (order & ORDER_COMBINES || has_opcode(op, "red")))
        return ORDER_BLIND;
    if (!(order & ORDER_ADDS) || op->flags & OP_POLLS)
        return 0;
    return (order & (ORDER_RELAXED | ORDER_RELEASE) ? 0 : ORDER_TICKET) |
           (uses & USE_EQUATED ? ORDER_COUNTS : 0);
}

static SimOrderFlags role_of_volatile(const Op *op, uint32_t uses, bool has_protocol)
{
    if (op->kind == OP_STORE)
        return has_protocol ? ORDER_FLAG : 0;
    bool is_flag = has_protocol && uses & (USE_STEERS | USE_ADDRESS) &&
                   !(uses & USE_DATA && op->space == PTX_SHARED);
    return is_flag ? ORDER_FLAG : uses & USE_DATA && !(uses & USE_ADDRESS) ? ORDER_RESULT : 0;
}

static void note_last_use(const Draft *draft, const Op *load)
{
    for (uint32_t d = 0; d < load->destinations; d++) {
        FOR_OCCURRENCES (read, draft->reads, load->values[d]) {
            const SimSite *use = draft_op(draft, *read)->site;
            if (!load->site->last_use || use->index > load->site->last_use->index)
                load->site->last_use = use;
        }
    }
}

void find_protocols(Draft *draft)
{
    g_autofree uint32_t *facts = find_facts(draft);
    Program *program = draft->program;
    for (guint i = 0; i < program->sites->len; i++)
        program->order |= ((const SimSite *)program->sites->pdata[i])->order;
    bool has_protocol = program->polls || program->order & ORDER_RELEASE;
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (!is_access(op))
            continue;
        uint32_t uses = 0;
        for (uint32_t d = 0; d < op->destinations; d++)
            uses |= facts[op->values[d]];
        if (op->kind == OP_ATOMIC && changes_nothing(draft, op))
            op->site->order &= ~(SimOrderFlags)(ORDER_COMBINES | ORDER_ADDS);
        if (op->kind == OP_ATOMIC)
            op->site->order |= role_of_atomic(draft, op, uses);
        else if (op->site->flags & SITE_VOLATILE)
            op->site->order |= role_of_volatile(op, uses, has_protocol);
        else if (op->site->order & ORDER_NONCOHERENT)
            note_last_use(draft, op);
        uint32_t address = facts[op->values[op->destinations]];
        if (address & OF_BLOCK_INDEX && address & OF_LOOP &&
            !(address & (OF_WHOLE_GRID | OF_MEMORY)))
            op->site->order |= ORDER_STRIDES;
    }
}
