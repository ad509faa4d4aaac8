/* Finds races between the grids of a family: a launch from the host, and all that it and they
 * launch in turn. Those within one grid are races.h's. */
#ifndef WARPSCHOOL_OBSERVERS_FAMILY_RACES_H
#define WARPSCHOOL_OBSERVERS_FAMILY_RACES_H

#include "sim/observer.h"

/* A grid's place in its family's order. An event's record, or a wait for one, has a place too. */
typedef struct Relative Relative;

SimObserver *family_races_new(void); /* free it with g_free */

/* It hears a launch only while this names the launch's place. Give it NULL once that has begun. */
void family_races_expect(SimObserver *self, Relative *relative);

/* The host's launch, which owns all its relatives. */
Relative *founder_new(void);
void founder_free(Relative *founder);

/* What a thread of a running grid is now queueing. Streams are numbered from 1; 0 is none. */
Relative *relative_new(Relative *parent, const SimWarp *warp, uint32_t lane, uint32_t stream,
                       bool is_tail);

/* It will start only when this sibling, and all that that launches, has ended. */
void relative_follow(Relative *relative, const Relative *sibling);

#endif
