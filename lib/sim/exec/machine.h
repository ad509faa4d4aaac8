/* A launch in progress: a worker runs blocks, a block runs warps, a warp runs one path at a time.
 */
#ifndef WARPSCHOOL_SIM_EXEC_MACHINE_H
#define WARPSCHOOL_SIM_EXEC_MACHINE_H

#include "sim/exec/order.h"
#include "sim/exec/survey.h"

#include <inttypes.h>

enum { MAX_JOINS = 64, BARRIERS = 16, MAX_WARPS = GPU_MAX_THREADS_PER_BLOCK / LANES };
enum { REGISTER_BYTES = LANES * sizeof(uint32_t), REMEMBERED_POLLS = 8 };
enum { ITERATIONS_PER_TURN = 4096, WARPGROUP = 4 };

typedef enum { PATH_READY, PATH_AT_BARRIER, PATH_AT_EXCHANGE, PATH_AT_ALL_LANES } PathState;

/* Lanes that run together. A waiting path's pc is the operation after the one that it waits in. */
typedef struct {
    const Op *pc;
    LaneMask lanes;
    uint8_t join; /* where it is headed; 0 for nowhere */
    uint8_t state;
} Path;

typedef struct {
    const Op *at;
    LaneMask members, arrived;
    uint32_t depth; /* of calls */
    uint8_t parent;
} Join;

typedef struct {
    uint64_t bits;
    Origin origin;
} Taint;

/* Of a register's undefined lanes. Mostly they all have the same one, which is then kept once. */
typedef struct {
    bool are_alike;
    Taint lanes[LANES];
} Taints;

typedef enum {
    WARP_RUNNING,
    WARP_CHANGED_MODE, /* it met an undefined value, and goes on in the careful loop */
    WARP_YIELDED,      /* it has had its turn */
    WARP_STALLED,      /* it waits for memory to change */
    WARP_BLOCKED,      /* at a barrier, finished, or the launch has ended */
} WarpState;

typedef struct CallStack CallStack;
typedef struct Queues Queues;

typedef struct {
    SimWarp base;
    const Op *pc;
    const Op *join_at; /* joins[join].at */
    Block *block;
    Worker *worker;
    WarpState state;
    uint32_t tainted; /* how many registers hold something undefined */
    int32_t fuel;     /* loop iterations until its turn ends */
    LaneMask alive;
    LaneMask tagged; /* lanes whose current operation is tagged */
    uint8_t join, path_count, join_count;
    bool saw_no_change;
    uint8_t chances_to_lag; /* that it has had, in a shuffled order */
    const Op *yielded_in;   /* the branch that ended its last turn */
    LaneMask suspect;       /* lanes whose current load is a finding if it is used */
    Origin suspicion;
    const Op *widest_loop; /* in this turn */

    LaneMask at_barrier;
    const Op *barrier;

    LaneMask *undefined;       /* per register */
    Taints *taints;            /* per register, where undefined says so */
    Region local;              /* lane after lane */
    CallStack *calls;          /* per lane; NULL until the first call */
    Queues *queues;            /* NULL until the first asynchronous operation */
    const SimPending *issuing; /* the operation whose accesses it is making, or NULL */
    const uint8_t *awaited;    /* the mbarrier that its last test failed on, or NULL */
    const Op *awaited_in;
    const Op *product; /* the wgmma at which it waits for the rest of its warpgroup, or NULL */
    LaneMask at_cluster_barrier; /* lanes that have arrived in its current phase */
    uint32_t registers_asked;    /* in its last setmaxnreg, or 0 */
    uint64_t awaited_since, failed_tests;
    uint64_t polls[REMEMBERED_POLLS];
    uint64_t idle_state, idle_changes;
    uint64_t earlier_state, turns; /* a state to compare with, taken when turns was a power of 2 */
    uint64_t cycles;               /* as of its last reading of the clock, with any sleep since */
    const SimSite *last_reading;
    Path paths[LANES]; /* all but the running one */
    Join joins[MAX_JOINS];
    Lanes lanes; /* last: the registers follow */
} Warp;

#define WARP_OF(lanes_) ((Warp *)((char *)(lanes_)-offsetof(Warp, lanes)))

typedef struct {
    uint32_t waiting;            /* a bit per warp */
    uint32_t arrivals, expected; /* in warps; if all are expected, 0 are, and any count will do */
    uint32_t threads, votes;
    const Op *first;
    uint32_t first_warp;
} Barrier;

typedef struct NativeCode NativeCode;

/* See cycles.c. */
typedef struct {
    uint64_t interval;    /* instructions between searches */
    uint32_t rounds_left; /* of this search; 0 between searches */
    uint32_t warp;        /* the one that is compared first */
    uint64_t warp_hash;
    uint64_t block_hash; /* 0 until that warp has repeated once */
} CycleSearch;

struct Block {
    SimBlock base;
    Worker *worker;
    const Program *program;
    SimDim shape;
    uint32_t warp_count;
    uint32_t live, runnable, idle; /* a bit per warp */
    uint64_t prepared_for;         /* the worker whose presets the registers hold */
    Region *shared;                /* by slot */
    uint64_t next_cycle_check;     /* in instructions that its worker has executed */
    CycleSearch cycle;
    uint32_t round;          /* the positions, in warp_order, that have yet to have their turn */
    bool only_waiting, lags; /* so far in this round */
    const MaskOrder *warp_order; /* NULL for index order */
    MaskOrder warp_order_storage;
    GHashTable *byte_counts;         /* of its mbarriers' current phases; may be NULL */
    uint32_t phases_ended;           /* on any of them */
    struct Window *windows;          /* of compiled code's accesses */
    const NativeCode *windows_for;   /* NULL if they are stale */
    Block *members[GPU_MAX_CLUSTER]; /* if it leads a cluster: by rank */
    Warp *warps[MAX_WARPS];
    Barrier barriers[BARRIERS];
};

typedef void (*ActivateLanes)(Lanes *lanes, LaneMask mask);

typedef struct Grid Grid;
typedef struct Bet Bet;
typedef struct Screen Screen;
typedef struct Place Place;
typedef void (*ScreenAccess)(Warp *warp, const Op *op, const Place *place, uint32_t size,
                             const uint8_t *stored);

/* What is the same for all the workers of a launch. */
struct SimRun {
    SimLaunch launch; /* first, so that a pointer to it leads here */
    Sim *sim;
    SimSchedule schedule;
    GArray *sample;          /* of uint64_t: the blocks to run; NULL for all */
    uint64_t cluster_count;  /* that run, or blocks if it has none; the sample holds the same */
    uint32_t resident_limit; /* likewise */
    Observers observers;     /* the Sim's, then the checkers that this kernel needs */
    uint32_t first_checker;
    size_t stack_limit;
    Object *dynamic_shared;
    Object *workspace; /* where cooperative groups count arrivals, or NULL */
    Worker *worker;    /* the calling thread's */
    Grid *grid;        /* NULL until it runs on one thread */
    DryRun *dry_run;   /* that went before it, or NULL */
    SimRunState state;
    uint64_t releases_seen; /* of Memory.releases, when it last ran */
};

/* One host thread's share of a launch. */
struct Worker {
    uint64_t id; /* from 1 */
    Sim *sim;
    const SimLaunch *launch;
    const SimRun *run;
    const Program *program;
    const MaskOrder *lane_order; /* NULL for index order */
    MaskOrder lane_order_storage;
    ActivateLanes activate;
    TakeSurvey take_survey;
    Observers observers;
    Observers watching[PTX_PARAM + 1]; /* accesses, by space */
    Observers syncing;
    bool careful;    /* every operation is stepped or may be tagged */
    bool concurrent; /* other workers run too */
    bool is_calling_thread;
    bool writes_anywhere, inputs_are_watched;
    bool ended;
    SimOutcome outcome;
    uint32_t local_stride;                          /* bytes of local memory per lane */
    uint64_t executed, next_limit_check, slice_end; /* in this slice */
    double fraction_started;                        /* of its blocks */
    GByteArray *slots;                              /* whether each is taken by a resident block */
    uint64_t changes;                               /* to memory */
    double started;                                 /* CPU seconds */
    GPtrArray *origins;                             /* of Finding */
    GHashTable *origin_ids;                         /* what made one -> Origin */
    GHashTable *reported;                           /* sites and kinds that need no second look */

    const NativeCode *code;          /* or NULL */
    struct OpProfile *profiles;      /* NULL unless it is to profile the kernel */
    uint64_t reviewed, ran_compiled; /* `executed` at the last native_review, and its part since */

    Bet *bet;       /* NULL in the ordinary way; otherwise anything unusual loses it */
    Screen *screen; /* or NULL */
    ScreenAccess screen_access[SIM_UPDATE + 1];
    uint64_t batch;
    bool has_turn;
    GArray *deferred; /* these wait for its turn, and may be NULL */
    GString *output;
};

/* worker.c */
Worker *worker_new(Sim *sim);
/* One that knows of the same undefined values and resident blocks, and so runs on the same thread.
 */
Worker *worker_new_beside(const Worker *other);
void worker_free(Worker *worker);
void worker_begin(Worker *worker, const SimLaunch *launch, const Observers *observers);
void worker_add_observer(Worker *worker, SimObserver *observer);

void worker_report(Worker *worker, Finding *finding);

/* Ends the launch, as a fault ends it on a GPU. */
void warp_halt(Warp *warp, SimOutcome outcome);

/* True once for each site and kind: the same mistake by a million threads is described once. */
bool warp_first_at(const Warp *warp, const SimSite *site, FindingKind kind);

/* Takes the finding, and names the lowest of these lanes as its thread. */
Finding *warp_blame(const Warp *warp, LaneMask lanes, Finding *finding);
void warp_report(const Warp *warp, LaneMask lanes, Finding *finding);
void warp_unsupported(Warp *warp, const Op *op, const char *what);

/* Fills in the site, the warp and what follows from them. */
void warp_announce(const Warp *warp, const Op *op, SimSync sync);

static inline void warp_sync(const Warp *warp, const Op *op, SimSyncKind kind, LaneMask lanes,
                             uint64_t key)
{
    if (warp->worker->syncing.count)
        warp_announce(warp, op, (SimSync){.kind = kind, .lanes = lanes, .key = key});
}

/* Names a block's numbered barrier, or its mbarrier at an address, within the cluster. */
static inline uint64_t barrier_key(const Block *block, uint64_t number_or_address)
{
    return (uint64_t)(block->base.rank + 1) << 48 | number_or_address;
}

static inline bool worker_may_write(const Worker *worker, const Object *object)
{
    return worker->writes_anywhere || object->writable_in >= worker->launch->id ||
           object->mappings || object->is_variable || object->on_heap;
}

static inline bool worker_may_read(const Worker *worker, const Object *object)
{
    return worker->program->read_params & FROM_ANYWHERE ||
           object->readable_in >= worker->launch->id || object->mappings || object->is_variable ||
           object->on_heap;
}

static inline bool worker_observes_loads(const Worker *worker, const Object *object)
{
    if (object->base.space == PTX_GLOBAL && !worker_may_write(worker, object))
        return worker->inputs_are_watched;
    return worker->watching[object->base.space].count;
}

/* Whether an observer or the screen has to hear of loads from an object. */
static inline bool worker_watches_loads(const Worker *worker, const Object *object,
                                        bool cannot_race)
{
    PtxSpace space = object->base.space;
    return worker_observes_loads(worker, object) ||
           (worker->screen && (space == PTX_GLOBAL ? worker_may_write(worker, object)
                                                   : space == PTX_SHARED && !cannot_race));
}

static inline Object *worker_shared_object(const Worker *worker, uint32_t slot)
{
    return slot == DYNAMIC_SHARED_SLOT ? worker->run->dynamic_shared
                                       : worker->program->shared->pdata[slot];
}

static inline uint32_t first_lane(LaneMask mask)
{
    return (uint32_t)__builtin_ctz(mask);
}

static inline uint32_t last_lane(LaneMask mask)
{
    return LANES - 1 - (uint32_t)__builtin_clz(mask);
}

/* The first and the last of the lanes in each half of the warp. */
static inline LaneMask half_edges(LaneMask lanes)
{
    LaneMask lower = lanes & (LaneMask)low_bits(HALF);
    LaneMask upper = lanes ^ lower;
    return (lower & -lower) | (upper & -upper) | 1U << last_lane(lanes) |
           (lower ? 1U << last_lane(lower) : 0);
}

/* The lanes that are threads of the block. */
static inline LaneMask warp_threads(const Warp *warp)
{
    SimDim shape = warp->block->shape;
    return (LaneMask)low_bits(shape.x * shape.y * shape.z - warp->base.index * LANES);
}

/* The operand of a branch that goes the same way all through a launch. */
typedef struct {
    LaneMask lanes; /* that take it */
} InvariantCondition;

static inline InvariantCondition *invariant_condition(Lanes *lanes, const Op *op)
{
    return (InvariantCondition *)lanes32(lanes, op->operands.at[0]);
}

static inline void warp_activate(Warp *warp, LaneMask mask)
{
    if (warp->lanes.active != mask)
        warp->worker->activate(&warp->lanes, mask);
}

ALWAYS_INLINE LaneMask predicate_mask(const uint32_t *predicate)
{
    LaneMask mask = 0;
    for (int lane = 0; lane < LANES; lane++)
        mask |= (predicate[lane] & 1) << lane;
    return mask;
}

/* One lane of a register, for the paths that need not be quick. */
static inline uint64_t register_get(Warp *warp, uint32_t at, bool wide, uint32_t lane)
{
    return wide ? lanes64(&warp->lanes, at)[lane] : lanes32(&warp->lanes, at)[lane];
}

static inline void register_set(Warp *warp, uint32_t at, bool wide, uint32_t lane, uint64_t value)
{
    if (wide)
        lanes64(&warp->lanes, at)[lane] = value;
    else
        lanes32(&warp->lanes, at)[lane] = (uint32_t)value;
}

static inline uint64_t operand_get(Warp *warp, const Op *op, uint32_t operand, uint32_t lane)
{
    return register_get(warp, op->operands.at[operand], op->bits[operand] > 32, lane);
}

static inline void operand_set(Warp *warp, const Op *op, uint32_t operand, uint32_t lane,
                               uint64_t value)
{
    register_set(warp, op->operands.at[operand], op->bits[operand] > 32, lane, value);
}

#endif
