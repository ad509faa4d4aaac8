/* A kernel's cudaMemcpyAsync or cudaMemsetAsync is a launch like any other, as it is on a GPU, and
 * so is checked and timed like one. These are the kernels that it launches. */
#ifndef WARPSCHOOL_DEVICE_TRANSFER_KERNELS_H
#define WARPSCHOOL_DEVICE_TRANSFER_KERNELS_H

#include "sim/sim.h"

typedef struct {
    uint64_t address, pitch, slice_pitch;
} Pitched;

/* The kernels' parameters, too. */
typedef struct {
    Pitched to, from;
    uint64_t width; /* in bytes */
    uint64_t rows, slices;
    uint64_t is_fill, byte;
} KernelTransfer;

SimModule *transfer_kernels_load(Sim *sim);

/* For a transfer that is not empty. The launch points to it. */
SimLaunch transfer_launch(SimModule *kernels, const KernelTransfer *transfer);

#endif
