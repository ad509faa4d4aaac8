#include "judge/linkage.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY                                                                                    \
    "(?:cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nccl|npp|nvrtc|nvml|nvtx|nvToolsExt|" \
    "cuda_profiler_api)"
#define SYMBOL "(?:(?:_*cuda|cu)[A-Z]|" LIBRARY "[A-Zis])\\w*"

bool is_vendor_symbol(const char *symbol)
{
    return g_regex_match_simple("^" SYMBOL, symbol, G_REGEX_RAW, 0);
}

char *vendor_name_missed(const char *log)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?|undefined reference to [`'\"](" SYMBOL ")['\"]|cannot find -l(" LIBRARY ")|"
        "fatal error: (" LIBRARY "[\\w/]*\\.h): No such file)",
        log, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static void add_functions(GPtrArray *names, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
        return;
    for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            g_ptr_array_add(names, g_strdup(name));
    }
}

static GPtrArray *exported_functions(const char *binary)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    int fd = open(binary, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return names;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        add_functions(names, elf, section);
    elf_end(elf);
    close(fd);
    return names;
}

char *symbol_of_function(const char *binary, const char *name, GHashTable *kernels)
{
    g_autoptr(GPtrArray) functions = exported_functions(binary);
    g_autofree char *prefix = g_strdup_printf("_Z%zu%s", strlen(name), name);
    const char *found = name;
    unsigned count = 0;
    for (guint i = 0; i < functions->len; i++) {
        const char *symbol = functions->pdata[i];
        if (g_str_equal(symbol, name))
            return g_strdup(name);
        /* An I begins a template's arguments. */
        if (g_str_has_prefix(symbol, prefix) && symbol[strlen(prefix)] != 'I' &&
            !g_hash_table_contains(kernels, symbol)) {
            found = symbol;
            count++;
        }
    }
    return g_strdup(count == 1 ? found : name);
}
