#include "grade/roster.h"

#include "base/files.h"
#include "grade/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* In each, the groups are: the name, the mark of lateness, the id, the student's name for it. */
#define MOODLE "^(.*)_()(\\d+)_assignsubmission_(?:file|onlinetext|[a-z]+)_?(.*)$"
#define CANVAS_ANONYMOUS "^(?=(?:LATE_)?(anon))(LATE_)?anon_([a-z0-9]+)_(?:\\d+_)?(.+)$"
#define CANVAS "^(.*?)_(LATE_)?(\\d+)_(?:\\d+_|(?=(?:text|link)\\.html$))(.+)$"

enum { LONGEST_NAME = 50 }; /* characters, so that a file named after it fits in 255 bytes */

typedef struct {
    Roster *roster;
    GHashTable *by_key;
    GHashTable *taken_names;
} Reader;

static void upload_free(void *data)
{
    Upload *upload = data;
    g_free(upload->path);
    g_free(upload->name);
    g_free(upload);
}

static void student_free(void *data)
{
    Student *student = data;
    g_ptr_array_unref(student->uploads);
    g_free(student->id);
    g_free(student->name);
    g_free(student);
}

static Roster *roster_new(void)
{
    Roster *roster = g_new(Roster, 1);
    roster->students = g_ptr_array_new_with_free_func(student_free);
    roster->strays = g_ptr_array_new_with_free_func(g_free);
    return roster;
}

void roster_free(Roster *roster)
{
    g_ptr_array_unref(roster->students);
    g_ptr_array_unref(roster->strays);
    g_free(roster);
}

static Student *add_student(Roster *roster, const char *name, const char *id)
{
    g_autofree char *line = text_line(name);
    g_strstrip(line);
    Student *student = g_new0(Student, 1);
    student->name = *line && *line != '.' && *line != '/'
                        ? g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LONGEST_NAME))
                        : g_strdup("student");
    student->id = g_strndup(id, 20);
    student->uploads = g_ptr_array_new_with_free_func(upload_free);
    g_ptr_array_add(roster->students, student);
    return student;
}

static void add_upload(Student *student, const char *path, const char *name)
{
    Upload *upload = g_new(Upload, 1);
    *upload = (Upload){g_strdup(path), g_strdup(name)};
    g_ptr_array_add(student->uploads, upload);
}

/* Two students may share a name, and some file systems ignore its case. */
static void make_name_unique(Reader *reader, Student *student)
{
    g_autofree char *wanted = g_strdup(student->name);
    for (int n = 2; !g_hash_table_add(reader->taken_names, text_folded(student->name)); n++) {
        g_free(student->name);
        student->name = *student->id && n == 2 ? g_strdup_printf("%s (%s)", wanted, student->id)
                                               : g_strdup_printf("%s (%d)", wanted, n);
    }
}

static Student *student_for(Reader *reader, const char *name, const char *id)
{
    g_autofree char *key = g_strconcat(name, "/", id, NULL);
    Student *student = g_hash_table_lookup(reader->by_key, key);
    if (!student) {
        student = add_student(reader->roster, name, id);
        make_name_unique(reader, student);
        g_hash_table_insert(reader->by_key, g_steal_pointer(&key), student);
    }
    return student;
}

/* ann-1.zip is Ann's second try if there is an ann.zip, and another student's if not. */
static char *archive_owner(const char *folder, const char *name)
{
    g_auto(GStrv) parts = text_match("^(.+?)(?:-\\d| ?\\(\\d\\))(\\.[a-z0-9.]+)$", name);
    g_autofree char *first = parts ? g_strconcat(parts[1], parts[2], NULL) : NULL;
    g_autofree char *path = first ? g_build_filename(folder, first, NULL) : NULL;
    return archive_stem(path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? first : name);
}

static void read_entry(Reader *reader, const char *folder, const char *name, const char *path)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_auto(GStrv) parts = text_match(MOODLE, name);
    if (!parts && !is_folder && !(parts = text_match(CANVAS_ANONYMOUS, name)))
        parts = text_match(CANVAS, name);
    if (parts) {
        Student *student = student_for(reader, parts[1], parts[3]);
        student->is_late |= *parts[2] != '\0';
        add_upload(student, path, parts[4]);
        return;
    }

    /* A link that leads nowhere is a student whose work cannot be read. */
    bool is_students = is_folder || !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *owner = is_students ? g_strdup(name) : archive_owner(folder, name);
    if (owner)
        add_upload(student_for(reader, owner, ""), path, is_students ? "" : name);
    else
        g_ptr_array_add(reader->roster->strays, text_line(name));
}

static bool is_readable(const char *path, GError **error)
{
    return access(path, R_OK) == 0 ||
           setup_error(error, "cannot read %s: %s", path, g_strerror(errno));
}

Roster *roster_read(const char *folder, const char *ignored, GError **error)
{
    if (!is_readable(folder, error))
        return NULL;
    g_autoptr(Roster) roster = roster_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) entries = files_list(folder);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *path = g_canonicalize_filename(entries->pdata[i], folder);
        if (!is_debris(entries->pdata[i]) && g_strcmp0(path, ignored) != 0)
            read_entry(&(Reader){roster, by_key, names}, folder, entries->pdata[i], path);
    }
    if (roster->students->len > 0)
        return g_steal_pointer(&roster);
    setup_error(error, "found no submissions: expected a folder or an archive for each student, or "
                       "a Canvas or Moodle download. For one student's files, use --student");
    return NULL;
}

Roster *roster_of_one(const char *path, GError **error)
{
    if (!is_readable(path, error))
        return NULL;
    Roster *roster = roster_new();
    g_autofree char *name = g_path_get_basename(path), *stem = archive_stem(name);
    add_upload(add_student(roster, stem ? stem : name, ""), path,
               g_file_test(path, G_FILE_TEST_IS_DIR) ? "" : name);
    return roster;
}

char *roster_unwrap(const char *folder)
{
    g_autoptr(GPtrArray) outer = files_list(folder);
    g_auto(GStrv) moodle = outer->len == 1 ? text_match(MOODLE, outer->pdata[0]) : NULL;
    if (outer->len != 1 || moodle)
        return g_strdup(folder);
    g_autofree char *inner = g_build_filename(folder, outer->pdata[0], NULL);
    g_autoptr(Roster) roster = roster_read(inner, NULL, NULL);
    return g_strdup(roster ? inner : folder);
}
