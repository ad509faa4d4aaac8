#include "device/variables.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

uint64_t room_in_static(const Lines *lines, uint32_t address)
{
    Elf *elf = lines_elf(lines);
    uint64_t room = 0;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
                address - symbol.st_value < symbol.st_size)
                room = MAX(room, symbol.st_value + symbol.st_size - address);
    }
    return room;
}

/* The operation that is the whole of an attribute's expression, if it is of this kind. */
static const Dwarf_Op *sole_operation(Dwarf_Die *die, unsigned attribute_name, uint8_t kind)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool is_simple = dwarf_attr(die, attribute_name, &attribute) &&
                     dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1;
    return is_simple && operations->atom == kind ? operations : NULL;
}

static uint64_t room_in_variable(Dwarf_Die *variable, uint64_t depth)
{
    const Dwarf_Op *place = sole_operation(variable, DW_AT_location, DW_OP_fbreg);
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size;
    if (!place ||
        !dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0)
        return 0;
    uint64_t offset = -depth - place->number;
    return offset < size ? size - offset : 0;
}

static uint64_t room_in_scope(Dwarf_Die *scope, uint32_t pc, uint64_t depth)
{
    uint64_t most = 0;
    Dwarf_Die part;
    for (int status = dwarf_child(scope, &part); status == 0;
         status = dwarf_siblingof(&part, &part)) {
        uint64_t room = dwarf_haspc(&part, pc) > 0 ? room_in_scope(&part, pc, depth)
                                                   : room_in_variable(&part, depth);
        most = MAX(most, room);
    }
    return most;
}

uint64_t room_in_local(const Lines *lines, uint32_t pc, uint64_t depth)
{
    Dwarf_Die unit, function;
    int status = lines_unit(lines, pc, &unit) ? dwarf_child(&unit, &function) : 1;
    while (status == 0 && dwarf_haspc(&function, pc) <= 0)
        status = dwarf_siblingof(&function, &function);
    if (status != 0 || !sole_operation(&function, DW_AT_frame_base, DW_OP_call_frame_cfa))
        return 0;
    return room_in_scope(&function, pc, depth);
}

/* x86-64 names a static by its distance from the instruction's end, which a constant may follow. */
static void search_code(Lines *lines, const Elf_Data *code, uint64_t start, uint32_t address,
                        size_t size, GArray *found)
{
    enum { MODE_AND_BASE = 0xC7, RELATIVE = 5, MOVE_CONSTANT = 0xC7 };
    const uint8_t *bytes = code->d_buf;
    int32_t distance;
    for (size_t at = 2; at + sizeof distance <= code->d_size; at++) {
        memcpy(&distance, bytes + at, sizeof distance);
        size_t end = at + sizeof distance + (bytes[at - 2] == MOVE_CONSTANT ? sizeof(int32_t) : 0);
        if ((bytes[at - 1] & MODE_AND_BASE) != RELATIVE ||
            start + end + (uint64_t)distance - address >= size)
            continue;
        SourceLine line = lines_find(lines, &(uint32_t){(uint32_t)(start + at)}, 1);
        if (line.file)
            g_array_append_val(found, line);
    }
}

GArray *lines_naming(Lines *lines, uint32_t address, size_t size)
{
    Elf *elf = lines_elf(lines);
    GArray *found = g_array_new(false, false, sizeof(SourceLine));
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const Elf_Data *code = gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR
                                   ? elf_getdata(section, NULL)
                                   : NULL;
        if (code && code->d_buf)
            search_code(lines, code, header.sh_addr, address, size, found);
    }
    return found;
}
