/* The simulator's side of sim/runtime_calls.h. */
#ifndef WARPSCHOOL_SIM_EXEC_RUNTIME_CALLS_H
#define WARPSCHOOL_SIM_EXEC_RUNTIME_CALLS_H

#include "sim/exec/access.h"
#include "sim/runtime_calls.h"

/* SimRuntimeCall.name for a function of the runtime's; NULL for any other. */
const char *runtime_call_name(const char *function);
void run_runtime_call(Lanes *lanes, const Operands *operands); /* d, arguments...; data: the name */
void runtime_calls_free(RuntimeCalls *calls);

/* The finding for an access through what sim_call_hand_over made, or NULL for another address. */
Finding *describe_parents_address(const Warp *warp, const AccessRequest *request, uint64_t address);

#endif
