/* What one warp's memory request costs the hardware, from its lanes' addresses. */
#ifndef WARPSCHOOL_OBSERVERS_COST_H
#define WARPSCHOOL_OBSERVERS_COST_H

#include "sim/observer.h"

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

typedef struct {
    PtxSpace space;
    SimAccessKind kind;
    uint32_t size; /* bytes per lane */
    LaneMask lanes;
    uint64_t addresses[LANES]; /* arbitrary outside lanes */
} Request;

/* In global and local memory the unit is a sector, in shared memory a wavefront (one pass through
 * the banks), and in constant memory a pass for one address. */
typedef struct {
    uint32_t actual;
    uint32_t ideal;      /* had the same lanes asked for as much data, laid out at its best */
    uint32_t collisions; /* lanes of an atomic that wait for another at the same address */
} Cost;

/* Adds an access's lanes to a request, which must have none or be of the same instruction. */
void request_add(Request *request, const SimAccess *access);
Cost request_cost(const Request *request);

/* The same, and much quicker, where lanes 0 to 31 all take part and is_dense is set. */
Cost dense_cost(const SimAccess *access);

/* Shared memory serves a request in groups of this many lanes: only lanes of one can conflict. */
uint32_t request_group_size(const Request *request);

#endif
