/* Memory. Pinned and managed memory is a mapping that the client has at the object's own address.
 * Registered memory stays the client's, and kernels work on a mirror of it. */
#ifndef WARPSCHOOL_DEVICE_ALLOCATION_H
#define WARPSCHOOL_DEVICE_ALLOCATION_H

#include "device/stream.h"

typedef struct {
    SourceLine at;
    uint32_t blocks, threads; /* blocks is 0 unless there were several, in a row */
} FlatGrid;

/* The device's knowledge of one object of the simulator's. */
typedef struct Allocation {
    SimObject *object;
    Allocator allocator;
    GpuContext *context; /* NULL unless the program allocated it, and may free it */
    SourceLine made_at;
    uint32_t flags;
    FlatGrid last_grid;  /* that was given its address */
    bool is_pooled;      /* it was allocated in a stream */
    bool is_graphs;      /* and that was being captured: each launch of the graph has it anew */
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

    uint32_t unset_for; /* not 0 while managed memory is known to hold nothing of the host's */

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
DevicePlace place_of(const Client *client, uint64_t address);
void allocations_reset(const GpuContext *context, SourceLine at);
void allocations_review(Device *device); /* when the program has ended */
size_t page_round_up(size_t size);

/* ---- transfer.c ---- */

/* Copies a range between registered memory and its mirror. */
void mirror_move(const Allocation *allocation, bool is_to_host, size_t begin, size_t end);

/* Reads an upload's pageable source now, for a copy that may run after its call has returned. */
GBytes *transfer_stage(Client *client, const Task *task);

/* ---- shortfall.c ---- */

void shortfall_note_launch(Device *device, const Task *task);
void shortfall_check_copy(Device *device, const Task *task); /* to the host */

/* ---- unwatched.c ---- */

void unwatched_check_end(Device *device, const Allocation *allocation);

bool allocation_is_untouched(const Allocation *allocation); /* pinned or managed */

/* New managed memory counts as undefined until the host touches it, or is free to. */
void unset_begin(Allocation *allocation);
void unset_review(Client *client); /* before each piece of work */
void unset_end(Allocation *allocation);

#endif
