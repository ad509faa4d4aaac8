/* The inside of a Device: the simulator, and the processes that it serves.
 *
 *     Device ─┬─ Child             the process that it started, and whose end is its own
 *             └─ Client ...        a process that calls CUDA (client.h)
 *                 ├─ Channel ...   one call at a time (call.h)
 *                 ├─ GpuContext    its share of each GPU, with the streams there (stream.h)
 *                 └─ Scheduler     its queues of work (work.h)
 *
 * One thread does everything, in the loop of server.c. */
#ifndef WARPSCHOOL_DEVICE_SERVER_H
#define WARPSCHOOL_DEVICE_SERVER_H

#include "device/child.h"
#include "device/device.h"
#include "device/footprint.h"
#include "device/lines.h"
#include "device/output.h"

struct Device {
    DeviceOptions options;
    Sim *sim;
    Model *model;
    uint32_t gpu_being_timed;
    Footprint *footprint;
    struct KernelCalls *kernel_calls;
    Lines *lines;
    Child child;
    GPtrArray *clients;
    DeviceEnd end;
    bool is_stopping;
    Output output;
    GPtrArray *log;
    GHashTable *allocations; /* SimObject -> Allocation */
    GHashTable *statements;  /* what statement.c has worked out */
    GHashTable *rooms;       /* what copy.c has learned of host variables */
    GStringChunk *names;     /* of API calls */
    GPtrArray *substitutes;  /* of modules, once loaded */

    struct Call *exchange; /* the warpschool_exchange that waits for device_answer */
    GBytes *message;       /* its message, until device_serve returns it */
    double serving_seconds;
    gint64 last_heard;       /* when a client last sent anything, or a kernel ran */
    SourceLine last_call_at; /* of the latest call that had a line */

    const struct Work *running; /* the launch whose turn it is, or NULL */
    SourceLine host_at;         /* where the host was when it was last asked */

    GHashTable *announced; /* texts of findings */
    guint findings_seen;
    Finding *last_refusal;
    Finding *ignored; /* the last reported probe whose result was dropped */
    Finding *excused; /* a failed lookup, which is a mistake if the program gives up at once */
};

static inline bool device_is_running(const Device *device)
{
    return device->end.how == DEVICE_RUNNING;
}

static inline void device_report(Device *device, Finding *finding)
{
    findings_add(sim_findings(device->sim), finding);
}

void device_warn(Device *device, Finding *finding); /* takes it, as a warning */

/* Tells the owner of new findings, but for those that a later one may explain or withdraw. */
void device_announce(Device *device, bool is_final);

/* Ends the child. The first reason stands. */
void device_stop(Device *device, DeviceEnding how);
bool device_is_cancelled(const Device *device);

#endif
