#include "judge/terms.h"

#include "base/process.h"
#include "judge/figures.h"
#include "judge/given.h"

#include <math.h>
#include <string.h>

#define PART_PREFIX "part "
#define DEFAULT_TOLERANCE 1e-4

/* ---- Values ---- */

static char *take_text(GKeyFile *ini, const char *group, const char *key)
{
    char *text = g_key_file_get_value(ini, group, key, NULL);
    g_key_file_remove_key(ini, group, key, NULL);
    return text ? g_strstrip(text) : NULL;
}

static GStrv take_list(GKeyFile *ini, const char *group, const char *key)
{
    g_autofree char *text = take_text(ini, group, key);
    return text && *text ? g_regex_split_simple("[\\s,]+", text, G_REGEX_RAW, 0)
                         : g_new0(char *, 1);
}

/* Returns what follows it, or NULL unless the text starts with a number that is not negative. */
static const char *parse_number(const char *text, double *number)
{
    char *rest;
    *number = g_ascii_strtod(text, &rest);
    return rest != text && isfinite(*number) && *number >= 0 ? rest : NULL;
}

static bool take_number(GKeyFile *ini, const char *group, const char *key, double *number,
                        GError **error)
{
    g_autofree char *text = take_text(ini, group, key);
    return !text || g_strcmp0(parse_number(text, number), "") == 0 ||
           setup_error(error, "[%s] %s must be a number, 0 or more, not '%s'", group, key, text);
}

/* Which of the words the value is; the first if the key is absent, and -1 after an error. */
static int take_choice(GKeyFile *ini, const char *group, const char *key, const char *const *words,
                       GError **error)
{
    g_autofree char *text = take_text(ini, group, key);
    for (int i = 0; words[i]; i++)
        if (!text || g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    setup_error(error, "[%s] %s is one of %s; not '%s'", group, key, choices, text);
    return -1;
}

static bool take_flag(GKeyFile *ini, const char *group, const char *key, bool *flag, GError **error)
{
    int choice = take_choice(ini, group, key, WORDS("no", "yes"), error);
    *flag = choice == 1;
    return choice >= 0;
}

static bool is_used_up(GKeyFile *ini, const char *group, GError **error)
{
    g_auto(GStrv) left = g_key_file_get_keys(ini, group, NULL, NULL);
    return !left || !left[0] || setup_error(error, "[%s] has an unknown key, '%s'", group, left[0]);
}

/* ---- Budgets and speed ---- */

/* "at most 1.5x", "at least 1", "0". */
static bool parse_limit(const char *text, Limit *limit)
{
    limit->is_upper = !g_str_has_prefix(text, "at least ");
    for (const char *const *words = WORDS("at least ", "at most "); *words; words++)
        text += g_str_has_prefix(text, *words) ? strlen(*words) : 0;
    const char *rest = parse_number(text, &limit->bound);
    limit->is_relative = g_strcmp0(rest, "x") == 0;
    return rest && (!*rest || limit->is_relative);
}

static bool take_limits(GKeyFile *ini, const char *group, GArray *limits, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(ini, group, NULL, NULL);
    for (char **key = keys; key && *key; key++) {
        Limit limit = {.figure = figure_named(*key)};
        g_autofree char *text = limit.figure < 0 ? NULL : take_text(ini, group, *key);
        if (text && !parse_limit(text, &limit))
            return setup_error(error, "[%s] %s must be like 'at most 1.5x' or 'at least 100'",
                               group, *key);
        if (text)
            g_array_append_val(limits, limit);
    }
    return is_used_up(ini, group, error);
}

/* "1.2x:100", then "2x:60": ever slower, for ever less. */
static bool add_tier(GArray *tiers, const char *text)
{
    Tier tier;
    const char *rest = parse_number(text, &tier.ratio);
    rest = rest && *rest == 'x' ? rest + 1 : rest;
    rest = rest && *rest == ':' ? parse_number(rest + 1, &tier.share) : NULL;
    if (!rest || (*rest && !g_str_equal(rest, "%")))
        return false;
    tier.share /= 100;
    const Tier *last = tiers->len ? &g_array_index(tiers, Tier, tiers->len - 1) : NULL;
    bool follows = last ? tier.ratio > last->ratio && tier.share < last->share
                        : tier.ratio >= 1 && tier.share == 1;
    g_array_append_val(tiers, tier);
    return follows;
}

static bool take_speed(GKeyFile *ini, const char *group, Part *part, GError **error)
{
    g_auto(GStrv) names = take_list(ini, group, "speed"), tiers = take_list(ini, group, "tiers");
    for (char **name = names; *name; name++) {
        int figure = figure_named(*name);
        if (figure < 0)
            return setup_error(error, "[%s] speed: nothing that is counted is called '%s'", group,
                               *name);
        g_array_append_val(part->speed, figure);
    }
    bool is_sound = !names[0] == !tiers[0];
    for (char **tier = tiers; *tier && is_sound; tier++)
        is_sound = add_tier(part->tiers, *tier);
    return is_sound || setup_error(error,
                                   "[%s] needs both speed and tiers, such as 1.2x:100 2x:60 5x:30. "
                                   "The first tier is at least 1x, and gives 100",
                                   group);
}

/* ---- Parts ---- */

static void part_free(void *data)
{
    Part *part = data;
    g_array_unref(part->limits);
    g_array_unref(part->speed);
    g_array_unref(part->tiers);
    g_free(part->name);
    g_free(part->folder);
    g_free(part->entry);
    g_free(part);
}

static Part *add_part(Exercise *exercise, const char *name, const GArray *limits)
{
    Part *part = g_new(Part, 1);
    *part = (Part){.name = g_strdup(name),
                   .folder = g_build_filename(exercise->reference, "cases", name, NULL),
                   .entry = g_strdup(exercise->entry),
                   .share = 1,
                   .visibility = "visible",
                   .limits = g_array_copy((GArray *)limits),
                   .speed = g_array_new(false, false, sizeof(int)),
                   .tiers = g_array_new(false, false, sizeof(Tier))};
    g_ptr_array_add(exercise->parts, part);
    return part;
}

static bool take_part(GKeyFile *ini, const char *group, Part *part, GError **error)
{
    static const char *const visibilities[] = {"visible", "after_published", "after_published",
                                               "after_due_date", "hidden"};
    if (!g_regex_match_simple("^[A-Za-z]\\w*\\z", part->name, G_REGEX_RAW, 0))
        return setup_error(error, "[%s]: a part is named with letters, digits and _", group);
    if (!g_key_file_has_key(ini, group, "points", NULL))
        return setup_error(error, "[%s] has no points", group);
    int hiding = take_choice(ini, group, "hidden",
                             WORDS("no", "yes", "until_published", "until_due", "always"), error);
    if (hiding < 0)
        return false;
    part->visibility = visibilities[hiding];
    char *entry = take_text(ini, group, "entry");
    if (entry) {
        g_free(part->entry);
        part->entry = entry;
    }
    return take_number(ini, group, "points", &part->share, error) &&
           take_speed(ini, group, part, error) && take_limits(ini, group, part->limits, error);
}

static bool take_parts(Exercise *exercise, GKeyFile *ini, GError **error)
{
    g_autoptr(GArray) limits = g_array_new(false, false, sizeof(Limit));
    if (!take_limits(ini, "budgets", limits, error))
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(ini, NULL);
    double points = 0;
    for (char **group = groups; *group; group++) {
        if (g_str_has_prefix(*group, PART_PREFIX)) {
            Part *part = add_part(exercise, *group + strlen(PART_PREFIX), limits);
            if (!take_part(ini, *group, part, error))
                return false;
            points += part->share;
            continue;
        }
        /* A mistyped [part x] would hand its hidden cases out. */
        g_autofree char *word = g_strndup(*group, strcspn(*group, " .:_-"));
        const char *meant = nearest_word(word, WORDS("part", "budgets", "output"));
        if (meant && (g_str_equal(meant, "part") || !g_str_equal(meant, *group)))
            return setup_error(error, "[%s] should be [part NAME], [budgets] or [output]", *group);
    }
    if (exercise->parts->len == 0)
        return add_part(exercise, "", limits);

    for (guint i = 0; i < exercise->parts->len && points > 0; i++)
        ((Part *)exercise->parts->pdata[i])->share /= points;
    if (exercise->points >= 0 && fabs(exercise->points - points) > 1e-9)
        return setup_error(error, "points is %g, but the parts add up to %g", exercise->points,
                           points);
    exercise->points = points;
    return points > 0 || setup_error(error, "no part carries any points");
}

/* ---- The exercise ---- */

static void set_path(char **path, const char *folder, const char *subfolder, const char *name)
{
    char *old = *path;
    *path = g_build_filename(folder, subfolder, name, NULL);
    g_free(old);
}

static bool take_files(Exercise *exercise, GKeyFile *ini, GError **error)
{
    exercise->files = take_list(ini, "exercise", "files");
    for (char **file = exercise->files; *file; file++)
        if (!g_regex_match_simple("^\\w[\\w+-]*\\.\\w+\\z", *file, G_REGEX_RAW, 0) ||
            !is_source_name(*file) || g_strv_contains((const char *const *)file + 1, *file))
            return setup_error(error, "files: '%s' is not the plain name of one more source",
                               *file);

    const char *first = exercise->files[0];
    if (!first) {
        exercise->files = g_renew(char *, exercise->files, 2);
        exercise->files[0] = g_path_get_basename(exercise->file);
        exercise->files[1] = NULL;
        return true;
    }
    g_autofree char *workplace = g_path_get_dirname(exercise->file);
    set_path(&exercise->file, workplace, "", first);
    set_path(&exercise->pristine, exercise->reference, "stub", first);
    set_path(&exercise->solution, exercise->reference, "solution", first);
    return true;
}

static bool take_libraries(Exercise *exercise, GKeyFile *ini, GError **error)
{
    exercise->allowed = take_list(ini, "exercise", "allow");
    for (char **library = exercise->allowed; *library; library++) {
        for (char *letter = *library; *letter; letter++)
            *letter = g_ascii_tolower(*letter);
        if (!g_strv_contains(WORDS("cub", "thrust", "cublas", "cufft"), *library))
            return setup_error(error, "allow takes cub, thrust, cublas and cufft; not '%s'",
                               *library);
    }
    return true;
}

static bool take_regex(GKeyFile *ini, const char *key, GRegex **regex, GError **error)
{
    g_autofree char *text = take_text(ini, "output", key);
    return !text || !*text || (*regex = g_regex_new(text, G_REGEX_RAW, 0, error));
}

static bool take_output_rules(OutputRules *rules, GKeyFile *ini, GError **error)
{
    rules->tolerance = DEFAULT_TOLERANCE;
    return take_regex(ini, "ignore", &rules->ignored, error) &&
           take_regex(ini, "only", &rules->kept, error) &&
           take_number(ini, "output", "tolerance", &rules->tolerance, error) &&
           take_flag(ini, "output", "any_order", &rules->in_any_order, error) &&
           is_used_up(ini, "output", error);
}

static bool read_worth(Exercise *exercise, GError **error)
{
    enum { DEFAULT_POINTS = 10 };
    static const double weights[] = {60, 20, 20};
    memcpy(exercise->weights, weights, sizeof weights);
    exercise->points = exercise->points < 0 ? DEFAULT_POINTS : exercise->points;

    g_autofree char *path = g_build_filename(exercise->root, POINTS_FILE, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    bool is_read = g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error) &&
                   take_number(file, "points", exercise->name, &exercise->points, error);
    for (Aspect aspect = 0; aspect < ASPECTS && is_read; aspect++)
        is_read =
            take_number(file, "weights", ASPECT_KEYS[aspect], &exercise->weights[aspect], error);
    if (!is_read)
        g_prefix_error(error, "%s: ", path);
    return is_read;
}

bool terms_read(Exercise *exercise, GKeyFile *ini, GError **error)
{
    exercise->parts = g_ptr_array_new_with_free_func(part_free);
    exercise->given = take_list(ini, "exercise", "given");
    exercise->given_folder = g_build_filename(exercise->reference, GIVEN_COPIES, NULL);
    if (!g_file_test(exercise->given_folder, G_FILE_TEST_IS_DIR))
        set_path(&exercise->given_folder, exercise->folder, "", "");

    int kind = take_choice(ini, "exercise", "kind", WORDS("function", "program"), error);
    if ((exercise->is_program = kind == 1)) {
        g_free(exercise->entry);
        exercise->entry = g_strdup("main");
    }
    exercise->points = -1;
    return kind >= 0 && take_number(ini, "exercise", "points", &exercise->points, error) &&
           take_flag(ini, "exercise", "c_linkage", &exercise->needs_c_linkage, error) &&
           take_files(exercise, ini, error) && take_libraries(exercise, ini, error) &&
           take_output_rules(&exercise->output, ini, error) && take_parts(exercise, ini, error) &&
           read_worth(exercise, error);
}

void terms_free(Exercise *exercise)
{
    g_clear_pointer(&exercise->parts, g_ptr_array_unref);
    g_clear_pointer(&exercise->output.ignored, g_regex_unref);
    g_clear_pointer(&exercise->output.kept, g_regex_unref);
    g_strfreev(exercise->files);
    g_strfreev(exercise->given);
    g_strfreev(exercise->allowed);
    g_free(exercise->given_folder);
}

static void checksum_each(GChecksum *sum, const char *folder, GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = g_build_filename(folder, paths->pdata[i], NULL);
        checksum_text(sum, paths->pdata[i]);
        checksum_file(sum, path);
    }
    g_ptr_array_unref(paths);
}

void terms_checksum(GChecksum *sum, const Exercise *exercise)
{
    for (const char *const *name = WORDS("cases", "stub"); *name; name++) {
        g_autofree char *folder = g_build_filename(exercise->reference, *name, NULL);
        checksum_each(sum, folder, files_list_tree(folder));
    }
    checksum_each(sum, exercise->given_folder, given_sources(exercise));
    g_checksum_update(sum, (const guchar *)exercise->weights, sizeof exercise->weights);
}

bool part_is_hidden(const Part *part)
{
    return !g_str_equal(part->visibility, "visible");
}

bool part_is_absent(const Part *part)
{
    return part_is_hidden(part) && !g_file_test(part->folder, G_FILE_TEST_IS_DIR);
}

bool exercise_allows(const Exercise *exercise, const char *library)
{
    const char *const *allowed = (const char *const *)exercise->allowed;
    /* Thrust's algorithms are made of CUB's. */
    return g_strv_contains(allowed, library) ||
           (g_str_equal(library, "cub") && g_strv_contains(allowed, "thrust"));
}
