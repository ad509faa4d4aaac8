#include "device/statement.h"

#include "device/errors.h"

#include <string.h>

enum { MOST_BLANK_LINES = 8 };

static char *code_at(const Device *device, SourceLine line)
{
    const DeviceOptions *options = &device->options;
    char *text =
        line.file && options->read_line ? options->read_line(line, options->sim.data) : NULL;
    char *comment = text ? strstr(text, "//") : NULL;
    if (comment)
        *comment = '\0';
    return text ? g_strstrip(text) : g_strdup("");
}

static char *variable_made(const Device *device, SourceLine line)
{
    static const char pattern[] =
        /* cudaMalloc((void **)&p, ... */
        "(?|(?:alloc|StreamCreate|MemCreate|AddressReserve|HandleCreate)\\w*\\s*\\(\\s*(?:\\([^()]*"
        "\\)|\\w+_cast<[^<>]*>)?[\\s(]*&[\\s(]*"
        "((?:\\w|\\.|->)+(?:\\[\\w+\\])?)[\\s)]*[,)]"
        /* thrust::device_vector<int> v(n); */
        "|^(?:thrust::)?device_vector<[^;(]*>\\s+(\\w+)\\s*[=(](?!.*\\)\\s*,\\s*\\w+\\()[^;{]*;$)";
    /* d_a = cuda.to_device(a), or with a status first, as cuda.bindings returns one */
    static const char in_python[] = "^(?:(?:_|err\\w*|status|res\\w*),\\s*)?(\\w+)\\s*=(?!=)";
    bool is_python = line.file && g_str_has_suffix(line.file, ".py");
    g_autofree char *code = code_at(device, line);
    g_autoptr(GRegex) regex =
        g_regex_new(is_python ? in_python : pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name =
        g_regex_match(regex, code, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return name && !g_match_info_next(match, NULL) ? g_steal_pointer(&name) : NULL;
}

const char *statement_name(Device *device, SourceLine line, const char *noun)
{
    g_autofree char *key = g_strdup_printf("%s %p %u", noun, (const void *)line.file, line.line);
    char *name = g_hash_table_lookup(device->statements, key);
    if (name)
        return name;
    g_autofree char *place = line_name(line), *variable = variable_made(device, line);
    name = variable ? g_strdup_printf("'%s' (the %s of %s)", variable, noun, place)
                    : g_strdup_printf("the %s of %s", noun, place);
    g_hash_table_insert(device->statements, g_steal_pointer(&key), name);
    return name;
}

const char *statement_library_call(Device *device, SourceLine line)
{
    g_autofree char *key = g_strdup_printf("call %p %u", (const void *)line.file, line.line);
    void *name = NULL;
    if (g_hash_table_lookup_extended(device->statements, key, NULL, &name))
        return name;
    g_autofree char *code = code_at(device, line);
    g_autoptr(GRegex) regex =
        g_regex_new("\\b(thrust|cub)::[\\w:]+(?=\\s*\\()", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    name = g_regex_match(regex, code, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    g_hash_table_insert(device->statements, g_steal_pointer(&key), name);
    return name;
}

#define CUDA_CALL "\\bcu(da)?[A-Z]\\w*\\s*\\("

bool statement_calls_cuda(const Device *device, SourceLine line)
{
    g_autofree char *code = code_at(device, line);
    return g_regex_match_simple(CUDA_CALL "|\\b__(constant|device)__\\b", code, G_REGEX_RAW, 0);
}

bool statement_ignores_result(const Device *device, SourceLine line)
{
    g_autofree char *code = code_at(device, line);
    if (!g_regex_match_simple("^" CUDA_CALL "(?!.*" CUDA_CALL ")[^;]*\\)\\s*;[\\s}]*$", code,
                              G_REGEX_RAW, 0))
        return false;
    for (int blank = 0; blank < MOST_BLANK_LINES && --line.line > 0; blank++) {
        g_autofree char *before = code_at(device, line);
        if (*before)
            return !g_regex_match_simple("([=(,?&|!]|\\breturn)$", before, G_REGEX_RAW, 0);
    }
    return true;
}
