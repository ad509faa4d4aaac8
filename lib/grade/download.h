/* What the name of an entry in a site's download says. */
#ifndef WARPSCHOOL_GRADE_DOWNLOAD_H
#define WARPSCHOOL_GRADE_DOWNLOAD_H

#include <glib.h>
#include <stdbool.h>

typedef enum { SITE_NONE, SITE_CANVAS, SITE_MOODLE, SITE_BLACKBOARD, SITE_BRIGHTSPACE } Site;

typedef struct {
    Site site;
    char *owner, *id; /* a student's or a group's */
    char *file;       /* as the student named it; empty for a folder; NULL for the site's receipt */
    bool is_late;
    char *stamp; /* when it was handed in, as the site wrote it; or NULL */
    gint64 time; /* the same in seconds by the site's clock, or 0 if that cannot be read */
} Entry;

/* NULL if no site names things so. */
Entry *entry_read(const char *folder, const char *name);
void entry_free(Entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

#endif
