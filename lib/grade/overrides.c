#include "grade/overrides.h"

#include "grade/text.h"
#include "judge/given.h"
#include "judge/notebook.h"

#include <math.h>
#include <string.h>

#define HEADER "student,part,mark,add,file,reason\n"
#define COLUMNS WORDS("student", "part", "mark", "add", "file", "reason")

/* ---- The file ---- */

Table *overrides_table(const char *path, GError **error)
{
    g_autoptr(Table) table = g_file_test(path, G_FILE_TEST_EXISTS)
                                 ? table_load(path, error)
                                 : table_parse(HEADER, strlen(HEADER), error);
    if (!table || table_column(table, WORDS("student")) != NO_COLUMN ||
        table_start_at_header(table, WORDS("student")))
        return g_steal_pointer(&table);
    setup_error(error, "%s must start with the headers " HEADER, path);
    return NULL;
}

static char *field(const Table *table, guint row, const char *header)
{
    return table_text(table, row, table_column(table, WORDS(header)));
}

static char *part_in(const Table *table, guint row)
{
    g_autofree char *part = field(table, row, "part");
    return g_ascii_strdown(*part ? part : PART_TOTAL, -1);
}

static bool row_is(const Table *table, guint row, const char *const *cells)
{
    for (const char *const *header = COLUMNS; *header; header++) {
        g_autofree char *text = field(table, row, *header), *wanted = text_line(*cells++);
        if (!g_str_equal(text_without_guard(text), wanted))
            return false;
    }
    return true;
}

void overrides_append(Table *table, const char *student, const char *part, const char *mark,
                      const char *reason)
{
    const char *const *cells = WORDS(student, part, mark, "", "", reason);
    for (guint row = table->rows->len - 1; row > 0; row--)
        if (row_is(table, row, cells))
            g_ptr_array_remove_index(table->rows, row);
    guint row = table->rows->len;
    for (const char *const *header = COLUMNS; *header; header++) {
        g_autofree char *inert = text_guarded(*cells++);
        table_set(table, row, table_column_made(table, *header), inert);
    }
}

static void override_free(void *data)
{
    Override *override = data;
    g_free(override->reason);
    g_free(override->file);
    g_free(override->part);
    g_free(override->student);
    g_free(override);
}

bool override_is_for(const Override *override, const char *part)
{
    return g_ascii_strcasecmp(override->part, part) == 0;
}

bool override_is_remark(const Override *override)
{
    return override_is_for(override, PART_TOTAL) && isnan(override->mark) && isnan(override->add) &&
           !override->is_excused && !override->file;
}

static bool is_written(const Assignment *assignment, const char *part)
{
    for (size_t i = 0; i < assignment->written_count; i++)
        if (g_str_equal(assignment->written[i].name, part))
            return true;
    return false;
}

static bool read_points(Override *override, const char *mark, const char *add, GError **error)
{
    override->is_excused =
        override_is_for(override, PART_TOTAL) && text_matches("^ex(cused)?$", mark);
    if (*mark && !override->is_excused && !text_to_number(mark, &override->mark))
        return setup_error(error, "a mark is a number, or EX for the whole score, not '%s'", mark);
    if (*add && !text_to_number(add + (*add == '-' || *add == '+'), &override->add))
        return setup_error(error, "add is a number of points, such as 2 or -1.5, not '%s'", add);
    override->add *= *add == '-' ? -1 : 1;
    return true;
}

static bool makes_sense(const Override *override, const Assignment *assignment, GError **error)
{
    bool takes_file =
        override_is_for(override, PART_TOTAL) || assignment_item(assignment, override->part);
    bool takes_points = takes_file || is_written(assignment, override->part);
    if (!*override->student)
        return setup_error(error, "it names no student");
    if (!*override->reason)
        return setup_error(error, "it gives no reason");
    if (override->file && !takes_file)
        return setup_error(error, "'%s' is no exercise, so it takes no file", override->part);
    if (takes_points || override_is_for(override, PART_LATE_DAYS) ||
        (override_is_for(override, PART_NOTES) && isnan(override->mark) && isnan(override->add)) ||
        course_find(assignment->course, override->part, NULL))
        return true;
    return setup_error(error, "the part '%s' is neither an exercise nor under [written]",
                       override->part);
}

/* A mistyped header would hide a whole column of decisions. */
static bool has_known_columns(const Table *table, GError **error)
{
    for (int column = 0; column < table_width(table); column++) {
        g_autofree char *key = name_key(table_cell(table, 0, column));
        if (*key && !g_strv_contains(COLUMNS, key))
            return setup_error(error, "unknown column '%s'; there are: " HEADER,
                               table_cell(table, 0, column));
    }
    return true;
}

static char *unguarded(const Table *table, guint row, const char *header)
{
    g_autofree char *text = field(table, row, header);
    return g_strdup(text_without_guard(text));
}

static char *reason_with_lines(const Table *table, guint row)
{
    g_autofree char *text =
        text_plain(table_cell(table, row, table_column(table, WORDS("reason"))));
    return g_strdup(text_without_guard(g_strstrip(text)));
}

GPtrArray *overrides_read(const Table *table, const Assignment *assignment, GError **error)
{
    if (!has_known_columns(table, error))
        return NULL;
    g_autoptr(GPtrArray) overrides = g_ptr_array_new_with_free_func(override_free);
    for (guint row = 1; row < table->rows->len; row++) {
        g_autofree char *mark = field(table, row, "mark"), *add = field(table, row, "add");
        Override *override = g_new(Override, 1);
        *override = (Override){.student = unguarded(table, row, "student"),
                               .part = part_in(table, row),
                               .mark = NAN,
                               .add = NAN,
                               .file = field(table, row, "file"),
                               .reason = unguarded(table, row, "reason")};
        g_ptr_array_add(overrides, override);
        if (!*override->file)
            g_clear_pointer(&override->file, g_free);
        /* A reason with a comma, and no quotes, runs on into more cells. */
        if (*table_cell(table, row, table_width(table))
                ? !setup_error(error, "it has more cells than headers; put quotes round a comma")
                : !read_points(override, mark, add, error) ||
                      !makes_sense(override, assignment, error)) {
            g_prefix_error(error, "row %u (%s): ", row + 1, override->student);
            return NULL;
        }
        if (override_is_remark(override)) {
            g_free(override->reason);
            override->reason = reason_with_lines(table, row);
        }
    }
    return g_steal_pointer(&overrides);
}

/* ---- Whom they are for ---- */

static GPtrArray *find(const Roster *roster, const char *text, const char *where,
                       Attention *attention)
{
    bool is_unclear;
    GPtrArray *found = roster_find(roster, text, &is_unclear);
    if (found->len == 0)
        attend(attention, TO_CHECK, text, "is %s, but is no student's name or id", where);
    if (!is_unclear)
        return found;
    g_autoptr(GPtrArray) labels = words_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(labels, student_label(((Student *)found->pdata[i])->name,
                                              ((Student *)found->pdata[i])->id));
    g_autofree char *choices = g_strjoinv("' or '", (char **)words_argv(labels));
    bool is_seen = false;
    for (guint i = 0; i < found->len; i++) {
        student_doubt(found->pdata[i], "'%s' %s is unclear: write '%s'", text, where, choices);
        is_seen |= ((Student *)found->pdata[i])->uploads->len > 0;
    }
    if (!is_seen)
        attend(attention, TO_CHECK, text, "is %s, but is unclear: write '%s'", where, choices);
    g_ptr_array_set_size(found, 0);
    return found;
}

/* A student's own entry counts before the group's. Two of one kind must agree. */
static void assign_late_days(const Assignment *assignment, Roster *roster, Attention *attention)
{
    g_autoptr(GList) keys =
        g_list_sort(g_hash_table_get_keys(assignment->late_days), (GCompareFunc)strcmp);
    g_autoptr(GHashTable) own_keys = g_hash_table_new(NULL, NULL);
    for (const GList *key = keys; key; key = key->next) {
        g_autoptr(GPtrArray) found = find(roster, key->data, "under [late]", attention);
        double days = *(double *)g_hash_table_lookup(assignment->late_days, key->data);
        for (guint i = 0; i < found->len; i++) {
            Student *student = found->pdata[i];
            const char *earlier = g_hash_table_lookup(own_keys, student);
            if (i > 0 && earlier)
                continue;
            if (earlier && student->late_days != days)
                student_doubt(student, "'%s' and '%s' under [late] disagree", earlier,
                              (char *)key->data);
            if (i == 0)
                g_hash_table_insert(own_keys, student, key->data);
            if (g_ptr_array_find(roster->absent, student, NULL))
                attend(attention, TO_KNOW, student->name, "is under [late], but handed in nothing");
            student->late_days = days;
            student->time = 0;
        }
    }
}

void overrides_assign(const GPtrArray *overrides, const Assignment *assignment, Roster *roster,
                      Attention *attention)
{
    for (guint i = 0; i < overrides->len; i++) {
        Override *override = overrides->pdata[i];
        if (!assignment_item(assignment, override->part) &&
            !is_written(assignment, override->part) &&
            !g_strv_contains(GRADES_COLUMNS, override->part)) {
            attend(attention, TO_CHECK, override->student,
                   "has an override for %s, which is not among the exercises", override->part);
            continue;
        }
        g_autoptr(GPtrArray) found =
            find(roster, override->student, "in " OVERRIDES_FILE, attention);
        for (guint j = 0; j < found->len; j++) {
            guint at;
            g_ptr_array_add(((Student *)found->pdata[j])->overrides, override);
            if (g_ptr_array_find(roster->absent, found->pdata[j], &at))
                g_ptr_array_add(roster->students, g_ptr_array_steal_index(roster->absent, at));
        }
    }
    assign_late_days(assignment, roster, attention);
}

/* ---- The file to use ---- */

static const Override *file_override(const Student *student, const Item *item)
{
    for (guint i = student->overrides->len; i-- > 0;) {
        const Override *override = student->overrides->pdata[i];
        if (override->file && (override_is_for(override, item->exercise->name) ||
                               override_is_for(override, PART_TOTAL)))
            return override;
    }
    return NULL;
}

static GPtrArray *files_under(const GPtrArray *found, const char *path, const char *folder)
{
    GPtrArray *files = founds_new();
    g_autofree char *inside = g_build_filename(path, "/", NULL);
    for (guint i = 0; i < found->len; i++) {
        const Found *file = found->pdata[i];
        if (g_str_equal(file->path, path) || g_str_has_prefix(file->path, inside))
            founds_add_copy(files, file, file->path);
    }
    g_autofree char *on_disk = g_canonicalize_filename(path, folder),
                    *name = g_path_get_basename(path);
    if (files->len || !g_file_test(on_disk, G_FILE_TEST_EXISTS))
        return files;
    g_ptr_array_unref(files);
    g_autoptr(GPtrArray) uploads = g_ptr_array_new();
    g_ptr_array_add(uploads, &(Upload){on_disk, name});
    return uploads_search(uploads);
}

static GPtrArray *in_doubt(const char *path, const char *why)
{
    GPtrArray *files = founds_new();
    founds_add_copy(files, &(Found){.trouble = (char *)why, .is_container = true}, path);
    return files;
}

GPtrArray *overrides_files(const Student *student, const GPtrArray *found,
                           const Assignment *assignment, const Item *item, const char *folder)
{
    const Override *override = file_override(student, item);
    if (!override)
        return NULL;
    g_autoptr(GPtrArray) files = files_under(found, override->file, folder);
    if (files->len == 0)
        return in_doubt(override->file, OVERRIDES_FILE " names it, but there is no such source");
    const Found *only = files->pdata[0];
    g_autofree char *name = g_path_get_basename(override->file),
                    *its_name = g_path_get_basename(only->path);
    if (files->len > 1 || !only->source || !g_str_equal(name, its_name))
        return g_steal_pointer(&files);
    if (override_is_for(override, PART_TOTAL) && assignment->count > 1)
        return in_doubt(override->file, OVERRIDES_FILE " must say which part it answers");

    /* One file stands as the answer, whatever its name, with the student's other files round it. */
    GPtrArray *narrowed = founds_new();
    g_autofree char *beside = g_path_get_dirname(only->path);
    const char *const *wanted = (const char *const *)item->exercise->files;
    const char *role = g_strv_contains(wanted, name) ? name : wanted[0];
    g_autofree char *path = g_strdup_printf("%s/%s", beside, role);
    founds_add_copy(narrowed, only, g_str_equal(beside, ".") ? path + strlen("./") : path);
    for (guint i = 0; i < found->len; i++) {
        const Found *file = found->pdata[i];
        g_autofree char *base = g_path_get_basename(file->path), *folded = text_folded(base);
        g_autofree char *exercise = text_folded(item->exercise->name);
        bool is_rival =
            g_str_equal(base, role) || (g_str_has_prefix(folded, exercise) &&
                                        !is_header_name(base) && !g_strv_contains(wanted, base));
        is_rival |= file->source && !g_strv_contains(wanted, base) && !is_header_name(base) &&
                    defines_entry(g_bytes_get_data(file->source, NULL), item->exercise);
        if (file->source && !is_rival && !g_str_equal(file->path, only->path))
            founds_add_copy(narrowed, file, file->path);
    }
    return narrowed;
}
