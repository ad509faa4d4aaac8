/* A library's routine as work in a stream. A job says which elements it reads and writes, and has a
 * function that computes on packed copies of them. So that function cannot stray, and bounds,
 * stream order, undefined values and time are dealt with once, for every routine. */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_JOB_H
#define WARPSCHOOL_DEVICE_LIBRARIES_JOB_H

#include "device/libraries/elements.h"
#include "device/libraries/library.h"

enum { MAX_OPERANDS = 6, MAX_RANK = 3, MAX_HOST_NUMBERS = 5 };

typedef enum { PART_WHOLE, PART_LOWER, PART_UPPER } MatrixPart;

typedef struct Operand {
    const char *name; /* the parameter's */
    uint64_t address; /* as the program gave it */
    ElementType type;
    ElementType rounded_to; /* as it is read; or NO_TYPE */

    /* In elements, the innermost dimension first. A step may be negative, or 0. */
    int64_t extents[MAX_RANK], steps[MAX_RANK], batch_step;
    int64_t start; /* of its first element */
    MatrixPart part;
    bool skips_diagonal;
    bool is_listed; /* by an array of pointers in device memory, one for each item */

    bool is_read, is_written;
    uint8_t factor;   /* from 1: an earlier operand, and if that is zero this one is not read */
    bool may_overlap; /* what the job writes */
    bool is_spoilt;   /* it is read, and left with any values */
    bool sums_up_all; /* it is undefined if anything that the job reads is */

    /* On the host, it is contiguous. What it held is taken at the call. */
    bool is_on_host;
    double numbers[MAX_HOST_NUMBERS];

    /* For findings; each may be NULL. */
    const char *place_fix, *extent_fix, *unset_fix;
    const char *step_name; /* of the leading dimension or the increment */
} Operand;

typedef struct Job Job;

struct Job {
    Operand operands[MAX_OPERANDS];
    uint32_t operand_count;
    int64_t batch;

    /* Does one item. What is not read is given as zeros. A NaN must reach
     * whatever depends on it: that is how undefined values are followed. */
    void (*compute)(const Job *job, double *const *numbers);
    void (*clear)(Job *job); /* may be NULL */

    /* Of one item. */
    double flops;           /* on a GPU */
    ElementType multiplies; /* the type that sets their rate */
    double effort;          /* the host's flops, if they are many more */
};

/* A scalar, or the start of anything else. */
static inline Operand operand_new(const char *name, uint64_t address, ElementType type)
{
    return (Operand){name, address, type, .extents = {1, 1, 1}, .steps = {1}};
}

static inline double operand_count(const Operand *operand)
{
    return (double)operand->extents[0] * (double)operand->extents[1] * (double)operand->extents[2];
}

/* Whether the job may be done; if not, it has a finding. Submitting checks this too, but later. */
bool job_is_feasible(const Call *call, const Job *job);

/* Where jobs have a budget of instructions, no clock may judge them. `since` is a reading of
 * thread_cpu_seconds. */
void job_excuse_time(Device *device, double since);

/* Queues a copy of the job, which is the first member of `size` bytes. The host waits for one that
 * has a result for it. */
cudaError_t job_submit(Call *call, uint64_t stream, Job *job, size_t size);

#endif
