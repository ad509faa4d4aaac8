/* What a Sim holds between launches. */
#ifndef WARPSCHOOL_SIM_STATE_H
#define WARPSCHOOL_SIM_STATE_H

#include "sim/memory.h"
#include "sim/observer.h"

enum { MAX_OBSERVERS = 16 };

typedef struct {
    SimObserver *items[MAX_OBSERVERS];
    uint32_t count;
} Observers;

#define NOTIFY(observers, event, ...)                                               \
    do {                                                                            \
        for (uint32_t observer_ = 0; observer_ < (observers)->count; observer_++) { \
            SimObserver *self_ = (observers)->items[observer_];                     \
            if (self_->event)                                                       \
                self_->event(self_, __VA_ARGS__);                                   \
        }                                                                           \
    } while (0)

typedef struct Worker Worker;
typedef struct Stage Stage;
typedef struct RuntimeCalls RuntimeCalls;

/* WARPSCHOOL_ENGINE chooses the others, for tests. */
typedef enum {
    ENGINE_USUAL,
    ENGINE_PLAIN, /* no fast path at all: what each of them is held to */
    ENGINE_EAGER, /* every fast path, however small the launch */
} Engine;

typedef struct {
    size_t heap, heap_used, stack;
    bool heap_is_fixed;
} Limits;

struct Sim {
    SimOptions options;
    Stage *stage; /* set if all that this Sim does is rehearse */
    bool tracks_undefined;
    VectorLevel level;
    Engine engine;
    uint64_t worker_count, bet_count, next_mark;
    Memory memory;
    Observers observers;
    Findings *findings;
    GPtrArray *modules;
    Worker *worker; /* runs nothing, but holds what the workers of all launches share */
    SimSchedule schedule;
    SimProgress progress;
    GPtrArray *runs;      /* of SimRun: those that are alive */
    uint64_t last_to_run; /* its id */
    uint64_t launch_count, budget_used, transferred, changes;
    double cpu_used;
    uint32_t first_dry_object; /* during a dry run, the id of the first that it may make; else 0 */
    Limits limits[MAX_GPUS];
    SourceLine failed_malloc;    /* where a kernel's malloc last gave NULL */
    Object *params;              /* a window on the parameters of whichever launch is running */
    GPtrArray *spare_workspaces; /* of Object: for cooperative launches */
    RuntimeCalls *runtime_calls; /* or NULL */
};

#endif
