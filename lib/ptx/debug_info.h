/* As much of DWARF as it takes to learn variables' names, sizes and places. libdw cannot help: PTX
 * has no ELF file around its sections, and its addresses are still symbols. */
#ifndef WARPSCHOOL_PTX_DEBUG_INFO_H
#define WARPSCHOOL_PTX_DEBUG_INFO_H

#include "ptx/parser.h"

#include <dwarf.h>

/* A reader of part of a section. Past its end it gives zeros, and is marked as failed. */
typedef struct {
    const Section *section;
    size_t at, end;
    bool failed;
} DwarfReader;

DwarfReader dwarf_reader(const Section *section, uint64_t at);
DwarfReader dwarf_block(DwarfReader *reader, uint64_t size);
uint64_t dwarf_fixed(DwarfReader *reader, size_t size);
uint64_t dwarf_varying(DwarfReader *reader);
const char *dwarf_symbol(const DwarfReader *reader); /* that the next number is added to, or NULL */

/* A debugging information entry. References are offsets in the section, and 0 where absent. */
typedef struct {
    uint64_t offset, tag, depth;
    const char *name;
    const char *first_label; /* of a function's code */
    uint64_t type, origin;
    uint64_t byte_size, count;
    DwarfReader location; /* an expression, or a list of them in .debug_loc; or has no section */
} DwarfEntry;

/* The DwarfEntry of each, in order; as many as can be read. */
GArray *dwarf_read_entries(const Section sections[SECTION_COUNT]);

/* These follow references. The size is 0 where it is unknown. */
const char *dwarf_name(const GArray *entries, const DwarfEntry *entry);
uint64_t dwarf_size(const GArray *entries, const DwarfEntry *entry);

#endif
