/* Small file operations that GLib lacks, and the project's error domain. */
#ifndef WARPSCHOOL_BASE_FILES_H
#define WARPSCHOOL_BASE_FILES_H

#include <glib.h>
#include <stdbool.h>

#define BASE_ERROR (base_error_quark())
GQuark base_error_quark(void);

typedef enum {
    BASE_ERROR_SETUP,   /* the machine, the installation or the request is at fault */
    BASE_ERROR_COMPILE, /* the source is; the message is the compiler's */
    BASE_ERROR_CANCELLED,
} BaseError;

/* Sets a BASE_ERROR_SETUP and returns false. */
bool setup_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The names in a folder, sorted, without hidden ones. Empty if it cannot be read. */
GPtrArray *files_list(const char *folder);

/* The same of the ordinary files at any depth, as paths within the folder. */
GPtrArray *files_list_tree(const char *folder);

bool files_make_folder(const char *path, GError **error);

/* Makes the folder if need be, and replaces the file in one step. A length of -1 means a string. */
bool files_write(const char *path, const char *bytes, gssize length, GError **error);
bool files_copy(const char *from, const char *to, GError **error);
void files_remove_tree(const char *path);

const char *files_skip_bom(const char *text);

/* The text of a file in a folder, or NULL. */
char *files_read_in(const char *folder, const char *name);

/* Add to a checksum, so that no two sequences of parts look alike. */
void checksum_text(GChecksum *sum, const char *text);
void checksum_file(GChecksum *sum, const char *path);
void checksum_folder(GChecksum *sum, const char *folder, const char *const *suffixes);

/* The path from the working folder, if the file lies under it. */
char *files_short_path(const char *path);

#endif
