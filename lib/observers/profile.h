/* The text that `warpschool run --profile` prints. */
#ifndef WARPSCHOOL_OBSERVERS_PROFILE_H
#define WARPSCHOOL_OBSERVERS_PROFILE_H

#include "observers/counters.h"

/* A section for each kernel that was launched: its totals, then a table of its source lines. The
 * counters must count instructions, and their Sim must still exist. usages is what
 * ptxas_read_usage gave, or NULL. */
char *profile_format(const Counters *counters, GHashTable *usages);

#endif
