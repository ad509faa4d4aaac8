/* What a Sim holds between launches. */
#ifndef WARPSCHOOL_SIM_STATE_H
#define WARPSCHOOL_SIM_STATE_H

#include "sim/memory.h"
#include "sim/observer.h"

enum { MAX_OBSERVERS = 12 };

typedef struct {
    SimObserver *items[MAX_OBSERVERS];
    uint32_t count;
} Observers;

#define NOTIFY(observers, event, argument)                                          \
    do {                                                                            \
        for (uint32_t observer_ = 0; observer_ < (observers)->count; observer_++) { \
            SimObserver *self_ = (observers)->items[observer_];                     \
            if (self_->event)                                                       \
                self_->event(self_, argument);                                      \
        }                                                                           \
    } while (0)

typedef struct Worker Worker;

struct Sim {
    SimOptions options;
    bool tracks_undefined;
    VectorLevel level;
    Memory memory;
    Observers observers;
    Findings *findings;
    GPtrArray *modules;
    Worker *worker; /* the calling thread's */
    uint64_t launch_count, budget_used;
    double cpu_used;
    size_t heap_limit, heap_used;
    Object *params;         /* the running kernel's */
    Object *grid_workspace; /* where cooperative groups count arrivals */
};

#endif
