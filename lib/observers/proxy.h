/* wgmma and bulk copies read shared memory through the async proxy, which sees an ordinary store
 * only after a proxy fence. Barriers do not change that, so the last store to each 16 bytes is kept
 * here for as long as its block lives. */
#ifndef WARPSCHOOL_OBSERVERS_PROXY_H
#define WARPSCHOOL_OBSERVERS_PROXY_H

#include "observers/conflict.h"

/* By object id, for one block. */
GPtrArray *proxy_stores_new(void);

/* For every access to shared memory, made at this moment of its thread's own clock. */
void proxy_check(GPtrArray *stores, const Check *check, Moment now);

#endif
