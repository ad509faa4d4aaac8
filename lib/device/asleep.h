/* Tells a host that sleeps from one that a busy machine keeps waiting. */
#ifndef WARPSCHOOL_DEVICE_ASLEEP_H
#define WARPSCHOOL_DEVICE_ASLEEP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether every thread of a process and of its descendants is asleep. If so, adds to wakings how
 * often they have woken, by which two looks can tell that they slept throughout. */
bool process_is_asleep(GPid pid, uint64_t *wakings);

#endif
