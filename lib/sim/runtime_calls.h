/* The calls that a kernel makes into CUDA's runtime, such as a launch. The simulator stops at each,
 * a thread at a time, and its owner says what the call does. */
#ifndef WARPSCHOOL_SIM_RUNTIME_CALLS_H
#define WARPSCHOOL_SIM_RUNTIME_CALLS_H

#include "sim/observer.h"

enum { SIM_MOST_ARGUMENTS = 12 };

typedef struct {
    const char *name; /* "LaunchDeviceV2" for __cudaCDP2LaunchDeviceV2 */
    const SimSite *site;
    const SimWarp *warp;
    uint32_t lane;
    bool is_dry; /* it must be checked and answered, and leave no work behind */
    uint64_t arguments[SIM_MOST_ARGUMENTS]; /* a struct takes one for each 8 bytes */
    const struct Op *op;
} SimRuntimeCall;

/* Returns the call's result. A rehearsal asks for none, and takes each to be 0. */
typedef uint64_t SimRuntime(const SimRuntimeCall *call, void *data);
void sim_set_runtime(Sim *sim, SimRuntime *runtime, void *data);

bool sim_kernel_calls_runtime(SimKernel *kernel);
SimKernel *sim_kernel_at(const Sim *sim, uint64_t address); /* NULL if no kernel has it */
bool sim_is_on_heap(const SimObject *object);               /* a kernel has allocated it */
size_t sim_heap_limit(const Sim *sim, uint32_t gpu);
size_t sim_stack_limit(const Sim *sim, uint32_t gpu);

/* Memory of the runtime's own, which any thread may use and no observer hears of; or NULL. */
SimObject *sim_allocate_unobserved(Sim *sim, size_t size, const char *name);

/* ---- During a call, as its thread ---- */

/* Whole words of 4 bytes, checked like any other access. */
void sim_call_read(const SimRuntimeCall *call, uint64_t address, void *to, size_t size);
void sim_call_write(const SimRuntimeCall *call, uint64_t address, const void *from, size_t size);

uint64_t sim_call_malloc(const SimRuntimeCall *call, size_t size);
void sim_call_free(const SimRuntimeCall *call, uint64_t address);

/* Gives another kernel its parameters. Those that point to the caller's shared or local memory are
 * changed, so that to follow one is a finding at this call. */
void sim_call_hand_over(const SimRuntimeCall *call, void *params, size_t size);

void sim_call_unsupported(const SimRuntimeCall *call, const char *what);

#endif
