/* The report: one HTML page, which draws itself from JSON that is written into it. page/ holds its
 * style and scripts. Every list in the JSON has a limit, so the page is small whatever ran. */
#ifndef WARPSCHOOL_INSPECT_REPORT_H
#define WARPSCHOOL_INSPECT_REPORT_H

#include "inspect/naming.h"

typedef struct Report Report;

/* exercise and judged_file are NULL for a program. */
Report *report_new(const char *title, const Exercise *exercise, const char *judged_file);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Gathers the report from the runs that it is shown. */
Inspector report_inspector(Report *report);
bool report_has_run(const Report *report);

/* The case shown is the first with a problem, or else the first. reference is a report of the
 * solution, for its figures; it and its verdict may be NULL. */
char *report_exercise_page(const Report *report, const Verdict *verdict, const Report *reference,
                           const Verdict *reference_verdict);

char *report_program_page(const Report *report);

bool report_is_page(const char *text); /* one of those */

#endif
