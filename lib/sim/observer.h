/* What the simulator tells observers: one call per warp and event, with a mask of the lanes. */
#ifndef WARPSCHOOL_SIM_OBSERVER_H
#define WARPSCHOOL_SIM_OBSERVER_H

#include "sim/lanes.h"
#include "sim/memory_model.h"
#include "sim/sim.h"

typedef enum {
    SITE_INLINE_PTX = 1 << 0, /* inline asm whose innermost line is the programmer's own */
    SITE_VOLATILE = 1 << 1,
    SITE_ATOMIC = 1 << 2,      /* atom, red, an ordered ld or st, a polling load, a CAS's seed */
    SITE_ACQUIRES = 1 << 3,    /* what it reads can order later accesses */
    SITE_SPECULATIVE = 1 << 4, /* a load that the optimiser may have moved out of a condition */
    SITE_CHECKS = 1 << 5,      /* a load whose value is only compared */
    SITE_SETS = 1 << 6,        /* a store of one value for all, after a check of the same array */
    SITE_LIBRARY = 1 << 7,     /* no line of the programmer's is among its callers */
} SiteFlags;

/* What an instruction is, as far as observers tell them apart. */
typedef enum {
    SITE_ARITHMETIC, /* any that is not below, from registers to registers */
    SITE_FMA,
    SITE_SELECT,
    SITE_CAST, /* of an address, from one space to another */
    SITE_LOAD,
    SITE_STORE,
    SITE_UPDATE, /* atom, red */
    SITE_COPY,   /* cp.async, and the waits for it */
    SITE_TEXTURE,
    SITE_MATRIX,
    SITE_EXCHANGE, /* shuffles, votes and __syncwarp */
    SITE_BARRIER,
    SITE_FENCE,
    SITE_JUMP, /* bra, ret and exit: a branch if it has a guard */
    SITE_CALL,
    SITE_OTHER,
} SiteKind;

typedef struct SimLoop {
    uint32_t index;
    uint32_t size;       /* in operations, those of inner loops too */
    const SimSite *head; /* where each pass begins */
    const struct SimLoop *parent;
} SimLoop;

/* One PTX instruction of one kernel. Calls are inlined, so a device function's instruction has a
 * site per call. Sites live as long as the Sim. */
struct SimSite {
    uint32_t index; /* below sim_kernel_site_count */
    const PtxInstruction *instruction;
    const PtxFunction *function;
    SourceLine line; /* the innermost line outside library headers; see also given_files */
    SiteKind kind;
    SiteFlags flags;
    SimOrderFlags order;
    const SimSite *last_use;          /* of a non-coherent load's value; may be NULL */
    const PtxVariable *dynamic_array; /* its extern __shared__ name, if that is known */
    uint32_t unused_bytes; /* of an optimised load: a bit for each byte whose value is discarded */
    const SimLoop *loop;   /* the innermost that holds it, or NULL */
};

static inline bool sim_loop_holds(const SimLoop *loop, const SimSite *site)
{
    const SimLoop *around = site->loop;
    while (around && around != loop)
        around = around->parent;
    return around != NULL;
}

/* CUB's and Thrust's kernels order themselves, and compute on garbage, in ways of their own. PTX
 * that has no lines at all is the programmer's. */
static inline bool site_is_toolkits(const SimSite *site)
{
    return site->flags & SITE_LIBRARY && site->instruction->location;
}

static inline bool site_is_bulk_copy(const SimSite *site)
{
    return site->order & ORDER_ASYNC_PROXY && site->kind == SITE_COPY;
}

SimOrderFlags sim_kernel_order(const SimKernel *kernel); /* of all its sites together */
uint32_t sim_kernel_site_count(const SimKernel *kernel);
const SimSite *sim_kernel_site(const SimKernel *kernel, uint32_t index);

/* Whether some path leads from one to the other. It takes time in proportion to the kernel. */
bool sim_site_reaches(const SimKernel *kernel, const SimSite *from, const SimSite *to);

/* The most bytes of global memory that one thread can write; HUGE_VAL if there is no telling. */
double sim_kernel_most_written(const SimKernel *kernel);

typedef struct SimBlock SimBlock;
struct SimBlock {
    const SimLaunch *launch;
    SimDim index;
    uint64_t number; /* x fastest */
    uint32_t slot;   /* among the blocks of all launches that are resident at once, from 0 */
    uint32_t phase;  /* whole-block barriers passed */
    uint32_t rank, cluster_size; /* without clusters, each block is one of its own */
    const SimBlock *leader;      /* of rank 0, which begins first and stays until all have ended */
};

typedef struct {
    const SimBlock *block;
    uint32_t index; /* its lane 0 is thread 32 * index of the block */
    double repeats; /* only in a rehearsal */
} SimWarp;

typedef enum { SIM_LOAD, SIM_STORE, SIM_UPDATE /* atom, red */ } SimAccessKind;

/* A valid access to one object. Lanes that reach several objects make several of these. */
typedef struct {
    const SimSite *site;
    const SimWarp *warp;
    const SimObject *object; /* its space is the real one, for a generic address too */
    SimAccessKind kind;
    LaneMask lanes;
    uint32_t size;             /* bytes per lane */
    const uint32_t *offsets;   /* LANES of them, from the object's start; arbitrary outside lanes */
    bool is_dense;             /* offsets[lane] == offsets[0] + lane * size for each of lanes */
    bool continues;            /* a further part of the same request as the access before */
    const uint8_t *memory;     /* the object's bytes before the access; NULL for local memory */
    const uint8_t *stored;     /* for SIM_STORE: size bytes for each of the LANES */
    const SimPending *pending; /* NULL unless an asynchronous operation makes it */
    const SimBlock *owner;     /* NULL unless it is in another block's shared memory */
} SimAccess;

static inline const SimBlock *sim_access_owner(const SimAccess *access)
{
    return access->owner ? access->owner : access->warp->block;
}

/* One thread's bulk copy or a warp's wgmma comes as pieces, in lanes that stand for no thread. */
static inline uint32_t sim_access_lane(const SimAccess *access, uint32_t lane)
{
    const SimPending *pending = access->pending;
    return pending && pending->queue != SIM_QUEUE_COPIES ? pending->lane : lane;
}

/* An instruction that a warp has just executed. */
typedef struct {
    const SimSite *site;
    const SimWarp *warp;
    LaneMask lanes;   /* on this path */
    LaneMask enabled; /* those of them that pass its guard: for a branch, those that take it */
    LaneMask alive;   /* the warp's lanes that have not exited */
} SimStep;

typedef struct {
    const PtxRegister *reg;
    uint64_t bits;
    bool is_result, is_undefined;
} SimValue;

/* During a step: what one lane's instruction wrote, and its sources that are still unchanged. */
uint32_t sim_step_values(const SimStep *step, uint32_t lane, SimValue *values, uint32_t capacity);

typedef enum {
    SIM_SYNC_WARP,  /* lanes met in __syncwarp */
    SIM_SYNC_BLOCK, /* the whole block passed a barrier; the phase has gone up; warp is the last */
    SIM_SYNC_FENCE, /* its site says of what kind and scope */
    SIM_SYNC_DRAIN, /* lanes have waited for asynchronous operations */
    SIM_SYNC_LEAVE, /* a block of a cluster has ended; warp is any */
    /* A named barrier, an mbarrier or the cluster's barrier, by its key. */
    SIM_SYNC_MBARRIER, /* it is initialised */
    SIM_SYNC_ARRIVE,   /* lanes publish their earlier accesses in its current phase */
    SIM_SYNC_PHASE,    /* that phase has ended */
    SIM_SYNC_WAIT,     /* lanes learn of all that was published before it last did */
    SIM_SYNC_FORGET,   /* its next phase has nothing to do with earlier ones */
} SimSyncKind;

typedef struct {
    SimSyncKind kind;
    const SimSite *site;
    const SimWarp *warp;
    LaneMask lanes;
    bool whole_warp;           /* lanes are all that have not exited */
    bool block_scope;          /* a fence that other blocks cannot rely on */
    uint64_t key;              /* names a barrier within the cluster */
    const SimPending *pending; /* the first of its queue that a DRAIN or an ARRIVE leaves out */
    const SimBlock *owner;     /* NULL unless the barrier is in another block's shared memory */
} SimSync;

/* Where lanes have gone. Only a kernel that the decoder has found such places in announces any. */
typedef enum {
    SIM_NO_FLOW,
    SIM_ROUND_BARRIER,  /* they took the arm without the barrier, and more barriers follow */
    SIM_ROUND_EXCHANGE, /* likewise, while other lanes of the warp took the one with an exchange */
    SIM_PAST_BARRIER,   /* they skipped an `if`, or left a loop, that has a barrier in it */
    SIM_TAKES_EFFECT,   /* they are about to print, or to write memory that is not their own */
    SIM_ENTERED,        /* a function whose local variables have this scope */
    SIM_RETURNED,
    SIM_EXITED,
    SIM_BARRIER_OPENS, /* a __syncthreads(), for these lanes among others */
    SIM_MISSED,        /* an exchange's mask names them, but they have exited */
} SimFlowKind;

typedef struct {
    SimFlowKind kind;
    const SimSite *site;
    const SimSite *next; /* for SIM_PAST_BARRIER: where they go on */
    const SimWarp *warp;
    LaneMask lanes;
    LaneMask present, mask; /* for SIM_MISSED: the lanes that make the call, and their mask */
    uint32_t scope;
} SimFlow;

/* Embed this first in the observer's own struct. Any callback may be NULL. */
struct SimObserver {
    /* Bits 1 << PtxSpace, read when launch_began returns: the spaces that access is called for. */
    uint32_t spaces;
    bool finds_mistakes; /* it also hears dry runs, which are launches that are then undone */
    bool skips_inputs;   /* it need not hear of global objects that the launch cannot write */
    /* Launches may overlap. An observer with state for each can return another that hears all of
     * one launch's events, from launch_began to launch_ended, in its place. It passes
     * `released` on to them itself. Any other observer hears the launches' events mixed, with
     * launch_resumed at each change. The SimLaunch keeps its address throughout. */
    SimObserver *(*for_launch)(SimObserver *self);
    /* True if it would rather hear nothing of this launch, which then runs at full speed. */
    bool (*declines)(SimObserver *self, const SimLaunch *launch);
    void (*launch_began)(SimObserver *self, const SimLaunch *launch);
    void (*launch_resumed)(SimObserver *self, const SimLaunch *launch);
    void (*launch_ended)(SimObserver *self, const SimLaunch *launch);
    void (*block_began)(SimObserver *self, const SimBlock *block);
    void (*access)(SimObserver *self, const SimAccess *access);
    /* These lanes have waited for one cp.async each, which access saw when it was issued. */
    void (*landed)(SimObserver *self, const SimWarp *warp, LaneMask lanes);
    void (*sync)(SimObserver *self, const SimSync *sync);
    void (*flow)(SimObserver *self, const SimFlow *flow);
    void (*step)(SimObserver *self, const SimStep *step); /* slows the run several times */
    void (*released)(SimObserver *self, const SimObject *object);

    /* It looks for races, and so need not hear a launch that the simulator's own screen clears. */
    bool is_screened;

    /* A large launch is first tried quickly, perhaps on several host threads, if every observer
     * that watches it has these two. fork, after launch_began, makes a copy to hear one thread's
     * blocks. join frees it, first adding its results to self if keep is set. If it is not, the
     * launch is undone and runs again. */
    SimObserver *(*fork)(SimObserver *self);
    void (*join)(SimObserver *self, SimObserver *copy, bool keep);
};

/* False if no store of the running launch can reach this global object. */
bool sim_may_write(const SimWarp *warp, const SimObject *object);

/* Take the finding. A deferred one is reported only if what these lanes load is used. */
void sim_report(const SimWarp *warp, Finding *finding);
void sim_defer(const SimAccess *load, LaneMask lanes, Finding *finding);

/* Names the lowest of these lanes as the finding's thread, and returns the finding. */
Finding *sim_blame(const SimWarp *warp, LaneMask lanes, Finding *finding);

/* "thread (3,1) of block 2", with as many coordinates as the launch has. */
char *sim_describe_thread(const SimLaunch *launch, uint64_t block_number, uint32_t thread);

#endif
