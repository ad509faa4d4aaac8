/* Finds data races in shared and global memory: two accesses, at least one a write, with nothing
 * that orders them. The order in which the simulator happened to run them does not matter. */
#ifndef WARPSCHOOL_OBSERVERS_RACES_H
#define WARPSCHOOL_OBSERVERS_RACES_H

#include "sim/observer.h"

SimObserver *races_new(void);
void races_free(SimObserver *self);

#endif
