/* Finds the sources in what a student handed in: files, folders and archives, nested in any way.
 * A student's archive is read in memory and never unpacked, so it has nowhere to escape to. */
#ifndef WARPSCHOOL_GRADE_UPLOAD_H
#define WARPSCHOOL_GRADE_UPLOAD_H

#include <glib.h>
#include <stdbool.h>

/* An entry of the download. */
typedef struct {
    char *path;
    char *name; /* as the student named it; empty for the student's own folder */
} Upload;

typedef struct {
    char *path;        /* within the submission, through archives, and fit to print */
    GBytes *source;    /* without a BOM or carriage returns; NULL if it cannot be read */
    char *trouble;     /* then, why */
    bool is_container; /* a folder or an archive that could not be read, so it may hold anything */
    bool is_cell;      /* of a notebook */
} Found;

GPtrArray *founds_new(void);
void founds_add_copy(GPtrArray *founds, const Found *found, const char *path);
void found_free(void *data);

/* Of Found: everything that looks like CUDA source, and every container that could not be read. */
GPtrArray *uploads_search(const GPtrArray *uploads);

/* "hw" for "hw.tar.gz" and "hw.tar-1.gz"; NULL if the name is not an archive's. */
char *archive_stem(const char *name);

/* Hidden files, and what macOS and Windows leave behind. */
bool is_debris(const char *name);

/* Unpacks the instructor's download, as plain files that stay within the folder. */
bool download_unpack(const char *archive, const char *folder, GError **error);

#endif
