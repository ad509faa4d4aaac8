/* The driver API's ways to load device code: modules, libraries, which are the same here, and the
 * linker. Of the compiler's options, only the logs mean anything. */
#include "ptx/fatbin.h"
#include "runtime/guest.h"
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

/* The "cubin" that linking gives is a bundle (guest.h). */
struct CUlinkState_st {
    char *bundle;
    size_t size;
    FILE *stream;
};

typedef struct {
    unsigned count;
    CUjit_option *names;
    void **values;
} Options;

#define GIVEN_OPTIONS ((Options){option_count, options, values})

static void **option_value(Options options, CUjit_option name)
{
    for (unsigned i = 0; i < options.count; i++)
        if (options.names[i] == name)
            return &options.values[i];
    return NULL;
}

/* The size says first how much room there is, and afterwards how much was filled. */
static void fill_log(Options options, CUjit_option buffer_name, CUjit_option size_name,
                     const char *text)
{
    void **buffer = option_value(options, buffer_name), **size = option_value(options, size_name);
    if (!buffer || !*buffer || !size || !*size)
        return;
    snprintf(*buffer, (unsigned)WORD(*size), "%s", text);
    *size = POINTER(strlen(*buffer));
}

static void fill_logs(Options options, const char *errors)
{
    fill_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    fill_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
}

/* The linker's options last as long as it does, so its sizes stay as they are. */
static void empty_logs(JIT_OPTIONS)
{
    for (unsigned i = 0; i < option_count; i++)
        if (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER)
            *(char *)values[i] = '\0';
}

static void unbundle(const char *bundle, const void *images[MAX_LINKED_IMAGES])
{
    const char *at = bundle + sizeof BUNDLE_MAGIC;
    for (uint64_t size, count = 0; memcpy(&size, at, sizeof size), size; at += sizeof size + size) {
        if (count == MAX_LINKED_IMAGES)
            stop_unsupported("room to link over 64 images");
        images[count++] = at + sizeof size;
    }
}

static int load_image(const char *api, void *module, const void *image, Options options)
{
    if (!image)
        return REFUSE_AS(api, REFUSE_NULL);
    const void *images[MAX_LINKED_IMAGES + 1] = {image};
    if (strncmp(image, BUNDLE_MAGIC, sizeof BUNDLE_MAGIC) == 0) {
        images[0] = NULL;
        unbundle(image, images);
    }
    char log[LOG_BYTES] = "";
    int error = load_module(api, module, images, log);
    fill_logs(options, error == CUDA_ERROR_INVALID_IMAGE ? "the image is not valid\n" : log);
    return error;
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

static int load_file(const char *api, void *module, const char *path, Options options)
{
    char *image = read_image(path);
    int error = image ? load_image(api, module, image, options) : REFUSE_AS(api, REFUSE_FILE);
    free(image);
    return error;
}

static int get_global(const char *api, CUdeviceptr *address, size_t *size, void *module,
                      const char *name)
{
    return name && (address || size)
               ? find_variable(api, WORD(module), name, (uint64_t *)address, size)
               : REFUSE_AS(api, REFUSE_NULL);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- Modules ---- */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return load_image(__func__, module, image, (Options){0});
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return load_image(__func__, module, image, (Options){0});
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, JIT_OPTIONS)
{
    return load_image(__func__, module, image, GIVEN_OPTIONS);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    return load_file(__func__, module, path, (Options){0});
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
    return load_image(__func__, library, image, GIVEN_OPTIONS);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, LIBRARY_OPTIONS)
{
    return load_file(__func__, library, path, GIVEN_OPTIONS);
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
    (*link)->stream = checked(open_memstream(&(*link)->bundle, &(*link)->size));
    fwrite(BUNDLE_MAGIC, 1, sizeof BUNDLE_MAGIC, (*link)->stream);
    return CUDA_SUCCESS;
}

static CUresult add_to_link(CUlinkState link, const void *image, size_t size)
{
    fwrite(&(uint64_t){size + 1}, sizeof(uint64_t), 1, link->stream);
    fwrite(image, 1, size, link->stream);
    fputc('\0', link->stream);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type UNUSED, void *data, size_t size,
                       const char *name UNUSED, JIT_OPTIONS)
{
    if (!link || !data)
        return REFUSE(REFUSE_NULL);
    empty_logs(option_count, options, values);
    return add_to_link(link, data, size);
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type UNUSED, const char *path, JIT_OPTIONS)
{
    if (!link)
        return REFUSE(REFUSE_NULL);
    empty_logs(option_count, options, values);
    char *image = read_image(path);
    if (!image)
        return REFUSE(REFUSE_FILE);
    add_to_link(link, image, fatbin_size(image) ? fatbin_size(image) : strlen(image));
    free(image);
    return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size)
{
    if (!link)
        return REFUSE(REFUSE_NULL);
    fwrite(&(uint64_t){0}, sizeof(uint64_t), 1, link->stream);
    fflush(link->stream);
    if (size)
        *size = link->size;
    return ANSWER(image, link->bundle);
}

CUresult cuLinkDestroy(CUlinkState link)
{
    if (link) {
        fclose(link->stream);
        free(link->bundle);
    }
    free(link);
    return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
