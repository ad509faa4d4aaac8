/* Lowers loads, stores, atomics, asynchronous copies and address conversions. */
#include "sim/decode/lower.h"
#include "sim/exec/access.h"
#include "sim/isa/isa.h"

#include <string.h>

#define SPACES \
    "global shared shared::cta shared::cluster const local param param::entry param::func "
#define ORDERS "weak volatile relaxed acquire release acq_rel cta cluster gpu sys mmio "
#define HINTS "nc ca cg cs lu cv wb wt L1::* L2::* "

Op *finish_access(Lowering *lowering, OpKind kind, PtxSpace space, uint32_t element, int64_t offset)
{
    Op *op = finish_op(lowering, kind, NULL, 0);
    op->space = space;
    op->element = (uint8_t)element;
    op->offset = offset;
    op->strict = 1;
    if (kind != OP_LOAD && (space == PTX_GLOBAL || space == PTX_GENERIC))
        op->flags |= OP_WRITES;
    uint32_t size = element * (op_operand_count(op) - 1);
    if (kind != OP_ATOMIC)
        lowering->failed |= !size || size > MAX_ACCESS_BYTES || size & (size - 1);
    if (kind == OP_ATOMIC)
        op->run = run_atomic;
    return op;
}

/* CUB builds its device-wide flags from volatile and uncached accesses, and means them as atomic.
 */
static bool is_library_flag(const PtxInstruction *instruction)
{
    const PtxLocation *location = instruction->location;
    return location && location->in_library &&
           (ptx_has_modifier(instruction, "volatile") ||
            (modifier_among(instruction, "cg cv wt") >= 0 && strstr(location->file, "/cub/")));
}

SimOrderFlags order_of(const PtxInstruction *instruction)
{
    static const struct {
        const char *modifiers;
        SimOrderFlags order;
    } meanings[] = {
        {"acquire acq_rel sc", ORDER_ACQUIRE},
        {"release acq_rel sc", ORDER_RELEASE},
        {"relaxed", ORDER_RELAXED},
        {"cta", ORDER_BLOCK_SCOPE},
        {"cluster", ORDER_CLUSTER_SCOPE},
        {"nc", ORDER_NONCOHERENT},
        {"cg cv", ORDER_UNCACHED},
        {"add inc dec", ORDER_ADDS},
        {"add inc dec and or xor min max", ORDER_COMBINES},
    };
    SimOrderFlags order = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        order |= modifier_among(instruction, meanings[i].modifiers) < 0 ? 0 : meanings[i].order;
    return order;
}

static void note_ordering(Lowering *lowering, const PtxInstruction *instruction, bool is_atomic)
{
    SimSite *site = lowering->site;
    if (ptx_has_modifier(instruction, "volatile"))
        site->flags |= SITE_VOLATILE | SITE_ACQUIRES;
    if (is_atomic || modifier_among(instruction, "relaxed acquire release") >= 0 ||
        is_library_flag(instruction))
        site->flags |= SITE_ATOMIC | SITE_ACQUIRES;
    PtxSpace space = space_of(instruction);
    if (site->flags & SITE_ACQUIRES && (space == PTX_GLOBAL || space == PTX_GENERIC))
        lowering->program->has_global_atomics = true;
    site->order = order_of(instruction);
    if (site->order & ORDER_RELEASE)
        emit_op(lowering, OP_EFFECT, run_fence, 0, 0);
}

static bool lower_access(Lowering *lowering, const PtxInstruction *instruction, bool is_load)
{
    PtxType type = instruction->types[0];
    uint32_t element = ptx_type_bits(type) / 8;
    if (instruction->operand_count < 2 || !element || element > 8 ||
        !modifiers_within(instruction, SPACES ORDERS HINTS "v2 v4"))
        return false;
    const PtxOperand *address = &instruction->operands[is_load];
    const PtxOperand *data = &instruction->operands[!is_load];
    PtxSpace space = space_of(instruction);
    if (space == PTX_PARAM && address->kind == PTX_ADDRESS && address->item_count &&
        address->items->kind == PTX_VARIABLE)
        return lower_param_access(lowering, instruction, is_load);

    note_ordering(lowering, instruction, false);
    if (is_load)
        lower_destination(lowering, data, type);
    int64_t offset = lower_address(lowering, address, space);
    if (!is_load)
        lower_source(lowering, data, type);
    Op *op = finish_access(lowering, is_load ? OP_LOAD : OP_STORE, space, element, offset);
    op->operands.mode = is_load && ptx_type_is_signed(type) ? LOAD_SIGNED : 0;
    return true;
}

bool lower_load(Lowering *lowering, const PtxInstruction *instruction)
{
    return lower_access(lowering, instruction, true);
}

bool lower_store(Lowering *lowering, const PtxInstruction *instruction)
{
    return ptx_has_modifier(instruction, "async") ? lower_async_store(lowering, instruction)
                                                  : lower_access(lowering, instruction, false);
}

bool lower_atomic(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "async"))
        return lower_async_store(lowering, instruction);
    Atomic *atomic = program_allocate(lowering->program, sizeof *atomic);
    *atomic = (Atomic){
        isa_select_atomic(instruction, PTX_GLOBAL), isa_select_atomic(instruction, PTX_SHARED),
        ptx_has_modifier(instruction, "exch") || ptx_has_modifier(instruction, "and"),
        ptx_has_modifier(instruction, "cas"), ptx_has_modifier(instruction, "sys")};
    lowering->program->meets_host |= atomic->is_system_wide;
    uint32_t address = strcmp(instruction->opcode, "atom") == 0;
    if (!atomic->in_global || instruction->operand_count < address + 2 + atomic->compares ||
        !modifiers_within(instruction, SPACES ORDERS HINTS
                          "add and or xor inc dec min max exch cas noftz v2 v4 v8"))
        return false;
    PtxType type = instruction->types[0];
    PtxSpace space = space_of(instruction);
    note_ordering(lowering, instruction, true);
    /* A vector is an atomic for each element. */
    const PtxOperand *values = &instruction->operands[address + 1];
    const PtxOperand *results = address ? instruction->operands : NULL;
    uint32_t count = values->kind == PTX_VECTOR ? values->item_count : 1;
    uint32_t size = ptx_type_bits(type) / 8;
    if (count > 1 && results && results->kind != PTX_VECTOR)
        results = NULL;
    if (count > 1 && results && results->item_count != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        lower_destination(lowering, count > 1 && results ? &results->items[i] : results, type);
        int64_t offset = lower_address(lowering, &instruction->operands[address], space);
        lower_source(lowering, count > 1 ? &values->items[i] : values, type);
        lower_source(lowering, atomic->compares ? values + 1 : NULL, type);
        lowering->failed |= lowering->count != 4;
        finish_access(lowering, OP_ATOMIC, space, size, offset + (int64_t)i * size)->data = atomic;
    }
    return true;
}

bool lower_cvta(Lowering *lowering, const PtxInstruction *instruction)
{
    if (instruction->operand_count != 2 || instruction->types[0] != PTX_U64 ||
        !modifiers_within(instruction, SPACES "to"))
        return false;
    ValueId source = source_value(lowering, &instruction->operands[1], PTX_U64);
    Op *op =
        emit_move(lowering, destination_value(lowering, instruction->operands, PTX_U64), source);
    if (space_of(instruction) == PTX_SHARED) {
        op->kind = OP_PURE;
        bind_add(op, lowering->level);
        op->operands.mode = ptx_has_modifier(instruction, "to") ? -SHARED_WINDOW : SHARED_WINDOW;
    }
    return true;
}

bool lower_isspacep(Lowering *lowering, const PtxInstruction *instruction)
{
    if (instruction->operand_count != 2 || !modifiers_within(instruction, SPACES))
        return false;
    lower_destination(lowering, instruction->operands, PTX_PRED);
    lower_source(lowering, &instruction->operands[1], PTX_U64);
    bool is_own = modifier_among(instruction, "shared shared::cta") >= 0;
    finish_op(lowering, OP_EFFECT, is_own ? run_is_own_shared : run_in_space,
              space_of(instruction));
    return true;
}

/* The fourth operand is a number of bytes to read, or a predicate that says to read none. */
static ValueId bytes_to_read(Lowering *lowering, const PtxInstruction *instruction, uint32_t size)
{
    uint32_t hints = ptx_has_modifier(instruction, "L2::cache_hint");
    const PtxOperand *operand =
        instruction->operand_count > 3 + hints ? &instruction->operands[3] : NULL;
    if (!operand)
        return value_literal(lowering, size, false);
    const PtxRegister *registers = lowering->frame->function->function->registers;
    if (operand->kind != PTX_REGISTER || registers[operand->index].type != PTX_PRED)
        return source_value(lowering, operand, PTX_U32);
    /* One less than the predicate is either nothing or more than everything. */
    ValueId ignore = source_value(lowering, operand, PTX_PRED);
    Op *op = emit_op(lowering, OP_PURE, NULL, value_new(lowering, VALUE_TEMPORARY, false), ignore);
    bind_add(op, lowering->level);
    op->operands.mode = UINT64_MAX;
    return op->values[0];
}

static bool lower_copy(Lowering *lowering, const PtxInstruction *instruction)
{
    const PtxOperand *size = operand_at(instruction, 2);
    if (!size || size->kind != PTX_INTEGER ||
        (size->bits != 4 && size->bits != 8 && size->bits != 16) ||
        !modifiers_within(instruction, SPACES HINTS "async"))
        return false;
    int64_t to_offset = lower_address(lowering, &instruction->operands[0], PTX_SHARED);
    int64_t from_offset = lower_address(lowering, &instruction->operands[1], PTX_GLOBAL);
    add_source(lowering, bytes_to_read(lowering, instruction, (uint32_t)size->bits), 32);
    Op *op = finish_op(lowering, OP_EFFECT, run_async_copy, (uint64_t)from_offset);
    op->offset = to_offset;
    op->element = (uint8_t)size->bits;
    lowering->site->order = ORDER_PENDING;
    return true;
}

bool lower_group(Lowering *lowering, const PtxInstruction *instruction, SimQueue queue)
{
    const PtxOperand *left = operand_at(instruction, 0);
    if (!ptx_has_modifier(instruction, "wait_group"))
        finish_op(lowering, OP_EFFECT, run_async_commit, 0)->offset = queue;
    if (!ptx_has_modifier(instruction, "commit_group"))
        finish_op(lowering, OP_EFFECT, run_async_wait, left ? left->bits : 0)->offset = queue;
    return !left || left->kind == PTX_INTEGER;
}

bool lower_async_copy(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "bulk"))
        return lower_bulk(lowering, instruction);
    if (modifier_among(instruction, "commit_group wait_group wait_all") >= 0)
        return lower_group(lowering, instruction, SIM_QUEUE_COPIES);
    return ptx_has_modifier(instruction, "mbarrier") ? lower_mbarrier(lowering, instruction)
                                                     : lower_copy(lowering, instruction);
}

/* Advice to caches, register files and the launch of the next grid, none of which shows here. */
bool lower_hint(Lowering *lowering, const PtxInstruction *instruction)
{
    if (strcmp(instruction->opcode, "createpolicy") == 0)
        emit_move(lowering, destination_value(lowering, operand_at(instruction, 0), PTX_B64),
                  value_literal(lowering, 0, true));
    return true;
}
