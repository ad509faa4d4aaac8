/* How long a program's kernels and copies would take on a GPU. Each launch is rehearsed on a few
 * blocks before it runs (sample.h), so the times are the same whatever the checks, the observers,
 * the threads and the machine. docs/performance.md says how good they are. */
#ifndef WARPSCHOOL_CLOCK_MODEL_H
#define WARPSCHOOL_CLOCK_MODEL_H

#include "clock/engines.h"
#include "clock/resources.h"
#include "gpu/occupancy.h"
#include "sim/observer.h"

typedef struct Model Model;

typedef enum { LIVES_ON_GPU, LIVES_ON_HOST, MOVES_TO_GPU } Residence;

typedef struct {
    const Gpu *gpu;
    GHashTable *ptxas_usage; /* may be NULL */
    /* Called for each array that a launch uses. After MOVES_TO_GPU it is there. May be NULL. */
    Residence (*residence)(const SimObject *object, void *data);
    void *data;
} ModelOptions;

Model *model_new(ModelOptions options);
void model_free(Model *model);
const Gpu *model_gpu(const Model *model);

/* Forgets all that has run. */
void model_reset(Model *model);

/* ---- Work ---- */

/* Call it just before the launch begins, which is at this time. It sets launch->clocks. */
Duration model_launch(Model *model, SimLaunch *launch, uint64_t start_ns);

typedef enum { SIDE_NONE, SIDE_PAGEABLE, SIDE_PINNED, SIDE_GPU } CopySideKind;

typedef struct {
    CopySideKind kind;
    const SimObject *object; /* on the GPU */
    uint64_t offset;
} CopySide;

/* A fill is from SIDE_NONE. */
Duration model_transfer(Model *model, CopySide to, CopySide from, uint64_t bytes);

/* A routine of one of NVIDIA's libraries, of which only the amount of work is known. */
typedef enum { MATH_FLOAT, MATH_DOUBLE, MATH_TF32, MATH_HALF, MATH_INT8 } MathKind;

typedef struct {
    const SimObject *object;
    uint64_t offset, bytes;
    bool is_read, is_written;
} RoutineArray;

typedef struct {
    const RoutineArray *arrays;
    uint32_t array_count;
    double flops;
    MathKind math;
    uint32_t gpu; /* its ordinal */
} Routine;

Duration model_routine(Model *model, const Routine *routine);

/* The sum of the durations so far. No waiting, overlap or work of the host's is in it. */
double model_total_ns(const Model *model);

/* ---- Why ---- */

typedef struct {
    double ns;            /* its part of the kernel's time */
    Resource cause;       /* of most of that */
    double executions;    /* by warps */
    double wasted;        /* the share of its cycles in L1, shared or constant memory */
    double lanes;         /* the mean of those that take part */
    double sector_use;    /* the share of the sectors' bytes that it wanted */
    double lanes_in_line; /* the share of an atomic's lanes that wait for another */
    PtxSpace space;       /* PTX_GENERIC if it makes no access */
    SimAccessKind kind;
} SiteTime;

/* All the launches of one kernel. */
typedef struct {
    SimKernel *kernel;
    uint64_t launches, all_threads;
    double ns, alone_ns[RESOURCES];
    double flops, matrix_flops, matrix_cost, dram_bytes, spilled_words;
    /* Of the longest launch. */
    double longest_ns, blocks;
    uint32_t threads, resident_blocks;
    Occupancy occupancy;
    SiteTime *sites; /* by SimSite.index */
    uint32_t site_count;
} KernelTime;

const GPtrArray *model_kernels(const Model *model); /* of SimKernel, as first launched */

/* NULL if it has not been launched. It is valid until the next launch. */
const KernelTime *model_kernel_time(Model *model, const SimKernel *wanted);

#endif
