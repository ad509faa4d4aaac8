/* A mistyped key would silently change a whole class's grades, so every line must be understood. */
#include "grade/assignment.h"

#include "grade/ini.h"
#include "grade/text.h"

#include <string.h>

static char *read_text(GKeyFile *file, const char *key)
{
    char *text = g_key_file_get_value(file, "course", key, NULL);
    if (text && !*g_strstrip(text))
        g_clear_pointer(&text, g_free);
    return text;
}

/* Leaves the number alone if the key is absent. */
static bool read_number(GKeyFile *file, const char *group, const char *key, double *number,
                        GError **error)
{
    g_autofree char *text = g_key_file_get_value(file, group, key, NULL);
    if (text && g_str_equal(key, "late_penalty"))
        g_strdelimit(text, "%", ' ');
    return !text || text_to_number(text, number) ||
           setup_error(error, "[%s] %s must be a number, 0 or more, not '%s'", group, key, text);
}

static bool all_known(GStrv names, const char *const *known, const char *what, GError **error)
{
    g_auto(GStrv) owned = names;
    for (char **name = owned; name && *name; name++) {
        if (g_strv_contains(known, *name))
            continue;
        g_autofree char *choices = g_strjoinv(", ", (char **)known);
        return setup_error(error, "unknown %s '%s'; there are: %s", what, *name, choices);
    }
    return true;
}

static GKeyFile *load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    GKeyFile *file = text_check_utf8(text, size, error) ? ini_parse(text, error) : NULL;
    if (!file)
        g_prefix_error(error, "%s: ", path);
    return file;
}

static bool is_understood(GKeyFile *file, GError **error)
{
    double format = GRADE_FORMAT;
    return read_number(file, "course", "format", &format, error) &&
           (format == GRADE_FORMAT ||
            setup_error(error, "format %g needs a newer warpschool", format)) &&
           all_known(g_key_file_get_groups(file, NULL),
                     WORDS("course", "points", "written", "weights", "late"), "group", error) &&
           all_known(g_key_file_get_keys(file, "course", NULL, NULL),
                     WORDS("format", "title", "exercises", "private", "seed", "late_penalty", "due",
                           "gpu"),
                     "key", error) &&
           all_known(g_key_file_get_keys(file, "weights", NULL, NULL), ASPECT_KEYS, "weight",
                     error);
}

static bool read_gpu(Assignment *assignment, GKeyFile *file, GError **error)
{
    g_autofree char *text = read_text(file, "gpu");
    g_autofree char *word = text_folded(text ? text : "no");
    assignment->uses_gpu = g_strv_contains(WORDS("yes", "true", "1"), word);
    return assignment->uses_gpu || g_strv_contains(WORDS("no", "false", "0"), word) ||
           setup_error(error, "gpu must be yes or no, not '%s'", text);
}

static bool read_course(Assignment *assignment, GKeyFile *file, GError **error)
{
    g_autofree char *private = read_text(file, "private"), *root = NULL;
    if (private) {
        g_autofree char *beside = g_path_get_dirname(assignment->path);
        root = g_canonicalize_filename(private, beside);
        if (!g_file_test(root, G_FILE_TEST_IS_DIR))
            return setup_error(error, "the private folder %s does not exist", root);
    }
    assignment->course = course_load(WORDS(root), error);
    return assignment->course;
}

static bool read_items(Assignment *assignment, GKeyFile *file, const char *list, GError **error)
{
    g_autofree char *words = list ? g_strdup(list) : read_text(file, "exercises");
    g_autoptr(GPtrArray) chosen = course_select(
        assignment->course, WORDS(words ? g_strdelimit(words, ";", ' ') : NULL), error);
    if (!chosen)
        return false;

    assignment->items = g_new(Item, chosen->len);
    for (guint i = 0; i < chosen->len; i++) {
        const Exercise *exercise = chosen->pdata[i];
        bool is_named = words && strstr(words, exercise->name);
        if (exercise->needs_arch && !assignment->uses_gpu &&
            (exercise->needs_real_gpu || !is_named)) {
            if (is_named)
                return setup_error(error, "%s runs only on a GPU, so it needs gpu = yes",
                                   exercise->name);
            continue;
        }
        Item *item = &assignment->items[assignment->count++];
        *item = (Item){exercise, exercise->points};
        g_autofree char *key = g_ascii_strdown(exercise->name, -1);
        if (!read_number(file, "points", key, &item->points, error))
            return false;
        assignment->points += item->points;
    }

    g_auto(GStrv) names = g_key_file_get_keys(file, "points", NULL, NULL);
    for (char **name = names; name && *name; name++)
        if (!list && !assignment_item(assignment, *name))
            return setup_error(error, "[points] names %s, which is not among the exercises", *name);
    return assignment->points > 0 || setup_error(error, "no exercise carries any points");
}

static bool read_weights(Assignment *assignment, GKeyFile *file, GError **error)
{
    bool is_given = g_key_file_has_group(file, "weights");
    double sum = 0;
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++) {
        const char *key = ASPECT_KEYS[aspect];
        if (is_given && !g_key_file_has_key(file, "weights", key, NULL))
            return setup_error(error, "[weights] needs all of value, safety and technique");
        assignment->weights[aspect] = assignment->items[0].exercise->weights[aspect];
        if (!read_number(file, "weights", key, &assignment->weights[aspect], error))
            return false;
        sum += assignment->weights[aspect];
    }
    if (sum == 0)
        return setup_error(error, "[weights] are all 0");
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        assignment->weights[aspect] /= sum;
    return true;
}

static bool read_written(Assignment *assignment, GKeyFile *file, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_keys(file, "written", NULL, NULL);
    assignment->written = g_new0(Written, names ? g_strv_length(names) : 0);
    for (char **name = names; name && *name; name++) {
        if (!text_matches("^[a-z][\\w -]*$", *name) || assignment_item(assignment, *name) ||
            g_strv_contains(GRADES_COLUMNS, *name))
            return setup_error(error, "[written] needs another name than '%s', such as report",
                               *name);
        Written *part = &assignment->written[assignment->written_count++];
        part->name = g_strdup(*name);
        if (!read_number(file, "written", *name, &part->points, error))
            return false;
    }
    return true;
}

static bool read_due(Assignment *assignment, GKeyFile *file, GError **error)
{
    g_autofree char *text = read_text(file, "due");
    if (!text)
        return true;
    g_auto(GStrv) parts = text_match("^(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d))?$", text);
    g_autofree char *iso =
        parts ? g_strdup_printf("%sT%s:59Z", parts[1], *parts[2] ? parts[2] : "23:59") : NULL;
    g_autoptr(GDateTime) due = iso ? g_date_time_new_from_iso8601(iso, NULL) : NULL;
    assignment->due = due ? g_date_time_to_unix(due) : 0;
    return due || setup_error(error, "due must be like 2027-03-14 23:59, not '%s'", text);
}

static bool read_lateness(Assignment *assignment, GKeyFile *file, GError **error)
{
    double percent = 0;
    if (!read_number(file, "course", "late_penalty", &percent, error))
        return false;
    if (percent > 100 || (percent > 0 && percent < 1))
        return setup_error(error, "late_penalty is a percentage, from 1 to 100, not %g", percent);
    assignment->late_penalty = percent / 100;

    g_auto(GStrv) students = g_key_file_get_keys(file, "late", NULL, NULL);
    for (char **student = students; student && *student; student++) {
        double *days = g_new(double, 1);
        g_hash_table_insert(assignment->late_days, text_folded(*student), days);
        if (!read_number(file, "late", *student, days, error))
            return false;
    }
    return true;
}

Assignment *assignment_load(const char *path, const char *exercises, GError **error)
{
    g_autoptr(GKeyFile) file = path ? load(path, error) : g_key_file_new();
    if (!file)
        return NULL;

    g_autoptr(Assignment) assignment = g_new0(Assignment, 1);
    assignment->path = path ? g_canonicalize_filename(path, NULL) : NULL;
    assignment->late_days = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!is_understood(file, error) || !read_gpu(assignment, file, error) ||
        !read_course(assignment, file, error) || !read_items(assignment, file, exercises, error) ||
        !read_written(assignment, file, error) || !read_weights(assignment, file, error) ||
        !read_due(assignment, file, error) || !read_lateness(assignment, file, error)) {
        if (path)
            g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autofree char *title = read_text(file, "title");
    assignment->has_title = title;
    assignment->title = text_line(title ? title : "CUDA exercises");
    assignment->seed = read_text(file, "seed");
    return g_steal_pointer(&assignment);
}

void assignment_free(Assignment *assignment)
{
    g_clear_pointer(&assignment->course, course_free);
    g_hash_table_unref(assignment->late_days);
    for (size_t i = 0; i < assignment->written_count; i++)
        g_free(assignment->written[i].name);
    g_free(assignment->written);
    g_free(assignment->items);
    g_free(assignment->seed);
    g_free(assignment->title);
    g_free(assignment->path);
    g_free(assignment);
}

const Item *assignment_item(const Assignment *assignment, const char *name)
{
    for (size_t i = 0; i < assignment->count; i++)
        if (g_ascii_strcasecmp(assignment->items[i].exercise->name, name) == 0)
            return &assignment->items[i];
    return NULL;
}

double assignment_total(const Assignment *assignment)
{
    double total = assignment->points;
    for (size_t i = 0; i < assignment->written_count; i++)
        total += assignment->written[i].points;
    return total;
}
