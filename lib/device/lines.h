/* The source lines of the host program's addresses. */
#ifndef WARPSCHOOL_DEVICE_LINES_H
#define WARPSCHOOL_DEVICE_LINES_H

#include "sim/finding.h"

#include <elfutils/libdw.h>

typedef struct Lines Lines;

/* If the file is NULL or unreadable, nothing is known. library_dirs may be NULL. */
Lines *lines_open(const char *path, const char *const *library_dirs);
void lines_close(Lines *lines);

/* The innermost line of a stack that is the programmer's own. Frames end at a 0, or the count. */
SourceLine lines_find(Lines *lines, const uint32_t *frames, size_t count);

/* Returns a frame that stands for a line of a script, or for an address in a library's file. */
uint32_t lines_add_place(Lines *lines, const char *path, uint64_t position, bool is_script);

/* For variables.c. */
Elf *lines_elf(const Lines *lines);
bool lines_unit(const Lines *lines, Dwarf_Addr address, Dwarf_Die *unit);

#endif
