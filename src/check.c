/* warpschool check: judges exercises, for a person, as JSON, or as TAP for `make check`. */
#include "base/text.h"
#include "learner.h"
#include "screen.h"

#include <unistd.h>

typedef struct {
    char *file, *backend;
    gboolean as_json, as_tap, is_verbose;
    bool is_asked_for; /* the exercises were named */
} Request;

Status verdict_status(VerdictState state, bool is_asked_for)
{
    switch (state) {
    case VERDICT_PASSED:
    case VERDICT_SKIPPED:
        return STATUS_GOOD;
    case VERDICT_NOT_STARTED:
        return is_asked_for ? STATUS_FAILED : STATUS_GOOD;
    case VERDICT_FAILED:
        return STATUS_FAILED;
    case VERDICT_UNSUPPORTED:
        return STATUS_UNSUPPORTED;
    default:
        return STATUS_USAGE;
    }
}

static void print_budgets(const Verdict *verdict)
{
    for (guint i = 0; i < verdict->budgets->len; i++) {
        const Budget *budget = verdict->budgets->pdata[i];
        g_autofree char *value = text_figure(budget->value), *limit = text_figure(budget->limit);
        print_styled(stdout, budget->is_met ? GREEN : RED, "  %-7s",
                     budget->is_met ? "met" : "missed");
        printf("%s: %s (at %s %s; %s)\n", budget->what, value,
               budget->is_upper_limit ? "most" : "least", limit, budget->case_name);
    }
}

static void print_tap(const Verdict *verdict, bool is_asked_for)
{
    bool is_ok = verdict_status(verdict->state, is_asked_for) == STATUS_GOOD;
    const char *skip = !is_ok                                  ? NULL
                       : verdict->state == VERDICT_NOT_STARTED ? "not started"
                       : verdict->state == VERDICT_SKIPPED     ? verdict->note
                                                               : NULL;
    g_autofree char *title = g_strconcat("your exercise ", verdict->exercise->name, NULL);
    g_autofree char *text = verdict_text(verdict), *result = tap_result(is_ok, title, skip, text);
    fputs(result, stdout);
    fflush(stdout);
}

static void print_for_person(const Learner *learner, const Verdict *verdict, const Request *request)
{
    if (verdict->state == VERDICT_NOT_STARTED && !request->is_asked_for)
        return;
    print_verdict_line(verdict, request->is_asked_for);
    print_problems(stderr, verdict, request->is_verbose ? ALL_PROBLEMS : 3);
    if (request->is_verbose)
        print_budgets(verdict);
    if (verdict->state == VERDICT_NOT_STARTED && !request->file)
        print_starting_problem(learner, verdict->exercise, stderr,
                               request->is_verbose ? ALL_PROBLEMS : 1);
}

static Status check_all(const Learner *learner, const GPtrArray *chosen, const Request *request)
{
    json_t *array = json_array();
    Score score = {0};
    Status status = STATUS_GOOD;
    unsigned not_started = 0;
    if (request->as_tap)
        printf("1..%u\n", chosen->len);
    for (guint i = 0; i < chosen->len && !command_interrupted(NULL); i++) {
        const Exercise *exercise = chosen->pdata[i];
        show_activity("Judging %s (%u of %u)...", exercise->name, i + 1, chosen->len);
        g_autoptr(Verdict) verdict =
            request->file ? judge_file(exercise, request->file, &learner->options)
                          : progress_judge(learner->course, exercise, &learner->options);
        show_activity(NULL);
        if (verdict->state == VERDICT_CANCELLED)
            break;
        if (request->as_tap) {
            print_tap(verdict, request->is_asked_for);
        } else if (request->as_json) {
            json_array_append_new(array, verdict_to_json(verdict));
            print_problems(stderr, verdict, ALL_PROBLEMS);
        } else {
            print_for_person(learner, verdict, request);
        }
        score_add(&score, exercise, verdict_standing(verdict));
        not_started += verdict->state == VERDICT_NOT_STARTED && !request->is_asked_for;
        Status own = verdict_status(verdict->state, request->is_asked_for);
        /* A set-up error outranks a failure, which outranks a missing feature. */
        if (status == STATUS_GOOD || status == STATUS_UNSUPPORTED || own == STATUS_USAGE)
            status = own == STATUS_GOOD ? status : own;
    }

    if (request->as_json && !command_interrupted(NULL))
        print_json(json_incref(array));
    json_decref(array);
    if (request->as_json || request->as_tap || command_interrupted(NULL))
        return status;
    if (not_started)
        printf("%u exercises are not started; `warpschool next` shows the first.\n", not_started);
    if (score.count && !request->file)
        print_score(score);
    return status;
}

static int check(int argc, char **argv, Request *request)
{
    g_autoptr(Learner) learner = learner_open(!request->file);
    if (!learner || !parse_backend(request->backend, &learner->options.backend))
        return STATUS_USAGE;
    if (request->as_json && request->as_tap)
        return command_error("choose one of --json and --tap");
    if (request->file && access(request->file, R_OK) != 0)
        return command_error("%s is not a file that can be read", request->file);
    learner->options.shown_as = request->file;

    /* A file that is named after its exercise needs no other name. */
    g_autoptr(GError) error = NULL;
    const char *const *words = argc > 1 ? (const char *const *)argv + 1 : WORDS(request->file);
    g_autoptr(GPtrArray) chosen = course_select(learner->course, words, &error);
    if (request->file && (chosen ? chosen->len != 1 : argc == 1))
        return command_error("--file needs the name of one exercise");
    if (!chosen)
        return command_fail(error);
    request->is_asked_for = words[0] != NULL;

    /* `check path/to/vector_add.cu` means that file, wherever it is. */
    if (argc == 2 && !request->file && g_str_has_suffix(argv[1], ".cu") &&
        g_file_test(argv[1], G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *named = g_canonicalize_filename(argv[1], NULL);
        if (!g_str_equal(named, ((const Exercise *)chosen->pdata[0])->file))
            request->file = g_strdup(argv[1]);
    }
    return check_all(learner, chosen, request);
}

int command_check(int argc, char **argv)
{
    Request request = {0};
    const GOptionEntry entries[] = {
        {"file", 0, 0, G_OPTION_ARG_FILENAME, &request.file,
         "Judge this file, folder or notebook instead", "F"},
        BACKEND_OPTION(&request.backend),
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Print an array of verdicts", NULL},
        {"tap", 0, 0, G_OPTION_ARG_NONE, &request.as_tap, "Print TAP, as for `make check`", NULL},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &request.is_verbose, "Show every problem and budget",
         NULL},
        {0},
    };
    const char *details =
        "A NAME is an exercise or a chapter; one that is not started then fails.\n"
        "Without names, every exercise that has been started is judged.";
    int status = command_parse(&argc, &argv, entries, details, 0, -1) ? check(argc, argv, &request)
                                                                      : STATUS_USAGE;
    g_free(request.file);
    g_free(request.backend);
    return status;
}
