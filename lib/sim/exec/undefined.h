/* Undefined values flow through registers and memory, bit by bit, and become a finding at the line
 * that they came from once they decide a branch, an address or a result. A warp that holds none
 * pays nothing: only a tainted warp runs its operations through undefined_step. */
#ifndef WARPSCHOOL_SIM_EXEC_UNDEFINED_H
#define WARPSCHOOL_SIM_EXEC_UNDEFINED_H

#include "sim/exec/machine.h"

/* Registers are named by their offset. A defined lane has no bits. */
Taint taint_get(const Warp *warp, uint32_t at, uint32_t lane);
void taint_set(Warp *warp, uint32_t at, uint32_t lane, Taint taint);
void taint_clear(Warp *warp, uint32_t at, LaneMask lanes);
void taint_results(Warp *warp, const Op *op, LaneMask lanes, Origin origin);

/* A source's taint as op sees it: within its width, and pinned to op if it had no line yet. */
Taint taint_of_operand(Warp *warp, const Op *op, uint32_t operand, uint32_t lane);

/* The origin of a value that is made from both. */
Origin origin_merge(Origin a, Origin b);

/* An origin is the finding that its use would be. They are made once for each site and cause. */
Origin origin_find(const Worker *worker, const SimSite *site, uint64_t cause);
Origin origin_add(Worker *worker, const SimSite *site, uint64_t cause, Finding *finding);
const Finding *origin_finding(const Worker *worker, Origin origin);

/* use may be NULL, for a result; otherwise how completes "the value then ...". */
void undefined_report(Worker *worker, Origin origin, const SimSite *use, const char *how);

/* The active lanes that pass the guard. */
LaneMask enabled_lanes(Warp *warp, const Op *op);
void undefined_step(Warp *warp, const Op *op);
void run_undefine(Lanes *lanes, const Operands *operands);

#endif
