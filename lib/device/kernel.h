/* Kernels: finding them (modules.c), checking a launch (launch.c) and running it (running.c). */
#ifndef WARPSCHOOL_DEVICE_KERNEL_H
#define WARPSCHOOL_DEVICE_KERNEL_H

#include "device/handles.h"

typedef struct {
    Handle handle;
    const Handle *module;
    uint64_t context; /* the only one that can launch it, or ANY_CONTEXT */
    SimKernel *sim;
    uint32_t registers; /* of a thread */
    size_t dynamic_limit;
    bool allows_large_clusters;
} Kernel;

static inline const char *kernel_name(const Kernel *kernel)
{
    return sim_kernel_function(kernel->sim)->source_name;
}

/* Another kernel of the same module. */
Kernel *kernel_beside(const Call *call, const Kernel *known, SimKernel *wanted);

/* Of the call's configuration, against the GPU's limits and the kernel's. */
cudaError_t launch_check(const Call *call, const Kernel *kernel);
SimLaunch launch_described(const Kernel *kernel, const Arguments *arguments, const void *params);

/* Each GPU has its own copy of a module, made when it is first needed there. NULL if the device has
 * stopped. */
Kernel *kernel_on_current_gpu(const Call *call, Kernel *kernel);

void modules_reset(const struct GpuContext *context);
bool kernel_names(const Kernel *kernel, const SimObject *variable);
void shadows_check_launch(const Call *call, const Kernel *kernel);

/* Acts on the outcome of a launch that has finished, or that waits in vain. */
void launch_end(Work *work);

#endif
