/* Notes the barriers on each side of every race that is found, so that the report can draw it. */
#ifndef WARPSCHOOL_OBSERVERS_BARRIER_SPANS_H
#define WARPSCHOOL_OBSERVERS_BARRIER_SPANS_H

#include "sim/observer.h"

typedef struct {
    Finding *race;            /* a copy */
    SimLaunch launch;         /* without its params */
    SourceLine before, after; /* no file stands for the kernel's start and end */
} BarrierSpan;

typedef struct BarrierSpans BarrierSpans;

BarrierSpans *barrier_spans_new(const Findings *findings);
void barrier_spans_free(BarrierSpans *spans);
SimObserver *barrier_spans_observer(BarrierSpans *spans);

/* The BarrierSpans since the last call, which the caller frees. */
GArray *barrier_spans_take(BarrierSpans *spans);

#endif
