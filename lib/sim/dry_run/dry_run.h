/* The optimiser hides mistakes. So before a launch, the same kernel as built with -G runs on the
 * same memory, for some of the blocks, and then everything that it did is undone. All that is left
 * of this dry run is what it found. */
#ifndef WARPSCHOOL_SIM_DRY_RUN_H
#define WARPSCHOOL_SIM_DRY_RUN_H

#include "sim/module.h"

/* ---- dry_run.c ---- */

/* NULL if the launch gets none. Its objects have been marked as writable, and nothing has run. */
DryRun *dry_run_new(Sim *sim, const SimLaunch *launch);

/* After the real launch: reports what that did not find. */
void dry_run_report(const DryRun *dry, const SimLaunch *launch, SimOutcome outcome);
void dry_run_free(DryRun *dry);

/* ---- counterparts.c ---- */

/* The kernel's unoptimised counterpart, which shares its variables; NULL if there is none. */
SimKernel *kernel_as_written(SimKernel *kernel);

/* ---- journal.c ---- */

/* Bytes to which a dry run gave an undefined value. */
typedef struct {
    Object *object;
    size_t offset, size;
    Origin origin;
} Garbage;

/* An observer that saves global memory just before it is written. */
SimObserver *journal_new(void);
size_t journal_length(const SimObserver *journal);

/* Puts memory back, adds to an array of Garbage, and frees the journal. False if a variable that
 * only the unoptimised code has was written, which then no longer holds what it should. */
bool journal_undo(SimObserver *journal, Sim *sim, GArray *garbage);

#endif
