/* The files beside a lesson that a learner is given. A build sees exactly those that a handout
 * holds, so what compiles for the student compiles for the instructor, and nothing else does. */
#ifndef WARPSCHOOL_JUDGE_GIVEN_H
#define WARPSCHOOL_JUDGE_GIVEN_H

#include "judge/course.h"

bool is_header_name(const char *name);
bool is_unit_name(const char *name);   /* a file that is compiled: .cu, .c, .cpp... */
bool is_source_name(const char *name); /* either */

/* Matches an #include: its groups are the opening " or <, and the name. */
const GRegex *include_regex(void);

/* Adds to a set the last parts of the names that a text includes. The text may be NULL. */
void add_included_names(GHashTable *names, const char *text);

/* The sources, as sorted paths under the exercise's given_folder: those that its settings name or
 * its stubs include, and every other header unless only solutions use it. */
GPtrArray *given_sources(const Exercise *exercise);

/* Whether the `given` key names this path, or a folder above it. */
bool given_is_listed(const Exercise *exercise, const char *path);

/* A given source whose copy in a learner's folder has other code in it; or NULL. */
char *given_edited_in(const Exercise *exercise, const char *folder);

/* Whether the lesson mentions the file. */
bool given_is_in_lesson(const Exercise *exercise, const char *path);

#endif
