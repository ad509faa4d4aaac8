/* warpschool solution: the reference, and its counters beside the learner's. */
#include "base/text.h"
#include "judge/suite.h"
#include "learner.h"
#include "screen.h"

static const Metric shown_metrics[] = {
    WARP_INSTRUCTIONS,
    DIVERGENT_BRANCHES,
    GLOBAL_LOAD_SECTORS,
    GLOBAL_STORE_SECTORS,
    GLOBAL_ATOMICS,
    SHARED_WAVEFRONTS,
    BANK_CONFLICTS,
    CONSTANT_PASSES,
    LOCAL_ACCESSES,
    BARRIERS,
    LAUNCHES,
};

typedef struct {
    Verdict *verdict;
    Measure totals[G_N_ELEMENTS(shown_metrics)]; /* over all cases */
} Side;

static void add_case(const JudgedRun *run, void *data)
{
    Side *side = data;
    for (size_t i = 0; i < G_N_ELEMENTS(shown_metrics) && run->is_counted; i++) {
        Measure measure = counted(shown_metrics[i]);
        side->totals[i].what = measure.what;
        side->totals[i].value += measure.value;
    }
}

static Side measure_file(const Learner *learner, const Exercise *exercise, const char *path)
{
    Side side = {0};
    JudgeOptions options = learner->options;
    options.backend = exercise->needs_real_gpu ? BACKEND_AUTO : BACKEND_SIM;
    options.inspector = (Inspector){.ended = add_case, .data = &side};
    show_activity("Judging %s...", exercise->name);
    side.verdict = judge_file(exercise, path, &options);
    show_activity(NULL);
    return side;
}

static void print_row(const char *what, double yours, double reference, const Budget *budget)
{
    g_autofree char *left = text_figure(yours), *right = text_figure(reference);
    printf("%-47.47s %9s %9s", what, left, right);
    if (budget) {
        g_autofree char *limit = text_figure(budget->limit);
        printf("  %s %s", budget->is_upper_limit ? "<=" : ">=", limit);
    }
    putchar('\n');
}

static void print_comparison(const Side *yours, const Side *reference)
{
    print_styled(stdout, BOLD, "\n%-47s %9s %9s\n", "Counted over all cases", "yours", "reference");
    for (size_t i = 0; i < G_N_ELEMENTS(shown_metrics); i++)
        if (yours->totals[i].value || reference->totals[i].value)
            print_row(reference->totals[i].what, yours->totals[i].value, reference->totals[i].value,
                      NULL);

    /* Each kind of budget once, from the first case that both sides reached. */
    const GPtrArray *ours = reference->verdict->budgets, *theirs = yours->verdict->budgets;
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    if (ours->len && theirs->len)
        print_styled(stdout, BOLD, "\n%-47s %9s %9s  %s\n", "Judged in one case", "yours",
                     "reference", "budget");
    for (guint i = 0; i < ours->len; i++) {
        for (guint j = 0; j < theirs->len; j++) {
            const Budget *a = theirs->pdata[j], *b = ours->pdata[i];
            if (g_str_equal(a->what, b->what) && g_str_equal(a->case_name, b->case_name) &&
                g_hash_table_add(shown, a->what))
                print_row(a->what, a->value, b->value, a);
        }
    }
}

int command_solution(int argc, char **argv)
{
    gboolean insists = false;
    const GOptionEntry entries[] = {
        {"force", 'f', 0, G_OPTION_ARG_NONE, &insists, "Show it although you have not passed",
         NULL},
        {0},
    };
    if (!command_parse(&argc, &argv, entries, NULL, 0, 1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(false);
    const Exercise *exercise = learner ? learner_choose(learner, argv[1]) : NULL;
    if (!exercise)
        return STATUS_USAGE;
    g_autoptr(GBytes) solution = answer_read(exercise, exercise->solution, NULL);
    if (!solution)
        return command_error("this copy of the course has no solution for %s", exercise->name);
    if (!insists && learner_standing(learner, exercise).state != VERDICT_PASSED) {
        print_wrapped("%s has not passed yet, and it teaches most if you get there yourself. Try "
                      "`warpschool hint %s`, or insist with --force.",
                      exercise->name, exercise->name);
        return STATUS_FAILED;
    }

    g_auto(GStrv) files = answer_unpack(solution, exercise->files[0]);
    for (char **file = files; *file; file += 2) {
        if (files[2])
            print_styled(stdout, BOLD, "%s// %s\n", file == files ? "" : "\n", file[0]);
        fputs(file[1], stdout);
    }
    Side yours = measure_file(learner, exercise, exercise->file);
    if (yours.totals[0].what) {
        Side reference = measure_file(learner, exercise, exercise->solution);
        if (reference.verdict->state == VERDICT_PASSED)
            print_comparison(&yours, &reference);
        verdict_free(reference.verdict);
    }
    verdict_free(yours.verdict);

    g_autofree char *tuned = g_build_filename(exercise->reference, "tuned.cu", NULL);
    if (g_file_test(tuned, G_FILE_TEST_IS_REGULAR))
        printf("\nA version that is tuned for speed: %s\n", tuned);
    return STATUS_GOOD;
}
