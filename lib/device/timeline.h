/* Modelled time, in nanoseconds: when each piece of work would start and end on a GPU, and where
 * the host would be meanwhile. Work takes its place here when it has run. */
#ifndef WARPSCHOOL_DEVICE_TIMELINE_H
#define WARPSCHOOL_DEVICE_TIMELINE_H

#include "device/allocation.h"
#include "device/call.h"

/* ---- How long things take ---- */

Model *timeline_model_new(Device *device);

/* These set the work's duration. */
void timeline_time_launch(Work *work, SimLaunch *launch); /* before it begins */
void timeline_time_transfer(Work *work);
void timeline_time_routine(Work *work, const Routine *routine);
void timeline_time_prefetch(Work *work, Allocation *allocation);

/* Of the work's launch, or of one by its kernels that starts so much later. */
Duration timeline_launch_duration(const Work *work, SimLaunch *launch, uint64_t after_ns);

/* ---- Work ---- */

uint64_t timeline_start_of(const Work *work); /* that is ready to run */

/* Gives work that has finished its start and its end. */
void timeline_place(Work *work);

/* When the last of this finished work ends; or any earlier time, if the host is past that. */
uint64_t timeline_end_of(const Client *client, const VectorClock *work);

/* ---- The host ---- */

void timeline_note_call(const Call *call);
void timeline_note_wait(Client *client, const VectorClock *work);

/* Whether this finished work has ended by the host's time. If not, some of that time passes. */
bool timeline_poll(Client *client, const VectorClock *work);

#endif
