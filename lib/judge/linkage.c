#include "judge/linkage.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY                                                                                    \
    "(?:cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nccl|npp|nvrtc|nvml|nvtx|nvToolsExt|" \
    "nvjpeg|cuda_profiler_api)"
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

static void add_vendor_libraries(GPtrArray *names, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return;
    for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && g_regex_match_simple("^lib" LIBRARY "\\w*\\.so[.\\d]*$", name, G_REGEX_RAW, 0))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static GPtrArray *names_in(const char *binary, void (*add)(GPtrArray *, Elf *, Elf_Scn *))
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    int fd = open(binary, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return names;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        add(names, elf, section);
    elf_end(elf);
    close(fd);
    return names;
}

GPtrArray *vendor_libraries_of(const char *binary)
{
    return names_in(binary, add_vendor_libraries);
}

char *symbol_of_function(const char *binary, const char *name, GHashTable *kernels)
{
    g_autoptr(GPtrArray) functions = names_in(binary, add_functions);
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
