/* How trace and report speak of a run: its source lines, its arrays and its instructions. */
#ifndef WARPSCHOOL_INSPECT_NAMING_H
#define WARPSCHOOL_INSPECT_NAMING_H

#include "judge/judge.h"

typedef struct {
    const JudgedRun *run;     /* a program's has no case and no buffers */
    const Exercise *exercise; /* NULL for a program */
    const char *judged_file;
    const SimLaunch *launch; /* whose parameters give allocations their names; may be NULL */
} Naming;

/* These return new UTF-8 strings. A line that cannot be read is NULL. */
char *name_file(const Naming *naming, const char *file);
char *name_source_line(const Naming *naming, SourceLine line);

/* The instruction's text, with source names in place of mangled ones. */
char *name_instruction(const SimSite *site);

/* "3" or "(3,1)": as many coordinates as the extent has. */
char *name_index(SimDim index, SimDim extent);

/* Memory, seen as an array. */
typedef struct {
    char name[80];
    size_t extents[3], rank, element_size;
} ArrayShape;

/* An exercise's buffer has the suite's shape. Anything else is a row of what site accesses, or of
 * bytes if site is NULL. */
ArrayShape name_array(const Naming *naming, const SimObject *object, const SimSite *site);
char *name_element(const ArrayShape *array, size_t offset); /* "a[2][5]" */

#endif
