/* Zeroed memory that costs nothing until it is touched: device memory and its shadows. */
#ifndef WARPSCHOOL_SIM_PAGES_H
#define WARPSCHOOL_SIM_PAGES_H

#include <stddef.h>

void *pages_try_new(size_t size); /* NULL if the system refuses */
void *pages_new(size_t size);
void *pages_new_sparse(size_t size);       /* of which little may ever be touched */
void pages_zero(void *pages, size_t size); /* all of them */
void pages_free(void *pages, size_t size);

/* Scratch memory for an object up to this size is kept from one launch to the next, since getting
 * it afresh would take as long as the launch. */
enum { PAGES_WORTH_KEEPING = 8 << 20 };

#endif
