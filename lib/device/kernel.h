/* Kernels: finding them (modules.c), checking a launch (launch.c) and running it (running.c). */
#ifndef WARPSCHOOL_DEVICE_KERNEL_H
#define WARPSCHOOL_DEVICE_KERNEL_H

#include "device/handles.h"

typedef struct {
    Handle handle;
    const Handle *module;
    SimKernel *sim;
    uint32_t registers; /* of a thread */
    size_t dynamic_limit;
    bool allows_large_clusters;
} Kernel;

static inline const char *kernel_name(const Kernel *kernel)
{
    return sim_kernel_function(kernel->sim)->source_name;
}

/* Each GPU has its own copy of a module, made when it is first needed there. NULL if the device has
 * stopped. */
Kernel *kernel_on_current_gpu(const Call *call, Kernel *kernel);

void modules_reset(const struct GpuContext *context);
bool kernel_names(const Kernel *kernel, const SimObject *variable);
void shadows_check_launch(const Call *call, const Kernel *kernel);

/* Acts on the outcome of a launch that has finished, or that waits in vain. */
void launch_end(Work *work);

#endif
