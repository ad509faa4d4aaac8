#include "grade/roster.h"

#include "base/files.h"
#include "grade/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Roster *roster;
    GHashTable *by_key;
    GHashTable *entries; /* a student's, from a site, in step with the uploads */
} Reader;

Roster *roster_new(void)
{
    Roster *roster = g_new(Roster, 1);
    roster->students = g_ptr_array_new_with_free_func(student_free);
    roster->groups = g_ptr_array_new_with_free_func(student_free);
    roster->absent = g_ptr_array_new_with_free_func(student_free);
    roster->strays = g_ptr_array_new_with_free_func(g_free);
    return roster;
}

void roster_free(Roster *roster)
{
    g_ptr_array_unref(roster->students);
    g_ptr_array_unref(roster->groups);
    g_ptr_array_unref(roster->absent);
    g_ptr_array_unref(roster->strays);
    g_free(roster);
}

/* ---- Reading the folder ---- */

static Student *student_for(Reader *reader, const char *name, const char *id, Site site)
{
    g_autofree char *key = g_strconcat(site == SITE_BLACKBOARD ? "" : name, "/", id, NULL);
    Student *student = g_hash_table_lookup(reader->by_key, key);
    if (!student) {
        student = student_new(name, id, site);
        g_ptr_array_add(reader->roster->students, student);
        g_hash_table_insert(reader->by_key, g_steal_pointer(&key), student);
        g_hash_table_insert(reader->entries, student,
                            g_ptr_array_new_with_free_func((GDestroyNotify)entry_free));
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
    g_autoptr(Entry) entry = entry_read(folder, name);
    if (entry) {
        Student *student = student_for(reader, entry->owner, entry->id, entry->site);
        student->late_days = MAX(student->late_days, entry->is_late);
        if (!entry->file)
            return;
        student_add_upload(student, path, entry->file);
        g_ptr_array_add(g_hash_table_lookup(reader->entries, student), g_steal_pointer(&entry));
        return;
    }

    /* A link that leads nowhere is a student whose work cannot be read. */
    bool is_students =
        g_file_test(path, G_FILE_TEST_IS_DIR) || !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *owner = is_students ? g_strdup(name) : archive_owner(folder, name);
    if (owner)
        student_add_upload(student_for(reader, owner, "", SITE_NONE), path,
                           is_students ? "" : name);
    else if (!g_str_equal(name, "index.html")) /* Brightspace's table of contents */
        g_ptr_array_add(reader->roster->strays, text_line(name));
}

/* 1 for the first time at which anything was handed in. */
static unsigned attempt_number(const GPtrArray *entries, gint64 time)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < entries->len; i++)
        if (((Entry *)entries->pdata[i])->time < time)
            g_hash_table_add(earlier, &((Entry *)entries->pdata[i])->time);
    return g_hash_table_size(earlier) + 1;
}

/* Blackboard and Brightspace give every attempt. As attempt-1/ and attempt-2/, a later file
 * replaces an earlier one; where the order is unknown, two files that differ are a doubt. */
static void sort_attempts(void *key, void *value, G_GNUC_UNUSED void *unused)
{
    Student *student = key;
    const GPtrArray *entries = value;
    bool are_several = false;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i], *first = entries->pdata[0];
        if (!entry->stamp || entries->len != student->uploads->len)
            return;
        are_several |= !g_str_equal(entry->stamp, first->stamp);
        student->time = student->time < 0 || !entry->time ? -1 : MAX(student->time, entry->time);
    }
    for (guint i = 0; i < entries->len && are_several; i++) {
        const Entry *entry = entries->pdata[i];
        Upload *upload = student->uploads->pdata[i];
        g_autofree char *attempt =
            student->time < 0 ? g_strdup(entry->stamp)
                              : g_strdup_printf("attempt-%u", attempt_number(entries, entry->time));
        g_free(upload->name);
        upload->name = g_build_filename(attempt, entry->file, NULL);
    }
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
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) names = files_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_canonicalize_filename(names->pdata[i], folder);
        if (!is_debris(names->pdata[i]) && g_strcmp0(path, ignored) != 0)
            read_entry(&(Reader){roster, by_key, entries}, folder, names->pdata[i], path);
    }
    g_hash_table_foreach(entries, sort_attempts, NULL);
    if (roster->students->len > 0)
        return g_steal_pointer(&roster);
    setup_error(error, "found no submissions: expected a folder or an archive for each student, or "
                       "a site's download. For one student's files, use --student");
    return NULL;
}

Roster *roster_of_one(const char *path, GError **error)
{
    if (!is_readable(path, error))
        return NULL;
    Roster *roster = roster_new();
    g_autofree char *name = g_path_get_basename(path), *stem = archive_stem(name);
    Student *student = student_new(stem ? stem : name, "", SITE_NONE);
    student_add_upload(student, path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "" : name);
    g_ptr_array_add(roster->students, student);
    return roster;
}

char *roster_unwrap(const char *folder)
{
    g_autoptr(GPtrArray) outer = files_list(folder);
    g_autoptr(Entry) entry = outer->len == 1 ? entry_read(folder, outer->pdata[0]) : NULL;
    if (outer->len != 1 || entry)
        return g_strdup(folder);
    g_autofree char *inner = g_build_filename(folder, outer->pdata[0], NULL);
    g_autoptr(Roster) roster = roster_read(inner, NULL, NULL);
    return g_strdup(roster ? inner : folder);
}

/* ---- Groups and names ---- */

void roster_split_group(Roster *roster, guint index, const GPtrArray *members)
{
    ((Student *)roster->students->pdata[index])->is_group = true;
    g_ptr_array_add(roster->groups, g_ptr_array_steal_index(roster->students, index));
    for (guint i = 0; i < members->len; i++)
        g_ptr_array_insert(roster->students, (int)(index + i), members->pdata[i]);
}

static GPtrArray *everybody(const Roster *roster)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_extend(all, roster->students, NULL, NULL);
    g_ptr_array_extend(all, roster->groups, NULL, NULL);
    g_ptr_array_extend(all, roster->absent, NULL, NULL);
    return all;
}

/* Two students may share a name, and some file systems ignore its case. */
void roster_make_names_unique(Roster *roster)
{
    g_autoptr(GPtrArray) all = everybody(roster);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->len; i++) {
        Student *student = all->pdata[i];
        g_autofree char *wanted = g_strdup(student->name);
        for (int n = 2; !g_hash_table_add(taken, text_folded(student->name)); n++) {
            g_free(student->name);
            student->name = *student->id && n == 2 ? student_label(wanted, student->id)
                                                   : g_strdup_printf("%s (%d)", wanted, n);
        }
    }
}

/* ---- Finding whom the instructor means ---- */

enum { BY_ID = ALIKE_BY_HANDLE + 1, BY_LABEL };

static int how_well(const Student *student, const char *text, const Identity *wanted)
{
    g_autofree char *label = student_label(student->name, student->id);
    if (g_str_equal(label, text))
        return BY_LABEL;
    /* A group's number may be a student's too. */
    if (*student->id && g_str_equal(student->id, text))
        return student->is_group ? UNLIKE : BY_ID;
    return (int)identity_likeness(student->identity, wanted);
}

static GPtrArray *find_best(const Roster *roster, const char *text)
{
    g_autoptr(GPtrArray) all = everybody(roster);
    g_autoptr(Identity) wanted = identity_of(text);
    GPtrArray *found = g_ptr_array_new();
    int best = ALIKE_BY_NAME;
    for (guint i = 0; i < all->len; i++) {
        int fit = how_well(all->pdata[i], text, wanted);
        if (fit > best)
            g_ptr_array_set_size(found, 0);
        if (fit >= best)
            g_ptr_array_add(found, all->pdata[i]);
        best = MAX(best, fit);
    }
    return found;
}

GPtrArray *roster_find(const Roster *roster, const char *text, bool *is_unclear)
{
    g_autofree char *clean = id_clean(text);
    GPtrArray *found = find_best(roster, clean);
    g_auto(GStrv) both = found->len ? NULL : text_match("^(.+?) *\\(([^()]+)\\)$", clean);
    *is_unclear = found->len > 1;
    if (both) {
        g_autoptr(GPtrArray) named = find_best(roster, both[1]);
        g_ptr_array_unref(found);
        found = find_best(roster, both[2]);
        *is_unclear = found->len != 1 || !g_ptr_array_find(named, found->pdata[0], NULL);
        if (*is_unclear)
            g_ptr_array_extend(found, named, NULL, NULL);
    }
    for (guint i = 0; i < roster->students->len; i++) {
        Student *student = roster->students->pdata[i];
        if (student->group && g_ptr_array_find(found, student->group, NULL))
            g_ptr_array_add(found, student);
    }
    return found;
}
