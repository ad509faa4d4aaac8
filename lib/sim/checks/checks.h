/* The checkers that come with the simulator. Each is an observer that is made for one launch, and
 * only for a kernel in which the decoder has found something for it to look at. */
#ifndef WARPSCHOOL_SIM_CHECKS_H
#define WARPSCHOOL_SIM_CHECKS_H

#include "sim/program.h"

typedef struct {
    SimObserver events; /* its spaces and callbacks, which are given a Checker as self */
    /* How much it remembers of each block, zeroed when the block begins. 0 if it has no work. */
    size_t (*block_bytes)(const Program *program, const SimLaunch *launch);
} CheckerKind;

enum { CHECKER_COUNT = 3 };
extern const CheckerKind skipped_syncs, dead_locals, shared_aliases;

void checkers_add(Observers *observers, const SimLaunch *launch);
void checkers_free(Observers *observers, uint32_t first);

void *checker_block(SimObserver *self, const SimWarp *warp);

/* True once for each pair: the same doubt about a million threads is looked into once. */
bool checker_first_with(SimObserver *self, const SimSite *one, const SimSite *other);

/* The findings that the executor also makes, when it cannot go on. `how` follows the stray thread's
 * name in a note. */
Finding *barrier_not_reached(const SimBlock *block, const SimSite *barrier, uint32_t waiter,
                             const SimSite *elsewhere, uint32_t stray, const char *how);
Finding *wrong_mask(const SimWarp *warp, const SimSite *site, LaneMask mask, LaneMask present,
                    LaneMask missing);

#endif
