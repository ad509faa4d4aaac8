/* The machine's real GPU, if it has one. */
#ifndef WARPSCHOOL_JUDGE_GPU_H
#define WARPSCHOOL_JUDGE_GPU_H

#include <stdbool.h>

typedef struct {
    int driver_version;  /* the newest CUDA that the driver runs, as 12040; 0 without a driver */
    int arch;            /* 90; 0 without a GPU */
    const char *name;    /* or NULL */
    int target;          /* what to compile for; 0 if the GPU cannot be used */
    bool refuses_ptx;    /* the driver is of an older minor version than the toolkit */
    const char *trouble; /* why a GPU or driver that is there cannot be used, or NULL */
} RealGpu;

/* Asks once, in a process of its own: CUDA cannot be used again after a fork. */
const RealGpu *gpu_probe(void);

#endif
