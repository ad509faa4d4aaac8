/* Streams, and a client's share of the GPU that they belong to. */
#ifndef WARPSCHOOL_DEVICE_STREAM_H
#define WARPSCHOOL_DEVICE_STREAM_H

#include "device/handles.h"

/* While it is captured, a stream or an event stands for some nodes of a graph. */
typedef struct {
    struct Graph *graph;
    GPtrArray *tips;
} Capture;

typedef struct Stream {
    Handle handle;
    struct GpuContext *context;
    const char *name; /* as it stands in a sentence */
    uint32_t queue;
    VectorClock order; /* what its next work will follow */
    bool is_blocking;  /* it takes turns with the default stream */
    int priority;
    Capture capture;
} Stream;

typedef struct GpuContext {
    Client *client;
    uint32_t ordinal;
    Stream *default_stream;
    GHashTable *thread_streams;          /* the thread's number -> Stream */
    VectorClock all_work, blocking_work; /* the second is that of the blocking streams */
    bool may_bypass_default;             /* something might not wait for the default stream */
    GPtrArray *captures;                 /* of Graph */

    /* A kernel's fault reaches the program, and sticks, when the host next waits. */
    cudaError_t fault, sticky;
    Engines engines;
    size_t pending_launch_limit; /* of launches from kernels */
    size_t printf_limit;
    bool has_printed;

    /* See peers.h. */
    SimGpuSet visitors;        /* the other GPUs that may use its memory */
    GHashTable *pool_visitors; /* likewise for each pool, by its number */
    VectorClock peer_copies;   /* which all its later work follows */
    size_t bytes_allocated;

    GraphMemory graph_memory;
} GpuContext;

GpuContext *gpu_context_new(Client *client);
void gpu_context_free(void *data);
cudaError_t gpu_context_reveal_fault(GpuContext *context);
void streams_reset(GpuContext *context, SourceLine at);

/* NULL, with a finding, if there is no such stream: the call fails with BAD_HANDLE. */
Stream *stream_find(Call *call, uint64_t value);
uint64_t stream_number(const Stream *stream); /* as the log has it */

/* Around anything queued in a stream: it follows what the host, and the default stream's rule,
 * put before it; then later work may follow it. */
void stream_enter(Stream *stream);
void stream_leave(Stream *stream);

/* ---- Queueing ---- */

typedef enum {
    SUBMIT_HELD,    /* the call returns at once, and the work may run any time later */
    SUBMIT_PROMPT,  /* the same, but it runs first if it can */
    SUBMIT_STAGED,  /* the host waits for the work before it, and is not sure of this */
    SUBMIT_AWAITED, /* the host waits for it */
} Submission;

Task task_of(const Call *call, const WorkType *type);

/* Queues the task in a stream; or, if that is being captured or the target is a node of a graph,
 * puts it there. */
cudaError_t submit(Call *call, uint64_t target, const Task *task, Submission how);

/* Decides whether work that the call has queued is held, or runs before the reply. */
cudaError_t hold_or_run(Call *call);

/* ---- The host's knowledge ---- */

/* This work has finished, and the host knows. */
void host_learns(Client *client, const VectorClock *work);
cudaError_t host_has_waited(Call *call, const VectorClock *work); /* returns the sticky error */

/* The answer to a query about this work, after catching up. */
cudaError_t host_asks_about(Call *call, const VectorClock *work);

/* ---- host_functions.c ---- */

bool call_is_from_host_function(const Call *call);
void host_function_tell(const Call *call); /* as any call arrives */
bool host_function_has_the_floor(Client *client);
bool host_function_is_overdue(Client *client);

#endif
