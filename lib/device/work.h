/* Work, and the scheduler that runs it. A call only queues its work. Each piece has a ticket in a
 * queue, which is a stream or a chain of a graph's nodes, and a vector clock of the work that it
 * comes after. The scheduler runs the oldest piece that is ready, so the order depends on the
 * program's calls alone. It runs when the host could notice: see server.c. */
#ifndef WARPSCHOOL_DEVICE_WORK_H
#define WARPSCHOOL_DEVICE_WORK_H

#include "device/device.h"
#include "device/vector_clock.h"
#include "runtime/protocol.h"

#include <cuda_runtime_api.h>

struct Client;
typedef struct Work Work;

typedef enum {
    WORK_FINISHED,
    WORK_PAUSED,  /* it has had its turn, and can go on */
    WORK_WAITING, /* it can go on only if the host or other work changes memory */
    WORK_ON_HOST, /* a host function is running */
} WorkState;

typedef struct {
    WorkState (*run)(Work *work); /* called until it says WORK_FINISHED; may be NULL */
    DeviceCallKind logged_as;     /* as a graph's node */
    enum cudaGraphNodeType node_type;
    bool runs_past_faults;
} WorkType;

extern const WorkType library_work;
extern const WorkType empty_work, launch_work, copy_work, fill_work, host_function_work;

/* What to do, already checked. A graph's node holds one too. */
typedef struct {
    const WorkType *type;
    const char *name;
    SourceLine at;
    Arguments arguments;
    DevicePlace to, from;
    void *subject;   /* by type: the Kernel, the Event or the Allocation */
    GBytes *payload; /* a launch's parameters, or an upload's bytes; may be NULL */
    bool needs_host; /* it runs code, or reaches memory, that only the client can */
} Task;

struct Work {
    Task task;
    struct Client *client;
    struct Stream *stream;
    bool is_in_graph;
    Ticket ticket;
    VectorClock after;
    DeviceCall *log;

    WorkState state;
    uint64_t turn;         /* the lowest runs first */
    SimRun *run;           /* of a launch that has begun */
    struct Family *family; /* in its place, if the kernel calls the runtime */
    bool has_branched;     /* a conditional node that has queued a body */
    bool has_footprint, has_printed;
    bool converses; /* a kernel that has waited for the host or for other work */

    /* On the timeline, in nanoseconds. Its type's run sets the duration. */
    uint64_t queued_at, start, end;
    Duration duration;
};

static inline bool work_has_begun(const Work *work)
{
    return work->run || work->family;
}

typedef struct {
    GQueue pending;  /* of Work */
    uint32_t issued; /* tickets */
    GArray *ends;    /* on the timeline, of the latest work that has finished */
} Queue;

typedef struct {
    GPtrArray *queues;
    GPtrArray *busy;  /* the queues with pending work */
    GArray *spare;    /* numbers of queues whose streams are destroyed */
    uint32_t claimed; /* queues so far */
    VectorClock finished;
    size_t pending, needing_host;
    uint64_t turns;
    bool is_running;
    bool is_under_way; /* it has been run, and some work could not finish */
    bool is_awaited;   /* the host is waiting for what runs, and so cannot race with it */

    /* See host_functions.c. */
    Work *host_function; /* that is running */
    bool is_for_fault;
    VectorClock untold; /* what the host learns at its next call */
    gint64 linger, linger_until, patience, patient_until;
} Scheduler;

void scheduler_init(Scheduler *scheduler);
void scheduler_clear(Scheduler *scheduler);

uint32_t queue_claim(struct Client *client);
void queue_release(struct Client *client, uint32_t queue);

/* Puts a copy of the task in the queue of this number, to follow `order`, and adds its ticket to
 * that. */
Work *work_queue(struct Stream *stream, uint32_t number, const Task *task, VectorClock *order,
                 DeviceCall *log);

/* Runs what can run. Returns true if it has broken off, with a kernel that could go on. */
bool scheduler_run(struct Client *client);
bool scheduler_has_waiting(const Scheduler *scheduler);
bool scheduler_has_conversing(const Scheduler *scheduler);

/* A while node or a family that is under way, or NULL. Each can go on for ever in short kernels. */
const Work *scheduler_self_renewing(const Scheduler *scheduler);

/* Ends each kernel that is waiting, as a hang. */
void scheduler_give_up(struct Client *client);
void scheduler_end_host_function(struct Client *client);

#endif
