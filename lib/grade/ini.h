/* A course file as people type it, tidied into what GKeyFile reads. */
#ifndef WARPSCHOOL_GRADE_INI_H
#define WARPSCHOOL_GRADE_INI_H

#include <glib.h>

/* Groups and keys come out in lower case, and values without quotes or a trailing comment. A key
 * that is set twice, to different values, is an error. */
GKeyFile *ini_parse(const char *text, GError **error);

#endif
