/* A driver compiles the PTX that a program loads, and refuses what is not valid. The simulator's
 * own reader takes more than that, so it asks ptxas. */
#ifndef WARPSCHOOL_DEVICE_ASSEMBLER_H
#define WARPSCHOOL_DEVICE_ASSEMBLER_H

#include "device/call.h"

/* Fails the call, with the log as its answer, if the image is PTX that ptxas refuses. */
cudaError_t assembler_check(Call *call, const char *image, size_t size);

#endif
