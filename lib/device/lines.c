/* Host lines, from DWARF. Toolkit headers and the code that nvcc generates are passed over. */
#include "device/lines.h"

#include "ptx/ptx.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct Lines {
    int fd;
    Elf *elf;
    Dwarf *dwarf;
    const char *const *library_dirs;
    GHashTable *is_library; /* by path, since following its links takes many system calls */
    GHashTable *known;      /* address -> SourceLine, with no file if it is not the programmer's */
    GHashTable *libraries;  /* path -> Lines */
    uint32_t places;        /* their frames count down from the highest */
};

static void close_library(void *lines)
{
    lines_close(lines);
}

Lines *lines_open(const char *path, const char *const *library_dirs)
{
    Lines *lines = g_new0(Lines, 1);
    lines->library_dirs = library_dirs;
    lines->is_library = g_hash_table_new(NULL, NULL);
    lines->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    lines->libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_library);
    lines->fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    elf_version(EV_CURRENT);
    lines->elf = lines->fd >= 0 ? elf_begin(lines->fd, ELF_C_READ_MMAP, NULL) : NULL;
    lines->dwarf = lines->elf ? dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL) : NULL;
    return lines;
}

void lines_close(Lines *lines)
{
    dwarf_end(lines->dwarf);
    elf_end(lines->elf);
    if (lines->fd >= 0)
        close(lines->fd);
    g_hash_table_unref(lines->is_library);
    g_hash_table_unref(lines->known);
    g_hash_table_unref(lines->libraries);
    g_free(lines);
}

Elf *lines_elf(const Lines *lines)
{
    return lines->elf;
}

/* dwarf_addrdie needs .debug_aranges, which clang leaves out. */
bool lines_unit(const Lines *lines, Dwarf_Addr address, Dwarf_Die *unit)
{
    Dwarf_CU *next = NULL;
    while (lines->dwarf && dwarf_get_units(lines->dwarf, next, &next, NULL, NULL, unit, NULL) == 0)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static SourceLine if_own(const Lines *lines, Dwarf_Die *unit, const char *file, int line)
{
    if (!file || line <= 0 || strstr(file, ".cudafe1.") || strstr(file, ".fatbin.c"))
        return (SourceLine){0};
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *path =
        g_canonicalize_filename(file, folder && g_path_is_absolute(folder) ? folder : "/");
    const char *interned = g_intern_string(path);
    if (!g_hash_table_contains(lines->is_library, interned))
        g_hash_table_insert(lines->is_library, (void *)interned,
                            GINT_TO_POINTER(ptx_is_library_file(
                                g_path_is_absolute(file) ? file : path, lines->library_dirs)));
    if (g_hash_table_lookup(lines->is_library, interned))
        return (SourceLine){0};
    return (SourceLine){interned, (uint32_t)line};
}

static SourceLine call_site(const Lines *lines, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (SourceLine){0};
    return if_own(lines, unit, dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

static int line_number(Dwarf_Die *unit, Dwarf_Addr address)
{
    int number = 0;
    dwarf_lineno(dwarf_getsrc_die(unit, address), &number);
    return number;
}

/* The innermost own line among the calls that were inlined, one in another, at the address. */
static SourceLine inlined_call(const Lines *lines, Dwarf_Die *unit, Dwarf_Addr address)
{
    SourceLine found = {0};
    Dwarf_Die scope;
    for (int status = dwarf_child(unit, &scope); status == 0;) {
        if (dwarf_haspc(&scope, address) <= 0) {
            status = dwarf_siblingof(&scope, &scope);
            continue;
        }
        SourceLine site = call_site(lines, unit, &scope);
        found = site.file ? site : found;
        status = dwarf_child(&scope, &scope);
    }
    return found;
}

static SourceLine look_up(const Lines *lines, Dwarf_Addr address)
{
    Dwarf_Die unit;
    if (!lines_unit(lines, address, &unit))
        return (SourceLine){0};
    const char *file = dwarf_linesrc(dwarf_getsrc_die(&unit, address), NULL, NULL);
    SourceLine found = if_own(lines, &unit, file, line_number(&unit, address));
    return found.file ? found : inlined_call(lines, &unit, address);
}

static SourceLine line_of(Lines *lines, uint32_t address)
{
    SourceLine *line = g_hash_table_lookup(lines->known, GUINT_TO_POINTER(address));
    if (!line) {
        line = g_new(SourceLine, 1);
        *line = look_up(lines, address);
        g_hash_table_insert(lines->known, GUINT_TO_POINTER(address), line);
    }
    return *line;
}

SourceLine lines_find(Lines *lines, const uint32_t *frames, size_t count)
{
    SourceLine line = {0};
    for (size_t i = 0; i < count && frames[i] && !line.file; i++)
        line = line_of(lines, frames[i]);
    return line;
}

uint32_t lines_add_place(Lines *lines, const char *path, uint64_t position, bool is_script)
{
    if (!is_script && !g_hash_table_contains(lines->libraries, path))
        g_hash_table_insert(lines->libraries, g_strdup(path),
                            lines_open(path, lines->library_dirs));
    SourceLine line = is_script ? (SourceLine){g_intern_string(path), (uint32_t)position}
                                : look_up(g_hash_table_lookup(lines->libraries, path), position);
    uint32_t frame = UINT32_MAX - lines->places++;
    g_hash_table_insert(lines->known, GUINT_TO_POINTER(frame), g_memdup2(&line, sizeof line));
    return frame;
}
