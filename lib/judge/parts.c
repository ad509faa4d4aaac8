#include "judge/parts.h"

#include "judge/linkage.h"

#include <string.h>

/* ---- A part's cases ---- */

static bool has_own(const Part *part, const char *name)
{
    g_autofree char *path = g_build_filename(part->folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_marked(const char *text, const Part *part)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return *part->name && g_strv_contains((const char *const *)words, part->name);
}

static bool is_unmarked(const char *text, const Exercise *exercise)
{
    for (guint i = 0; i < exercise->parts->len; i++)
        if (is_marked(text, exercise->parts->pdata[i]))
            return false;
    return true;
}

static void add_listed_cases(GPtrArray *cases, const char *list)
{
    g_auto(GStrv) lines = g_strsplit(files_skip_bom(list), "\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(g_strdelimit(*line, "\t", ' ')) && **line != '#')
            words_append(cases, WORDS(*line));
}

static void add_suites_cases(GPtrArray *cases, const Judging *judging, const char *const *all)
{
    for (const char *const *text = all; *text; text++)
        if (is_marked(*text, judging->part))
            words_append(cases, WORDS(*text));
    for (bool has_none = cases->len == 0; has_none && *all; all++)
        if (is_unmarked(*all, judging->exercise))
            words_append(cases, WORDS(*all));
}

GPtrArray *part_cases(Judging *judging, const char *const *suite_cases)
{
    const Part *part = judging->part;
    GPtrArray *cases = words_new(NULL, NULL);
    g_autofree char *list = files_read_in(part->folder, PART_CASES);
    if (list)
        add_listed_cases(cases, list);
    else if (has_own(part, PART_SUITE))
        words_append(cases, suite_cases);
    else if (!part_is_hidden(part))
        add_suites_cases(cases, judging, suite_cases);

    if (cases->len == 0)
        judging_fault(judging, "the part %s has no cases; list them in %s/" PART_CASES, part->name,
                      part->folder);
    for (guint i = 0; i < cases->len && part_needs_figures(part); i++)
        if (strstr(cases->pdata[i], ".."))
            judging_fault(
                judging,
                "the case \"%s\" is compared with the solution, so its sizes must be fixed",
                (char *)cases->pdata[i]);
    return cases;
}

/* ---- One part ---- */

static bool is_sound(const Verdict *verdict)
{
    return verdict->state == VERDICT_PASSED && verdict->problems->len == 0;
}

/* Nothing is earned for the speed of a wrong answer. */
static void award_speed(Judging *judging, PartVerdict *result)
{
    Verdict *verdict = judging->verdict;
    double share = is_sound(verdict) ? figures_judge_speed(judging, &result->cost) : 0;
    judging_conclude(judging);
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        verdict->credit[aspect] = share;
}

static PartVerdict judge_part(const Judging *whole, const Part *part, const char *only_case,
                              Verdict *verdict)
{
    g_autofree char *suite = g_build_filename(part->folder, PART_SUITE, NULL);
    g_autofree char *symbol = symbol_of_function(whole->built->binary, part->entry, whole->usages);
    Exercise exercise = *whole->exercise;
    exercise.entry = exercise.needs_c_linkage ? part->entry : symbol;
    exercise.suite = has_own(part, PART_SUITE) ? suite : exercise.suite;
    JudgeOptions options = *whole->options;
    options.only_case = only_case;

    Tally tally = {0};
    Judging judging = *whole;
    judging.exercise = &exercise;
    judging.options = &options;
    judging.verdict = verdict;
    judging.part = part;
    judging.tally = &tally;
    g_hash_table_remove_all(judging.complaints);
    judging_run(&judging);

    PartVerdict result = {part, .cost = -1};
    bool has_run_all = !only_case && !judging.is_over && !judging.is_partial;
    if (has_run_all && options.records && is_sound(verdict))
        figures_record(&judging);
    if (has_run_all && (!options.records || is_sound(verdict)))
        figures_hold_to_limits(&judging);
    if (part->speed->len > 0 && !only_case)
        award_speed(&judging, &result);
    else
        judging_conclude(&judging);

    result.state = verdict->state;
    result.cases = verdict->cases;
    result.cases_right = verdict->cases_right;
    memcpy(result.credit, verdict->credit, sizeof result.credit);
    return result;
}

/* ---- All of them ---- */

static void take_text(char **to, char **from)
{
    if (!*to)
        *to = g_steal_pointer(from);
}

static void merge(Verdict *whole, Verdict *own, const PartVerdict *result, double share)
{
    for (guint i = 0; i < own->problems->len; i++) {
        Problem *problem = own->problems->pdata[i];
        g_autofree char *text = problem->text;
        problem->text = g_strdup_printf("%s  part: %s\n", text, result->part->name);
        problem->part = result->part;
    }
    g_ptr_array_extend_and_steal(whole->problems, own->problems);
    g_ptr_array_extend_and_steal(whole->budgets, own->budgets);
    own->problems = g_ptr_array_new();
    own->budgets = g_ptr_array_new();

    /* The states are in the order of their gravity. */
    if (own->state > whole->state && own->note)
        g_clear_pointer(&whole->note, g_free);
    whole->state = MAX(whole->state, own->state);
    whole->cases += own->cases;
    whole->cases_right += own->cases_right;
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        whole->credit[aspect] += share * own->credit[aspect];
    take_text(&whole->note, &own->note);
    take_text(&whole->printed, &own->printed);
    take_text(&whole->warnings, &own->warnings);
    take_text(&whole->gpu, &own->gpu);
    g_array_append_vals(whole->parts, result, 1);
}

/* "PART" or "PART/CASE" chooses a part; a case alone is the first part's. */
static void judge_chosen_part(Judging *whole)
{
    const GPtrArray *parts = whole->exercise->parts;
    g_auto(GStrv) words = g_strsplit(whole->options->only_case, "/", 2);
    const Part *part = parts->pdata[0];
    const char *only_case = whole->options->only_case;
    for (guint i = 0; i < parts->len; i++) {
        if (g_strcmp0(words[0], ((const Part *)parts->pdata[i])->name) == 0) {
            part = parts->pdata[i];
            only_case = words[1] ? words[1] : "1";
        }
    }
    judge_part(whole, part, only_case, whole->verdict);
}

static double judge_some(Judging *whole, bool hidden)
{
    const GPtrArray *parts = whole->exercise->parts;
    double absent = 0;
    for (guint i = 0; i < parts->len && whole->verdict->state < VERDICT_ERROR; i++) {
        const Part *part = parts->pdata[i];
        if (part_is_hidden(part) != hidden)
            continue;
        if (part_is_absent(part)) {
            absent += part->share;
            continue;
        }
        g_autoptr(Verdict) own = verdict_new(whole->exercise);
        PartVerdict result = judge_part(whole, part, NULL, own);
        merge(whole->verdict, own, &result, part->share);
    }
    return absent;
}

void judge_parts(Judging *whole)
{
    const Exercise *exercise = whole->exercise;
    const Part *first = exercise->parts->pdata[0];
    if (whole->options->only_case) {
        judge_chosen_part(whole);
    } else if (!*first->name) {
        judge_part(whole, first, NULL, whole->verdict);
    } else {
        /* The hidden come last, so that nothing of theirs can be left for a visible case to show.
         */
        judge_some(whole, false);
        double absent = judge_some(whole, true);
        if (absent > 0 && !whole->verdict->note)
            whole->verdict->note =
                g_strdup_printf("%g of its %g points are for hidden cases, which only grading runs",
                                absent * exercise->points, exercise->points);
    }
}
