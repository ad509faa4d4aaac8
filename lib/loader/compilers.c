/* NVRTC and nvJitLink, the compilers that programs call at run time, are made to stop at PTX:
 * whoever asks them for a cubin gets something that the stand-in can load. A small toolkit has
 * neither's header, so the few types are spelled out. Every function returns 0 for success. */
#include "loader/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_LTOIR = 3, INPUT_LIBRARY = 6 }; /* of nvJitLinkInputType */
enum { NO_SUCH_FILE = 3 };                   /* NVJITLINK_ERROR_INVALID_INPUT */

static struct link_map *nvrtc, *jit_link;
static char jit_link_version[16]; /* "_13_0" if its functions are called by such names */

static struct {
    int (*compile)(void *program, int count, const char **options);
    int (*create)(void **handle, uint32_t count, const char **options);
    int (*add_data)(void *handle, int type, const void *data, size_t size, const char *name);
    int (*complete)(void *handle);
    int (*destroy)(void **handle);
} real;

static const char **with_options(const char **options, size_t count, const char *one,
                                 const char *other)
{
    const char **all = checked(calloc(count + 2, sizeof *all));
    if (count)
        memcpy(all, options, count * sizeof *all);
    all[count] = one;
    all[count + 1] = other;
    return all;
}

static bool has_option(const char **options, size_t count, const char *option)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(options[i], option) == 0)
            return true;
    return false;
}

/* Both libraries give a size with one function, and the bytes with another. */
static int fetch(void *address, void *handle, void *out)
{
    int (*function)(void *, void *);
    *(void **)&function = checked(address);
    return function(handle, out);
}

/* A library that was linked in, and not opened, has to be opened before dlsym can search it. */
static void *function_in(const struct link_map *library, const char *name)
{
    void *handle = checked(dlmopen(LM_ID_BASE, library->l_name, RTLD_LAZY | RTLD_NOLOAD));
    return dlsym(handle, name);
}

static void *jit_link_function(const char *what)
{
    char *name = format("%snvJitLink%s%s", *jit_link_version ? "__" : "", what, jit_link_version);
    void *address = function_in(jit_link, name);
    free(name);
    return address;
}

/* ---- NVRTC ---- */

static int compile(void *program, int count, const char **options)
{
    static const char *const enough[] = {"-lineinfo", "--generate-line-info", "-G",
                                         "--device-debug"};
    for (size_t i = 0; i < COUNT(enough); i++)
        if (count < 0 || has_option(options, (size_t)count, enough[i]))
            return real.compile(program, count, options);
    const char **all = with_options(options, (size_t)count, "-lineinfo", NULL);
    int result = real.compile(program, count + 1, all);
    free(all);
    return result;
}

static int get_cubin_size(void *program, size_t *size)
{
    return fetch(function_in(nvrtc, "nvrtcGetPTXSize"), program, size);
}

static int get_cubin(void *program, char *cubin)
{
    return fetch(function_in(nvrtc, "nvrtcGetPTX"), program, cubin);
}

/* ---- nvJitLink: it optimises LTO-IR into PTX, and the simulator links that with the rest ---- */

typedef struct Link {
    struct Link *next;
    void *handle;
    bool has_ltoir;
    char *bundle; /* as in runtime/guest.h */
    size_t size;
} Link;

static Link *links;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static Link *link_of(void *handle)
{
    pthread_mutex_lock(&mutex);
    Link *link = links;
    while (link && link->handle != handle)
        link = link->next;
    if (!link) {
        link = checked(malloc(sizeof *link));
        *link = (Link){links, handle, false, NULL, 0};
        links = link;
    }
    pthread_mutex_unlock(&mutex);
    return link;
}

static void append(Link *link, const void *bytes, size_t size)
{
    link->bundle = checked(realloc(link->bundle, link->size + size));
    memcpy(link->bundle + link->size, bytes, size);
    link->size += size;
}

static void add_part(Link *link, const void *data, size_t size)
{
    append(link, &(uint64_t){size + 1}, sizeof(uint64_t));
    append(link, data, size);
    append(link, "", 1);
}

static int create(void **handle, uint32_t count, const char **options)
{
    bool needs_ptx = has_option(options, count, "-lto") && !has_option(options, count, "-ptx");
    const char **all = with_options(options, count, "-lineinfo", "-ptx");
    int result = real.create(handle, count + 1 + needs_ptx, all);
    free(all);
    if (result == 0)
        append(link_of(*handle), BUNDLE_MAGIC, sizeof BUNDLE_MAGIC);
    return result;
}

/* The one library that is linked in practice is cudadevrt. */
static int add_data(void *handle, int type, const void *data, size_t size, const char *name)
{
    Link *link = link_of(handle);
    if (type == INPUT_LTOIR) {
        link->has_ltoir = true;
        jit_link_function("AddData"); /* binds it, for a program that adds only files */
        return real.add_data(handle, type, data, size, name);
    }
    if (type == INPUT_LIBRARY)
        add_part(link, device_runtime_ptx, strlen(device_runtime_ptx));
    else
        add_part(link, data, size);
    return 0;
}

static int add_file(void *handle, int type, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NO_SUCH_FILE;
    Link contents = {0};
    char buffer[BUFSIZ];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        append(&contents, buffer, size);
    fclose(file);
    int result =
        contents.size ? add_data(handle, type, contents.bundle, contents.size, path) : NO_SUCH_FILE;
    free(contents.bundle);
    return result;
}

static int add_optimised(Link *link)
{
    size_t size = 0;
    int result = real.complete(link->handle);
    if (result == 0)
        result = fetch(jit_link_function("GetLinkedPtxSize"), link->handle, &size);
    char *ptx = checked(calloc(size + 1, 1));
    if (result == 0)
        result = fetch(jit_link_function("GetLinkedPtx"), link->handle, ptx);
    add_part(link, ptx, size);
    free(ptx);
    return result;
}

static int complete(void *handle)
{
    Link *link = link_of(handle);
    int result = link->has_ltoir ? add_optimised(link) : 0;
    append(link, &(uint64_t){0}, sizeof(uint64_t));
    return result;
}

static int get_linked_size(void *handle, size_t *size)
{
    *size = link_of(handle)->size;
    return 0;
}

static int get_linked(void *handle, void *cubin)
{
    const Link *link = link_of(handle);
    memcpy(cubin, link->bundle, link->size);
    return 0;
}

static int destroy(void **handle)
{
    if (handle && *handle) {
        Link *link = link_of(*handle);
        free(link->bundle);
        *link = (Link){.next = link->next, .handle = link->handle};
    }
    return real.destroy(handle);
}

/* ---- Binding ---- */

bool is_compiler_library(const char *file_name)
{
    return starts_with(file_name, "libnvrtc.") || starts_with(file_name, "libnvJitLink.");
}

uintptr_t compilers_bind(struct link_map *library, const char *name, uintptr_t address)
{
    const struct {
        const char *name;
        uintptr_t replacement;
        void *original; /* where to keep it, if it is needed */
    } functions[] = {
        {"nvrtcCompileProgram", (uintptr_t)compile, &real.compile},
        {"nvrtcGetCUBINSize", (uintptr_t)get_cubin_size, NULL},
        {"nvrtcGetCUBIN", (uintptr_t)get_cubin, NULL},
        {"nvJitLinkCreate", (uintptr_t)create, &real.create},
        {"nvJitLinkAddData", (uintptr_t)add_data, &real.add_data},
        {"nvJitLinkAddFile", (uintptr_t)add_file, NULL},
        {"nvJitLinkComplete", (uintptr_t)complete, &real.complete},
        {"nvJitLinkGetLinkedCubinSize", (uintptr_t)get_linked_size, NULL},
        {"nvJitLinkGetLinkedCubin", (uintptr_t)get_linked, NULL},
        {"nvJitLinkDestroy", (uintptr_t)destroy, &real.destroy},
    };
    name += strspn(name, "_");
    size_t length = strcspn(name, "_");
    for (size_t i = 0; i < COUNT(functions); i++) {
        if (strlen(functions[i].name) != length || !starts_with(name, functions[i].name))
            continue;
        if (starts_with(name, "nvrtc")) {
            nvrtc = library;
        } else {
            jit_link = library;
            snprintf(jit_link_version, sizeof jit_link_version, "%s", name + length);
        }
        if (functions[i].original)
            memcpy(functions[i].original, &address, sizeof address);
        return functions[i].replacement;
    }
    return address;
}
