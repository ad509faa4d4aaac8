/* Order between streams. Each object remembers the bytes that work has touched, until the host has
 * waited for it. New work that shares a byte with some, one of them writing it, must be ordered
 * after it. */
#ifndef WARPSCHOOL_DEVICE_HAZARDS_H
#define WARPSCHOOL_DEVICE_HAZARDS_H

#include "device/allocation.h"

typedef struct {
    Touch touch;
    Ticket ticket;
    SourceLine at;
    const char *name; /* of the call or the kernel */
    const Stream *stream;
    bool is_kernel, is_library, is_in_graph, has_fenced;
} Use;

/* Reports any unordered work that it conflicts with, and remembers it. Takes the touch's bytes. */
void hazards_add(const Work *work, Touch touch, bool has_fenced);

/* For a call that takes memory away without waiting: reports any work that may still be using it.
 * `why` follows the memory's name. */
void hazards_check_idle(const Call *call, Allocation *allocation, const char *why, const char *fix);

void hazards_prune(Allocation *allocation);
void hazards_forget(const Work *work);

/* What was done in these queues counts from now on as done by this work. */
void hazards_take_over(const Work *work, const GArray *queues);

void use_free(void *data);
const char *touch_verb(TouchKind kind);
char *use_describe(const Use *use);

#endif
