#include "grade/earlier.h"

#include "base/text.h"
#include "grade/history.h"
#include "grade/overrides.h"
#include "grade/text.h"

#include <math.h>
#include <string.h>

json_t *earlier_load(const char *path)
{
    g_autoptr(json_t) file = json_load_file(path, 0, NULL);
    json_t *by_label = json_object(), *student;
    size_t i;
    json_array_foreach (json_object_get(file, "students"), i, student) {
        g_autofree char *label =
            student_label(json_text(student, "student"), json_text(student, "id"));
        json_object_set(by_label, label, student);
    }
    return by_label;
}

/* An exercise's or a piece of written work's, or NULL. */
static const json_t *mark_named(const json_t *student, const char *part)
{
    for (const char *const *list = WORDS("exercises", "written"); *list; list++) {
        const json_t *marks = json_object_get(student, *list);
        for (size_t i = 0; i < json_array_size(marks); i++)
            if (g_ascii_strcasecmp(json_text(json_array_get(marks, i), "name"), part) == 0)
                return json_array_get(marks, i);
    }
    return NULL;
}

/* NAN if it had none. */
static double points_of(const json_t *student, const char *part)
{
    const json_t *mark = mark_named(student, part);
    const json_t *points = mark ? json_object_get(mark, "score") : json_object_get(student, part);
    return json_is_number(points) ? json_number_value(points) : NAN;
}

static bool is_part_of(const json_t *student, const char *header)
{
    return mark_named(student, header) ||
           g_strv_contains(WORDS(PART_TOTAL, PART_LATE_DAYS), header);
}

static bool differ(double a, double b)
{
    return isnan(a) != isnan(b) || fabs(a - b) > 0.001;
}

/* ---- A person's edits ---- */

typedef struct {
    json_t *earlier, *history;
    Table *overrides;
    Attention *attention;
} Adopter;

static void adopt(Adopter *adopter, const char *label, const char *part, const char *mark,
                  const char *reason)
{
    overrides_append(adopter->overrides, label, part, mark, reason);
    attend(adopter->attention, TO_KNOW, label,
           "what you typed is now in " OVERRIDES_FILE ": %s: %s", part, *mark ? mark : reason);
}

static void refuse_stale(Adopter *adopter, const char *label, const char *header, const char *cell)
{
    attend(adopter->attention, TO_CHECK, label,
           "ignored '%s' under %s in grades.csv: an earlier run wrote that, so an old copy may "
           "have been saved; if you mean it, add a row to " OVERRIDES_FILE,
           cell, header);
}

static char *note_in_cell(const char *note)
{
    return g_strdelimit(g_strstrip(text_line(note ? note : "")), ";", ',');
}

static bool has_note(const json_t *notes, const char *note)
{
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (g_strcmp0(json_string_value(json_array_get(notes, i)), note) == 0)
            return true;
    return false;
}

static void adopt_notes(Adopter *adopter, const char *label, const json_t *student,
                        const char *cell)
{
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, "| %s |", text_without_guard(cell));
    const json_t *notes = json_object_get(student, "notes");
    const char *past;
    json_t *unused;
    json_object_foreach (history_of(adopter->history, label, PART_NOTES), past, unused) {
        g_autofree char *ours = note_in_cell(past), *whole = g_strdup_printf("| %s |", ours);
        if (!has_note(notes, past) && g_string_replace(rest, whole, "|", 1))
            refuse_stale(adopter, label, PART_NOTES, ours);
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        g_autofree char *ours = note_in_cell(json_string_value(json_array_get(notes, i)));
        if (*ours)
            g_string_replace(rest, ours, "", 1);
    }
    g_autofree char *typed = text_replace(rest->str, "^[ |]+|[ |]+$", "");
    if (*typed)
        adopt(adopter, label, PART_NOTES, "", typed);
}

static bool adopt_cell(Adopter *adopter, const char *label, const json_t *student,
                       const char *header, const char *cell, GError **error)
{
    double points;
    bool says_excused = text_matches("^ex(cused)?$", cell);
    bool was_excused = g_str_equal(json_text(student, "status"), "excused");
    if (says_excused && g_strv_contains(WORDS(PART_TOTAL, "status"), header)) {
        if (was_excused)
            return true;
        if (json_object_get(history_of(adopter->history, label, header), cell))
            refuse_stale(adopter, label, header, cell);
        else
            adopt(adopter, label, PART_TOTAL, "EX", "set by the marker");
    } else if (g_str_equal(header, PART_NOTES)) {
        adopt_notes(adopter, label, student, cell);
    } else if (is_part_of(student ? student
                                  : json_object_iter_value(json_object_iter(adopter->earlier)),
                          header)) {
        if (!text_to_number(cell, &points))
            return setup_error(error, "%s has '%s' under %s, which is not a mark", label, cell,
                               header);
        if (!differ(points, points_of(student, header)))
            return true;
        if (history_has_points(adopter->history, label, header, points))
            refuse_stale(adopter, label, header, cell);
        else
            adopt(adopter, label, header, cell, "set by the marker");
    } else if (!g_strv_contains(GRADES_COLUMNS, header)) {
        g_autofree char *note = *header ? g_strdup_printf("%s: %s", header, cell) : g_strdup(cell);
        adopt(adopter, label, PART_NOTES, "", note);
    }
    return true;
}

/* A spreadsheet may have spoilt the id, or a name that looks like a number. */
static char *label_in(const Adopter *adopter, const Table *table, guint row)
{
    g_autofree char *name = table_text(table, row, table_column(table, WORDS("student")));
    g_autofree char *id = id_clean(table_cell(table, row, table_column(table, WORDS("id"))));
    g_autofree char *clean = id_clean(text_without_guard(name));
    g_autofree char *bare = text_replace(clean, "^0+(?=\\d+$)", "");
    const char *label, *alike = NULL;
    json_t *student;
    json_object_foreach (adopter->earlier, label, student) {
        const char *ours = json_text(student, "student");
        if (g_str_equal(ours, text_without_guard(name)))
            return g_strdup(label);
        alike = g_str_equal(ours + strspn(ours, "0"), bare) ? label : alike;
    }
    return alike ? g_strdup(alike) : student_label(clean, id);
}

static bool adopt_grades(Adopter *adopter, Table *table, GError **error)
{
    if (!table_start_at_header(table, WORDS("student")))
        return setup_error(error, "it has lost its column of students");
    for (guint row = 1; row < table->rows->len; row++) {
        g_autofree char *label = label_in(adopter, table, row);
        for (guint i = 0; *label && i < ((GPtrArray *)table->rows->pdata[row])->len; i++) {
            g_autofree char *header = text_folded(table_cell(table, 0, (int)i));
            g_autofree char *cell = table_text(table, row, (int)i);
            if (*cell && !adopt_cell(adopter, label, json_object_get(adopter->earlier, label),
                                     header, cell, error))
                return false;
        }
    }
    return true;
}

static bool states_a_mark(const json_t *student, const char *line)
{
    g_auto(GStrv) mark =
        text_match("^(\\S+): *(no score yet|none yet|excused$|[\\d.,]+ *(of |out of |/|$))", line);
    g_autofree char *part = mark ? text_folded(mark[1]) : NULL;
    return part && is_part_of(student, part);
}

/* Release 1 kept no copy of the feedback, but its own lines are known by their shape. */
static bool is_our_line(const json_t *student, GStrv ours, const char *line, bool is_first)
{
    if (*ours)
        return g_strv_contains((const char *const *)ours, line);
    g_auto(GStrv) mark = text_match("^(\\S+): (no score yet|[\\d.]+ of [\\d.]+, )", line);
    return is_first || text_matches("^(    |Score: )", line) ||
           (mark && is_part_of(student, mark[1]));
}

static void adopt_feedback(Adopter *adopter, const char *label, const json_t *student,
                           const char *folder)
{
    g_autofree char *name = g_strdup_printf("feedback/%s.txt", json_text(student, "student"));
    g_autofree char *raw = files_read_in(folder, name);
    if (!raw || g_str_equal(raw, json_text(student, "feedback")))
        return;
    g_autofree char *text = text_printable(files_skip_bom(raw));
    g_autofree char *written = text_replace(json_text(student, "feedback"), "[ \\t]+$", "");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1), ours = g_strsplit(written, "\n", -1);
    g_autoptr(GString) typed = g_string_new(NULL);
    const json_t *past = history_of(adopter->history, label, HISTORY_FEEDBACK);
    bool is_stale = false;
    for (char **line = lines; *line; line++) {
        if (*g_strchomp(*line) && is_our_line(student, ours, *line, line == lines))
            continue;
        if (json_object_get(past, *line)) {
            is_stale = true;
        } else if (states_a_mark(student, *line)) {
            /* The student would read two marks, so the words are kept for the instructor. */
            g_autofree char *words = text_line(*line);
            overrides_append(adopter->overrides, label, PART_NOTES, "", words);
            attend(adopter->attention, TO_CHECK, label,
                   "'%s' in %s changes no mark, and is now a note that the student does not "
                   "see; to set the mark, add a row to " OVERRIDES_FILE,
                   words, name);
        } else if (**line || !g_str_has_suffix(typed->str, "\n\n")) {
            g_string_append_printf(typed, "%s\n", *line);
        }
    }
    if (is_stale)
        attend(adopter->attention, TO_CHECK, label,
               "ignored an earlier run's lines in %s, where an old copy may have been saved; "
               "to set a mark, add a row to " OVERRIDES_FILE,
               name);
    if (*g_strstrip(typed->str))
        adopt(adopter, label, PART_TOTAL, "", typed->str);
}

bool earlier_adopt_edits(json_t *earlier, const char *folder, Table *overrides,
                         Attention *attention, GError **error)
{
    g_autoptr(json_t) history = history_load(folder, error);
    if (!history)
        return false;
    Adopter adopter = {earlier, history, overrides, attention};
    g_autofree char *path = g_build_filename(folder, "grades.csv", NULL);
    if (json_object_size(earlier) > 0 && g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(Table) table = table_load(path, error);
        if (!table)
            return false;
        if (!adopt_grades(&adopter, table, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    const char *label;
    json_t *student;
    json_object_foreach (earlier, label, student)
        adopt_feedback(&adopter, label, student, folder);
    return true;
}

/* ---- Marks that moved ---- */

static void add_move(GString *moves, const char *part, double before, double after)
{
    if (!differ(before, after))
        return;
    g_autofree char *from = isnan(before) ? g_strdup("none") : g_strdup_printf(POINTS, before);
    g_autofree char *to = isnan(after) ? g_strdup("none") : g_strdup_printf(POINTS, after);
    g_string_append_printf(moves, "%s%s %s -> %s", moves->len ? ", " : "", part, from, to);
}

/* A student's name may have changed with the roster, and a namesake's with the class. */
static char *label_before(json_t *earlier, const Student *student)
{
    char *label = student_label(student->name, student->id);
    const char *other;
    json_t *entry;
    if (json_object_get(earlier, label) || !*student->id)
        return label;
    json_object_foreach (earlier, other, entry) {
        if (g_str_equal(json_text(entry, "id"), student->id) &&
            names_agree(json_text(entry, "student"), student->spelling)) {
            g_free(label);
            return g_strdup(other);
        }
    }
    return label;
}

void earlier_compare(json_t *earlier, const Grade *grade, const Assignment *assignment,
                     Attention *attention)
{
    g_autofree char *label = label_before(earlier, grade->student);
    const json_t *before = json_object_get(earlier, label);
    if (!before)
        return;
    g_autoptr(GString) moves = g_string_new(NULL);
    add_move(moves, PART_TOTAL, points_of(before, PART_TOTAL),
             has_score(grade->worst) ? grade->score : NAN);
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        const char *name = mark->item->exercise->name;
        size_t length = moves->len;
        add_move(moves, name, points_of(before, name), has_score(mark->state) ? mark->score : NAN);
        if (moves->len > length && *mark->summary)
            g_string_append_printf(moves, " (%s)", mark->summary);
    }
    for (size_t i = 0; i < assignment->written_count; i++)
        add_move(moves, assignment->written[i].name, points_of(before, assignment->written[i].name),
                 grade->written[i]);
    add_move(moves, PART_LATE_DAYS, points_of(before, PART_LATE_DAYS), grade->late_days);
    if (moves->len)
        attend(attention, MOVED, grade->student->name, "%s", moves->str);
    json_object_del(earlier, label);
}

void earlier_list_gone(json_t *earlier, Attention *attention)
{
    const char *label;
    json_t *student;
    json_object_foreach (earlier, label, student)
        if (!isnan(points_of(student, PART_TOTAL)))
            attend(attention, MOVED, json_text(student, "student"),
                   "had " POINTS ", and is no longer in the class", points_of(student, PART_TOTAL));
}
