/* Calls and their parameters. A parameter lives in registers, which an inlined callee shares with
 * its caller, so a value can be followed through the toolkit's many small wrappers. */
#include "sim/decode/lower.h"

#include "ptx/ptxas.h"
#include "sim/exec/runtime_calls.h"

#include <string.h>

/* Past this many operations, further calls are real ones. */
enum { INLINING_LIMIT = 400000 };

static uint32_t chunk_bytes(const PtxVariable *variable)
{
    return variable->is_array || variable->size > 4 ? 8 : 4;
}

static Param *param_of(Lowering *lowering, const PtxVariable *variable)
{
    Param *param = g_hash_table_lookup(lowering->frame->params, variable);
    if (param)
        return param;
    param = g_new(Param, 1);
    uint32_t bytes = chunk_bytes(variable);
    *param = (Param){.first = lowering->program->values->len,
                     .chunk_bytes = bytes,
                     .chunk_count =
                         (uint32_t)(align_up(MIN(variable->size, LOCAL_MAX_BYTES), bytes) / bytes),
                     .is_array = variable->is_array};
    for (uint32_t i = 0; i < param->chunk_count; i++)
        value_new(lowering, VALUE_REGISTER, bytes == 8);
    g_hash_table_insert(lowering->frame->params, (void *)variable, param);
    return param;
}

/* A struct is stored a member at a time, and its padding not at all. */
static void param_start(Lowering *lowering, Param *param)
{
    for (uint32_t i = 0; param->is_array && !param->is_started && i < param->chunk_count; i++)
        emit_move(lowering, param->first + i, value_literal(lowering, 0, true));
    param->is_started = true;
}

static void store_field(Lowering *lowering, const Param *param, size_t offset, ValueId value,
                        PtxType type)
{
    ValueId chunk = param->first + (uint32_t)(offset / param->chunk_bytes);
    uint32_t width = ptx_type_bits(type);
    if (!param->is_array || width == 64) {
        emit_move(lowering, chunk, value);
        return;
    }
    add_destination(lowering, chunk, 64);
    add_source(lowering, chunk, 64);
    add_source(lowering, value, width);
    finish_op(lowering, OP_PURE, run_insert, field_mode(offset % 8 * 8, width, false))->flags |=
        OP_BITWISE;
}

bool lower_param_access(Lowering *lowering, const PtxInstruction *instruction, bool is_load)
{
    const PtxOperand *address = &instruction->operands[is_load];
    const PtxOperand *data = &instruction->operands[!is_load];
    const PtxVariable *variable = address->items->variable;
    PtxType type = instruction->types[0];
    size_t size = ptx_type_bits(type) / 8;
    uint32_t count = data->kind == PTX_VECTOR ? data->item_count : 1;
    size_t offset = (size_t)(address->offset + address->items->offset);
    size_t start = 0;
    bool of_kernel = kernel_param_offset(lowering, variable, &start);
    Param *param = of_kernel ? NULL : param_of(lowering, variable);
    /* An optimised load may run on into the padding after a small struct. */
    size_t limit = of_kernel ? align_up(variable->size, size)
                             : (size_t)param->chunk_count * param->chunk_bytes;
    if (offset > limit || count * size > limit - offset || offset % size || (of_kernel && !is_load))
        return false;
    if (!is_load)
        param_start(lowering, param);
    for (uint32_t i = 0; i < count; i++, offset += size) {
        const PtxOperand *item = data->kind == PTX_VECTOR ? &data->items[i] : data;
        if (of_kernel)
            emit_move(lowering, destination_value(lowering, item, type),
                      value_preset(lowering, (Value){.kind = VALUE_PARAM,
                                                     .wide = size == 8,
                                                     .type = type,
                                                     .bits = start + offset}));
        else if (is_load)
            emit_extract(lowering, destination_value(lowering, item, type),
                         param->first + (uint32_t)(offset / param->chunk_bytes),
                         (uint32_t)(offset % param->chunk_bytes * 8), type);
        else
            store_field(lowering, param, offset, source_value(lowering, item, type), type);
    }
    return true;
}

static bool is_address_taken(const PtxFunction *function, const PtxVariable *variable)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        for (uint32_t o = 0; o < instruction->operand_count; o++) {
            const PtxOperand *operand = &instruction->operands[o];
            if (operand->kind == PTX_ADDRESS && operand->item_count &&
                operand->items->variable == variable)
                operand = space_of(instruction) == PTX_PARAM ? operand : operand->items;
            if (operand->kind == PTX_VARIABLE && operand->variable == variable)
                return true;
        }
    }
    return false;
}

void spill_params(Lowering *lowering)
{
    const PtxFunction *function = lowering->frame->function->function;
    for (uint32_t i = 0; !function->is_kernel && i < function->param_count; i++) {
        const PtxVariable *variable = function->params[i];
        if (!is_address_taken(function, variable))
            continue;
        const Param *param = param_of(lowering, variable);
        const Object *object =
            local_object_new(lowering, variable, lowering->frame->end,
                             (size_t)param->chunk_count * param->chunk_bytes,
                             g_strdup_printf("parameter %u of %s", i + 1, function->source_name));
        for (uint32_t c = 0; object && c < param->chunk_count; c++) {
            add_source(lowering, local_address(lowering, object), 64);
            add_source(lowering, param->first + c, param->chunk_bytes * 8);
            finish_access(lowering, OP_STORE, PTX_LOCAL, param->chunk_bytes,
                          (int64_t)c * param->chunk_bytes);
        }
    }
}

/* The parts of "call (results), target, (arguments)". */
typedef struct {
    const PtxOperand *target;
    const PtxOperand *results, *arguments;
    uint32_t result_count, argument_count;
} CallParts;

static bool split_call(const PtxInstruction *instruction, CallParts *call)
{
    uint32_t next = 0;
    const PtxOperand *operand = operand_at(instruction, next++);
    *call = (CallParts){0};
    if (operand && operand->kind == PTX_LIST) {
        call->results = operand->items;
        call->result_count = operand->item_count;
        operand = operand_at(instruction, next++);
    }
    call->target = operand;
    operand = operand_at(instruction, next);
    if (operand && operand->kind == PTX_LIST) {
        call->arguments = operand->items;
        call->argument_count = operand->item_count;
    }
    bool all_variables = true;
    for (uint32_t i = 0; i < call->result_count; i++)
        all_variables &= call->results[i].kind == PTX_VARIABLE;
    for (uint32_t i = 0; i < call->argument_count; i++)
        all_variables &= call->arguments[i].kind == PTX_VARIABLE;
    return call->target && all_variables;
}

static bool same_shape(const PtxVariable *a, const PtxVariable *b)
{
    return chunk_bytes(a) == chunk_bytes(b) && align_up(a->size, 8) == align_up(b->size, 8);
}

static bool accepts(const PtxFunction *function, const CallParts *call)
{
    bool fits = !function->is_kernel && function->param_count == call->argument_count &&
                function->result_count == call->result_count;
    for (uint32_t i = 0; fits && i < call->argument_count; i++)
        fits = same_shape(function->params[i], call->arguments[i].variable);
    for (uint32_t i = 0; fits && i < call->result_count; i++)
        fits = same_shape(function->results[i], call->results[i].variable);
    return fits;
}

static void add_chunks(Lowering *lowering, const PtxVariable *variable,
                       void (*add)(Lowering *, ValueId, uint32_t))
{
    const Param *param = param_of(lowering, variable);
    for (uint32_t i = 0; i < param->chunk_count; i++)
        add(lowering, param->first + i, param->chunk_bytes * 8);
}

static void add_listed(Lowering *lowering, const PtxOperand *list, uint32_t count,
                       void (*add)(Lowering *, ValueId, uint32_t))
{
    for (uint32_t i = 0; i < count; i++)
        add_chunks(lowering, list[i].variable, add);
}

static void share_param(Lowering *lowering, Frame *caller, const PtxVariable *callers,
                        const PtxVariable *own)
{
    Frame *callee = lowering->frame;
    lowering->frame = caller;
    const Param *param = param_of(lowering, callers);
    lowering->frame = callee;
    g_hash_table_insert(callee->params, (void *)own, g_memdup2(param, sizeof *param));
}

static void start_results(Lowering *lowering, const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->result_count; i++)
        param_start(lowering, param_of(lowering, function->results[i]));
}

static void announce_scope(Lowering *lowering, SimFlowKind flow)
{
    if (!lowering->frame->scope)
        return;
    Op *op = emit_op(lowering, OP_EFFECT, run_announce, 0, 0);
    op->flow = flow;
    op->operands.mode = lowering->frame->scope;
}

static void inline_call(Lowering *lowering, const SimKernel *callee, const CallParts *call)
{
    Frame *caller = lowering->frame;
    Frame frame;
    emit_op(lowering, OP_NOTHING, run_nothing, 0, 0);
    frame_open(lowering, &frame, callee);
    for (uint32_t i = 0; i < call->argument_count; i++)
        share_param(lowering, caller, call->arguments[i].variable, callee->function->params[i]);
    for (uint32_t i = 0; i < call->result_count; i++)
        share_param(lowering, caller, call->results[i].variable, callee->function->results[i]);
    start_results(lowering, callee->function);
    if (lowering->draft->sim->options.checks &&
        ((callee->function->stack_variable_count && opening_line(callee->function).file) ||
         uses_alloca(callee->function)))
        frame.scope = ++lowering->program->scope_count;
    announce_scope(lowering, SIM_ENTERED);
    lower_body(lowering);
    announce_scope(lowering, SIM_RETURNED);
    frame_close(lowering);
}

/* Only ptxas knows what a call saves on the stack. Unoptimised frames say nothing of real ones. */
static uint32_t stack_bytes_of(const Sim *sim, const SimKernel *callee)
{
    const PtxFunction *function = callee->function;
    GHashTable *usages = sim->options.ptxas_usage;
    const PtxasUsage *usage = usages ? g_hash_table_lookup(usages, function->name) : NULL;
    if (usage)
        return usage->stack_bytes;
    size_t bytes = 0;
    for (uint32_t i = 0; !callee->ptx->is_debug && i < function->variable_count; i++)
        bytes += function->variables[i]->space == PTX_LOCAL ? function->variables[i]->size : 0;
    return (uint32_t)bytes;
}

static bool can_inline(const Lowering *lowering, const SimKernel *callee)
{
    for (const Frame *frame = lowering->frame; frame; frame = frame->caller)
        if (frame->function == callee)
            return false;
    return lowering->draft->ops->len < INLINING_LIMIT;
}

static const Routine *routine_for(Lowering *lowering, SimKernel *function)
{
    GPtrArray *routines = lowering->program->routines;
    for (guint i = 0; i < routines->len; i++)
        if (((const Routine *)routines->pdata[i])->function == function)
            return routines->pdata[i];
    Routine *routine = g_new(Routine, 1);
    *routine = (Routine){.function = function,
                         .label = label_new(lowering),
                         .stack_bytes = stack_bytes_of(lowering->draft->sim, function)};
    g_ptr_array_add(routines, routine);
    return routine;
}

static void real_call(Lowering *lowering, SimKernel *callee, const CallParts *parts)
{
    CallSite *call = program_allocate(lowering->program, sizeof *call);
    call->frame_size = lowering->frame->end;
    if (callee) {
        call->routine = routine_for(lowering, callee);
    } else {
        const GPtrArray *functions = lowering->frame->function->module->functions;
        for (guint i = 0; i < functions->len; i++) {
            SimKernel *candidate = functions->pdata[i];
            if (candidate->address_taken && accepts(candidate->function, parts))
                routine_for(lowering, candidate);
        }
        lower_source(lowering, parts->target, PTX_U64);
    }
    add_listed(lowering, parts->arguments, parts->argument_count, add_source);
    Op *op = finish_op(lowering, OP_CALL, run_call, 0);
    op->data = call;
    op->strict = !callee;
    emit_op(lowering, OP_JOIN, run_join, 0, 0);
    add_listed(lowering, parts->results, parts->result_count, add_destination);
    finish_op(lowering, OP_EFFECT, run_receive, 0);
}

/* The handle of a graph's condition is the address of its value. */
static bool set_condition(Lowering *lowering, const CallParts *call)
{
    add_listed(lowering, call->arguments, call->argument_count, add_source);
    if (call->result_count || call->argument_count != 2 || lowering->count != 2)
        return false;
    finish_access(lowering, OP_STORE, PTX_GLOBAL, sizeof(uint32_t), 0);
    return true;
}

static void call_runtime(Lowering *lowering, const CallParts *call, const char *name)
{
    add_listed(lowering, call->results, call->result_count, add_destination);
    add_listed(lowering, call->arguments, call->argument_count, add_source);
    finish_op(lowering, OP_EFFECT, run_runtime_call, 0)->data = name;
    lowering->program->needs_order = lowering->program->calls_runtime = true;
}

static bool call_builtin(Lowering *lowering, const CallParts *call)
{
    const char *name = call->target->name;
    Handler handler = builtin_handler(name, call->result_count, call->argument_count);
    if (!handler) {
        char *missing = g_strdup_printf("the device function %s", name);
        g_ptr_array_add(lowering->program->owned, missing);
        lowering->missing = missing;
        return false;
    }
    add_listed(lowering, call->results, call->result_count, add_destination);
    add_listed(lowering, call->arguments, call->argument_count, add_source);
    bool returns = strcmp(name, "__assertfail") != 0;
    lowering->program->needs_order |= returns && strcmp(name, "vprintf") != 0;
    bool is_scalar = lowering->count == call->result_count + call->argument_count;
    finish_op(lowering, returns ? OP_EFFECT : OP_EXIT, handler, 0);
    return is_scalar;
}

bool lower_call(Lowering *lowering, const PtxInstruction *instruction)
{
    CallParts call;
    if (!split_call(instruction, &call))
        return false;
    if (call.target->kind != PTX_FUNCTION) {
        real_call(lowering, NULL, &call);
        return true;
    }
    /* NVIDIA's own bodies for these lead only to the driver. */
    if (strcmp(call.target->name, "cudaGraphSetConditional") == 0)
        return set_condition(lowering, &call);
    const char *name = runtime_call_name(call.target->name);
    if (name && call.result_count == 1 && call.results->variable->size <= 8) {
        call_runtime(lowering, &call, name);
        return true;
    }
    const SimKernel *holder = lowering->frame->function;
    SimKernel *callee = module_function(holder->module, holder->ptx, call.target->name);
    if (!callee)
        return call_builtin(lowering, &call);
    if (!accepts(callee->function, &call))
        return false;
    if (can_inline(lowering, callee))
        inline_call(lowering, callee, &call);
    else
        real_call(lowering, callee, &call);
    return true;
}

void lower_routine(Lowering *lowering, const Routine *routine)
{
    const PtxFunction *function = routine->function->function;
    Frame frame;
    label_place(lowering, routine->label);
    frame_open(lowering, &frame, routine->function);
    for (uint32_t i = 0; i < function->param_count; i++)
        add_chunks(lowering, function->params[i], add_destination);
    finish_op(lowering, OP_EFFECT, run_receive, 0);
    start_results(lowering, function);
    lower_body(lowering);
    for (uint32_t i = 0; i < function->result_count; i++)
        add_chunks(lowering, function->results[i], add_source);
    finish_op(lowering, OP_RETURN, run_return, 0);
    frame_close(lowering);
}
