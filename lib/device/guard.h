/* The host's own accesses. Pinned or managed memory is closed to the client while work is held, or
 * if work that the host has not waited for has touched it. So each access faults and comes here.
 * It is a finding if it meets that work's bytes; otherwise as many pages are opened as can be.
 * Registered memory shares its pages with other things, so the stand-in watches it instead. */
#ifndef WARPSCHOOL_DEVICE_GUARD_H
#define WARPSCHOOL_DEVICE_GUARD_H

#include "device/device.h"

struct Allocation;
struct Call;
struct Client;

typedef enum { GUARD_OPEN, GUARD_AJAR, GUARD_CLOSED } Guard;

/* The memory that one client shares with the device. The arrays are of Allocation. */
typedef struct {
    GPtrArray *mapped, *registered;
    GPtrArray *watched; /* whose guard may have to change */
    GPtrArray *on_host; /* whose view is newer than their backing */
    size_t bytes;
    bool has_watches;  /* on registered memory */
    bool has_new_work; /* since the guards were last settled */
    uint32_t streak;   /* calls that have queued work since the host last waited */
    uint32_t steps;    /* accesses that were let through one at a time */
} SharedMemory;

void shared_memory_init(SharedMemory *shared);
void shared_memory_clear(SharedMemory *shared);

void guard_watch(struct Allocation *allocation);

/* Before the host runs on: closes the pages that it must not touch yet, and opens the rest. */
void guard_settle(struct Client *client);
void guard_restart(struct Client *client); /* when a host function begins or ends */

/* Whether to close all shared memory, rather than run the work that a call has just queued. */
bool guard_lets_work_be_held(struct Client *client);
void guard_prepare_work(struct Client *client);
void guard_note_write(Device *device, const SimObject *object, size_t size, DeviceCall *log);
void guard_serve_fault(struct Call *call, struct Allocation *allocation);
void guard_serve_watched(struct Call *call);

#endif
