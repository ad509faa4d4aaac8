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

#endif
