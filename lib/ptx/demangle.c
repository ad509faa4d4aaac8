/* The names that the programmer wrote, from the mangled ones in PTX. */
#include "ptx/parser.h"

#include <libiberty/demangle.h>

/* A short mangled name can stand for an enormous one, so the demangler is stopped here. */
enum { MAX_NAME_LENGTH = 2000 };

typedef struct {
    char text[MAX_NAME_LENGTH + 1];
    size_t length;
    jmp_buf when_full;
} Name;

static void append(const char *text, size_t length, void *data)
{
    Name *name = data;
    size_t taken = MIN(length, MAX_NAME_LENGTH - name->length);
    memcpy(name->text + name->length, text, taken);
    name->length += taken;
    name->text[name->length] = '\0';
    if (taken < length)
        longjmp(name->when_full, 1); /* the callback interface allocates nothing */
}

static bool demangle(const char *mangled, Name *name)
{
    name->length = 0;
    if (setjmp(name->when_full))
        return false;
    return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, append, name) && name->length;
}

/* Under -rdc, a static name becomes __nv_static_N_, N characters for its file, _ and the name. */
static const char *skip_static_prefix(const char *name)
{
    if (!g_str_has_prefix(name, "__nv_static_"))
        return name;
    char *rest = NULL;
    guint64 length = g_ascii_strtoull(name + strlen("__nv_static_"), &rest, 10);
    return length < strlen(rest) && length + 2 < strlen(rest) ? rest + length + 2 : name;
}

/* nvcc puts what is private to a file into a namespace of its own making. */
static const char *skip_private_namespaces(const char *name)
{
    while (g_str_has_prefix(name, "_INTERNAL_") || g_str_has_prefix(name, "(anonymous ")) {
        const char *separator = strstr(name, "::");
        if (!separator)
            break;
        name = separator + 2;
    }
    return name;
}

/* Numba's are "module::outer::kernel[abi:v1][abi:...]". */
static char *skip_numba_marks(char *name)
{
    char *tags = strstr(name, "[abi:v");
    if (!tags || !g_ascii_isdigit(tags[strlen("[abi:v")]))
        return name;
    *tags = '\0';
    char *separator = g_strrstr(name, "::");
    return separator ? separator + 2 : name;
}

const char *ptx_function_source_name(Arena *arena, const char *name)
{
    name = skip_static_prefix(name);
    Name demangled;
    if (!demangle(name, &demangled))
        return name;
    const char *plain = skip_private_namespaces(skip_numba_marks(demangled.text));
    return arena_string(arena, plain, strlen(plain));
}

/* A function's own variable demangles as "kernel(float*)::tile". */
const char *ptx_variable_source_name(Arena *arena, const char *name)
{
    const char *qualified = ptx_function_source_name(arena, name);
    const char *separator = g_strrstr(qualified, "::");
    return separator && !strchr(separator, '>') ? separator + 2 : qualified;
}
