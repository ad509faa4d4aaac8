/* A Fourier transform as a job. Its two operands are the input and the output. */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_FOURIER_H
#define WARPSCHOOL_DEVICE_LIBRARIES_FOURIER_H

#include "device/libraries/job.h"

typedef struct {
    Job job;
    int64_t lengths[MAX_RANK]; /* innermost first; a real array has the whole of each */
    bool is_inverse;
} FourierJob;

bool fourier_load(const Device *device);

/* Fills in the rest, given the operands and the lengths. */
void fourier_prepare(FourierJob *fourier);

#endif
