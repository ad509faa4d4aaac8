#include "subject.h"

#include "screen.h"

enum { PROBLEMS_SHOWN = 3 };

static bool defines_main(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple("\\bmain\\s*\\(", text, G_REGEX_RAW, 0);
}

/* A file that is named after an exercise is an attempt at it, unless it is a whole program. */
static bool choose_exercise(Subject *subject)
{
    const Program *program = subject->program;
    const char *const *words = words_argv(program->sources);
    bool is_file = g_file_test(words[0], G_FILE_TEST_IS_REGULAR);
    if (words[1] || (is_file && defines_main(words[0])))
        return true;
    if (!(subject->learner = learner_open(!is_file && !subject->file)))
        return false;
    g_autoptr(GError) error = NULL;
    subject->exercise = course_find(subject->learner->course, words[0], &error);
    bool is_source = g_str_has_suffix(words[0], ".cu");
    if (!subject->exercise)
        return is_file || is_source || !command_fail(error);

    if (!subject->file)
        subject->file = g_strdup(is_file && is_source ? words[0] : subject->exercise->file);
    if (!g_file_test(subject->file, G_FILE_TEST_IS_REGULAR))
        return !command_error("%s is not a file that can be read", subject->file);
    const char *stray = words_argv(program->flags)[0];
    if (stray || (stray = words_argv(program->arguments)[0]))
        return !command_error("'%s' is not an option for an exercise", stray);
    return true;
}

bool subject_parse(Subject *subject, int argc, char **argv, const GOptionEntry *entries,
                   const char *details)
{
    const GOptionEntry own[] = {
        {"case", 0, 0, G_OPTION_ARG_STRING, &subject->only_case,
         "An exercise's case: its number, or sizes such as n=7", "C"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, &subject->file,
         "Use F in place of the exercise's file", "F"},
    };
    g_autoptr(GArray) all = g_array_new(true, false, sizeof(GOptionEntry));
    for (; entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);
    g_array_append_vals(all, own, G_N_ELEMENTS(own));
    g_autofree char *help = g_strconcat(
        details, "\nA program takes the options of `warpschool run`, and arguments after --.",
        NULL);

    subject->program = program_new();
    if (!program_parse(subject->program, argc, argv, (GOptionEntry *)all->data, help) ||
        !choose_exercise(subject))
        return false;
    if (!subject->exercise && (subject->file || subject->only_case))
        return !command_error("--case and --file go with the name of one exercise");
    subject->title = subject->exercise ? g_strdup(subject->exercise->name)
                                       : g_path_get_basename(subject->program->sources->pdata[0]);
    return true;
}

void subject_clear(Subject *subject)
{
    g_clear_pointer(&subject->verdict, verdict_free);
    g_clear_pointer(&subject->learner, learner_free);
    g_clear_pointer(&subject->program, program_free);
    g_free(subject->title);
    g_free(subject->file);
    g_free(subject->only_case);
}

Verdict *subject_judge(const Subject *subject, const char *file, Inspector inspector)
{
    JudgeOptions options = subject->learner->options;
    options.backend = BACKEND_SIM;
    options.judges_untouched = true;
    options.only_case = subject->only_case;
    options.inspector = inspector;
    show_activity("Running %s...", subject->title);
    Verdict *verdict = judge_file(subject->exercise, file, &options);
    show_activity(NULL);
    return verdict;
}

/* The PTX inside a program has lost the comments that mark inline asm. The compiler's own copies
 * have them, and stand in if there is one for each CUDA source. */
static GStrv commented_ptx(const Program *program)
{
    g_auto(GStrv) texts = built_ptx(program->built, NULL);
    guint sources = 0;
    for (const char *const *source = words_argv(program->sources); *source; source++)
        sources += g_str_has_suffix(*source, ".cu");
    return sources && g_strv_length(texts) == sources ? g_steal_pointer(&texts) : NULL;
}

static int run_program(Program *program, Inspector inspector, bool as_debug)
{
    as_debug |= g_strv_contains(words_argv(program->flags), "-G");
    words_append(program->flags, as_debug ? WORDS("-G") : NULL);
    int status = program_build(program);
    if (status != STATUS_GOOD)
        return status;
    g_auto(GStrv) ptx = commented_ptx(program);
    status = program_start(program, (const char *const *)ptx, 0);
    if (status == STATUS_GOOD) {
        JudgedRun run = {.is_debug = as_debug, .device = program->device, .built = program->built};
        inspector.began(&run, inspector.data);
        status = program_finish(program);
        inspector.ended(&run, inspector.data);
    }
    /* The device must go before the PTX, and before the inspector's observers. */
    g_clear_pointer(&program->device, device_free);
    return status;
}

int subject_run(Subject *subject, Inspector inspector, bool as_debug)
{
    if (!subject->exercise)
        return run_program(subject->program, inspector, as_debug);
    subject->verdict = subject_judge(subject, subject->file, inspector);
    return verdict_status(subject->verdict->state, true);
}

void subject_print_problems(const Subject *subject)
{
    const Verdict *verdict = subject->verdict;
    if (!verdict || verdict->state == VERDICT_CANCELLED)
        return;
    fflush(stdout);
    print_problems(stderr, verdict, PROBLEMS_SHOWN);
}
