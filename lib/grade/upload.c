#include "grade/upload.h"

#include "base/process.h"
#include "grade/text.h"
#include "judge/given.h"
#include "judge/notebook.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SOURCE_MIB = 1,
    STUDENT_MIB = 128, /* unpacked, over all of one student's archives and sources */
    DOWNLOAD_MIB = 16384,
    MOST_ENTRIES = 50000,
    DEEPEST_ARCHIVE = 3,
    BLOCK_SIZE = 65536,
};
#define MIB(count) ((int64_t)(count) << 20)

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    GPtrArray *found;
    int64_t bytes_left;
    int entries_left;
} Search;

char *archive_stem(const char *name)
{
    g_auto(GStrv) parts =
        text_match("^(.+?)(\\.tar(-\\d+)?)?\\.(zip|7z|rar|tar|t?gz|t?bz2|t?xz|t?zst)$", name);
    return parts ? g_strdup(parts[1]) : NULL;
}

static bool is_archive(const char *name)
{
    g_autofree char *stem = archive_stem(name);
    return stem;
}

/* Besides x.cu, what a student, an editor or a browser may have made of it. */
static bool is_source(const char *name)
{
    return is_source_name(name) || g_regex_match_simple("\\.(cu~|cuda|txt|ipynb|cu\\.\\w+)$", name,
                                                        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool is_debris(const char *name)
{
    return name[0] == '.' || g_strv_contains(WORDS("__MACOSX", "Thumbs.db", "desktop.ini"), name);
}

/* ---- Reading archives ---- */

/* Only formats that libarchive reads by itself: the others would run a program. */
static Archive *archive_reader(void)
{
    Archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_zip_seekable(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_rar(archive);
    archive_read_support_format_rar5(archive);
    return archive;
}

static bool archive_failure(Archive *archive, GError **error)
{
    const char *why = archive_error_string(archive);
    return setup_error(error, "%s", why ? why : "the archive is damaged");
}

/* Sets the path to the next file's, without "." and "..", or to NULL after the last. */
static bool next_file(Archive *archive, ArchiveEntry **entry, char **path, GError **error)
{
    /* libarchive converts names to the locale's character set, and gives up if that is ASCII. */
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    int status = archive_read_next_header(archive, entry);
    const char *name =
        status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;
    uselocale(before);

    g_clear_pointer(path, g_free);
    if (!name)
        return status == ARCHIVE_EOF || archive_failure(archive, error);
    g_autofree char *slashed = g_strdelimit(g_strdup(name), "\\", '/');
    g_autofree char *rooted = g_canonicalize_filename(slashed, "/");
    *path = g_strdup(g_path_skip_root(rooted));
    return true;
}

static bool is_in_debris(const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; *name; name++)
        if (is_debris(*name))
            return true;
    return false;
}

static bool is_plain_file(ArchiveEntry *entry)
{
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
}

/* ---- A student's uploads ---- */

void found_free(void *data)
{
    Found *found = data;
    g_clear_pointer(&found->source, g_bytes_unref);
    g_free(found->trouble);
    g_free(found->path);
    g_free(found);
}

GPtrArray *founds_new(void)
{
    return g_ptr_array_new_with_free_func(found_free);
}

void founds_add_copy(GPtrArray *founds, const Found *found, const char *path)
{
    Found *copy = g_memdup2(found, sizeof *found);
    copy->path = g_strdup(path);
    copy->source = found->source ? g_bytes_ref(found->source) : NULL;
    copy->trouble = g_strdup(found->trouble);
    g_ptr_array_add(founds, copy);
}

static Found *add_found(Search *search, const char *path, const char *trouble)
{
    Found *found = g_new0(Found, 1);
    found->path = text_line(*path ? path : ".");
    found->trouble = trouble ? text_line(trouble) : NULL;
    found->is_container =
        trouble && (is_archive(path) || is_notebook_name(path) || !is_source(path));
    g_ptr_array_add(search->found, found);
    return found;
}

static void add_text(Search *search, const char *path, const char *text, size_t size)
{
    if (memchr(text, 0, size)) {
        add_found(search, path, "it is not UTF-8 text");
        return;
    }
    g_autofree char *whole = g_strndup(text, size);
    GString *clean = g_string_sized_new(size);
    for (const char *at = files_skip_bom(whole); *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(clean, *at == '\r' ? '\n' : *at);
    add_found(search, path, NULL)->source = g_string_free_to_bytes(clean);
}

static void add_source(Search *search, const char *path, const char *text, size_t size)
{
    if (!is_notebook_name(path)) {
        add_text(search, path, text, size);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *json = g_strndup(text, size);
    g_autoptr(GPtrArray) cells = notebook_cells(json, &error);
    if (!cells)
        add_found(search, path, error->message);
    for (guint i = 0; cells && i < cells->len; i++) {
        const Cell *cell = cells->pdata[i];
        g_autofree char *inside = g_build_filename(path, cell->name, NULL);
        add_text(search, inside, cell->text, strlen(cell->text));
        ((Found *)search->found->pdata[search->found->len - 1])->is_cell = true;
    }
}

static bool spend(Search *search, int64_t bytes, GError **error)
{
    if (search->entries_left < 0)
        return setup_error(error, "the submission has more than %d files", MOST_ENTRIES);
    if (bytes < 0 || bytes > search->bytes_left)
        return setup_error(error, "the submission unpacks to more than %d MiB", STUDENT_MIB);
    search->bytes_left -= bytes;
    return true;
}

static bool can_be_source(Search *search, const char *path, bool is_plain, int64_t size)
{
    int most = is_notebook_name(path) ? LARGEST_NOTEBOOK >> 20 : SOURCE_MIB;
    g_autofree char *too_big = g_strdup_printf("it is larger than %d MiB", most);
    if (!is_plain || size > MIB(most))
        add_found(search, path, is_plain ? too_big : "it is a link or a device, not a file");
    return is_plain && size <= MIB(most);
}

/* An entry's stated size has been paid for, so it may not yield more. */
static char *read_entry(Archive *archive, size_t size, GError **error)
{
    g_autofree char *bytes = g_malloc(size + 1);
    size_t got = 0;
    la_ssize_t count = 1;
    while (got <= size && (count = archive_read_data(archive, bytes + got, size + 1 - got)) > 0)
        got += (size_t)count;
    if (count == 0 && got == size)
        return g_steal_pointer(&bytes);
    archive_failure(archive, error);
    return NULL;
}

static void search_archive(Search *search, Archive *archive, int opened, const char *path,
                           int depth);

static bool search_entries(Search *search, Archive *archive, const char *outer, int depth,
                           GError **error)
{
    g_autofree char *name = NULL;
    for (ArchiveEntry *entry; next_file(archive, &entry, &name, error);) {
        if (!name)
            return true;
        int64_t size = archive_entry_size(entry);
        search->entries_left--;
        if (!spend(search, size, error))
            return false;

        g_autofree char *path = g_build_filename(outer, name, NULL);
        bool is_nested = is_archive(name) && is_plain_file(entry);
        if (is_in_debris(name) || archive_entry_filetype(entry) == AE_IFDIR)
            continue;
        if (!is_nested &&
            !(is_source(name) && can_be_source(search, path, is_plain_file(entry), size)))
            continue;
        g_autofree char *bytes = read_entry(archive, (size_t)size, error);
        if (!bytes)
            return false;
        if (is_nested) {
            g_autoptr(Archive) inner = archive_reader();
            search_archive(search, inner, archive_read_open_memory(inner, bytes, (size_t)size),
                           path, depth + 1);
        } else {
            add_source(search, path, bytes, (size_t)size);
        }
    }
    return false;
}

static void search_archive(Search *search, Archive *archive, int opened, const char *path,
                           int depth)
{
    g_autoptr(GError) error = NULL;
    if (depth > DEEPEST_ARCHIVE)
        setup_error(&error, "archives are nested more than %d deep", DEEPEST_ARCHIVE);
    else if (opened != ARCHIVE_OK)
        archive_failure(archive, &error);
    else
        search_entries(search, archive, path, depth, &error);
    if (error)
        add_found(search, path, error->message);
}

static bool search_disk(Search *search, const char *on_disk, const char *path, bool follows_link,
                        GError **error);

static bool search_folder(Search *search, const char *on_disk, const char *path, GError **error)
{
    if (access(on_disk, R_OK | X_OK) != 0)
        return setup_error(error, "%s", g_strerror(errno));
    g_autoptr(GPtrArray) names = files_list(on_disk);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child_on_disk = g_build_filename(on_disk, names->pdata[i], NULL);
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autoptr(GError) trouble = NULL;
        search->entries_left--;
        if (!spend(search, 0, error))
            return false;
        if (!is_debris(names->pdata[i]) &&
            !search_disk(search, child_on_disk, child, false, &trouble))
            add_found(search, child, trouble->message);
    }
    return true;
}

/* A link inside a submission is the student's, and could point at a solution. */
static bool search_disk(Search *search, const char *on_disk, const char *path, bool follows_link,
                        GError **error)
{
    struct stat status;
    if (fstatat(AT_FDCWD, on_disk, &status, follows_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return setup_error(error, "%s", g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return search_folder(search, on_disk, path, error);

    if (is_archive(path)) {
        if (!S_ISREG(status.st_mode))
            return setup_error(error, "it is a link or a device, not a file");
        g_autoptr(Archive) archive = archive_reader();
        search_archive(search, archive, archive_read_open_filename(archive, on_disk, BLOCK_SIZE),
                       path, 1);
    } else if (is_source(path) &&
               can_be_source(search, path, S_ISREG(status.st_mode), status.st_size)) {
        g_autofree char *text = NULL;
        size_t size;
        if (!spend(search, status.st_size, error) ||
            !g_file_get_contents(on_disk, &text, &size, error))
            return false;
        add_source(search, path, text, size);
    }
    return true;
}

GPtrArray *uploads_search(const GPtrArray *uploads)
{
    Search search = {founds_new(), MIB(STUDENT_MIB), MOST_ENTRIES};
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        g_autoptr(GError) error = NULL;
        if (!search_disk(&search, upload->path, upload->name, true, &error))
            add_found(&search, upload->name, error->message);
    }
    return search.found;
}

/* ---- The instructor's download ---- */

/* A file that grading will not read is left empty: its name still shows who handed it in. */
static bool unpack_entry(Archive *archive, const char *path, bool is_read, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!files_make_folder(folder, error))
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return setup_error(error, "%s: %s", path, g_strerror(errno));
    bool is_whole = !is_read || archive_read_data_into_fd(archive, fd) == ARCHIVE_OK;
    close(fd);
    return is_whole || archive_failure(archive, error);
}

static bool unpack(Archive *archive, const char *folder, GError **error)
{
    int64_t bytes_left = MIB(DOWNLOAD_MIB);
    g_autofree char *name = NULL;
    for (ArchiveEntry *entry; next_file(archive, &entry, &name, error);) {
        if (!name)
            return true;
        if (archive_entry_size(entry) < 0 || (bytes_left -= archive_entry_size(entry)) < 0)
            return setup_error(error, "it holds more than %d MiB", DOWNLOAD_MIB);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_in_debris(name))
            continue;
        if (archive_entry_filetype(entry) == AE_IFDIR && !files_make_folder(path, error))
            return false;
        if (is_plain_file(entry) &&
            !unpack_entry(archive, path, is_source(name) || is_archive(name), error))
            return false;
    }
    return false;
}

bool download_unpack(const char *path, const char *folder, GError **error)
{
    g_autoptr(Archive) archive = archive_reader();
    if (archive_read_open_filename(archive, path, BLOCK_SIZE) == ARCHIVE_OK
            ? unpack(archive, folder, error)
            : archive_failure(archive, error))
        return true;
    g_prefix_error(error, "cannot unpack %s: ", path);
    return false;
}
