/* Modelled time, in nanoseconds: when each piece of work would start and end on a GPU, and where
 * the host would be meanwhile. Work takes its place here when it has run. */
#ifndef WARPSCHOOL_DEVICE_TIMELINE_H
#define WARPSCHOOL_DEVICE_TIMELINE_H

#include "device/call.h"

/* ---- How long things take ---- */

uint64_t timeline_launch_duration(uint64_t warp_instructions);
uint64_t timeline_transfer_duration(const Task *task);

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
