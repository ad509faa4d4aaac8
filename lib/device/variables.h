/* What the host program's file says of its variables. Addresses are the file's. */
#ifndef WARPSCHOOL_DEVICE_VARIABLES_H
#define WARPSCHOOL_DEVICE_VARIABLES_H

#include "device/lines.h"

/* The bytes from an address to the end of the variable that it is in; 0 if that is unknown. A
 * local's address is given by its distance below the end of the frame of the code at pc. */
uint64_t room_in_static(const Lines *lines, uint32_t address);
uint64_t room_in_local(const Lines *lines, uint32_t pc, uint64_t depth);

/* The programmer's lines whose code names a static variable: a new array of SourceLine. */
GArray *lines_naming(Lines *lines, uint32_t address, size_t size);

#endif
