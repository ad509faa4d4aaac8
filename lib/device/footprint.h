/* An observer that learns which bytes of global and constant memory a launch touched, and how. */
#ifndef WARPSCHOOL_DEVICE_FOOTPRINT_H
#define WARPSCHOOL_DEVICE_FOOTPRINT_H

#include "device/byteset.h"
#include "sim/observer.h"

/* From TOUCH_ATOMIC on they are meant to be concurrent: atomics, and volatile flags. */
typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_ATOMIC,
    TOUCH_POLL,
    TOUCH_SIGNAL,
    TOUCH_SYSTEM_ATOMIC, /* the host may take part */
    TOUCH_KINDS
} TouchKind;

static inline bool touch_writes(TouchKind kind)
{
    return kind != TOUCH_READ && kind != TOUCH_POLL;
}

typedef struct {
    const SimObject *object;
    TouchKind kind;
    ByteSet bytes;
    SourceLine line; /* in the kernel; no file if several lines did it */
} Touch;

typedef struct Footprint Footprint;

Footprint *footprint_new(void);
void footprint_free(Footprint *footprint);
SimObserver *footprint_observer(Footprint *footprint);

/* Whether to watch the launches that follow. When off, it costs nothing. */
void footprint_enable(Footprint *footprint, bool is_on);

/* For work that is no launch. */
void footprint_mark(Footprint *footprint, const SimObject *object, TouchKind kind, size_t begin,
                    size_t size);

/* The first byte of a range that has been marked as written, or NO_BYTE. */
size_t footprint_first_written(const Footprint *footprint, const SimObject *object, size_t begin,
                               size_t size);

/* The last launch's Touches, whose bytes the caller frees, and whether it used a fence. */
GArray *footprint_take(Footprint *footprint, bool *has_fenced);

#endif
