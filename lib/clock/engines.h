/* What lets work in different streams overlap, and what stops it: a GPU has its multiprocessors,
 * and a copy engine for each direction. */
#ifndef WARPSCHOOL_CLOCK_ENGINES_H
#define WARPSCHOOL_CLOCK_ENGINES_H

#include "gpu/speeds.h"

#include <stdint.h>

typedef enum { ENGINE_NONE, ENGINE_KERNELS, ENGINE_UPLOADS, ENGINE_DOWNLOADS, ENGINES } Engine;

typedef struct {
    double ns;      /* with the GPU to itself */
    double busy_ns; /* how long it keeps other work from its engine */
    Engine engine;
} Duration;

enum { MOST_BOOKINGS = 32 };

/* When one engine is busy, in order of time. The earliest are forgotten. */
typedef struct {
    struct {
        double from, to;
    } times[MOST_BOOKINGS];
    uint32_t count;
} Bookings;

/* All zeros is a GPU with nothing to do. */
typedef struct {
    Bookings of[ENGINES];
} Engines;

/* Takes work that is ready at *start, and returns its end. *start moves on if it has to wait. */
uint64_t engines_book(Engines *engines, const GpuSpeeds *speeds, Duration duration,
                      uint64_t *start);

#endif
