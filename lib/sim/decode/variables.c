/* Gives shared and local variables their objects, and every variable its address. */
#include "sim/decode/lower.h"

#include <string.h>

enum { FRAME_ALIGNMENT = 16 };

static Object *shared_object_new(Program *program, size_t size, char *name)
{
    Object *object = g_new0(Object, 1);
    object->base = (SimObject){.space = PTX_SHARED,
                               .address = SHARED_WINDOW + shared_slot_address(program->shared->len),
                               .size = size,
                               .name = name,
                               .id = program->shared->len};
    g_ptr_array_add(program->shared, object);
    return object;
}

/* wgmma's descriptors hold only an address's low 18 bits, so these must differ from array to array.
 * The dynamic one rises from 0, and the others lie below the top. */
static void set_apart(Lowering *lowering, Object *object, size_t alignment)
{
    enum { SWIZZLE_PATTERN = 1024 };
    while (alignment < MIN(object->base.size, SWIZZLE_PATTERN))
        alignment = MAX(2 * alignment, 1);
    size_t below = align_up(lowering->shared_below + object->base.size, alignment);
    if (lowering->program->kernel->ptx->target >= 90 && below <= 2 * (size_t)GPU_SHARED_PER_BLOCK) {
        lowering->shared_below = below;
        object->base.address -= below;
    }
}

void variables_begin(Lowering *lowering)
{
    g_ptr_array_add(lowering->program->shared, NULL);
    shared_object_new(lowering->program, 0, NULL);
}

static const Object *shared_object(Lowering *lowering, const PtxVariable *variable)
{
    Program *program = lowering->program;
    variable = module_definition(lowering->frame->function->module, variable);
    if (variable->is_extern) {
        /* Every extern array is the same memory, and the first gives it its name. */
        Object *dynamic = program->shared->pdata[DYNAMIC_SHARED_SLOT];
        if (!dynamic->base.name)
            dynamic->base.name = variable_name(variable);
        return dynamic;
    }
    Object *object = g_hash_table_lookup(lowering->shared, variable);
    if (!object && program->shared->len < SHARED_SLOTS &&
        variable->size <= GPU_DEFAULT->shared_per_sm) {
        object = shared_object_new(program, variable->size, variable_name(variable));
        set_apart(lowering, object, variable->align);
        program->static_shared = align_up(program->static_shared, variable->align) + variable->size;
        g_hash_table_insert(lowering->shared, (void *)variable, object);
    }
    return object;
}

Object *local_object_new(Lowering *lowering, const void *key, uint32_t start, size_t size,
                         char *name)
{
    Program *program = lowering->program;
    Frame *frame = lowering->frame;
    if (program->locals->len == LOCAL_OBJECTS || size > LOCAL_MAX_BYTES - start) {
        g_free(name);
        return NULL;
    }
    Object *object = g_new0(Object, 1);
    object->frame_start = start;
    object->scope = frame->scope;
    object->base = (SimObject){.space = PTX_LOCAL,
                               .address = local_object_address(program->locals->len, start),
                               .size = size,
                               .name = name,
                               .id = program->locals->len + 1};
    g_ptr_array_add(program->locals, object);
    g_hash_table_insert(frame->objects, (void *)key, object);
    frame->end = (uint32_t)MAX(frame->end, align_up(start + size, FRAME_ALIGNMENT));
    program->frame_size = MAX(program->frame_size, frame->end);
    return object;
}

void frame_place_locals(Lowering *lowering)
{
    Frame *frame = lowering->frame;
    const PtxFunction *function = frame->function->function;
    uint32_t start = frame->end;
    for (uint32_t i = 0; i < function->variable_count; i++) {
        const PtxVariable *variable = function->variables[i];
        if (variable->space != PTX_LOCAL)
            continue;
        char *name = g_str_has_prefix(variable->name, "__local_depot")
                         ? g_strdup_printf("a local array of %s", function->source_name)
                         : variable_name(variable);
        local_object_new(lowering, variable, (uint32_t)align_up(frame->end, variable->align),
                         variable->size, name);
    }
    for (uint32_t i = 0; i < function->stack_variable_count; i++) {
        const PtxStackVariable *variable = &function->stack_variables[i];
        const Object *depot = g_hash_table_lookup(frame->objects, variable->depot);
        if (depot && variable->size && variable->offset + variable->size <= depot->base.size)
            local_object_new(lowering, variable, depot->frame_start + (uint32_t)variable->offset,
                             variable->size, g_strdup_printf("'%s'", variable->source_name));
    }
    if (frame->end > start && (lowering->in_routine || lowering->draft->sim->tracks_undefined)) {
        Op *enter = emit_op(lowering, OP_EFFECT, run_enter, 0, 0);
        enter->offset = start;
        enter->operands.mode = frame->end - start;
    }
}

static ValueId address_value(Lowering *lowering, uint64_t address, bool wide)
{
    return value_preset(lowering, (Value){.kind = VALUE_ADDRESS, .wide = wide, .bits = address});
}

ValueId reserved_shared_address(Lowering *lowering, const char *special)
{
    enum { RESERVED_BYTES = 1024 };
    const Object *object = g_hash_table_lookup(lowering->shared, NULL);
    if (!object) {
        object = shared_object_new(lowering->program, RESERVED_BYTES,
                                   g_strdup("the driver's shared memory"));
        g_hash_table_insert(lowering->shared, NULL, (void *)object);
    }
    if (g_str_has_suffix(special, "cap"))
        return value_literal(lowering, RESERVED_BYTES, false);
    uint32_t offset = g_str_has_suffix(special, "end") ? RESERVED_BYTES : 0;
    return address_value(lowering, object->base.address - SHARED_WINDOW + offset, false);
}

static ValueId frame_address(Lowering *lowering, uint64_t address)
{
    ValueId fixed = address_value(lowering, address, true);
    if (!lowering->in_routine)
        return fixed;
    ValueId moved = value_new(lowering, VALUE_TEMPORARY, true);
    emit_op(lowering, OP_FRAME_ADDRESS, run_frame_address, moved, fixed);
    return moved;
}

ValueId local_address(Lowering *lowering, const Object *object)
{
    return frame_address(lowering, object->base.address);
}

bool kernel_param_offset(const Lowering *lowering, const PtxVariable *variable, size_t *offset)
{
    const SimKernel *kernel = lowering->program->kernel;
    for (uint32_t i = 0; i < kernel->function->param_count; i++) {
        if (kernel->function->params[i] == variable) {
            *offset = sim_kernel_param_offset(kernel, i);
            return true;
        }
    }
    return false;
}

ValueId variable_address(Lowering *lowering, const PtxVariable *variable, int64_t offset, bool wide)
{
    size_t param = 0;
    if (kernel_param_offset(lowering, variable, &param))
        return address_value(
            lowering, lowering->draft->sim->params->base.address + param + (uint64_t)offset, true);
    const Object *object = g_hash_table_lookup(lowering->frame->objects, variable);
    if (object)
        return frame_address(lowering, object->base.address + (uint64_t)offset);
    if (variable->space == PTX_SHARED && (object = shared_object(lowering, variable)))
        return value_preset(
            lowering,
            (Value){.kind = VALUE_ADDRESS,
                    .wide = wide,
                    .bits = object->base.address - SHARED_WINDOW + (uint64_t)offset,
                    .dynamic_array = object->base.id == DYNAMIC_SHARED_SLOT ? variable : NULL});
    object = module_object(lowering->frame->function->module, variable);
    if (object)
        return address_value(lowering, object->base.address + (uint64_t)offset, true);
    lowering->failed = true;
    lowering->missing = "a variable that is too large, or that no file defines";
    return value_literal(lowering, 0, wide);
}

const Object *stack_variable_at(Lowering *lowering, const PtxOperand *base, int64_t offset,
                                int64_t *within)
{
    const PtxFunction *function = lowering->frame->function->function;
    if (!function->stack_variable_count || base->kind != PTX_REGISTER ||
        (strcmp(base->name, "%SP") != 0 && strcmp(base->name, "%SPL") != 0))
        return NULL;
    const PtxStackVariable *best = NULL;
    for (uint32_t i = 0; i < function->stack_variable_count; i++) {
        const PtxStackVariable *variable = &function->stack_variables[i];
        if ((size_t)offset - variable->offset < variable->size &&
            (!best || variable->size > best->size))
            best = variable;
    }
    const Object *object = best ? g_hash_table_lookup(lowering->frame->objects, best) : NULL;
    if (object)
        *within = offset - (int64_t)best->offset;
    return object;
}
