/* A CUDA array is an ordinary allocation of rows, one after another. */
#ifndef WARPSCHOOL_RUNTIME_ARRAYS_H
#define WARPSCHOOL_RUNTIME_ARRAYS_H

#include "runtime/standin.h"

struct cudaArray {
    uint64_t address;
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; /* as it was asked for, so height and depth may be 0 */
    unsigned flags;
    struct cudaArray *next;
};

/* The channels of a format, or 0 if no texture can have it. */
unsigned format_channels(const struct cudaChannelFormatDesc *format);
size_t format_bytes(const struct cudaChannelFormatDesc *format);

bool array_exists(cudaArray_const_t array);
struct cudaPitchedPtr array_rows(cudaArray_const_t array);

/* Rewrites a copy from or to arrays as one between rows of bytes. */
int copy_without_arrays(const char *api, struct cudaMemcpy3DParms *copy);

#endif
