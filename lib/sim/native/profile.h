/* What a sample of a kernel's running shows: which operations run, and how the addresses of each
 * load and store lie. It only guides what is compiled, and compiled code checks all that it
 * assumes. */
#ifndef WARPSCHOOL_SIM_NATIVE_PROFILE_H
#define WARPSCHOOL_SIM_NATIVE_PROFILE_H

#include "sim/exec/machine.h"

typedef struct OpProfile {
    uint32_t runs, partial_runs; /* the second had idle lanes */
    uint32_t step;     /* in bytes between neighbours in each half of the warp: the likeliest */
    uint32_t fits;     /* runs that had it */
    uint32_t misfits;  /* runs that had another, or none */
    uint32_t refusals; /* runs whose lanes were not all within one object */
    bool is_local, is_observed;
    bool overhangs;   /* in some run, idle lanes lay beyond the ends of a shared array */
    bool needs_check; /* some run was watched, or met undefined bytes */
} OpProfile;

/* Before the operation runs. */
void profile_note(OpProfile *profile, Warp *warp, const Op *op);

bool profile_is_compilable(const OpProfile *profile);
bool profile_is_whole_warp(const OpProfile *profile);
uint32_t profile_step(const OpProfile *profile); /* UNEVEN unless nearly all runs had one */

#endif
