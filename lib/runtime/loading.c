/* The driver API's ways to load device code: modules, libraries, which are the same here, and the
 * linker. There is no compiler to take their options, and so its logs are empty. */
#include "ptx/fatbin.h"
#include "runtime/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JIT_OPTIONS unsigned option_count, CUjit_option *options, void **values
#define LIBRARY_OPTIONS                                                        \
    CUjit_option *options, void **values, unsigned option_count,               \
        CUlibraryOption *library_options UNUSED, void **library_values UNUSED, \
        unsigned library_option_count UNUSED

enum { MAX_LINKED_IMAGES = 64 };
static const char link_magic[] = "\177warpschool link";

/* The "cubin" that linking gives is this very thing. */
struct CUlinkState_st {
    char magic[sizeof link_magic];
    char *images[MAX_LINKED_IMAGES + 1];
    int count;
};

static void empty_logs(JIT_OPTIONS)
{
    for (unsigned i = 0; i < option_count; i++)
        if (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER)
            *(char *)values[i] = '\0';
}

static int load_image(const char *api, void *module, const void *image)
{
    if (!image)
        return REFUSE_AS(api, REFUSE_NULL);
    bool is_linked = strncmp(image, link_magic, sizeof link_magic) == 0;
    const void *alone[] = {image, NULL};
    return load_module(
        api, module,
        is_linked ? (const void *const *)((const struct CUlinkState_st *)image)->images : alone,
        false);
}

/* Untouched pages cost nothing, so the text ends in a NUL whatever its size. NULL if unreadable. */
static char *read_image(const char *path)
{
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *image = checked(calloc(MAX_PAYLOAD + 1, 1));
    size_t size = fread(image, 1, MAX_PAYLOAD, file);
    fclose(file);
    if (fatbin_size(image) > size)
        *image = '\0';
    return image;
}

static int load_file(const char *api, void *module, const char *path)
{
    char *image = read_image(path);
    int error = image ? load_image(api, module, image) : REFUSE_AS(api, REFUSE_FILE);
    free(image);
    return error;
}

static int get_global(const char *api, CUdeviceptr *address, size_t *size, void *module,
                      const char *name)
{
    return name ? find_variable(api, WORD(module), name, (uint64_t *)address, size)
                : REFUSE_AS(api, REFUSE_NULL);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- Modules ---- */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return load_image(__func__, module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return load_image(__func__, module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, JIT_OPTIONS)
{
    empty_logs(option_count, options, values);
    return load_image(__func__, module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    return load_file(__func__, module, path);
}

CUresult cuModuleUnload(CUmodule module)
{
    return forward(CALL(REQUEST_UNLOAD, .handle = WORD(module)));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    return name_kernel(__func__, (void **)function, WORD(module), name);
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    return get_global(__func__, address, size, module, name);
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    return ANSWER(mode, CU_MODULE_LAZY_LOADING);
}

/* ---- Libraries ---- */

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, LIBRARY_OPTIONS)
{
    empty_logs(option_count, options, values);
    return load_image(__func__, library, image);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, LIBRARY_OPTIONS)
{
    empty_logs(option_count, options, values);
    return load_file(__func__, library, path);
}

CUresult cuLibraryUnload(CUlibrary library)
{
    return forward(CALL(REQUEST_UNLOAD, .handle = WORD(library)));
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    return name_kernel(__func__, (void **)kernel, WORD(library), name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    return get_global(__func__, address, size, library, name);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    return ANSWER(module, (CUmodule)library);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    return ANSWER(function, (CUfunction)kernel);
}

/* ---- The linker ---- */

CUresult cuLinkCreate(JIT_OPTIONS, CUlinkState *link)
{
    if (!link)
        return REFUSE(REFUSE_NULL);
    empty_logs(option_count, options, values);
    *link = checked(calloc(1, sizeof **link));
    memcpy((*link)->magic, link_magic, sizeof link_magic);
    return CUDA_SUCCESS;
}

static CUresult add_to_link(CUlinkState link, char *image)
{
    if (link->count == MAX_LINKED_IMAGES)
        stop_unsupported("room to link over 64 images");
    link->images[link->count++] = image;
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type UNUSED, void *data, size_t size,
                       const char *name UNUSED, JIT_OPTIONS)
{
    if (!link || !data)
        return REFUSE(REFUSE_NULL);
    empty_logs(option_count, options, values);
    return add_to_link(link, memcpy(checked(calloc(size + 1, 1)), data, size));
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type UNUSED, const char *path, JIT_OPTIONS)
{
    if (!link)
        return REFUSE(REFUSE_NULL);
    empty_logs(option_count, options, values);
    char *image = read_image(path);
    return image ? add_to_link(link, image) : (CUresult)REFUSE(REFUSE_FILE);
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size)
{
    if (size)
        *size = sizeof *link;
    return link ? ANSWER(image, link) : REFUSE(REFUSE_NULL);
}

CUresult cuLinkDestroy(CUlinkState link)
{
    for (int i = 0; link && i < link->count; i++)
        free(link->images[i]);
    free(link);
    return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
