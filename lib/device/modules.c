/* Modules: from images to the simulator, and finding kernels and variables in them by name. A
 * module that cannot be read stops the program only when something in it is needed. */
#include "device/allocation.h"
#include "device/assembler.h"
#include "device/errors.h"
#include "device/kernel.h"
#include "device/peers.h"
#include "gpu/occupancy.h"
#include "ptx/fatbin.h"
#include "ptx/ptxas.h"

#include <elf.h>
#include <string.h>

static const char machine_code[] = "a way to run machine code, and this module has no PTX";

typedef struct {
    SimObject *object;
    uint8_t *bytes; /* or NULL for zeros */
} Initial;

typedef struct Module {
    Handle handle;
    SimModule *sim;
    char *trouble; /* what the simulator lacks to load all of it, or NULL */
    bool is_built_in;
    uint64_t context;    /* as its kernels' */
    GArray *initials;    /* of Initial, for a reset */
    GHashTable *kernels; /* SimKernel -> Kernel */
    GPtrArray *texts;    /* of its parts, if there are other GPUs */
    struct Module *copies[MAX_GPUS];
} Module;

static void module_clear(void *data)
{
    Module *module = data;
    for (guint i = 0; i < module->initials->len; i++)
        g_free(g_array_index(module->initials, Initial, i).bytes);
    g_array_unref(module->initials);
    g_hash_table_unref(module->kernels);
    g_ptr_array_unref(module->texts);
    g_free(module->trouble);
}

static Module *module_new(const GpuContext *context, SourceLine at)
{
    Module *module = handle_new(context->client, HANDLE_MODULE, sizeof *module, module_clear, at);
    module->handle.gpu = context->ordinal;
    module->context = ANY_CONTEXT;
    module->copies[context->ordinal] = module;
    module->texts = g_ptr_array_new_with_free_func(g_free);
    module->initials = g_array_new(false, false, sizeof(Initial));
    module->kernels = g_hash_table_new(NULL, NULL);
    return module;
}

static void note_trouble(Module *module, const char *what, const GError *error)
{
    if (!module->trouble)
        module->trouble = g_strconcat(what, error ? ": " : NULL, error ? error->message : "", NULL);
}

static cudaError_t stop_for_trouble(const Call *call, const char *trouble)
{
    if (!g_str_equal(trouble, machine_code))
        return stop_unsupported(call, "%s", trouble);
    return stop_unsupported_but(call,
                                "build it again from clean under `warpschool exec`, or with "
                                "-gencode arch=compute_XX,code=compute_XX for this GPU or an older",
                                "%s", trouble);
}

static void add_text(const Device *device, Module *module, GPtrArray *parts, const char *text,
                     size_t length)
{
    g_autoptr(GError) error = NULL;
    PtxModule *part = ptx_parse(text, length, device->options.library_dirs, &error);
    if (part && device->options.gpu_count > 1)
        g_ptr_array_add(module->texts, g_strndup(text, length));
    if (part)
        g_ptr_array_add(parts, part);
    else
        note_trouble(module, "a way to read this PTX", error);
}

/* False if it is no image at all. */
static bool add_image(const Device *device, Module *module, GPtrArray *parts, const char *image,
                      size_t size)
{
    if (size >= SELFMAG && memcmp(image, ELFMAG, SELFMAG) == 0) {
        note_trouble(module, machine_code, NULL);
        return true;
    }
    if (size < FATBIN_HEADER_SIZE || !fatbin_size(image)) {
        if (!memmem(image, size, ".version", strlen(".version")))
            return false;
        add_text(device, module, parts, image, size);
        return true;
    }
    g_autoptr(GPtrArray) entries = fatbin_read_ptx(image, size, NULL);
    const FatbinPtx *ptx =
        entries ? fatbin_choose_ptx(entries, sim_gpu(device->sim)->capability) : NULL;
    if (ptx)
        add_text(device, module, parts, ptx->text, ptx->length);
    else
        note_trouble(module, machine_code, NULL);
    return entries;
}

static void adopt_variable(Client *client, Module *module, const PtxVariable *variable)
{
    SimObject *object = variable->is_extern ? NULL : sim_find_variable(module->sim, variable->name);
    if (!object || !object->bytes)
        return;
    Allocation *allocation = allocation_of(client->device, object);
    if (variable->is_managed && allocation->view)
        return;
    bool is_zero = !variable->initial && !variable->relocation_count;
    Initial initial = {object, is_zero ? NULL : g_memdup2(object->bytes, object->size)};
    g_array_append_val(module->initials, initial);

    if (!variable->is_managed) {
        allocation->home = gpu_context_at(client, module->handle.gpu);
        peers_place(allocation->home, object);
        return;
    }
    void *backing = allocation_share(client, allocation, object->size, ALLOCATOR_MANAGED);
    if (!backing) {
        note_trouble(module, "the memory for this program's __managed__ variables", NULL);
        return;
    }
    sim_rebind(client->device->sim, object, backing);
    allocation_send(allocation);
}

/* first is the module that this is a copy of, or NULL. */
static void link_parts(Client *client, Module *module, GPtrArray *parts, const Module *first)
{
    if (parts->len == 0)
        return;
    PtxModule *const *list = (PtxModule **)parts->pdata;
    module->sim = first ? sim_load_again(first->sim, list, parts->len)
                        : sim_load(client->device->sim, list, parts->len);
    if (!module->sim)
        note_trouble(module, "the memory for this program's variables", NULL);
    for (guint i = 0; module->sim && i < parts->len; i++) {
        const PtxModule *part = parts->pdata[i];
        for (uint32_t v = 0; v < part->variable_count; v++)
            adopt_variable(client, module, part->variables[v]);
    }
    g_ptr_array_set_size(parts, 0);
}

static void load_substitutes(Client *client)
{
    Device *device = client->device;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    device->substitutes = g_ptr_array_new();
    Module *module = NULL;
    for (const char *const *text = device->options.substitute_ptx; *text; text++) {
        if (!module)
            g_ptr_array_add(device->substitutes,
                            module = module_new(gpu_context_at(client, 0), (SourceLine){0}));
        add_text(device, module, parts, *text, strlen(*text));
        if (!device->options.link_substitutes || !text[1])
            link_parts(client, g_steal_pointer(&module), parts, NULL);
    }
}

/* Parts that are to be linked mean nothing alone. */
static cudaError_t check_lone_image(Call *call)
{
    uint64_t size = 0;
    memcpy(&size, call->payload, MIN(call->payload_size, sizeof size));
    return call->payload_size >= sizeof size && size == call->payload_size - sizeof size
               ? assembler_check(call, (const char *)call->payload + sizeof size, size)
               : cudaSuccess;
}

cudaError_t serve_load(Call *call)
{
    Device *device = call->device;
    Module *module = module_new(call->context, call->at);
    module->is_built_in = call->arguments->module.is_built_in;
    if (g_str_has_prefix(call->name, "cuModule"))
        module->context = call->request.context;
    call->results[0] = module->handle.value;
    if (module->is_built_in && device->options.substitute_ptx) {
        if (!device->substitutes)
            load_substitutes(call->client);
        return cudaSuccess;
    }

    uint64_t size;
    cudaError_t error = module->is_built_in ? cudaSuccess : check_lone_image(call);
    if (error)
        return error;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    bool is_valid = true;
    for (size_t at = 0; is_valid && call->payload_size - at >= sizeof size; at += size) {
        memcpy(&size, call->payload + at, sizeof size);
        at += sizeof size;
        is_valid = size <= call->payload_size - at &&
                   add_image(device, module, parts, (const char *)call->payload + at, size);
    }
    link_parts(call->client, module, parts, NULL);
    if (!is_valid)
        return misuse(call, cudaErrorInvalidKernelImage,
                      "pass the contents of a .ptx or .fatbin file; PTX must end in a NUL",
                      "the image is neither PTX nor a whole fat binary");
    if (!module->is_built_in && module->trouble)
        return stop_for_trouble(call, module->trouble);
    return cudaSuccess;
}

cudaError_t serve_unload(Call *call)
{
    Module *module = handle_find(call, call->arguments->handle, HANDLE_MODULE);
    if (!module)
        return BAD_HANDLE;
    handle_destroy(module, call->at);
    return call_wait(call, &call->context->all_work, NULL);
}

void modules_reset(const GpuContext *context)
{
    const Client *client = context->client;
    Device *device = client->device;
    for (guint i = 0; i < client->handles->len; i++) {
        Module *module = client->handles->pdata[i];
        if (module->handle.kind != HANDLE_MODULE || module->handle.gpu != context->ordinal)
            continue;
        for (guint v = 0; v < module->initials->len; v++) {
            Initial initial = g_array_index(module->initials, Initial, v);
            if (initial.bytes)
                sim_write(device->sim, initial.object, 0, initial.bytes, initial.object->size);
            else
                sim_fill(device->sim, initial.object, 0, 0, initial.object->size);
        }
    }
}

/* NULL if the device has stopped. */
static Module *module_on_current_gpu(const Call *call, Module *module)
{
    Module **copy = &module->copies[call->context->ordinal];
    if (!*copy) {
        g_autoptr(GPtrArray) parts = g_ptr_array_new();
        *copy = module_new(call->context, module->handle.made_at);
        for (guint i = 0; i < module->texts->len; i++)
            add_text(call->device, *copy, parts, module->texts->pdata[i],
                     strlen(module->texts->pdata[i]));
        link_parts(call->client, *copy, parts, module);
    }
    if (!(*copy)->sim)
        stop_for_trouble(call, (*copy)->trouble);
    return (*copy)->sim ? *copy : NULL;
}

/* Looks for the call's name, and says which module has it. */
static cudaError_t search(const Call *call, Module **owner, SimKernel **kernel,
                          SimObject **variable)
{
    Module *named = handle_find(call, call->arguments->handle, HANDLE_MODULE);
    if (!named)
        return BAD_HANDLE;
    const char *name = (const char *)call->payload, *trouble = NULL;
    const GPtrArray *substitutes = named->is_built_in ? call->device->substitutes : NULL;
    for (guint i = 0; i < (substitutes ? substitutes->len : 1); i++) {
        Module *module = *owner = substitutes ? substitutes->pdata[i] : named;
        if (module->sim && (kernel ? !!(*kernel = sim_find_kernel(module->sim, name))
                                   : !!(*variable = sim_find_variable(module->sim, name))))
            return cudaSuccess;
        trouble = trouble ? trouble : module->trouble;
    }
    if (trouble)
        return stop_for_trouble(call, trouble);
    g_autofree char *shown = g_strescape(name, NULL);
    return decline(call, PROBE_LOOKUP, cudaErrorSymbolNotFound,
                   "C++ mangles names: declare it extern \"C\", or use the name in the PTX",
                   "the module has no %s named '%.200s'", kernel ? "kernel" : "variable", shown);
}

static uint32_t registers_of(const Device *device, const PtxFunction *function)
{
    GHashTable *usages = device->options.ptxas_usage;
    const PtxasUsage *usage = usages ? g_hash_table_lookup(usages, function->name) : NULL;
    return usage && usage->registers ? usage->registers : ASSUMED_REGISTERS;
}

static Kernel *kernel_for(const Call *call, Module *module, SimKernel *found)
{
    Kernel *kernel = g_hash_table_lookup(module->kernels, found);
    if (!kernel) {
        kernel = handle_new(call->client, HANDLE_KERNEL, sizeof *kernel, NULL, call->at);
        kernel->module = &module->handle;
        kernel->context = module->context;
        kernel->sim = found;
        kernel->registers = registers_of(call->device, sim_kernel_function(found));
        kernel->dynamic_limit =
            GPU_SHARED_PER_BLOCK - MIN(sim_kernel_static_shared(found), GPU_SHARED_PER_BLOCK);
        g_hash_table_insert(module->kernels, found, kernel);
    }
    return kernel;
}

Kernel *kernel_on_current_gpu(const Call *call, Kernel *kernel)
{
    if (kernel->module->gpu == call->context->ordinal)
        return kernel;
    Module *copy = module_on_current_gpu(call, (Module *)kernel->module);
    const char *name = sim_kernel_function(kernel->sim)->name;
    return copy ? kernel_for(call, copy, sim_find_kernel(copy->sim, name)) : NULL;
}

Kernel *kernel_beside(const Call *call, const Kernel *known, SimKernel *wanted)
{
    return kernel_for(call, (Module *)known->module, wanted);
}

static size_t constant_bytes(const PtxModule *part)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < part->variable_count; i++)
        bytes += part->variables[i]->space == PTX_CONST ? part->variables[i]->size : 0;
    return bytes;
}

cudaError_t serve_find_kernel(Call *call)
{
    Module *module;
    SimKernel *found;
    cudaError_t error = search(call, &module, &found, NULL);
    if (error)
        return error;
    const PtxFunction *function = sim_kernel_function(found);
    if (sim_kernel_param_offset(found, function->param_count) > MAX_PARAM_BYTES)
        return stop_unsupported(call, "room for over %d bytes of parameters", MAX_PARAM_BYTES);

    const Kernel *kernel = kernel_for(call, module, found);
    call->results[0] = kernel->handle.value;
    call->results[1] = constant_bytes(sim_kernel_ptx(found));
    call->answer = g_byte_array_new();
    for (uint32_t i = 0; i < function->param_count; i++) {
        Parameter parameter = {(uint32_t)sim_kernel_param_offset(found, i),
                               (uint32_t)function->params[i]->size};
        g_byte_array_append(call->answer, (const guint8 *)&parameter, sizeof parameter);
    }
    return cudaSuccess;
}

cudaError_t serve_find_variable(Call *call)
{
    Module *module;
    SimObject *object;
    cudaError_t error = search(call, &module, NULL, &object);
    if (error)
        return error;
    if (!(module = module_on_current_gpu(call, module)))
        return cudaErrorNotSupported;
    object = sim_find_variable(module->sim, (const char *)call->payload);
    call->results[0] = object->address;
    call->results[1] = object->size;
    return cudaSuccess;
}

static bool operand_names(const Module *module, const PtxOperand *operand,
                          const SimObject *variable)
{
    for (uint32_t i = 0; i < operand->item_count; i++)
        if (operand_names(module, &operand->items[i], variable))
            return true;
    return operand->kind == PTX_VARIABLE && operand->variable->space == variable->space &&
           sim_find_variable(module->sim, operand->variable->name) == variable;
}

bool kernel_names(const Kernel *kernel, const SimObject *variable)
{
    for (uint32_t i = 0; i < sim_kernel_site_count(kernel->sim); i++) {
        const PtxInstruction *instruction = sim_kernel_site(kernel->sim, i)->instruction;
        for (uint32_t o = 0; o < instruction->operand_count; o++)
            if (operand_names((const Module *)kernel->module, &instruction->operands[o], variable))
                return true;
    }
    return false;
}
