/* Device code, and what nvcc's start-up code registers of it. A kernel or a variable is known by a
 * key, its address on the host, and looked up by name when first used. */
#include "ptx/fatbin.h"
#include "runtime/standin.h"

#include <fatbinary_section.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    struct Entry *next;
    const void *key;
    uint64_t module;
    const char *name;
    KernelEntry *kernel;
} Entry;

static Entry *_Atomic kernels, *_Atomic variables, *_Atomic binaries;

void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static Entry *add_entry(Entry *_Atomic *list, const void *key, uint64_t module, const char *name)
{
    Entry *entry = checked(malloc(sizeof *entry));
    standin_lock();
    *entry = (Entry){*list, key ? key : entry, module, name, NULL};
    *list = entry;
    standin_unlock();
    return entry;
}

static Entry *find_entry(Entry *list, const void *key)
{
    while (list && list->key != key)
        list = list->next;
    return list;
}

static Forwarded lookup(const char *api, RequestKind kind, uint64_t module, const char *name)
{
    return (Forwarded){.name = api,
                       .kind = kind,
                       .arguments.handle = module,
                       .payload = name,
                       .payload_size = strlen(name)};
}

static int ask_for_kernel(const char *api, uint64_t module, const char *name, KernelEntry **found)
{
    size_t capacity = MAX_PARAM_BYTES * sizeof(Parameter);
    KernelEntry *kernel = checked(malloc(sizeof *kernel + capacity));
    Forwarded call = lookup(api, REQUEST_FIND_KERNEL, module, name);
    call.answer = kernel->parameters;
    call.answer_capacity = capacity;
    int error = forward(&call);
    if (error) {
        free(kernel);
        return error;
    }
    kernel->staged = NULL;
    kernel->carveout = cudaSharedmemCarveoutDefault;
    kernel->handle = call.results[0];
    kernel->constant_bytes = call.results[1];
    kernel->parameter_count = (uint32_t)(call.answer_size / sizeof(Parameter));
    *found = checked(realloc(kernel, sizeof *kernel + call.answer_size));
    return 0;
}

int find_kernel(const char *api, const void *key, KernelEntry **kernel)
{
    Entry *entry = find_entry(kernels, key);
    if (!entry)
        return REFUSE_AS(api, key || names_driver_call(api) ? REFUSE_KERNEL : REFUSE_NO_KERNEL);
    standin_lock();
    int error = entry->kernel ? 0 : ask_for_kernel(api, entry->module, entry->name, &entry->kernel);
    *kernel = entry->kernel;
    standin_unlock();
    return error;
}

const void *kernel_key(uint64_t handle)
{
    const Entry *entry = kernels;
    while (entry && (!entry->kernel || entry->kernel->handle != handle))
        entry = entry->next;
    return entry ? entry->key : NULL;
}

int find_variable(const char *api, uint64_t module, const char *name, uint64_t *address,
                  size_t *size)
{
    Forwarded call = lookup(api, REQUEST_FIND_VARIABLE, module, name);
    int error = forward(&call);
    if (!error && address)
        *address = call.results[0];
    if (!error && size)
        *size = call.results[1];
    return error;
}

int find_symbol(const char *api, const void *symbol, uint64_t *address, size_t *size)
{
    const Entry *entry = find_entry(variables, symbol);
    if (!entry)
        return REFUSE_AS(api, REFUSE_SYMBOL);
    return find_variable(api, entry->module, entry->name, address, size);
}

int load_module(const char *api, void *module, const void *const *images, char log[LOG_BYTES])
{
    Forwarded *call = CALL_AS(api, REQUEST_LOAD, .module = {.is_built_in = !log});
    call->answer = log;
    call->answer_capacity = log ? LOG_BYTES - 1 : 0;
    char *payload = NULL;
    FILE *stream = checked(open_memstream(&payload, &call->payload_size));
    for (; *images; images++) {
        uint64_t size = fatbin_size(*images) ? fatbin_size(*images) : strlen(*images);
        fwrite(&size, sizeof size, 1, stream);
        fwrite(*images, 1, size, stream);
    }
    fclose(stream);
    call->payload = payload;
    int error = forward_for(module, call);
    free(payload);
    return error;
}

/* ---- Called by the code that nvcc generates ---- */

EXPORT void **__cudaRegisterFatBinary(const __fatBinC_Wrapper_t *wrapper);
EXPORT void __cudaRegisterFatBinaryEnd(void **module);
EXPORT void __cudaUnregisterFatBinary(void **module);
EXPORT char __cudaInitModule(void **module);
/* These have further parameters, of no use here. */
EXPORT void __cudaRegisterFunction(void **module, const void *key, char *shadow, const char *name);
EXPORT void __cudaRegisterVar(void **module, const void *key, char *shadow, const char *name,
                              int is_extern, size_t size);
EXPORT void __cudaRegisterManagedVar(void **module, void **pointer, char *shadow, const char *name);

/* Under -rdc the linked binary is machine code; the PTX is in the parts that it was made from. */
static void **load_built_in(const __fatBinC_Wrapper_t *wrapper)
{
    const void *whole[] = {wrapper->data, NULL};
    bool is_linked = wrapper->version == FATBINC_LINK_VERSION;
    void **module = NULL;
    load_module("__cudaRegisterFatBinary", &module,
                is_linked ? wrapper->filename_or_fatbins : whole, NULL);
    return module;
}

void **__cudaRegisterFatBinary(const __fatBinC_Wrapper_t *wrapper)
{
    find_program(wrapper);
    void **module = load_built_in(wrapper);
    add_entry(&binaries, wrapper, WORD(module), NULL);
    return module;
}

static void load_oldest_first(const Entry *binary)
{
    if (binary) {
        load_oldest_first(binary->next);
        load_built_in(binary->key);
    }
}

void modules_load_again(void)
{
    load_oldest_first(binaries);
}

void __cudaRegisterFatBinaryEnd(void **module UNUSED)
{
}

void __cudaUnregisterFatBinary(void **module UNUSED)
{
}

char __cudaInitModule(void **module UNUSED)
{
    return true;
}

void __cudaRegisterFunction(void **module, const void *key, char *shadow UNUSED, const char *name)
{
    add_entry(&kernels, key, WORD(module), name);
}

void __cudaRegisterVar(void **module, const void *key, char *shadow UNUSED, const char *name,
                       int is_extern, size_t size)
{
    if (!is_extern)
        shadows_add(key, size);
    add_entry(&variables, key, WORD(module), name);
}

void __cudaRegisterManagedVar(void **module, void **pointer, char *shadow UNUSED, const char *name)
{
    uint64_t address = 0;
    find_variable(__func__, WORD(module), name, &address, NULL);
    *pointer = POINTER(address);
    add_entry(&variables, *pointer, WORD(module), name);
}

/* ---- The API ---- */

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
{
    return devPtr ? find_symbol(__func__, symbol, (uint64_t *)devPtr, NULL) : REFUSE(REFUSE_NULL);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    return size ? find_symbol(__func__, symbol, NULL, size) : REFUSE(REFUSE_NULL);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr)
{
    if (!find_entry(kernels, symbolPtr))
        return REFUSE(REFUSE_KERNEL);
    return ANSWER(functionPtr, (cudaFunction_t)symbolPtr);
}

int name_kernel(const char *api, void **key, uint64_t module, const char *name)
{
    if (!key || !name)
        return REFUSE_AS(api, REFUSE_NULL);
    KernelEntry *kernel;
    int error = ask_for_kernel(api, module, name, &kernel);
    if (error)
        return error;
    Entry *entry = kernels;
    while (entry && (entry->name || !entry->kernel || entry->kernel->handle != kernel->handle))
        entry = entry->next;
    if (entry) {
        free(kernel);
    } else {
        entry = add_entry(&kernels, NULL, module, NULL);
        entry->kernel = kernel;
    }
    *key = entry;
    return 0;
}
