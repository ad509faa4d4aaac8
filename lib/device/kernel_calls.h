/* CUDA's runtime as kernels see it: launches, streams, events, copies and questions. */
#ifndef WARPSCHOOL_DEVICE_KERNEL_CALLS_H
#define WARPSCHOOL_DEVICE_KERNEL_CALLS_H

#include "device/server.h"

typedef struct KernelCalls KernelCalls;

/* From now on it serves the device's simulator. */
KernelCalls *kernel_calls_new(Device *device);
void kernel_calls_free(KernelCalls *calls);

SimObserver *kernel_calls_races(KernelCalls *calls); /* from family_races_new */

#endif
