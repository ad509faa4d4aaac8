/* What the executor and compiled code pass to each other. Both include this, so it needs no GLib.
 */
#ifndef WARPSCHOOL_SIM_NATIVE_IO_H
#define WARPSCHOOL_SIM_NATIVE_IO_H

#include "sim/lanes.h"

#include <stddef.h>

enum { MOST_GROUPS = 48, MOST_STORES = 16, WIDEST_ACCESS = 16 };

/* The object that a group of accesses last reached. */
typedef struct Window {
    uint64_t base;             /* its address */
    uint64_t room;             /* the group may start at any offset below this */
    uint8_t *bytes;            /* lane 0's, for local memory */
    const size_t *plain_below; /* accesses that end by here are defined, and nobody watches them */
    const Lanes *owner;        /* of local memory */
    uint32_t lane_stride;      /* likewise */
    uint32_t start;            /* likewise: where it lies in the frame */
    void *object, *region;
} Window;

/* Where the lowest access of a group lies in its object. */
typedef struct {
    _Alignas(64) uint32_t offsets[LANES]; /* of scattered lanes; 0 for idle ones */
    uint32_t starts[2];                   /* of evenly spaced ones, in each half of the warp */
} Spread;

typedef struct StretchIo StretchIo;
struct StretchIo {
    Spread spreads[MOST_GROUPS];
    _Alignas(64) uint8_t stored[MOST_STORES][LANES * WIDEST_ACCESS]; /* for the executor to store */
    LaneMask holds; /* the condition of the branch at the end */
    Window *windows;
    const struct Stretch *stretch;
    /* Points a group's window at whatever the address lies near. */
    void (*locate)(Lanes *lanes, StretchIo *io, uint32_t group, uint64_t address);
    /* Checks and announces the loads that are not plain. They fail if they need the interpreter. */
    void (*examine)(Lanes *lanes, StretchIo *io, bool *passes);
};

/* False, with no register changed, if anything is not as it was compiled for. */
typedef bool (*StretchCode)(Lanes *lanes, StretchIo *io);

#endif
