#include "grade/bundle.h"

#include "judge/scaffold.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

struct Bundle {
    struct archive *writer;
    GByteArray *written;
    char *prefix;
    GHashTable *checksums; /* by path */
    GError *error;         /* the first */
};

static la_ssize_t collect(G_GNUC_UNUSED struct archive *writer, void *written, const void *bytes,
                          size_t size)
{
    g_byte_array_append(written, bytes, (guint)size);
    return (la_ssize_t)size;
}

static void fail(Bundle *bundle, const char *path, const char *why)
{
    if (!bundle->error)
        setup_error(&bundle->error, "%s: %s", path, why);
}

Bundle *bundle_new(BundleFormat format, const char *prefix)
{
    Bundle *bundle = g_new0(Bundle, 1);
    bundle->writer = archive_write_new();
    bundle->written = g_byte_array_new();
    bundle->prefix = g_strdup(prefix);
    bundle->checksums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (format == BUNDLE_ZIP) {
        archive_write_set_format_zip(bundle->writer);
    } else {
        archive_write_set_format_gnutar(bundle->writer);
        archive_write_add_filter_gzip(bundle->writer);
    }
    archive_write_set_bytes_in_last_block(bundle->writer, 1);
    if (archive_write_open(bundle->writer, bundle->written, NULL, collect, NULL) != ARCHIVE_OK)
        fail(bundle, "libarchive", archive_error_string(bundle->writer));
    return bundle;
}

void bundle_free(Bundle *bundle)
{
    archive_write_free(bundle->writer);
    g_byte_array_unref(bundle->written);
    g_hash_table_unref(bundle->checksums);
    g_clear_error(&bundle->error);
    g_free(bundle->prefix);
    g_free(bundle);
}

void bundle_add(Bundle *bundle, const char *path, const void *bytes, size_t size, unsigned mode,
                time_t modified)
{
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    const char *earlier = g_hash_table_lookup(bundle->checksums, path);
    if (earlier && !g_str_equal(earlier, checksum))
        fail(bundle, path, "two different files have this name; rename one");
    if (earlier || bundle->error)
        return;
    g_hash_table_insert(bundle->checksums, g_strdup(path), g_steal_pointer(&checksum));

    g_autofree char *name = g_strconcat(bundle->prefix, path, NULL);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | mode);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, modified, 0);
    if (archive_write_header(bundle->writer, entry) < ARCHIVE_WARN ||
        archive_write_data(bundle->writer, bytes, size) < 0)
        fail(bundle, path, archive_error_string(bundle->writer));
    archive_entry_free(entry);
}

void bundle_add_text(Bundle *bundle, const char *path, const char *text, unsigned mode)
{
    bundle_add(bundle, path, text, strlen(text), mode, time(NULL));
}

void bundle_add_file(Bundle *bundle, const char *path, const char *file)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!bundle->error && g_file_get_contents(file, &bytes, &size, &bundle->error))
        bundle_add(bundle, path, bytes, size, MODE_DATA, time(NULL));
}

bool bundle_add_template(Bundle *bundle, const char *path, const char *template,
                         const char *const *blanks, unsigned mode, GError **error)
{
    g_autofree char *text = template_text(template, blanks, error);
    if (text)
        bundle_add_text(bundle, path, text, mode);
    return text;
}

void bundle_add_from_tar(Bundle *bundle, const char *tar, bool (*is_wanted)(const char *path))
{
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_filter_gzip(reader);
    archive_read_support_format_tar(reader);
    int status = archive_read_open_filename(reader, tar, BUFSIZ);
    while (status == ARCHIVE_OK &&
           (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK) {
        const char *slash = strchr(archive_entry_pathname(entry), '/');
        if (archive_entry_filetype(entry) != AE_IFREG || !slash || !is_wanted(slash + 1))
            continue;
        size_t size = (size_t)archive_entry_size(entry);
        g_autofree char *bytes = g_malloc(size + 1);
        if (archive_read_data(reader, bytes, size) != (la_ssize_t)size)
            break;
        bundle_add(bundle, slash + 1, bytes, size,
                   archive_entry_perm(entry) & S_IXUSR ? MODE_PROGRAM : MODE_DATA,
                   archive_entry_mtime(entry));
    }
    if (status != ARCHIVE_EOF)
        fail(bundle, tar, archive_error_string(reader));
    archive_read_free(reader);
}

GBytes *bundle_finish(Bundle *bundle, GError **error)
{
    if (archive_write_close(bundle->writer) != ARCHIVE_OK)
        fail(bundle, "libarchive", archive_error_string(bundle->writer));
    if (!bundle->error)
        return g_bytes_new(bundle->written->data, bundle->written->len);
    g_propagate_error(error, g_steal_pointer(&bundle->error));
    return NULL;
}
