/* Makes an exercise of a program that works and a few command lines. */
#include "base/process.h"
#include "judge/given.h"
#include "judge/program_run.h"
#include "judge/scaffold.h"

#include <string.h>

typedef struct {
    const ProgramPlan *plan;
    const char *name;
    char *lesson, *reference;
    GPtrArray *files; /* the names of those that students edit */
    GPtrArray *sources, *given;
} Making;

static bool copy_into(const char *from, const char *folder, const char *name, GError **error)
{
    g_autofree char *to = g_build_filename(folder, name, NULL);
    return files_copy(from, to, error);
}

static bool write_into(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return text && files_write(path, text, -1, error);
}

/* ---- Given files ---- */

static bool give(Making *making, const char *path, bool is_included, GError **error);

static bool give_included(Making *making, const char *path, GError **error)
{
    g_autofree char *text = NULL, *folder = g_path_get_dirname(path);
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include_regex(), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 2),
                        *header = g_build_filename(folder, name, NULL);
        if (g_file_test(header, G_FILE_TEST_IS_REGULAR) && !give(making, header, true, error))
            return false;
    }
    return true;
}

static bool give(Making *making, const char *path, bool is_included, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    if (words_have(making->files, name) || words_have(making->given, name) ||
        words_have(making->sources, name))
        return true;
    if (strpbrk(name, " ,"))
        return setup_error(error, "a given file's name has no space or comma, unlike '%s'", name);
    words_append(is_unit_name(name) && !is_included ? making->sources : making->given, WORDS(name));
    return copy_into(path, making->lesson, name, error) &&
           (!is_source_name(name) || give_included(making, path, error));
}

/* ---- Cases ---- */

/* Copies the file that a word names, if it does, and returns the word for the copy. */
static char *take_data(const char *word, const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(word), *last = g_path_get_basename(word);
    bool is_outside = g_path_is_absolute(word) || strstr(word, "../") ||
                      g_str_has_prefix(word, CASE_EXPECTED "/");
    bool is_data = g_file_test(word, G_FILE_TEST_IS_REGULAR);
    /* An output's folder will not be there. */
    bool is_output = !is_data && strchr(word, '/') && g_file_test(parent, G_FILE_TEST_IS_DIR) &&
                     !g_file_test(word, G_FILE_TEST_EXISTS);
    const char *name = (is_data && is_outside) || is_output ? last : word;
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    if (is_data && is_outside && g_file_test(copy, G_FILE_TEST_EXISTS)) {
        setup_error(error, "one case has two files called %s", name);
        return NULL;
    }
    return !is_data || files_copy(word, copy, error) ? g_strdup(name) : NULL;
}

/* A file may be part of an argument: --input=a.raw,b.raw. */
static bool append_argument(GString *command, const char *argument, const char *folder,
                            GError **error)
{
    bool is_one = g_file_test(argument, G_FILE_TEST_IS_REGULAR);
    g_auto(GStrv) pieces =
        g_regex_split_simple(is_one ? "(?!)" : "([,=])", argument, G_REGEX_RAW, 0);
    for (char **piece = pieces; *piece; piece++) {
        char *taken = take_data(*piece, folder, error);
        if (!taken)
            return false;
        g_free(*piece);
        *piece = taken;
    }
    g_autofree char *word = g_strjoinv("", pieces), *quoted = g_shell_quote(word);
    bool is_plain = g_regex_match_simple("^[\\w.,=/:+-]+\\z", word, G_REGEX_RAW, 0);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", is_plain ? word : quoted);
    return true;
}

static bool write_case(const Making *making, const char *text, const char *folder, GError **error)
{
    g_auto(ProgramCase) parsed = {0};
    g_autoptr(GString) command = g_string_new(NULL);
    bool is_written = program_case_parse(&parsed, text, error);
    for (char **argument = parsed.arguments; is_written && *argument; argument++)
        is_written = append_argument(command, *argument, folder, error);
    if (is_written && parsed.input && !g_file_test(parsed.input, G_FILE_TEST_IS_REGULAR))
        return setup_error(error, "%s is not a file", parsed.input);
    if (is_written && parsed.input)
        is_written = append_argument(g_string_append(command, command->len ? " <" : "<"),
                                     parsed.input, folder, error);
    for (char **path = making->plan->data; is_written && path && *path; path++) {
        g_autofree char *name = take_data(*path, folder, error);
        is_written = name && (g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
                              setup_error(error, "%s is not a file", *path));
    }
    return is_written &&
           write_into(folder, CASE_COMMAND, g_string_append_c(command, '\n')->str, error);
}

static bool write_cases(const Making *making, const char *const *cases, const char *part,
                        GError **error)
{
    for (guint i = 0; cases && cases[i]; i++) {
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        g_autofree char *folder = g_build_filename(making->reference, "cases", part, number, NULL);
        if (!write_case(making, cases[i], folder, error))
            return false;
    }
    return true;
}

/* ---- The rest ---- */

/* A lone file takes the exercise's name, unless a given one may include it by its own. */
static bool keeps_names(const ProgramPlan *plan)
{
    return plan->solutions[1] || plan->given;
}

static bool write_stubs(Making *making, GError **error)
{
    const ProgramPlan *plan = making->plan;
    for (guint i = 0; i < making->files->len; i++) {
        const char *name = making->files->pdata[i];
        g_autofree char *text = plan->stubs ? NULL : template_text("program/stub.cu", NULL, error);
        g_autofree char *place =
            keeps_names(plan) ? g_build_filename("stub", name, NULL) : g_strdup("stub.cu");
        if (plan->stubs && !(g_file_get_contents(plan->stubs[i], &text, NULL, error) &&
                             give_included(making, plan->stubs[i], error)))
            return false;
        if (!write_into(making->reference, place, text, error) ||
            !write_into(making->lesson, name, text, error))
            return false;
    }
    return true;
}

static void append_key(GString *keys, const char *key, GPtrArray *words)
{
    g_autofree char *list = g_strjoinv(" ", (char **)words_argv(words));
    if (*list)
        g_string_append_printf(keys, "%s=%s\n", key, list);
}

static bool write_texts(const Making *making, int order, GError **error)
{
    const ProgramPlan *plan = making->plan;
    g_autoptr(GString) keys = g_string_new(NULL);
    if (keeps_names(plan))
        append_key(keys, "files", making->files);
    append_key(keys, "sources", making->sources);
    append_key(keys, "given", making->given);
    for (char **setting = plan->settings; setting && *setting; setting++)
        g_string_append_printf(keys, "%s\n", *setting);
    for (char **rule = plan->output; rule && *rule; rule++)
        g_string_append_printf(keys, "%s%s\n", rule == plan->output ? "\n[output]\n" : "", *rule);
    if (plan->hidden)
        g_string_append(keys, "\n[part open]\npoints=6\n\n[part hidden]\npoints=4\nhidden=yes\n");
    g_autofree char *number = g_strdup_printf("%d", order);
    g_autofree char *first =
        g_build_filename(making->reference, "cases", plan->hidden ? "open" : "", "1", NULL);
    g_autofree char *command = files_read_in(first, CASE_COMMAND);
    const char *const *blanks = WORDS("EXERCISE_ORDER", number, "EXERCISE_NAME", making->name,
                                      "EXERCISE_COMMAND\n", command, "EXERCISE_KEYS\n", keys->str);
    for (const char *const *name = WORDS("README.md", "hints.md", "exercise.ini"); *name; name++) {
        g_autofree char *template = g_build_filename("program", *name, NULL);
        g_autofree char *text = template_text(template, blanks, error);
        if (!write_into(g_str_has_suffix(*name, ".md") ? making->lesson : making->reference, *name,
                        text, error))
            return false;
    }
    return true;
}

/* With the headers that it alone includes. */
static bool write_solution(const Making *making, const Exercise *exercise, GError **error)
{
    char **paths = making->plan->solutions;
    g_autoptr(GBytes) answer = answer_read(exercise, paths[0], error);
    g_autofree char *folder = g_path_get_dirname(exercise->solution),
                    *first = g_path_get_basename(exercise->solution);
    g_auto(GStrv) files = answer ? answer_unpack(answer, first) : NULL;
    for (char **file = files; answer && *file; file += 2)
        if (!write_into(folder, file[0], file[1], error))
            return false;
    /* The others need not have lain beside the first. */
    for (guint i = 1; answer && paths[i]; i++)
        if (!copy_into(paths[i], folder, making->files->pdata[i], error))
            return false;
    return answer;
}

static bool record(const Making *making, const char *root, const Context *context, GError **error)
{
    g_autoptr(Course) course = course_load(WORDS(root), error);
    const Exercise *exercise = course ? course_find(course, making->name, error) : NULL;
    if (!exercise || !write_solution(making, exercise, error))
        return false;
    JudgeOptions options = {BACKEND_SIM, .context = *context,
                            .shown_as = making->plan->solutions[0], .judges_untouched = true,
                            .records = true};
    g_autoptr(Verdict) verdict = judge_file(exercise, exercise->solution, &options);
    if (verdict->state == VERDICT_PASSED)
        return true;
    const Problem *first = verdict->problems->len ? verdict->problems->pdata[0] : NULL;
    g_autofree char *why = g_strconcat(first ? first->text : "", verdict->note ? verdict->note : "",
                                       verdict->printed, NULL);
    return setup_error(error, "nothing was made, since the solution does not pass:\n%s",
                       g_strchomp(why));
}

static bool make(Making *making, int order, GError **error)
{
    const ProgramPlan *plan = making->plan;
    for (char **path = plan->solutions; *path; path++)
        g_ptr_array_add(making->files, keeps_names(plan) ? g_path_get_basename(*path)
                                                         : g_strconcat(making->name, ".cu", NULL));
    for (char **path = plan->given; path && *path; path++)
        if (!give(making, *path, false, error))
            return false;
    bool needs_stubs = plan->stubs || plan->solutions[1] || making->sources->len;
    if (needs_stubs && (!plan->stubs || g_strv_length(plan->stubs) != making->files->len))
        return setup_error(error, "give a --stub for each --from, in the same order");
    return write_stubs(making, error) &&
           write_cases(making, plan->cases ? (const char *const *)plan->cases : WORDS(""),
                       plan->hidden ? "open" : "", error) &&
           write_cases(making, (const char *const *)plan->hidden, "hidden", error) &&
           write_texts(making, order, error);
}

static void add_paths(GPtrArray *paths, const char *folder)
{
    g_autoptr(GPtrArray) names = files_list_tree(folder);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(paths, g_build_filename(folder, names->pdata[i], NULL));
}

GPtrArray *scaffold_program(const char *root, const char *chapter, const char *name,
                            const ProgramPlan *plan, const Context *context, GError **error)
{
    int order = 0;
    if (!scaffold_place(root, chapter, name, &order, error))
        return NULL;
    g_autofree char *lesson = g_build_filename(root, "exercises", chapter, name, NULL);
    g_autofree char *reference = g_build_filename(root, "reference", chapter, name, NULL);
    for (const char *const *folder = WORDS(lesson, reference); *folder; folder++) {
        if (g_file_test(*folder, G_FILE_TEST_EXISTS)) {
            setup_error(error, "%s exists already", *folder);
            return NULL;
        }
    }
    g_autoptr(GPtrArray) files = words_new(NULL, NULL), sources = words_new(NULL, NULL),
                         given = words_new(NULL, NULL);
    Making making = {plan, name, lesson, reference, files, sources, given};
    if (!make(&making, order, error) || !record(&making, root, context, error)) {
        files_remove_tree(lesson);
        files_remove_tree(reference);
        return NULL;
    }
    GPtrArray *paths = words_new(NULL, NULL);
    add_paths(paths, lesson);
    add_paths(paths, reference);
    return paths;
}
