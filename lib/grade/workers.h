/* Judges queued files on this machine: a forked process for each, so that no submission can take
 * the run down with it, and nothing accumulates. */
#ifndef WARPSCHOOL_GRADE_WORKERS_H
#define WARPSCHOOL_GRADE_WORKERS_H

#include "grade/sandbox.h"
#include "grade/store.h"

typedef struct {
    Isolation isolation;
    unsigned jobs; /* 0 for every core that this process may use */
    bool is_quiet;
    bool (*cancelled)(void *unused);
} WorkOptions;

/* Fails before it runs any student's code if the sandbox does not work, or if a reference
 * solution does not pass here. A file that gets no verdict stays in the queue. `submissions` is to
 * be hidden from the code, and may be NULL. */
bool workers_judge(const Store *store, const GPtrArray *keys, const char *submissions,
                   const WorkOptions *options, GError **error);

/* Rewrites one line on a terminal, and elsewhere prints a line for each tenth. */
void show_progress(unsigned before, unsigned done, unsigned total);

bool work_cancelled(const WorkOptions *options, GError **error);

#endif
