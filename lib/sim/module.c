#include "sim/module.h"

#include "sim/decode/decode.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"
#include "sim/rehearsal/stage.h"
#include "sim/runtime_calls.h"

#include <string.h>

enum { FUNCTION_SPACING = 16, FUNCTIONS_PER_MODULE = 1 << 20 };

void kernel_clear(SimKernel *kernel)
{
    stage_free(kernel->stage);
    if (kernel->stepped)
        kernel_clear(kernel->stepped);
    g_free(kernel->stepped);
    block_destroy(kernel->spare_block);
    native_free(kernel->native);
    g_clear_pointer(&kernel->dynamic_arrays, g_hash_table_unref);
    program_destroy(kernel->program);
}

static void kernel_free(void *kernel)
{
    kernel_clear(kernel);
    g_free(kernel);
}

void module_free(SimModule *module)
{
    g_ptr_array_unref(module->functions);
    g_hash_table_unref(module->by_name);
    g_hash_table_unref(module->bodies);
    g_hash_table_unref(module->variables);
    g_hash_table_unref(module->exported);
    g_ptr_array_unref(module->parts);
    g_free(module);
}

SimKernel *module_function(const SimModule *module, const PtxModule *part, const char *name)
{
    SimKernel *named = g_hash_table_lookup(module->by_name, name);
    if (!named || named->ptx == part)
        return named;
    for (uint32_t i = 0; i < part->function_count; i++) {
        const PtxFunction *own = part->functions[i];
        if (own->is_defined && !own->is_visible && strcmp(own->name, name) == 0)
            return g_hash_table_lookup(module->bodies, own);
    }
    return named;
}

const PtxVariable *module_definition(const SimModule *module, const PtxVariable *variable)
{
    const PtxVariable *exported = variable->is_extern || variable->is_visible
                                      ? g_hash_table_lookup(module->exported, variable->name)
                                      : NULL;
    return exported ? exported : variable;
}

Object *module_object(const SimModule *module, const PtxVariable *variable)
{
    return g_hash_table_lookup(module->variables, module_definition(module, variable));
}

char *variable_name(const PtxVariable *variable)
{
    return g_strdup_printf("'%s'", variable->source_name ? variable->source_name : variable->name);
}

static void export_variables(SimModule *module, const PtxModule *part)
{
    for (uint32_t i = 0; i < part->variable_count; i++) {
        const PtxVariable *variable = part->variables[i];
        const PtxVariable *known = g_hash_table_lookup(module->exported, variable->name);
        if (!variable->is_extern && (!known || (variable->is_visible && !known->is_visible)))
            g_hash_table_insert(module->exported, (char *)variable->name, (void *)variable);
    }
}

static void add_functions(SimModule *module, const PtxModule *part)
{
    for (uint32_t i = 0; i < part->function_count; i++) {
        const PtxFunction *function = part->functions[i];
        if (!function->is_defined)
            continue;
        uint64_t number =
            (uint64_t)module->sim->modules->len * FUNCTIONS_PER_MODULE + module->functions->len;
        SimKernel *kernel = g_new(SimKernel, 1);
        *kernel = (SimKernel){.module = module,
                              .ptx = part,
                              .function = function,
                              .address = FUNCTION_WINDOW + number * FUNCTION_SPACING};
        const SimKernel *original =
            module->original ? g_hash_table_lookup(module->original->by_name, function->name)
                             : NULL;
        if (original)
            kernel->address = original->address;
        g_ptr_array_add(module->functions, kernel);
        g_hash_table_insert(module->bodies, (void *)function, kernel);
        const SimKernel *known = g_hash_table_lookup(module->by_name, function->name);
        if (!known || (function->is_visible && !known->function->is_visible))
            g_hash_table_insert(module->by_name, (char *)function->name, kernel);
    }
}

/* String literals are numbered, so the same name need not mean the same thing. */
static Object *original_object(const SimModule *module, const PtxVariable *variable)
{
    if (module->first && variable->is_managed)
        return (Object *)sim_find_variable((SimModule *)module->first, variable->name);
    const PtxVariable *other =
        module->original ? g_hash_table_lookup(module->original->exported, variable->name) : NULL;
    bool is_same = other && other->space == variable->space && other->size == variable->size &&
                   (other->initial && variable->initial
                        ? memcmp(other->initial, variable->initial, other->size) == 0
                        : variable->name[0] != '$');
    return is_same ? module_object(module->original, other) : NULL;
}

static bool place_variable(SimModule *module, const PtxModule *part, const PtxVariable *variable)
{
    (void)part;
    if ((variable->space != PTX_GLOBAL && variable->space != PTX_CONST) || variable->is_extern ||
        module_definition(module, variable) != variable)
        return true;
    Object *object = original_object(module, variable);
    if (object)
        return g_hash_table_insert(module->variables, (void *)variable, object);
    g_autofree char *name = variable_name(variable);
    object = memory_allocate_small(module->sim, variable->size, name);
    if (!object)
        return false;
    object->base.space = variable->space;
    object->is_variable = true;
    object->is_unshared = module->original != NULL;
    if (variable->initial)
        memcpy(object->base.bytes, variable->initial, variable->size);
    region_define(&object->region, 0, variable->size, false);
    g_hash_table_insert(module->variables, (void *)variable, object);
    return true;
}

static uint64_t take_address(SimModule *module, const PtxModule *part, const PtxOperand *target)
{
    if (target->kind == PTX_VARIABLE) {
        const Object *object = module_object(module, target->variable);
        return object ? object->base.address + (uint64_t)target->offset : 0;
    }
    SimKernel *function = module_function(module, part, target->name);
    if (!function)
        return 0;
    function->address_taken = true;
    return function->address;
}

static bool relocate_variable(SimModule *module, const PtxModule *part, const PtxVariable *variable)
{
    Object *object = g_hash_table_lookup(module->variables, variable);
    if (module->first && variable->is_managed)
        return true;
    for (uint32_t i = 0; object && i < variable->relocation_count; i++) {
        const PtxRelocation *relocation = &variable->relocations[i];
        uint64_t address = take_address(module, part, &relocation->target);
        size_t size = relocation->byte < 0 ? sizeof address : 1;
        if (relocation->byte > 0)
            address >>= 8 * relocation->byte % 64;
        if (relocation->at + size <= variable->size && (!module->original || object->is_unshared))
            memcpy(object->base.bytes + relocation->at, &address, size);
    }
    return true;
}

static bool each_variable(SimModule *module,
                          bool (*visit)(SimModule *, const PtxModule *, const PtxVariable *))
{
    bool ok = true;
    for (guint p = 0; p < module->parts->len; p++) {
        const PtxModule *part = module->parts->pdata[p];
        for (uint32_t v = 0; v < part->variable_count; v++)
            ok = ok && visit(module, part, part->variables[v]);
        for (uint32_t f = 0; f < part->function_count; f++)
            for (uint32_t v = 0; v < part->functions[f]->variable_count; v++)
                ok = ok && visit(module, part, part->functions[f]->variables[v]);
    }
    return ok;
}

/* An indirect call can only reach a function whose address is taken somewhere. */
static void find_function_pointers(SimModule *module, const SimKernel *holder)
{
    for (uint32_t i = 0; i < holder->function->instruction_count; i++) {
        const PtxInstruction *instruction = &holder->function->instructions[i];
        for (uint32_t o = 0; o < instruction->operand_count; o++)
            if (instruction->operands[o].kind == PTX_FUNCTION &&
                strcmp(instruction->opcode, "call") != 0)
                take_address(module, holder->ptx, &instruction->operands[o]);
    }
}

static SimModule *load(Sim *sim, PtxModule *const *parts, size_t part_count,
                       const SimModule *original, const SimModule *first)
{
    SimModule *module = g_new(SimModule, 1);
    *module = (SimModule){.sim = sim,
                          .original = original,
                          .first = first,
                          .parts = g_ptr_array_new_with_free_func((GDestroyNotify)ptx_module_free),
                          .functions = g_ptr_array_new_with_free_func(kernel_free),
                          .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                          .bodies = g_hash_table_new(NULL, NULL),
                          .variables = g_hash_table_new(NULL, NULL),
                          .exported = g_hash_table_new(g_str_hash, g_str_equal)};
    for (size_t i = 0; i < part_count; i++) {
        g_ptr_array_add(module->parts, parts[i]);
        export_variables(module, parts[i]);
        add_functions(module, parts[i]);
    }
    g_ptr_array_add(sim->modules, module);
    if (!each_variable(module, place_variable))
        return NULL;
    each_variable(module, relocate_variable);
    for (guint i = 0; i < module->functions->len; i++)
        find_function_pointers(module, module->functions->pdata[i]);
    return module;
}

SimModule *module_load(Sim *sim, PtxModule *const *parts, size_t part_count,
                       const SimModule *original)
{
    return load(sim, parts, part_count, original, NULL);
}

SimModule *sim_load(Sim *sim, PtxModule *const *parts, size_t part_count)
{
    return load(sim, parts, part_count, NULL, NULL);
}

SimModule *sim_load_again(const SimModule *first, PtxModule *const *parts, size_t part_count)
{
    return load(first->sim, parts, part_count, NULL, first);
}

SimKernel *sim_find_kernel(SimModule *module, const char *name)
{
    SimKernel *kernel = g_hash_table_lookup(module->by_name, name);
    return kernel && kernel->function->is_kernel ? kernel : NULL;
}

SimKernel *sim_kernel_at(const Sim *sim, uint64_t address)
{
    uint64_t number = (address - FUNCTION_WINDOW) / FUNCTION_SPACING;
    if (number / FUNCTIONS_PER_MODULE >= sim->modules->len)
        return NULL;
    const SimModule *module = sim->modules->pdata[number / FUNCTIONS_PER_MODULE];
    SimKernel *kernel = number % FUNCTIONS_PER_MODULE < module->functions->len
                            ? module->functions->pdata[number % FUNCTIONS_PER_MODULE]
                            : NULL;
    return kernel && kernel->address == address && kernel->function->is_kernel ? kernel : NULL;
}

SimObject *sim_find_variable(SimModule *module, const char *name)
{
    const PtxVariable *variable = g_hash_table_lookup(module->exported, name);
    return variable ? (SimObject *)module_object(module, variable) : NULL;
}

const PtxFunction *sim_kernel_function(const SimKernel *kernel)
{
    return kernel->function;
}

const PtxModule *sim_kernel_ptx(const SimKernel *kernel)
{
    return kernel->ptx;
}

size_t sim_kernel_param_offset(const SimKernel *kernel, uint32_t index)
{
    size_t offset = 0;
    for (uint32_t i = 0; i < kernel->function->param_count; i++) {
        const PtxVariable *param = kernel->function->params[i];
        offset = align_up(offset, param->align);
        if (i == index)
            break;
        offset += param->size;
    }
    return offset;
}

const Program *kernel_program(SimKernel *kernel)
{
    if (!kernel->program)
        kernel->program = decode_kernel(kernel);
    return kernel->program;
}

size_t sim_kernel_static_shared(SimKernel *kernel)
{
    return kernel_program(kernel)->static_shared;
}

bool sim_kernel_is_librarys(const SimKernel *kernel)
{
    const char *name = kernel->function->source_name;
    return g_str_has_prefix(name, "thrust::") || g_str_has_prefix(name, "cub::");
}

bool sim_kernel_may_wait(SimKernel *kernel)
{
    return kernel_program(kernel)->polls;
}

SimOrderFlags sim_kernel_order(const SimKernel *kernel)
{
    return kernel->program->order;
}

uint32_t sim_kernel_site_count(const SimKernel *kernel)
{
    return kernel_program((SimKernel *)kernel)->sites->len;
}

const SimSite *sim_kernel_site(const SimKernel *kernel, uint32_t index)
{
    return kernel_program((SimKernel *)kernel)->sites->pdata[index];
}
