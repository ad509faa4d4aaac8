/* For an owner that follows unwritten memory beyond the simulator, to the host. */
#ifndef WARPSCHOOL_SIM_UNWRITTEN_H
#define WARPSCHOOL_SIM_UNWRITTEN_H

#include "sim/sim.h"

enum { SIM_WORD = 4 };

/* The offset of the first aligned word in this range of which no byte was written, or end. */
size_t sim_next_unwritten_word(const SimObject *object, size_t begin, size_t end);

bool sim_is_defined(const SimObject *object, size_t offset, size_t size);

/* Something outside the simulator has written these bytes of an object's backing. */
void sim_define(SimObject *object, size_t offset, size_t size);

/* Makes all of it as if it had just been allocated. */
void sim_unwrite(Sim *sim, SimObject *object);

/* ---- For an owner that computes with memory itself ---- */

/* The finding that the use of an undefined value would be. */
typedef uint16_t SimOrigin;

SimOrigin sim_origin_at(const SimObject *object, size_t offset); /* 0 if nothing wrote the byte */
SimOrigin sim_origin_for(Sim *sim, Finding *finding);            /* takes it */
void sim_report_use(Sim *sim, SimOrigin origin);

/* These bytes were computed from an undefined value. In the host's sight, that is a use. */
void sim_undefine(Sim *sim, SimObject *object, size_t offset, size_t size, SimOrigin origin);

/* Counts the owner's work as so many warp instructions. False if that passes the budget. */
bool sim_spend_budget(Sim *sim, uint64_t instructions);

#endif
