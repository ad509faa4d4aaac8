/* What the executor and compiled code pass to each other. Both include this, so it needs no GLib.
 */
#ifndef WARPSCHOOL_SIM_NATIVE_IO_H
#define WARPSCHOOL_SIM_NATIVE_IO_H

#include "sim/lanes.h"

#include <stddef.h>

/* Shared arrays have this many spare bytes at each end, which idle lanes may read. */
enum { OVERHANG = 256 };

typedef struct Window Window;

/* Does whatever an access within its window needs besides its bytes. The offsets are those of lanes
 * 0 and HALF, or what to add to the window's own. False for a load that needs the interpreter, and
 * for a store whose bytes must not be written after all. */
typedef bool (*WindowCheck)(Lanes *lanes, const Window *window, uint32_t op, uint32_t lower,
                            uint32_t upper, const void *stored);

/* The object that a group of accesses last reached. */
struct Window {
    _Alignas(64) uint64_t base; /* its address */
    uint64_t room;              /* the group may start at any offset below this */
    uint8_t *bytes;             /* lane 0's, for local memory */
    const size_t *plain_below;  /* accesses that end by here need no check */
    WindowCheck check;
    uint32_t size, step;
    void *region, *marks;

    WindowCheck announce;   /* tells observers of a load, once the stretch cannot fail; or NULL */
    const int *undo_states; /* or NULL */
    const Lanes *owner;     /* of local memory */
    uint32_t lane_stride;   /* likewise */
    uint32_t start;         /* likewise: where it lies in the frame */
    void *object;
    const void *group;
    _Alignas(64) uint32_t offsets[LANES]; /* of scattered lanes; 0 for idle ones */
};

/* Operations are named by their index. The two that return a warp have first counted what compiled
 * code ran. They go on until they reach a stretch, perhaps in another warp of the block, and give
 * NULL if the executor has to take over. */
typedef struct NativeIo NativeIo;
struct NativeIo {
    uint32_t stretch; /* at which to go on */
    uint32_t ran;     /* by a part that has left for another */
    Window *windows;
    const char *ops;
    uint64_t *changes;
    Lanes *(*interpret)(Lanes *lanes, NativeIo *io, uint32_t ran, uint32_t op);
    Lanes *(*branch)(Lanes *lanes, NativeIo *io, uint32_t ran, uint32_t op, LaneMask taken);
    /* Points a window at whatever the address lies near. */
    void (*locate)(Lanes *lanes, Window *window, uint64_t address);
    /* Whether only idle lanes lie outside the window, and so in its overhang. */
    bool (*overhangs)(const Lanes *lanes, const Window *window, int64_t lower, int64_t upper);
    /* Whether loads that end beyond plain_below need no check all the same. */
    bool (*is_plain)(const Window *window, uint32_t lower, uint32_t upper);
    /* Before and after a stretch, for a warp that holds undefined values. */
    bool (*admits_taints)(Lanes *lanes, uint32_t stretch);
    void (*follow_taints)(Lanes *lanes, NativeIo *io, uint32_t stretch);
    uint32_t steady; /* a stretch that needs neither, having last left them as they were */
};

/* Returns the warp with which to go on at io->stretch, in another part, or NULL. */
typedef Lanes *(*PartCode)(Lanes *lanes, NativeIo *io);

#endif
