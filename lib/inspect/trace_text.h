/* A thread's trace, in words. */
#ifndef WARPSCHOOL_INSPECT_TRACE_TEXT_H
#define WARPSCHOOL_INSPECT_TRACE_TEXT_H

#include "inspect/naming.h"
#include "observers/trace.h"

/* Without PTX, only source lines, named variables and memory are shown. NULL, with an error that
 * says what was launched, if the thread was part of no launch. */
char *trace_format(const Tracer *tracer, const Naming *naming, bool shows_ptx, GError **error);

#endif
