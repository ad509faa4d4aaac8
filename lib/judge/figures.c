#include "judge/figures.h"

#include "base/text.h"
#include "judge/parts.h"

#define FIGURES_FILE "figures.ini"
#define GROUP "solution"

#define SUM(metric) [metric] = {#metric, false}
#define MOST(metric) [metric] = {#metric, true}

static const struct {
    const char *name;
    bool is_largest; /* of any case, rather than their sum */
} figures[METRICS] = {
    SUM(GLOBAL_LOADS),
    SUM(GLOBAL_STORES),
    SUM(GLOBAL_ATOMICS),
    SUM(GLOBAL_LOAD_BYTES),
    SUM(GLOBAL_STORE_BYTES),
    SUM(SHARED_LOADS),
    SUM(SHARED_STORES),
    SUM(SHARED_ATOMICS),
    SUM(SHARED_LOAD_BYTES),
    SUM(CONSTANT_LOADS),
    SUM(LOCAL_ACCESSES),
    SUM(GLOBAL_LOAD_REQUESTS),
    SUM(GLOBAL_STORE_REQUESTS),
    SUM(GLOBAL_LOAD_SECTORS),
    SUM(GLOBAL_STORE_SECTORS),
    SUM(SHARED_REQUESTS),
    SUM(SHARED_WAVEFRONTS),
    SUM(BANK_CONFLICTS),
    SUM(CONSTANT_REQUESTS),
    SUM(CONSTANT_PASSES),
    SUM(WARP_INSTRUCTIONS),
    SUM(THREAD_INSTRUCTIONS),
    MOST(BUSIEST_WARP),
    SUM(BRANCHES),
    SUM(DIVERGENT_BRANCHES),
    SUM(BARRIERS),
    SUM(OVERLAPPED_FMAS),
    SUM(CHILD_LAUNCHES),
    SUM(LAUNCHES),
    MOST(GRID_THREADS),
    MOST(GRID_BLOCKS),
    MOST(BLOCK_THREADS),
    MOST(SHARED_BYTES),
    MOST(REGISTERS),
    MOST(STACK_BYTES),
    MOST(SPILL_BYTES),
    SUM(BYTES_TO_DEVICE),
    SUM(BYTES_TO_HOST),
    MOST(PEAK_ALLOCATED_BYTES),
    SUM(LEAKED_ALLOCATIONS),
    SUM(MODELLED_NANOSECONDS),
};

int figure_named(const char *name)
{
    for (int figure = 0; figure < METRICS; figure++)
        if (figures[figure].name && g_ascii_strcasecmp(figures[figure].name, name) == 0)
            return figure;
    return -1;
}

/* ---- Counting ---- */

static bool is_measured(const Part *part)
{
    return part->limits->len > 0 || part->speed->len > 0;
}

bool part_needs_figures(const Part *part)
{
    for (guint i = 0; i < part->limits->len; i++)
        if (g_array_index(part->limits, Limit, i).is_relative)
            return true;
    return part->speed->len > 0;
}

void figures_add_case(Trial *trial)
{
    Tally *tally = trial->judging->tally;
    for (int figure = 0; figure < METRICS && is_measured(trial->judging->part); figure++) {
        if (!figures[figure].name)
            continue;
        Measure *total = &tally->totals[figure], own = counted((Metric)figure);
        double sum = total->value + own.value;
        if (!total->what || own.value > tally->largest[figure]) {
            *total = own;
            total->file = g_intern_string(own.file);
            tally->largest[figure] = own.value;
        }
        total->value = figures[figure].is_largest ? tally->largest[figure] : sum;
    }
}

/* ---- The solution's ---- */

void figures_record(Judging *judging)
{
    const Tally *tally = judging->tally;
    if (!part_needs_figures(judging->part))
        return;
    g_autoptr(GKeyFile) file = g_key_file_new();
    for (int figure = 0; figure < METRICS; figure++)
        if (tally->totals[figure].what)
            g_key_file_set_double(file, GROUP, figures[figure].name, tally->totals[figure].value);
    g_key_file_set_comment(file, NULL, NULL, " Written by `warpschool prove --record`.", NULL);

    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_build_filename(judging->part->folder, FIGURES_FILE, NULL);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    if (!files_write(path, text, -1, &error))
        judging_stop(judging, error);
}

static double solutions_figure(Judging *judging, int figure)
{
    g_autofree char *path = g_build_filename(judging->part->folder, FIGURES_FILE, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    double value = g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &error)
                       ? g_key_file_get_double(file, GROUP, figures[figure].name, &error)
                       : 0;
    if (error)
        judging_fault(judging, "%s lacks the solution's %s; run `warpschool prove --record %s`",
                      path, figures[figure].name, judging->exercise->name);
    return value;
}

/* ---- Judging ---- */

static void add_budget(Judging *judging, Budget budget)
{
    budget.what = g_strdup(budget.what);
    budget.case_name = g_strdup(*judging->part->name ? judging->part->name : "all cases");
    budget.at = shown_line(judging, budget.at);
    g_ptr_array_add(judging->verdict->budgets, g_memdup2(&budget, sizeof budget));
}

static void hold_to_limit(Judging *judging, const Limit *limit)
{
    Measure total = judging->tally->totals[limit->figure];
    SourceLine at = {total.file, total.line};
    double bound =
        limit->bound * (limit->is_relative ? solutions_figure(judging, limit->figure) : 1);
    bool is_met = limit->is_upper ? total.value <= bound : total.value >= bound;
    add_budget(judging,
               (Budget){(char *)total.what, total.value, bound, limit->is_upper, is_met, .at = at});
    if (is_met)
        return;
    g_autofree char *value = text_figure(total.value), *allowed = text_figure(bound);
    g_autofree char *advice =
        g_strdup_printf("Find a design with %s %s. `warpschool report %s` shows them line by line.",
                        limit->is_upper ? "fewer" : "more", total.what, judging->exercise->name);
    complain(judging, NULL, (Complaint){"technique", at, .advice = advice}, "%s: %s, but %s %s",
             total.what, value, limit->is_upper ? "the budget is" : "there must be at least",
             allowed);
}

void figures_hold_to_limits(Judging *judging)
{
    const GArray *limits = judging->part->limits;
    for (guint i = 0; i < limits->len; i++)
        if (judging->tally->totals[g_array_index(limits, Limit, i).figure].what)
            hold_to_limit(judging, &g_array_index(limits, Limit, i));
}

double figures_judge_speed(Judging *judging, double *ratio)
{
    const Part *part = judging->part;
    g_autoptr(GString) what = g_string_new(NULL);
    double cost = 0, solutions = 0;
    Measure largest = {0};
    for (guint i = 0; i < part->speed->len; i++) {
        int figure = g_array_index(part->speed, int, i);
        Measure total = judging->tally->totals[figure];
        g_string_append_printf(what, "%s%s", i ? " and " : "", total.what ? total.what : "");
        largest = total.value > largest.value ? total : largest;
        cost += total.value;
        solutions += solutions_figure(judging, figure);
    }
    if (!(solutions > 0)) {
        judging_fault(judging, "the part %s marks speed by %s, but the solution has none",
                      part->name, what->str);
        return 0;
    }

    *ratio = cost / solutions;
    const Tier *best = &g_array_index(part->tiers, Tier, 0), *end = best + part->tiers->len;
    const Tier *tier = best;
    while (tier<end && * ratio> tier->ratio)
        tier++;
    SourceLine at = {largest.file, largest.line};
    add_budget(judging,
               (Budget){what->str, cost, best->ratio * solutions, true, tier == best, .at = at});
    double share = tier < end ? tier->share : 0;
    if (tier == best)
        return share;

    g_autofree char *advice = g_strdup_printf(
        "At most %g times earns %g%%. `warpschool report %s` shows what each line costs.",
        tier[-1].ratio, 100 * tier[-1].share, judging->exercise->name);
    complain(judging, NULL, (Complaint){"speed", at, .advice = advice},
             "%s: %.3g times the solution's, which earns %g%% of this part", what->str, *ratio,
             100 * share);
    return share;
}
