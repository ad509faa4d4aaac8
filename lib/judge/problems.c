/* Collects what is wrong with a file, and words it as a compiler would. Builds happen in a private
 * folder, so this is also where their file names become the ones that the learner knows. */
#include "base/text.h"
#include "judge/linkage.h"
#include "judge/trial.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 20, MOST_PRINTED_BYTES = 4000, INDENT = 8 };

/* In the order in which they lead. NULL stands for the simulator's other findings, which often
 * follow from a missed barrier. */
static const struct {
    const char *reason;
    Aspect aspect;
} reasons[] = {
    {"compile", ASPECT_VALUE},       {"missing-entry", ASPECT_VALUE},
    {"library", ASPECT_VALUE},       {"barrier", ASPECT_SAFETY},
    {NULL, ASPECT_SAFETY},           {"crash", ASPECT_SAFETY},
    {"exit", ASPECT_VALUE},          {"host-computed", ASPECT_VALUE},
    {"input-changed", ASPECT_VALUE}, {"unwritten", ASPECT_VALUE},
    {"wrong-value", ASPECT_VALUE},   {"wrong-text", ASPECT_VALUE},
    {"output-flood", ASPECT_VALUE},  {"technique", ASPECT_TECHNIQUE},
    {"speed", ASPECT_TECHNIQUE},
};

static size_t rank_of(const char *reason)
{
    size_t findings = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (!reasons[i].reason)
            findings = i;
        else if (g_str_equal(reasons[i].reason, reason))
            return i;
    }
    return findings;
}

static int compare_problems(const void *a, const void *b)
{
    return (int)rank_of((*(Problem *const *)a)->reason) -
           (int)rank_of((*(Problem *const *)b)->reason);
}

void sort_problems(Verdict *verdict)
{
    g_ptr_array_sort(verdict->problems, compare_problems);
    g_ptr_array_set_size(verdict->problems, MIN(verdict->problems->len, MOST_PROBLEMS));
}

void problem_free(void *data)
{
    Problem *problem = data;
    g_free(problem->message);
    g_free(problem->text);
    g_free(problem->case_name);
    g_free(problem);
}

/* ---- Names ---- */

static char *given_path(const Judging *judging, const char *file)
{
    g_autofree char *name = g_path_get_basename(file);
    for (guint i = 0; i < judging->given->len; i++) {
        g_autofree char *last = g_path_get_basename(judging->given->pdata[i]);
        if (g_str_equal(last, name))
            return g_build_filename(judging->exercise->folder, judging->given->pdata[i], NULL);
    }
    return NULL;
}

/* The text of one of the answer's files, or NULL. */
static char *own_text(const Judging *judging, const char *file)
{
    g_autofree char *name = g_path_get_basename(file);
    return judging->source ? answer_text(judging->exercise, judging->source,
                                         file == judging->shown_as ? judging->file_name : name)
                           : NULL;
}

SourceLine shown_line(const Judging *judging, SourceLine line)
{
    if (!line.file || line.file == judging->shown_as)
        return line;
    g_autofree char *name = g_path_get_basename(line.file), *own = own_text(judging, name);
    g_autofree char *folder = g_path_get_dirname(judging->shown_as);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    g_autofree char *path = own ? g_canonicalize_filename(beside, NULL) : given_path(judging, name);
    g_autofree char *short_path = path ? files_short_path(path) : NULL;
    if (g_str_equal(name, judging->file_name))
        line.file = judging->shown_as;
    else if (judging->options->context.wrap)
        line.file = g_intern_string(name);
    else if (path)
        line.file = g_intern_string(short_path);
    return line;
}

/* A #line directive can name any file, so a sandboxed one quotes only itself and what it is given.
 */
char *read_shown_line(SourceLine line, void *data)
{
    const Judging *judging = data;
    g_autofree char *source = own_text(judging, line.file);
    if (!source) {
        g_autofree char *given = given_path(judging, line.file);
        if (given || judging->options->context.wrap)
            line.file = given;
        return finding_read_line(line, NULL);
    }
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    if (!line.line || line.line > g_strv_length(lines))
        return NULL;
    return g_strndup(g_strchomp(lines[line.line - 1]), 400);
}

static char *without_build_folder(const char *text)
{
    return text_replace(text, "(/[^\\n:\"']*)?/warpschool-scratch-\\w{6}/", "");
}

/* nvcc reads a file twice, and may say the same of it both times. */
static char *without_repeats(const char *output)
{
    g_auto(GStrv) messages = g_regex_split_simple("\\n(?! )", output, G_REGEX_RAW, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);
    for (char **message = messages; *message; message++)
        if (**message && g_hash_table_add(seen, *message))
            g_string_append_printf(text, "%s\n", *message);
    return g_string_free(text, false);
}

char *shown_compiler_output(const Judging *judging, const char *output)
{
    g_autofree char *plain = without_build_folder(output);
    g_autofree char *as_gcc = text_replace(plain, "^([^\\s(]+)\\((\\d+)\\): ", "\\1:\\2: ");
    g_autofree char *quiet = text_replace(
        as_gcc, "^(Remark: The warnings can|\\d+ (catastrophic )?errors? detected|\\s*$).*\\n", "");
    g_autofree char *pattern = g_strdup_printf("^%s(?=:)", judging->file_name);
    g_autofree char *name = text_replace(judging->shown_as, "\\\\", "\\\\\\\\");
    g_autofree char *renamed = text_replace(quiet, pattern, name);
    g_autofree char *once = without_repeats(renamed);
    return text_printable(once);
}

/* ---- Adding ---- */

void append_note(GString *text, const char *note)
{
    text_wrap(text, "  note: ", INDENT, note);
}

static const char *topic_of(const Trial *trial, const char *reason)
{
    if (!trial || g_str_equal(reason, "technique"))
        return reason;
    if (trial->aside)
        return "order";
    if (trial->scale != CASE_SMALL)
        return "size";
    const Judging *judging = trial->judging;
    bool is_about_values = g_str_equal(reason, "wrong-value") || g_str_equal(reason, "unwritten");
    return is_about_values && judging->verdict->cases_right > judging->empty_cases_right
               ? "some-cases"
               : reason;
}

/* Takes the text. The identity tells this problem from others with the same reason; a
 * repeat gives NULL. */
static Problem *add_problem(Judging *judging, Trial *trial, const char *reason, SourceLine at,
                            const char *identity, const char *message, GString *text)
{
    if (trial && trial->name[0])
        g_string_append_printf(text, "  case: %s%s\n", trial->name,
                               judging->gpu ? ", on the GPU" : "");
    if (trial && trial->aside)
        append_note(text, trial->aside);
    g_autofree char *raw = g_string_free(text, false);
    if (trial)
        trial->has_problem = true;
    if (!g_hash_table_add(judging->complaints, g_strconcat(reason, " ", identity, NULL)))
        return NULL;

    g_autofree char *whole = without_build_folder(raw), *line = without_build_folder(message);
    Problem *problem = g_new0(Problem, 1);
    *problem = (Problem){reason,
                         reasons[rank_of(reason)].aspect,
                         at,
                         text_printable(line),
                         text_printable(whole),
                         trial ? g_strdup(trial->name) : NULL,
                         NULL,
                         topic_of(trial, reason)};
    g_ptr_array_add(judging->verdict->problems, problem);
    return problem;
}

void complain(Judging *judging, Trial *trial, Complaint complaint, const char *format, ...)
{
    if (judging->options->waives_technique && g_str_equal(complaint.reason, "technique"))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    SourceLine at = shown_line(judging, complaint.at);
    GString *text = g_string_new(at.file ? at.file : judging->shown_as);
    if (at.file && at.line)
        g_string_append_printf(text, ":%u", at.line);
    g_string_append_printf(text, ": error: %s: %s\n", complaint.reason, message);
    g_autofree char *source = at.file ? read_shown_line(at, judging) : NULL;
    if (source)
        g_string_append_printf(text, "%5u | %s\n", at.line, source);
    g_auto(GStrv) details = g_strsplit(complaint.detail ? complaint.detail : "", "\n", -1);
    for (char **detail = details; *detail && **detail; detail++)
        text_wrap(text, "        ", INDENT + (g_str_has_prefix(*detail, "- ") ? 2 : 0), *detail);
    if (complaint.advice)
        text_wrap(text, "   fix: ", INDENT, complaint.advice);

    /* One wrong value is enough to go on with, but each budget is a matter of its own. */
    bool is_budget = g_str_equal(complaint.reason, "technique") && complaint.advice;
    Problem *problem = add_problem(judging, trial, complaint.reason, at,
                                   is_budget ? complaint.advice : "", message, text);
    if (problem && complaint.topic)
        problem->topic = complaint.topic;
}

static Finding shown_finding(const Judging *judging, const Finding *finding)
{
    Finding shown = *finding;
    shown.at = shown_line(judging, finding->at);
    shown.other = shown_line(judging, finding->other);
    /* The one reader with no line of its own is the harness, once the answer has returned. */
    if (shown.kind == FINDING_STREAM_ORDER && !shown.at.file &&
        g_str_has_prefix(shown.message, "the host reads")) {
        static char too_soon[] = "the function returns before the device has written its output";
        shown.at = shown.other;
        shown.message = too_soon;
    }
    if (!shown.at.file)
        shown.at.file = judging->shown_as;
    return shown;
}

void warn_of_finding(Judging *judging, const Finding *finding)
{
    Finding shown = shown_finding(judging, finding);
    if (!g_hash_table_add(judging->complaints, g_strdup_printf("warning %d %s:%u", shown.kind,
                                                               shown.at.file, shown.at.line)))
        return;
    g_autofree char *text = finding_format(&shown, read_shown_line, judging);
    g_autofree char *plain = without_build_folder(text), *printable = text_printable(plain);
    g_autofree char *earlier = judging->verdict->warnings;
    judging->verdict->warnings = g_strconcat(earlier ? earlier : "", printable, NULL);
}

void complain_of_finding(Judging *judging, Trial *trial, const Finding *finding)
{
    Finding shown = shown_finding(judging, finding);
    g_autofree char *text = finding_format(&shown, read_shown_line, judging);
    /* Two cases may meet the same race from either end. */
    bool is_race = shown.kind == FINDING_RACE && shown.other.line;
    g_autofree char *identity = g_strdup_printf(
        "%s:%u", shown.at.file, is_race ? MIN(shown.at.line, shown.other.line) : shown.at.line);
    add_problem(judging, trial, finding_kind_name(shown.kind), shown.at, identity, shown.message,
                g_string_new(text));
    if (shown.kind == FINDING_UNSUPPORTED) {
        judging->verdict->state = VERDICT_UNSUPPORTED;
        judging->is_over = true;
    }
}

static bool is_error(const char *line)
{
    return strstr(line, "error") || strstr(line, "undefined reference");
}

static void complain_of_lack(Judging *judging, const char *name)
{
    complain(judging, NULL, (Complaint){.reason = "unsupported"}, "the simulator lacks %s", name);
    judging->verdict->state = VERDICT_UNSUPPORTED;
}

void complain_of_compiler(Judging *judging, const char *output)
{
    g_autofree char *lacking = vendor_name_missed(output);
    if (lacking) {
        complain_of_lack(judging, lacking);
        return;
    }
    /* Warnings can wait until it compiles, and would push the error off the screen. */
    g_autofree char *all = shown_compiler_output(judging, output);
    g_autofree char *text =
        text_replace(all, "^\\S.*?: warning( #\\S+)?: .*\\n( (?!  fix: ).*\\n)*", "");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const char *first = lines[0] ? lines[0] : "";
    for (char **line = lines; *line && !is_error(first); line++)
        if (is_error(*line))
            first = *line;

    SourceLine at = {0};
    size_t length = strlen(judging->shown_as);
    if (g_str_has_prefix(first, judging->shown_as) && first[length] == ':')
        at = (SourceLine){judging->shown_as, (uint32_t)strtoul(first + length + 1, NULL, 10)};
    g_autofree char *message = text_replace(first, "^.*?error\\s*( #\\S+)?: ", "");
    add_problem(judging, NULL, "compile", at, "", message, g_string_new(text));
}

void complain_of_unset_variable(Judging *judging)
{
    const GPtrArray *problems = judging->verdict->problems;
    bool is_wrong = false;
    for (guint i = 0; i < problems->len; i++) {
        const char *reason = ((const Problem *)problems->pdata[i])->reason;
        if (g_str_equal(reason, finding_kind_name(FINDING_UNINITIALIZED)))
            return;
        is_wrong |= g_str_equal(reason, "wrong-value");
    }
    g_auto(GStrv) parts =
        g_regex_split_simple("([^\\s(]+)\\((\\d+)\\): warning #549-D: variable \"(\\w+)\"",
                             judging->built->warnings, G_REGEX_RAW, 0);
    if (!is_wrong || g_strv_length(parts) < 4)
        return;
    SourceLine at = {g_intern_string(parts[1]), (uint32_t)strtoul(parts[2], NULL, 10)};
    complain(judging, NULL,
             (Complaint){finding_kind_name(FINDING_UNINITIALIZED), at,
                         .advice = "Give it a value where it is declared."},
             "'%s' is used before it is set", parts[3]);
}

static void complain_of_symbol(Judging *judging, const char *symbol)
{
    g_autofree char *mangled = g_strdup_printf("_Z%zu%s", strlen(symbol), symbol), *binary = NULL;
    size_t size = 0;
    g_file_get_contents(judging->built->binary, &binary, &size, NULL);
    if (binary && memmem(binary, size, mangled, strlen(mangled))) {
        complain(judging, NULL,
                 (Complaint){"missing-entry", .advice = "Put extern \"C\" before the function, so "
                                                        "that C can call it by its plain name."},
                 "%s has only a C++ name (%s...)", symbol, mangled);
    } else if (is_vendor_symbol(symbol) && !judging->gpu) {
        complain_of_lack(judging, symbol);
    } else {
        complain(judging, NULL,
                 (Complaint){"missing-entry", .advice = "Check its name against the lesson. Only "
                                                        "the C, C++ and CUDA runtimes are linked."},
                 "%s is not defined", symbol);
    }
}

bool check_loading(Judging *judging, GBytes *failure)
{
    size_t length;
    const char *bytes = g_bytes_get_data(failure, &length);
    if (length == 0)
        return true;
    g_autofree char *why = g_strndup(bytes, MIN(length, 500));
    const char *label = "undefined symbol: ", *undefined = strstr(why, label);
    if (undefined)
        complain_of_symbol(judging, undefined + strlen(label));
    else if (g_str_equal(why, NO_ENTRY_POINT))
        complain_of_symbol(judging, judging->exercise->entry);
    else if (strstr(why, "failed to map segment") || strstr(why, "cannot open shared object"))
        judging_fault(judging, "cannot load a build from %s: %s", judging->built->folder, why);
    else
        complain(judging, NULL, (Complaint){.reason = "compile"}, "it cannot be loaded: %s", why);
    return false;
}

void note_printed(Trial *trial, const char *text)
{
    Judging *judging = trial->judging;
    bool is_better =
        !judging->verdict->printed || (trial->has_problem && !judging->printed_with_problem);
    if (!*text || !is_better)
        return;
    g_autofree char *start = g_strndup(text, MOST_PRINTED_BYTES),
                    *plain = without_build_folder(start);
    g_free(judging->verdict->printed);
    judging->verdict->printed = text_printable(plain);
    judging->printed_with_problem = trial->has_problem;
}

/* ---- No verdict ---- */

void judging_fault(Judging *judging, const char *format, ...)
{
    Verdict *verdict = judging->verdict;
    judging->is_over = true;
    if (verdict->state == VERDICT_ERROR)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(verdict->note);
    verdict->note = g_strchomp(text_printable(note));
    verdict->state = VERDICT_ERROR;
}

void judging_stop(Judging *judging, const GError *error)
{
    judging_fault(judging, "%s", error->message);
    if (g_error_matches(error, BASE_ERROR, BASE_ERROR_CANCELLED))
        judging->verdict->state = VERDICT_CANCELLED;
}
