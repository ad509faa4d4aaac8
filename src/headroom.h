/* How much memory this process may use, so that a run can stop itself before the kernel kills it.
 */
#ifndef WARPSCHOOL_HEADROOM_H
#define WARPSCHOOL_HEADROOM_H

#include <stdbool.h>
#include <stddef.h>

/* The least of the machine's memory, its control group's limit and `ulimit -m`. */
size_t headroom_total(void);

/* Cheap enough to poll. Once true, it stays so. */
bool headroom_is_spent(void);

#endif
