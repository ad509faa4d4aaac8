/* A job's operands in device memory, for one item of its batch. */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_OPERANDS_H
#define WARPSCHOOL_DEVICE_LIBRARIES_OPERANDS_H

#include "device/libraries/job.h"
#include "sim/unwritten.h"

/* Who is doing a job, and which item. */
typedef struct {
    Client *client;
    uint32_t gpu; /* its ordinal */
    const char *name;
    SourceLine at;
    const Job *job;
    int64_t item;
    cudaError_t fault; /* that a GPU would have met */
} Errand;

typedef struct {
    const Operand *operand;
    SimObject *object; /* NULL if it is in the host's own memory, or is not used */
    size_t offset;     /* of its first element */
    size_t begin, end; /* of the bytes that it spans */
    bool is_read;
} Placed;

/* False, with a finding, if the operand is not wholly in memory that the GPU can reach. */
bool operand_place(Errand *errand, const Operand *operand, Placed *placed);

/* Between memory and a packed copy. */
void placed_load(const Placed *placed, double *numbers);
void placed_store(const Placed *placed, const double *numbers);
void placed_mark(const Placed *placed, Footprint *footprint);

/* A byte of it that the footprint has as written already, or NO_BYTE. */
size_t placed_first_written(const Placed *placed, const Footprint *footprint);
void placed_spoil(const Errand *errand, const Placed *placed);

/* Where the first undefined element came from, or 0 if there is none. */
SimOrigin placed_origin(const Errand *errand, const Placed *placed);

/* Undefined elements become NaNs, and NaNs become undefined elements. */
void placed_load_doubts(const Placed *placed, double *numbers);
void placed_store_doubts(const Errand *errand, const Placed *placed, const double *numbers,
                         SimOrigin origin);

#endif
