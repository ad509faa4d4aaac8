/* Runs one block of a launch ahead of time, to see what it does, and leaves no trace: its writes to
 * global memory are dropped, and it prints and reports nothing. Most passes of a long loop are
 * skipped, so the cost hardly depends on the size of the problem. */
#ifndef WARPSCHOOL_SIM_REHEARSAL_REHEARSAL_H
#define WARPSCHOOL_SIM_REHEARSAL_REHEARSAL_H

#include "sim/observer.h"

/* In a rehearsal, a reading of the clock comes this long after the one before. */
enum { REHEARSED_CYCLES_PER_READING = 128 };

/* The copy of a kernel that is rehearsed. The observer is shown its sites, which are numbered as
 * the kernel's are. It lives as long as the kernel. */
SimKernel *sim_understudy(SimKernel *kernel);

/* The observer hears of every step and access, and finds in SimWarp.repeats how many passes of a
 * loop each stands for. The rest of its cluster runs too, with repeats of 0. The block ends early
 * if it faults, or runs for too long. */
void sim_rehearse(const SimLaunch *launch, uint64_t block, SimObserver *observer);

/* The nth of a sequence that spreads evenly over `count` blocks, and is in step with no grid. */
uint64_t sim_scattered_block(uint64_t n, uint64_t count);

#endif
