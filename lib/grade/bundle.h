/* An archive that is put together in memory, so that it is written whole or not at all. */
#ifndef WARPSCHOOL_GRADE_BUNDLE_H
#define WARPSCHOOL_GRADE_BUNDLE_H

#include <glib.h>
#include <stdbool.h>
#include <time.h>

typedef enum { BUNDLE_TAR_GZ, BUNDLE_ZIP } BundleFormat;
enum { MODE_DATA = 0644, MODE_PROGRAM = 0755 };

typedef struct Bundle Bundle;

/* Every path in it begins with the prefix: "folder/", or "". */
Bundle *bundle_new(BundleFormat format, const char *prefix);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* A path may be added again with the same content. Any failure is reported by bundle_finish. */
void bundle_add(Bundle *bundle, const char *path, const void *bytes, size_t size, unsigned mode,
                time_t modified);
void bundle_add_text(Bundle *bundle, const char *path, const char *text, unsigned mode);
void bundle_add_file(Bundle *bundle, const char *path, const char *file);

/* A file of templates/, with its blanks filled in as by template_text. */
bool bundle_add_template(Bundle *bundle, const char *path, const char *template,
                         const char *const *blanks, unsigned mode, GError **error);

/* Those files of a .tar.gz with one top folder that are wanted, by their path within that folder.
 * They keep their times, on which make depends. */
void bundle_add_from_tar(Bundle *bundle, const char *tar, bool (*is_wanted)(const char *path));

GBytes *bundle_finish(Bundle *bundle, GError **error);

#endif
