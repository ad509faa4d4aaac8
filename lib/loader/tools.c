/* A build's own nvcc and linker, wherever they are, are made to give what the simulator needs: PTX,
 * source lines and the shared runtime. What they build still runs on a GPU. */
#include "loader/loader.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    char **words;
    int count;
    bool is_changed;
} Arguments;

/* nvcc's options have a short and a long name. */
static bool is_option(const char *word, const char *brief, const char *full)
{
    return strcmp(word, brief) == 0 || strcmp(word, full) == 0;
}

static int find(const Arguments *line, const char *brief, const char *full)
{
    for (int i = 1; i < line->count; i++)
        if (is_option(line->words[i], brief, full))
            return i;
    return 0;
}

/* The value of the option at this index, as "-x=value" or "-x value", if it is that option. */
static const char *value_at(const Arguments *line, int index, const char *brief, const char *full)
{
    const char *word = line->words[index], *equals = strchr(word, '=');
    char *name = checked(strndup(word, equals ? (size_t)(equals - word) : strlen(word)));
    bool is_it = is_option(name, brief, full);
    free(name);
    return !is_it ? NULL : equals ? equals + 1 : line->words[index + 1];
}

static const char *value_of(const Arguments *line, const char *brief, const char *full)
{
    const char *value = NULL;
    for (int i = 1; i < line->count && !value; i++)
        value = value_at(line, i, brief, full);
    return value;
}

static void put(Arguments *line, int index, char *word)
{
    line->words[index] = word;
    line->is_changed = true;
}

static void add(Arguments *line, char *word)
{
    if (!find(line, word, word))
        put(line, line->count++, word);
}

/* ---- nvcc ---- */

/* "compute_80" from "arch=compute_80,code=sm_80". */
static char *virtual_target(const char *value)
{
    const char *start = value ? strstr(value, "compute_") : NULL;
    return start ? checked(strndup(start, strcspn(start, ",]\""))) : NULL;
}

static void keep_ptx(Arguments *line)
{
    for (int i = 1; i < line->count; i++) {
        const char *value = value_at(line, i, "-gencode", "--generate-code");
        char *target = virtual_target(value ? strstr(value, "arch=") : NULL);
        if (target && !virtual_target(strstr(value, "code=")))
            add(line, format("-gencode=arch=%s,code=%s", target, target));
        free(target);
    }
    char *target = virtual_target(value_of(line, "-arch", "--gpu-architecture"));
    const char *code = value_of(line, "-code", "--gpu-code");
    if (target && code && !strstr(code, target))
        add(line, format("-code=%s", target));
    free(target);
}

static void name_native_gpu(Arguments *line)
{
    for (int i = 1; i < line->count; i++) {
        const char *value = value_at(line, i, "-arch", "--gpu-architecture");
        bool is_apart = value == line->words[i + 1];
        if (value && strcmp(value, "native") == 0)
            put(line, i + is_apart,
                format("%ssm_%s", is_apart ? "" : "-arch=", getenv(GUEST_CAPABILITY_VARIABLE)));
    }
}

/* The driver loads a fat binary wherever it loads a cubin, and that can hold PTX. */
static void widen_cubin(Arguments *line)
{
    int index = find(line, "-cubin", "--cubin");
    if (!index)
        return;
    put(line, index, "-fatbin");
    for (int i = 1; i < line->count && !value_of(line, "-o", "--output-file"); i++)
        if (fnmatch("[!-]*.cu", line->words[i], 0) == 0)
            add(line, format("-o=%sbin", basename(line->words[i])));
}

static void adjust_nvcc(Arguments *line)
{
    name_native_gpu(line);
    widen_cubin(line);
    if (!find(line, "-ptx", "--ptx"))
        keep_ptx(line);
    if (!find(line, "-G", "--device-debug") && !find(line, "-lineinfo", "--generate-line-info"))
        add(line, "-lineinfo");
    if (!find(line, "-g", "--debug"))
        add(line, "-g");
}

/* ---- The linker ---- */

/* In place, since the shared runtime's names are shorter. Returns whether there were any. */
static bool rename_static_runtime(char *text)
{
    static const char *const names[][2] = {{"-lcudart_static", "-lcudart"},
                                           {"libcudart_static.a", "libcudart.so"}};
    bool is_changed = false;
    for (size_t i = 0; i < COUNT(names); i++) {
        for (char *at; (at = strstr(text, names[i][0])); is_changed = true) {
            const char *rest = at + strlen(names[i][0]);
            memmove(mempcpy(at, names[i][1], strlen(names[i][1])), rest, strlen(rest) + 1);
        }
    }
    return is_changed;
}

/* "@file" stands for the arguments in it. A changed copy is kept in memory, and left open. */
static void adjust_response_file(Arguments *line, int index)
{
    FILE *file = fopen(line->words[index] + 1, "re");
    if (!file)
        return;
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', file) > 0 && rename_static_runtime(text)) {
        int copy = memfd_create("arguments", 0);
        if (dprintf(copy, "%s", text) > 0)
            put(line, index, format("@/proc/self/fd/%d", copy));
    }
    free(text);
    fclose(file);
}

static void adjust_linker(Arguments *line)
{
    for (int i = 1; i < line->count; i++) {
        if (*line->words[i] == '@')
            adjust_response_file(line, i);
        else
            line->is_changed |= rename_static_runtime(line->words[i]);
    }
    /* A library that was built here needs the shared runtime, which may be on no search path. */
    const char *folders = getenv("LIBRARY_PATH");
    if (folders && !value_of(line, "-rpath-link", "--rpath-link"))
        add(line, format("-rpath-link=%s", folders));
}

/* Adjusted arguments need no more adjusting, so the new start comes to no harm here. */
void tools_adjust(int argc, char **argv, char **envp)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return;
    const char *name = basename(path);
    bool is_nvcc = strcmp(name, "nvcc") == 0;
    if (!is_nvcc && fnmatch("?(*-)@(ld|ld.*|lld|mold)", name, FNM_EXTMATCH) != 0)
        return;
    enum { MOST_OTHERS = 8 }; /* that are added, beside one for each -gencode */
    Arguments line = {checked(calloc(2 * (size_t)argc + MOST_OTHERS, sizeof *argv)), argc, false};
    memcpy(line.words, argv, (size_t)argc * sizeof *argv);
    if (!is_nvcc)
        adjust_linker(&line);
    else if (argc > 1)
        adjust_nvcc(&line);
    if (line.is_changed)
        execve(path, line.words, envp);
    free(line.words);
}
