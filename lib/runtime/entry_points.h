/* The versions of the driver's functions, which versions.awk generates from the toolkit's headers.
 */
#ifndef WARPSCHOOL_RUNTIME_ENTRY_POINTS_H
#define WARPSCHOOL_RUNTIME_ENTRY_POINTS_H

#include "runtime/standin.h"

typedef struct {
    const char *call; /* "cuMemAlloc" */
    int since;        /* a CUDA_VERSION */
    const char *symbol;
} EntryPoint;

extern const EntryPoint entry_points[]; /* a call's newest version first; up to a NULL call */

/* A real definition overrides these. They go by labels, since cuda.h has macros of their names. */
#define RENAMED(symbol, successor, f, parameters, arguments)            \
    CUresult f##_successor parameters __asm__(successor);               \
    __attribute__((weak)) EXPORT CUresult f parameters __asm__(symbol); \
    CUresult f parameters                                               \
    {                                                                   \
        return f##_successor arguments;                                 \
    }
#define LACKING(symbol, f)                                     \
    __attribute__((weak)) EXPORT void f(void) __asm__(symbol); \
    void f(void)                                               \
    {                                                          \
        stop_unsupported(symbol);                              \
    }

#endif
