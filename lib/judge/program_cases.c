/* A whole program's cases are folders. Each is run as a suite's case is: the -G build for safety,
 * the optimised build for its output and counters, then in other orders. A program has its inputs
 * on the host, so one more run, whose kernels do nothing, shows whether the device did the work. */
#include "judge/output.h"
#include "judge/parts.h"
#include "judge/program_run.h"

#include <stdlib.h>
#include <string.h>

/* In CASE_EXPECTED, beside the outputs. */
#define STATUS_FILE "exit-status"
#define IDLE_MARKER "right-without-kernels"

static bool is_output(const char *name)
{
    return !g_str_equal(name, STATUS_FILE) && !g_str_equal(name, IDLE_MARKER);
}

static GBytes *read_bytes(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes;
    size_t size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

/* ---- Comparing ---- */

/* `only` picks results out of what is printed. A file has nothing else. */
static OutputRules rules_for(const ProgramRun *run, const char *name)
{
    OutputRules rules = run->session->judging->exercise->output;
    rules.kept = g_str_equal(name, OUTPUT_STDOUT) ? rules.kept : NULL;
    return rules;
}

typedef struct {
    const char *reason; /* NULL if there is no difference */
    char *message;
} Difference;

static Difference compare_output(const ProgramRun *run, const char *expected, const char *name)
{
    g_autoptr(GBytes) wanted = read_bytes(expected, name), got = program_run_output(run, name);
    if (!got)
        return (Difference){"unwritten", g_strdup_printf("the program did not write %s", name)};
    OutputRules rules = rules_for(run, name);
    g_autofree char *how = wanted ? output_difference(wanted, got, &rules) : NULL;
    bool is_printed = g_str_equal(name, OUTPUT_STDOUT);
    if (!how)
        return (Difference){0};
    return (Difference){is_printed ? "wrong-text" : "wrong-value",
                        g_strdup_printf("in %s, %s", is_printed ? "its output" : name, how)};
}

static Difference compare_run(const ProgramRun *run, const char *expected)
{
    g_autofree char *text = files_read_in(expected, STATUS_FILE);
    long wanted = text ? strtol(text, NULL, 10) : 0;
    if (program_run_status(run) != wanted)
        return (Difference){"exit", g_strdup_printf("the program ended with status %d, not %ld",
                                                    program_run_status(run), wanted)};
    g_autoptr(GPtrArray) names = files_list_tree(expected);
    Difference difference = {0};
    for (guint i = 0; i < names->len && !difference.reason; i++)
        if (is_output(names->pdata[i]))
            difference = compare_output(run, expected, names->pdata[i]);
    return difference;
}

static bool is_as_expected(const ProgramRun *run, const char *expected)
{
    Difference difference = compare_run(run, expected);
    g_free(difference.message);
    return !difference.reason;
}

static void judge_outputs(Trial *trial, const ProgramRun *run, const char *expected)
{
    Difference difference = compare_run(run, expected);
    trial->is_right = !difference.reason;
    if (trial->is_right)
        return;
    const char *advice = NULL;
    if (device_unflushed_output(run->session->device))
        advice = "The program ended before its kernels' lines were printed. Call "
                 "cudaDeviceSynchronize() to wait for them.";
    else if (g_str_equal(difference.reason, "wrong-text"))
        advice = "Print just what the lesson asks for. Anything else can go to stderr.";
    complain(trial->judging, trial, (Complaint){difference.reason, .advice = advice}, "%s",
             difference.message);
    g_free(difference.message);
}

/* ---- Running ---- */

static void keep_printed(Trial *trial, const ProgramRun *run)
{
    g_autofree char *printed = trial->has_problem ? program_run_printed(run) : NULL;
    note_printed(trial, printed ? printed : "");
}

/* NULL, with a problem or a fault, unless the program ended by itself. */
static ProgramRun *run_to_end(Trial *trial, const ProgramCase *what, SessionKind kind)
{
    g_autoptr(ProgramRun) run = program_run(trial, what, kind, 0);
    if (run && program_run_status(run) >= 0) {
        session_report_findings(run->session, trial);
        return g_steal_pointer(&run);
    }
    if (run && run->has_flooded)
        complain(trial->judging, trial,
                 (Complaint){"output-flood", .advice = "Print and write less."},
                 "the program's output is too large");
    else if (run)
        session_explain(run->session, trial);
    if (run) {
        keep_printed(trial, run);
        session_inspect(run->session, trial);
    }
    trial->is_right = false;
    trial->judging->is_partial = true;
    return NULL;
}

static ProgramRun *run_idly(Trial *trial, const ProgramCase *what, const ProgramRun *working)
{
    enum { SPARE_CALLS = 1000 };
    return program_run(trial, what, (SessionKind){0}, 2 * working->session->end_call + SPARE_CALLS);
}

static void run_reordered(Trial *trial, const ProgramCase *what, const char *expected)
{
    int orders = orders_to_try(trial);
    for (int i = 0; i < orders && trial->is_right && !trial->has_problem; i++) {
        g_autoptr(ProgramRun) run =
            run_to_end(trial, what, (SessionKind){.schedule = order_begin(trial, i)});
        if (run)
            judge_outputs(trial, run, expected);
    }
    trial->aside = NULL;
}

/* One case that needs its kernels is proof enough: the host may keep small inputs to itself. */
static void look_for_device_work(Trial *trial, const ProgramCase *what, const ProgramRun *working,
                                 const char *expected)
{
    Judging *judging = trial->judging;
    g_autofree char *marker = files_read_in(expected, IDLE_MARKER);
    trial->needs_kernels = !marker;
    if (marker || judging->tally->has_device_work)
        return;
    g_autoptr(ProgramRun) idle = run_idly(trial, what, working);
    bool is_right_idly = idle && is_as_expected(idle, expected);
    judging->tally->has_device_work = !is_right_idly;
    judging->tally->has_host_work = is_right_idly;
}

/* ---- Recording ---- */

static bool write_bytes(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return files_write(path, size ? data : "", (gssize)size, error);
}

static bool write_note(const char *folder, const char *name, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return write_bytes(folder, name, bytes, error);
}

static bool record_outputs(const ProgramRun *const *runs, const ProgramCase *what,
                           const char *expected, GError **error)
{
    g_autoptr(GPtrArray) names = files_list_tree(runs[0]->folder);
    words_append(names, WORDS(OUTPUT_STDOUT));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autoptr(GBytes) given = read_bytes(what->folder, name),
                          first = program_run_output(runs[0], name);
        if (!first || (given && g_bytes_equal(given, first)))
            continue;
        g_autoptr(GBytes) second = program_run_output(runs[1], name),
                          idle = program_run_output(runs[2], name);
        OutputRules rules = rules_for(runs[0], name);
        g_autoptr(GBytes) wanted = output_expectation(first, second, idle, &rules);
        if (!write_bytes(expected, name, wanted, error))
            return false;
    }
    return true;
}

static void record(Trial *trial, const ProgramCase *what, const ProgramRun *optimised,
                   const ProgramRun *debug, const char *expected)
{
    g_autoptr(ProgramRun) idle = run_idly(trial, what, optimised);
    if (!idle)
        return;
    g_autofree char *status = g_strdup_printf("%d\n", program_run_status(optimised));
    g_autoptr(GError) error = NULL;
    files_remove_tree(expected);
    if (!record_outputs((const ProgramRun *[]){optimised, debug, idle}, what, expected, &error) ||
        (program_run_status(optimised) != 0 &&
         !write_note(expected, STATUS_FILE, status, &error)) ||
        (is_as_expected(idle, expected) && !write_note(expected, IDLE_MARKER, "", &error)))
        judging_stop(trial->judging, error);

    /* What the optimiser changes, another right answer would. */
    trial->aside = "This is the solution itself, run again with -G. Under [output], or with `new "
                   "--output`, set only, ignore, any_order or a wider tolerance.";
    if (!error)
        judge_outputs(trial, debug, expected);
    trial->aside = NULL;
}

/* ---- A case ---- */

static bool read_case(ProgramCase *what, Trial *trial, GError **error)
{
    what->folder = g_build_filename(trial->judging->part->folder, trial->name, NULL);
    g_autofree char *command = files_read_in(what->folder, CASE_COMMAND);
    g_autofree char *expected = g_build_filename(what->folder, CASE_EXPECTED, NULL);
    g_autoptr(GPtrArray) outputs = files_list(expected);
    bool is_read = program_case_parse(what, command ? command : "", error) &&
                   (outputs->len > 0 || trial->judging->options->records ||
                    setup_error(error, "nothing is expected; run `warpschool prove --record %s`",
                                trial->judging->exercise->name));
    if (!is_read)
        g_prefix_error(error, "%s: ", what->folder);
    return is_read;
}

static void run_case_of_program(void)
{
    Trial *trial = current_trial();
    Judging *judging = trial->judging;
    trial->has_called = true;
    g_auto(ProgramCase) what = {0};
    g_autoptr(GError) error = NULL;
    if (!read_case(&what, trial, &error)) {
        judging_stop(judging, error);
        return;
    }
    g_autofree char *expected = g_build_filename(what.folder, CASE_EXPECTED, NULL);
    g_autoptr(ProgramRun) debug =
        run_to_end(trial, &what, (SessionKind){"debug", .has_checks = true, .finds_races = true});
    if (!debug)
        return;
    session_inspect(debug->session, trial);
    g_autoptr(ProgramRun) optimised =
        judging->is_over ? NULL : run_to_end(trial, &what, (SessionKind){.is_counted = true});
    if (!optimised)
        return;

    trial->counted = optimised->session;
    figures_add_case(trial);
    judging->tally->has_launched |= counted(LAUNCHES).value + counted(LIBRARY_CALLS).value > 0;
    if (judging->options->records && !trial->has_problem)
        record(trial, &what, optimised, debug, expected);
    judge_outputs(trial, optimised, expected);
    trial->is_right &= libraries_kept_out(trial, optimised->session);
    keep_printed(trial, optimised);
    session_inspect(optimised->session, trial);
    run_reordered(trial, &what, expected);
    if (trial->is_right)
        look_for_device_work(trial, &what, optimised, expected);
    trial->counted = NULL;
}

/* As a person would sort them: 9 before 10. */
static int compare_case_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void run_program_cases(Judging *judging)
{
    const Part *part = judging->part;
    g_autoptr(GPtrArray) names = files_list(part->folder), cases = words_new(NULL, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(part->folder, names->pdata[i], NULL);
        words_append(cases, g_file_test(path, G_FILE_TEST_IS_DIR) ? WORDS(names->pdata[i]) : NULL);
    }
    if (cases->len == 0) {
        judging_fault(judging, "%s has no cases: each is a folder there", part->folder);
        return;
    }
    g_ptr_array_sort(cases, compare_case_names);
    run_cases(judging, words_argv(cases), run_case_of_program);

    const Tally *tally = judging->tally;
    if (tally->has_host_work && !judging->options->only_case) {
        judging->has_cheated = true;
        complain(judging, NULL,
                 (Complaint){"host-computed", .advice =
                                                  "The device must do the work. Print or "
                                                  "write the results that come back from it."},
                 "the output is the same when the kernels do nothing");
    }
    if (judging->options->records && tally->has_launched && !tally->has_device_work &&
        judging->verdict->problems->len == 0)
        judging_fault(
            judging,
            "nothing that the solution prints or writes for %s depends on its kernels, so "
            "no answer could be judged: have it print its results",
            part->folder);
}
