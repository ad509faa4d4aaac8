/* The terms of PTX's memory model that the simulator and its observers share. */
#ifndef WARPSCHOOL_SIM_MEMORY_MODEL_H
#define WARPSCHOOL_SIM_MEMORY_MODEL_H

#include <stdint.h>

/* The threads that an atomic or a fence is good for. The system is as wide as the device. */
typedef enum { SIM_SCOPE_BLOCK, SIM_SCOPE_CLUSTER, SIM_SCOPE_DEVICE, SIM_SCOPES } SimScope;

/* What an instruction has to do with order. */
typedef enum {
    /* As written. */
    ORDER_ACQUIRE = 1 << 0,
    ORDER_RELEASE = 1 << 1,
    ORDER_RELAXED = 1 << 2, /* in so many words, unlike atomicAdd */
    ORDER_BLOCK_SCOPE = 1 << 3,
    ORDER_CLUSTER_SCOPE = 1 << 4,
    ORDER_NONCOHERENT = 1 << 5, /* ld.global.nc: __ldg, const __restrict__ */
    ORDER_UNCACHED = 1 << 6,    /* ld.cg, ld.cv */
    ORDER_COMBINES = 1 << 7,    /* an atomic that folds a value in, unlike exch, cas or adding 0 */
    ORDER_ADDS = 1 << 8,        /* one of those that add, inc or dec */
    ORDER_ASYNC_PROXY = 1 << 9, /* wgmma and bulk copies see stores only after a proxy fence */
    ORDER_PENDING = 1 << 10,    /* it starts an asynchronous operation, or is on an mbarrier */
    ORDER_REMOTE = 1 << 11,     /* it gives a way into another block's shared memory */
    /* From where its value goes, and what the rest of the kernel does. */
    ORDER_BLIND = 1 << 12,   /* an atomic whose result is not used */
    ORDER_TICKET = 1 << 13,  /* an atomicAdd or atomicInc that is not waited on */
    ORDER_COUNTS = 1 << 14,  /* a ticket that is tested for being the last */
    ORDER_FLAG = 1 << 15,    /* a volatile access that may be part of a protocol */
    ORDER_RESULT = 1 << 16,  /* a volatile load whose value is stored, as data */
    ORDER_STRIDES = 1 << 17, /* its address starts from the block, and steps by less than a grid */
} SimOrderFlags;

static inline SimScope sim_scope(SimOrderFlags order)
{
    return order & ORDER_BLOCK_SCOPE     ? SIM_SCOPE_BLOCK
           : order & ORDER_CLUSTER_SCOPE ? SIM_SCOPE_CLUSTER
                                         : SIM_SCOPE_DEVICE;
}

/* Asynchronous operations stand in queues, and a wait covers all of a queue up to some point. */
typedef enum {
    SIM_QUEUE_COPIES,      /* cp.async: each lane has its own */
    SIM_QUEUE_BULK_READS,  /* what a thread's bulk groups read... */
    SIM_QUEUE_BULK_WRITES, /* ...and what they write */
    SIM_QUEUE_PRODUCTS,    /* wgmma: one for each warpgroup */
    SIM_QUEUE_MBARRIER,    /* whatever counts its bytes on an mbarrier: one entry for each phase */
    SIM_QUEUES,
} SimQueue;

/* An operation that has been issued. Its accesses happen at any time until it is waited for. */
typedef struct {
    SimQueue queue;
    uint32_t warp, lane; /* whose queue it is: the first of a warpgroup, any lane for cp.async */
    uint32_t number;     /* its place in the queue */
    uint64_t barrier;    /* for SIM_QUEUE_MBARRIER, in place of a number: the mbarrier's key */
} SimPending;

/* The key of the barrier that a cluster's blocks share. */
#define SIM_CLUSTER_BARRIER UINT64_MAX

#endif
