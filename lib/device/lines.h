/* What the host program's file says of it: the source lines of its addresses, and its imports. */
#ifndef WARPSCHOOL_DEVICE_LINES_H
#define WARPSCHOOL_DEVICE_LINES_H

#include "sim/finding.h"

typedef struct Lines Lines;

/* If the file is NULL or unreadable, nothing is known. library_dirs may be NULL. */
Lines *lines_open(const char *path, const char *const *library_dirs);
void lines_close(Lines *lines);

/* The innermost line of a stack that is the programmer's own. Frames end at a 0, or the count. */
SourceLine lines_find(Lines *lines, const uint32_t *frames, size_t count);

/* Whether it imports a function whose name matches the pattern, in which * is a wildcard. */
bool lines_imports(const Lines *lines, const char *pattern);

#endif
