/* The parts of a report's JSON that describe one run. They are made while its Sim exists. */
#ifndef WARPSCHOOL_INSPECT_REPORT_PARTS_H
#define WARPSCHOOL_INSPECT_REPORT_PARTS_H

#include "inspect/naming.h"
#include "observers/counters.h"
#include "observers/samples.h"

json_t *report_kernels(const Naming *naming, const Counters *counters, const Sampler *sampler);
json_t *report_totals(const Counters *counters);
json_t *report_accesses(const Naming *naming, const GPtrArray *groups, const json_t *lines,
                        uint32_t sample_count);
json_t *report_kernel_time(const Naming *naming, const SimKernel *kernel); /* or NULL */
json_t *report_timeline(const Naming *naming, guint first_call);
json_t *report_outputs(const JudgedRun *run);

/* Where a line is among a kernel's lines, or -1. */
json_int_t report_line_index(const Naming *naming, const json_t *lines, SourceLine line);

/* {file, line, source} */
json_t *report_line(const Naming *naming, SourceLine line);
json_t *report_sizes(const size_t *sizes, size_t count);

/* Frees the text, which may be NULL or not be UTF-8. */
json_t *report_take_text(char *text);

static inline void report_set_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

#endif
