/* Memory. Pinned and managed memory is a mapping that the client has at the object's own address.
 * Registered memory stays the client's, and kernels work on a mirror of it. */
#ifndef WARPSCHOOL_DEVICE_ALLOCATION_H
#define WARPSCHOOL_DEVICE_ALLOCATION_H

#include "device/stream.h"

typedef struct {
    SourceLine at;
    uint64_t threads, block_threads; /* 0 if there was none */
    bool is_flat;
} LaunchShape;

/* The device's knowledge of one object of the simulator's. */
typedef struct Allocation {
    SimObject *object;
    Allocator allocator;
    GpuContext *context; /* NULL unless the program allocated it, and may free it */
    GpuContext *home;    /* of device memory that the program allocated or declared */
    SourceLine made_at;
    uint64_t made_under; /* the context, as ClientRequest numbers it */
    uint64_t pool;       /* if it was allocated in a stream; as Arguments numbers it */
    uint32_t flags;
    LaunchShape last_launch;      /* that was given its address */
    uint64_t made_in, last_named; /* by the client's count of calls */
    bool is_copied_to;
    uint32_t shadow;     /* of a variable: see shadows.c */
    bool is_graphs;      /* it was allocated in a graph: each launch of the graph has it anew */
    bool awaits_free;    /* a graph's launch has allocated it, and nothing has freed it since */
    bool is_absent;      /* a graph's, as of the work that has run: not yet allocated, or freed */
    SourceLine freed_at; /* by a cudaFreeAsync that may not have run yet */
    bool is_being_freed;
    GPtrArray *uses; /* by work that the host has not waited for */
    bool is_accused; /* of a stream-order mistake; once is enough */

    /* Pinned, managed and registered memory. */
    Client *sharer;
    size_t shared_size;
    uint8_t *view; /* our mapping of what the host sees; NULL for registered memory */
    int fd;        /* the view's, until the client has it */
    Guard guard;
    bool is_watched, needs_closing;

    /* Where the host's reads are counted, managed memory has a private backing as well, and is
     * copied to the view only when the host asks. Registered memory's mirror is one too. */
    uint8_t *backing;
    bool is_on_host;
    size_t unseen; /* bytes that the device has written since it last was */

    /* Managed memory, as the timeline sees it. */
    bool is_on_gpu, was_untouched;
    uint32_t launches_seen;

    /* Managed memory that is not wholly set: see unwritten.h. */
    uint32_t poison, reviews_left;
    bool host_may_have_set;

    /* See virtual_memory.h. */
    size_t reserved_size;
    struct VirtualMemory *virtual_memory;

    uint64_t host_address; /* of registered memory */
    bool is_mapped;        /* a kernel may have its address */
} Allocation;

/* NULL if there is no room. */
Allocation *allocation_new(Client *client, Allocator allocator, size_t size, const char *name);
void allocation_release(Device *device, Allocation *allocation, SourceLine at);
Allocation *allocation_of(Device *device, const SimObject *object);
void allocation_free(void *data);

/* Gives it memory on the host's side, and returns what the simulator should use, or NULL. */
void *allocation_share(Client *client, Allocation *allocation, size_t size, Allocator allocator);
void allocation_send(Allocation *allocation);

Allocation *registered_allocation(const Client *client, uint64_t address);
uint64_t start_seen_from(const SimObject *object, uint64_t address); /* it may have several */
DevicePlace place_of(const Client *client, uint64_t address);

/* Those that a task is given the addresses of, in turn, and then NULL. *next starts as 0. */
Allocation *task_next_allocation(Device *device, const Task *task, size_t *next);
void allocations_note_task(const Call *call, const Task *task);

/* Frees those of one context, or with ANY_CONTEXT of all. */
void allocations_reset(const GpuContext *context, uint64_t made_under, SourceLine at);
void allocations_review(Device *device); /* when the program has ended */
size_t page_round_up(size_t size);

/* ---- transfer.c ---- */

/* Copies a range between registered memory and its mirror. */
void mirror_move(const Allocation *allocation, bool is_to_host, size_t begin, size_t end);

/* Copies bytes to the client's own memory at the task's `to`, or from there at its `from`. */
void transfer_host_bytes(Client *client, const Task *task, void *bytes, size_t size,
                         bool is_to_host);

/* A kernel may have its address, so it is brought up to date before each of their turns. */
void mirror_keep(Allocation *registered);
void mirror_open(Allocation *registered); /* lets kernels reach it */

/* Reads an upload's pageable source now, for a copy that may run after its call has returned. */
GBytes *transfer_stage(Client *client, const Task *task);
size_t transfer_span(const Task *task, const DevicePlace *end); /* from first byte to last */

/* ---- unwritten.c ---- */

bool allocation_is_untouched(const Allocation *allocation); /* pinned or managed */

/* ---- leaks.c ---- */

void leaks_review(Device *device, const GList *oldest_first);

#endif
