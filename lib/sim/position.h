/* Where in an array an access lies, in the programmer's terms. An access to a struct's field is
 * smaller than an element, as the arithmetic of its address shows. */
#ifndef WARPSCHOOL_SIM_POSITION_H
#define WARPSCHOOL_SIM_POSITION_H

#include "sim/observer.h"

/* The bytes of an element, for an access of this size; 0 if there is no telling. */
uint64_t site_element_size(const SimKernel *kernel, const SimSite *site, uint32_t size);

/* "element 3", "byte 4 of element 3" or "byte 52". */
char *site_describe_position(const SimKernel *kernel, const SimSite *site, uint32_t size,
                             uint64_t byte);

#endif
