/* Finds, among the texts built with -G, the ones that came from the same files as a module. */
#include "sim/dry_run/dry_run.h"

#include <string.h>

static const char *file_of(const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        for (const PtxLocation *at = function->instructions[i].location; at; at = at->inlined_at)
            if (!at->inlined_at)
                return at->file;
    return NULL;
}

static bool is_offered(const PtxFunction *function)
{
    return function->is_defined && (function->is_kernel || function->is_visible);
}

static bool mentions_all(const char *text, const PtxModule *part)
{
    bool any = false;
    for (uint32_t i = 0; i < part->function_count; i++) {
        if (is_offered(part->functions[i]) && !strstr(text, part->functions[i]->name))
            return false;
        any |= is_offered(part->functions[i]);
    }
    for (uint32_t i = 0; !any && i < part->variable_count; i++)
        any = !part->variables[i]->is_extern && strstr(text, part->variables[i]->name);
    return any;
}

/* Static functions of different files may have one name, and so may those of PTX that the program
 * loads itself. */
static bool defines_all(const PtxModule *candidate, const PtxModule *part)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < candidate->function_count; i++)
        if (candidate->functions[i]->is_defined)
            g_hash_table_insert(files, (char *)candidate->functions[i]->name,
                                (char *)file_of(candidate->functions[i]));
    for (uint32_t i = 0; i < part->function_count; i++) {
        const PtxFunction *function = part->functions[i];
        void *file = NULL;
        if (is_offered(function) &&
            (!g_hash_table_lookup_extended(files, function->name, NULL, &file) ||
             (file != file_of(function) && function->instruction_count > 1)))
            return false;
    }
    return candidate->target == part->target;
}

static PtxModule *part_as_written(const SimOptions *options, const PtxModule *part)
{
    for (const char *const *text = options->debug_ptx; *text; text++) {
        PtxModule *candidate = mentions_all(*text, part)
                                   ? ptx_parse(*text, strlen(*text), options->library_dirs, NULL)
                                   : NULL;
        if (candidate && defines_all(candidate, part))
            return candidate;
        g_clear_pointer(&candidate, ptx_module_free);
    }
    return NULL;
}

/* A part that is missing only stops a dry run that needs it. */
static SimModule *load_as_written(SimModule *module)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < module->parts->len; i++) {
        PtxModule *part = part_as_written(&module->sim->options, module->parts->pdata[i]);
        if (part)
            g_ptr_array_add(parts, part);
    }
    return parts->len ? module_load(module->sim, (PtxModule **)parts->pdata, parts->len, module)
                      : NULL;
}

static bool has_programmers_code(SimKernel *kernel)
{
    for (uint32_t i = 0; i < sim_kernel_site_count(kernel); i++)
        if (!(sim_kernel_site(kernel, i)->flags & SITE_LIBRARY))
            return true;
    return false;
}

static size_t param_end(const SimKernel *kernel)
{
    return sim_kernel_param_offset(kernel, kernel->function->param_count);
}

SimKernel *kernel_as_written(SimKernel *kernel)
{
    SimModule *module = kernel->module;
    if (kernel->ptx->is_debug || !has_programmers_code(kernel))
        return NULL;
    if (!module->has_sought_as_written)
        module->as_written = load_as_written(module);
    module->has_sought_as_written = true;
    SimKernel *found =
        module->as_written ? sim_find_kernel(module->as_written, kernel->function->name) : NULL;
    return found && param_end(found) == param_end(kernel) ? found : NULL;
}
