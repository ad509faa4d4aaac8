#include "grade/packing.h"

#include "base/process.h"
#include "base/text.h"
#include "grade/result.h"
#include "grade/text.h"
#include "judge/given.h"
#include "judge/places.h"
#include "judge/terms.h"

#include <string.h>

/* ---- Whether it works ---- */

static bool refuse(const Verdict *verdict, const char *what, GError **error)
{
    g_autofree char *why = feedback_of(verdict, true);
    if (verdict->state == VERDICT_CANCELLED)
        g_set_error_literal(error, BASE_ERROR, BASE_ERROR_CANCELLED, "cancelled");
    else
        setup_error(error, "nothing was written, since %s of %s:\n%s", what,
                    verdict->exercise->name, g_strchomp(why));
    return false;
}

static bool has_sound_stubs(const Exercise *exercise, JudgeOptions options, GError **error)
{
    g_autoptr(GBytes) stubs = answer_read(exercise, exercise->pristine, error);
    if (!stubs)
        return false;
    g_auto(GStrv) files = answer_unpack(stubs, exercise->files[0]);
    for (char **file = files; *file; file += 2)
        if (!g_strv_contains((const char *const *)exercise->files, *file))
            return setup_error(error,
                               "the stub of %s would not compile: it includes %s, which students "
                               "do not get. Put that beside the lesson, in %s",
                               exercise->name, *file, exercise->folder);

    options.shown_as = exercise->pristine;
    options.only_case = "1";
    g_autoptr(Verdict) verdict = judge_answer(exercise, stubs, &options);
    const Problem *first = verdict->problems->len ? verdict->problems->pdata[0] : NULL;
    bool is_meant = exercise->stub_fails && g_str_has_prefix(exercise->stub_fails, "compile");
    if (first && g_str_equal(first->reason, "compile") && !is_meant)
        return refuse(verdict, "students could not compile the stub", error);
    return verdict->state < VERDICT_ERROR ||
           refuse(verdict, "there is no verdict on the stub", error);
}

bool exercise_is_fit_to_hand_out(const Exercise *exercise, const Context *context, GError **error)
{
    JudgeOptions options = {BACKEND_SIM, .context = *context, .judges_untouched = true};
    if (!has_sound_stubs(exercise, options, error))
        return false;
    /* What was recorded of the solution may be stale, and students have only that. */
    g_autofree char *cases = g_build_filename(exercise->reference, "cases", NULL);
    if (!g_file_test(cases, G_FILE_TEST_EXISTS) ||
        !g_file_test(exercise->solution, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Verdict) verdict = judge_file(exercise, exercise->solution, &options);
    return verdict->state == VERDICT_PASSED || verdict->state == VERDICT_SKIPPED ||
           verdict->state == VERDICT_UNSUPPORTED ||
           refuse(verdict, "this is the verdict on the solution", error);
}

/* ---- Packing ---- */

typedef struct {
    Bundle *bundle;
    const Exercise *exercise;
    GPtrArray *taken; /* absolute paths */
} Packer;

/* What follows the folder in the path, or NULL if the path is not under it. */
static const char *within(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

/* A file keeps its place below its root, so private exercises join the stock ones. */
static const char *place_of(const Exercise *exercise, const char *path)
{
    const char *place = within(exercise->root, path);
    return place ? place : within(places()->course, path);
}

static bool is_taken(const Packer *packer, const char *path)
{
    return words_have(packer->taken, path);
}

static void take(Packer *packer, const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    bundle_add_file(packer->bundle, place_of(packer->exercise, path), path);
    g_ptr_array_add(packer->taken, path);
}

static void take_tree(Packer *packer, const char *folder)
{
    g_autoptr(GPtrArray) names = files_list_tree(folder);
    for (guint i = 0; i < names->len; i++)
        take(packer, folder, names->pdata[i]);
}

char *handout_path(const Exercise *exercise, const char *name)
{
    return g_build_filename("exercises", exercise->chapter, exercise->name, name, NULL);
}

static bool is_quoted_in(const GPtrArray *paths, const char *name)
{
    g_autofree char *quoted = g_strconcat("\"", name, "\"", NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *text =
            is_source_name(paths->pdata[i]) ? files_read_in("/", paths->pdata[i]) : NULL;
        if (text && strstr(text, quoted))
            return true;
    }
    return false;
}

/* A lesson that names a program or a notebook does not mean the instructor's own. */
static bool belongs_to_lesson(const Packer *packer, const char *name)
{
    if (is_source_name(name))
        return false;
    if (given_is_listed(packer->exercise, name) ||
        text_matches("^[^/]*\\.md$|\\.(png|jpe?g|svg|gif)$", name))
        return true;
    return text_matches("\\.\\w+$|^makefile$", name) &&
           !text_matches("\\.(o|a|so|out|exe|ptx|cubin|ipynb|zip|t?gz|cu\\.\\w+)$", name) &&
           (given_is_in_lesson(packer->exercise, name) || is_quoted_in(packer->taken, name));
}

static void take_lesson(Packer *packer)
{
    const Exercise *exercise = packer->exercise;
    for (char **name = exercise->files; *name; name++) {
        g_autofree char *stub = exercise_stub_path(exercise, *name),
                        *copy = handout_path(exercise, *name);
        take(packer, stub, NULL);
        bundle_add_file(packer->bundle, copy, stub);
    }
    /* A student may edit the one beside the lesson, so `check` builds with another, as `grade`
     * will. */
    g_autoptr(GPtrArray) given = given_sources(exercise), names = files_list_tree(exercise->folder);
    for (guint i = 0; i < given->len; i++) {
        take(packer, exercise->folder, given->pdata[i]);
        g_autofree char *copy = g_build_filename(place_of(exercise, exercise->reference),
                                                 GIVEN_COPIES, given->pdata[i], NULL);
        bundle_add_file(packer->bundle, copy, packer->taken->pdata[packer->taken->len - 1]);
    }
    for (guint i = 0; i < names->len; i++)
        if (belongs_to_lesson(packer, names->pdata[i]))
            take(packer, exercise->folder, names->pdata[i]);
}

static bool is_in_hidden_part(const Exercise *exercise, const char *path)
{
    for (guint i = 0; i < exercise->parts->len; i++) {
        const Part *part = exercise->parts->pdata[i];
        if (part_is_hidden(part) && within(part->folder, path))
            return true;
    }
    return false;
}

/* What a suite would find by that name, or NULL. */
static char *find_header(const Exercise *exercise, const char *from, const char *name)
{
    g_autoptr(GPtrArray) folders = suite_header_folders(exercise);
    g_ptr_array_insert(folders, 0, g_path_get_dirname(from));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders->pdata[i]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Takes what the file includes, and so on. */
static bool take_included(Packer *packer, const char *from, GError **error)
{
    const Exercise *exercise = packer->exercise;
    g_autofree char *text = files_read_in("/", from);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include_regex(), text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 2),
                        *path = find_header(exercise, from, name);
        if (!path || is_taken(packer, path))
            continue;
        if (!place_of(exercise, path) || is_in_hidden_part(exercise, path))
            return setup_error(error, "%s includes %s, which cannot be handed out", from, path);
        take(packer, path, NULL);
        if (!take_included(packer, path, error))
            return false;
    }
    return true;
}

static bool take_tests(Packer *packer, GError **error)
{
    const Exercise *exercise = packer->exercise;
    take(packer, exercise->reference, "exercise.ini");
    if (g_file_test(exercise->suite, G_FILE_TEST_EXISTS))
        take(packer, exercise->suite, NULL);
    bool is_whole = take_included(packer, exercise->suite, error);
    for (guint i = 0; i < exercise->parts->len && is_whole; i++) {
        const Part *part = exercise->parts->pdata[i];
        g_autofree char *suite = g_build_filename(part->folder, PART_SUITE, NULL);
        if (part_is_hidden(part))
            continue;
        take_tree(packer, part->folder);
        is_whole = take_included(packer, suite, error);
    }
    return is_whole;
}

/* ---- The listing ---- */

/* A folder of cases is one entry. */
static void add_entry(GPtrArray *entries, const Exercise *exercise, const char *path)
{
    const char *name = within(exercise->folder, path);
    name = name ? name : within(exercise->reference, path);
    const char *depth =
        *((const Part *)exercise->parts->pdata[0])->name ? "^(cases/[^/]+/).*" : "^(cases/).*";
    g_autofree char *entry = text_replace(name ? name : place_of(exercise, path), depth, "\\1");
    if (!words_have(entries, entry))
        g_ptr_array_add(entries, g_steal_pointer(&entry));
}

static void append_entries(GString *listing, const char *lead, GPtrArray *entries)
{
    g_autofree char *words = g_strjoinv(", ", (char **)words_argv(entries)),
                    *plain = text_line(words);
    text_wrap(listing, lead, (int)strlen(lead), entries->len ? plain : "nothing");
}

static void append_listing(const Packer *packer, GString *listing)
{
    const Exercise *exercise = packer->exercise;
    g_autoptr(GPtrArray) packed = words_new(NULL, NULL), left = words_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < packer->taken->len; i++)
        if (g_hash_table_add(taken, packer->taken->pdata[i]))
            add_entry(packed, exercise, packer->taken->pdata[i]);
    for (const char *const *folder = WORDS(exercise->folder, exercise->reference); *folder;
         folder++) {
        g_autoptr(GPtrArray) names = files_list_tree(*folder);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *path = g_build_filename(*folder, names->pdata[i], NULL);
            bool is_replaced =
                g_strv_contains((const char *const *)exercise->files, names->pdata[i]);
            if (!is_replaced && !g_hash_table_contains(taken, path))
                add_entry(left, exercise, path);
        }
    }
    g_string_append_printf(listing, "%s\n", exercise->name);
    append_entries(listing, "  packed: ", packed);
    append_entries(listing, "  left:   ", left);
}

bool pack_exercise(Bundle *bundle, const Exercise *exercise, GString *listing, GError **error)
{
    g_autoptr(GPtrArray) taken = words_new(NULL, NULL);
    Packer packer = {bundle, exercise, taken};
    take_lesson(&packer);
    if (!take_tests(&packer, error))
        return false;
    append_listing(&packer, listing);
    return true;
}

bool pack_secrets(Bundle *bundle, const Exercise *exercise, GError **error)
{
    g_autoptr(GPtrArray) taken = words_new(NULL, NULL);
    Packer packer = {bundle, exercise, taken};
    for (guint i = 0; i < exercise->parts->len; i++) {
        const Part *part = exercise->parts->pdata[i];
        g_autofree char *suite = g_build_filename(part->folder, PART_SUITE, NULL);
        if (!part_is_hidden(part))
            continue;
        if (part_is_absent(part))
            return setup_error(error, "the hidden cases of %s are not in %s", exercise->name,
                               part->folder);
        take_tree(&packer, part->folder);
        if (!take_included(&packer, suite, error))
            return false;
    }
    if (!g_file_test(exercise->solution, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(GBytes) solution = answer_read(exercise, exercise->solution, error);
    g_autofree char *first = g_path_get_basename(exercise->solution);
    g_autofree char *folder = g_path_get_dirname(place_of(exercise, exercise->solution));
    g_auto(GStrv) files = solution ? answer_unpack(solution, first) : NULL;
    for (char **file = files; file && *file; file += 2) {
        g_autofree char *path = g_build_filename(folder, file[0], NULL);
        bundle_add_text(bundle, path, file[1], MODE_DATA);
    }
    return solution;
}
