/* Checks an access against the stamps in its object's shadow, and leaves its own. */
#ifndef WARPSCHOOL_OBSERVERS_STAMPING_H
#define WARPSCHOOL_OBSERVERS_STAMPING_H

#include "observers/conflict.h"

/* Fills in the check's stamp. */
typedef void (*StampAccess)(Check *check, History *history, Moment when);
StampAccess access_stamper(VectorLevel level);

#endif
