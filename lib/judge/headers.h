/* What a build read besides its sources, and whether it would read the same today. */
#ifndef WARPSCHOOL_JUDGE_HEADERS_H
#define WARPSCHOOL_JUDGE_HEADERS_H

#include "base/process.h"

/* A record, as text, from the compiler's *.d files in a scratch folder and from its command line,
 * which may be NULL. A relative name is under base, or is ignored if base is NULL. */
char *headers_record(const char *scratch, const char *base, const char *const *command);

/* Changes if a recorded header does, or if a new file could be found in the place of any. */
char *headers_version(const char *record);

#endif
