/* The text that `warpschool run --profile` prints. */
#ifndef WARPSCHOOL_INSPECT_PROFILE_H
#define WARPSCHOOL_INSPECT_PROFILE_H

#include "clock/model.h"
#include "observers/counters.h"

/* A section for each kernel that was launched: its totals, then a table of its source lines. The
 * counters must count instructions, and their Sim must still exist. usages is what
 * ptxas_read_usage gave, or NULL. */
char *profile_format(const Counters *counters, GHashTable *usages, Model *model);

#endif
