/* The file is {LABEL: {COLUMN: {TEXT: true}}}. */
#include "grade/history.h"

#include "grade/formats.h"
#include "grade/overrides.h"
#include "grade/text.h"

static json_t *object_in(json_t *parent, const char *key)
{
    if (!json_is_object(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static void add_text(json_t *columns, const char *column, const char *text)
{
    g_autofree char *header = text_folded(column);
    if (text && *text)
        json_object_set_new(object_in(columns, header), text, json_true());
}

static void add_points(json_t *columns, const char *column, const json_t *points)
{
    g_autofree char *text = g_strdup_printf(POINTS, json_number_value(points));
    if (json_is_number(points))
        add_text(columns, column, text);
}

/* A marker's own words are left out, so that they can be typed again. */
static void add_feedback(json_t *columns, const char *feedback)
{
    g_auto(GStrv) lines = g_strsplit(feedback, "\n", -1);
    bool is_remark = false;
    for (char **line = lines; *line; line++) {
        if (!is_remark || text_matches("^\\S+: (excused|.* by hand): ", *line))
            add_text(columns, HISTORY_FEEDBACK, g_strchomp(*line));
        is_remark |= g_str_equal(*line, REMARKS_HEADING);
    }
}

static void add_student(json_t *columns, const json_t *student)
{
    size_t i;
    json_t *each;
    add_points(columns, PART_TOTAL, json_object_get(student, PART_TOTAL));
    add_points(columns, PART_LATE_DAYS, json_object_get(student, PART_LATE_DAYS));
    for (const char *const *list = WORDS("exercises", "written"); *list; list++)
        json_array_foreach (json_object_get(student, *list), i, each)
            add_points(columns, json_text(each, "name"), json_object_get(each, "score"));
    add_text(columns, "status", json_text(student, "status"));
    json_array_foreach (json_object_get(student, PART_NOTES), i, each)
        add_text(columns, PART_NOTES, json_string_value(each));
    add_feedback(columns, json_text(student, "feedback"));
}

json_t *history_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, HISTORY_FILE, NULL);
    g_autoptr(json_t) history =
        g_file_test(path, G_FILE_TEST_EXISTS) ? json_load_file(path, 0, NULL) : json_object();
    if (!json_is_object(history)) {
        setup_error(error, "%s is damaged", path);
        return NULL;
    }
    return g_steal_pointer(&history);
}

void history_add(json_t *history, json_t *students)
{
    const char *label;
    json_t *student;
    json_object_foreach (students, label, student)
        add_student(object_in(history, label), student);
}

bool history_save(const json_t *history, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, HISTORY_FILE, NULL);
    g_autofree char *text = json_dumps(history, JSON_INDENT(1));
    return files_write(path, text, -1, error);
}

json_t *history_of(const json_t *history, const char *label, const char *column)
{
    return json_object_get(json_object_get(history, label), column);
}

bool history_has_points(const json_t *history, const char *label, const char *column, double points)
{
    g_autofree char *text = g_strdup_printf(POINTS, points);
    return json_object_get(history_of(history, label, column), text);
}
