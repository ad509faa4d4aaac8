/* Watches runs, keeps a description of each case, and writes the page for one of them. */
#include "inspect/report.h"

#include "inspect/report_parts.h"
#include "observers/barrier_spans.h"

#include <stdlib.h>

enum { MAX_PROBLEMS = 8, MAX_TEXT = 4000 };

/* The files of page/, as one string. */
static const unsigned char page[] = {
#include "report_page.h"
    0};

/* What watches one device. */
typedef struct {
    const Device *device;
    Counters *counters;
    Sampler *sampler;
    BarrierSpans *spans;
} Watchers;

struct Report {
    const char *title;
    const Exercise *exercise;
    const char *judged_file;
    GArray *watchers;
    json_t *cases; /* by name, in the order run; a program's is "" */
};

static void clear_watchers(gpointer data)
{
    Watchers *watchers = data;
    counters_free(watchers->counters);
    sampler_free(watchers->sampler);
    barrier_spans_free(watchers->spans);
}

Report *report_new(const char *title, const Exercise *exercise, const char *judged_file)
{
    Report *report = g_new(Report, 1);
    *report = (Report){title, exercise, judged_file, g_array_new(false, false, sizeof(Watchers)),
                       json_object()};
    g_array_set_clear_func(report->watchers, clear_watchers);
    return report;
}

void report_free(Report *report)
{
    g_array_unref(report->watchers);
    json_decref(report->cases);
    g_free(report);
}

static json_t *excerpt(const char *text)
{
    return report_take_text(g_strndup(text, MAX_TEXT));
}

/* ---- Watching ---- */

static json_t *race_side(const Naming *naming, const BarrierSpan *span, int side)
{
    const Finding *race = span->race;
    json_t *entry = report_line(naming, side ? race->other : race->at);
    char *thread =
        sim_describe_thread(&span->launch, race->sides[side].block, race->sides[side].thread);
    json_object_set_new(entry, "thread", report_take_text(thread));
    json_object_set_new(entry, "writes", json_boolean(race->sides[side].writes));
    return entry;
}

static void add_races(json_t *races, const Naming *naming, BarrierSpans *observer)
{
    g_autoptr(GArray) spans = barrier_spans_take(observer);
    for (guint i = 0; i < spans->len && json_array_size(races) < MAX_PROBLEMS; i++) {
        const BarrierSpan *span = &g_array_index(spans, BarrierSpan, i);
        const Finding *race = span->race;
        json_array_append_new(
            races, json_pack("{so so s[oo] sb so* so*}", "kernel",
                             excerpt(sim_kernel_function(span->launch.kernel)->source_name),
                             "message", excerpt(race->message), "sides", race_side(naming, span, 1),
                             race_side(naming, span, 0), "across_blocks",
                             race->sides[0].block != race->sides[1].block, "before",
                             span->before.file ? report_line(naming, span->before) : NULL, "after",
                             span->after.file ? report_line(naming, span->after) : NULL));
    }
}

static void add_problem(json_t *description, const Naming *naming, const char *text, SourceLine at)
{
    json_t *problems = json_object_get(description, "problems");
    if (json_array_size(problems) < MAX_PROBLEMS) {
        g_autoptr(GString) shorter = g_string_new(text);
        const char *path = at.file ? at.file : naming->judged_file;
        g_autofree char *file = name_file(naming, path);
        if (path)
            g_string_replace(shorter, path, file, 0);
        json_array_append_new(problems, excerpt(shorter->str));
        json_array_append_new(json_object_get(description, "faults"), report_line(naming, at));
    }
}

static void add_findings(json_t *description, const Naming *naming)
{
    const GPtrArray *findings = sim_findings(device_sim(naming->run->device))->items;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *text = finding_format(finding, finding_read_line, NULL);
        add_problem(description, naming, text, finding->at);
    }
    report_set_count(description, "problem_count", findings->len);
    Device *device = naming->run->device;
    DeviceEnd end = device_end(device);
    if (end.how != DEVICE_EXITED || end.status != 0) {
        g_autofree char *ending = device_describe_end(device);
        json_object_set_new(description, "note",
                            report_take_text(g_strconcat("the program ", ending, NULL)));
    }
}

static json_t *empty_description(void)
{
    return json_pack("{s[] s[] s[] s[] s[] s[] s{}}", "problems", "faults", "races", "outputs",
                     "kernels", "budgets", "totals");
}

static void began(const JudgedRun *run, void *data)
{
    Report *report = data;
    Sim *sim = device_sim(run->device);
    Watchers watchers = {run->device, counters_new(true), sampler_new(),
                         barrier_spans_new(sim_findings(sim))};
    sim_observe(sim, counters_observer(watchers.counters));
    sim_observe(sim, sampler_observer(watchers.sampler));
    sim_observe(sim, barrier_spans_observer(watchers.spans));
    g_array_prepend_val(report->watchers, watchers);
}

/* Figures come from the optimised build, unless only the -G build ran. */
static void ended(const JudgedRun *run, void *data)
{
    Report *report = data;
    const Watchers *watchers = &g_array_index(report->watchers, Watchers, 0);
    while (watchers->device != run->device)
        watchers++;
    const char *name = run->case_name ? run->case_name : "";
    if (!json_object_get(report->cases, name))
        json_object_set_new(report->cases, name, empty_description());
    json_t *description = json_object_get(report->cases, name);

    Naming naming = {run, report->exercise, report->judged_file, NULL};
    add_races(json_object_get(description, "races"), &naming, watchers->spans);
    if (!report->exercise)
        add_findings(description, &naming);
    if (!json_is_false(json_object_get(description, "is_debug"))) {
        json_object_update_new(
            description,
            json_pack("{sb so so so si}", "is_debug", run->is_debug, "outputs", report_outputs(run),
                      "kernels", report_kernels(&naming, watchers->counters, watchers->sampler),
                      "totals", report_totals(watchers->counters), "kernel_count",
                      (int)counters_kernels(watchers->counters)->len));
        json_object_set_new(description, "timeline", report_timeline(&naming, run->first_call));
    }
    counters_reset(watchers->counters);
    sampler_reset(watchers->sampler);
}

Inspector report_inspector(Report *report)
{
    return (Inspector){began, ended, report};
}

bool report_has_run(const Report *report)
{
    return json_object_size(report->cases) > 0;
}

/* ---- The page ---- */

bool report_is_page(const char *text)
{
    return strstr(text, "<meta name=\"generator\" content=\"warpschool report\">");
}

static json_t *description_of(const Report *report, const char *case_name)
{
    json_t *kept = case_name ? json_object_get(report->cases, case_name) : NULL;
    return kept ? json_deep_copy(kept) : empty_description();
}

/* Turns the totals into rows, without those in which neither run has anything. */
static void compare_totals(json_t *description, const json_t *reference_totals)
{
    json_t *rows = json_array();
    const char *what = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(description, "totals"), what, value) {
        json_t *reference = json_object_get(reference_totals, what);
        if (json_integer_value(value) || json_integer_value(reference))
            json_array_append_new(rows, json_pack("{ss sO sO*}", "what", what, "value", value,
                                                  "reference", reference));
    }
    json_object_set_new(description, "totals", rows);
}

/* Takes the description. No "<" is left in the JSON, so no text in it can end its element. */
static char *write_page(const Report *report, json_t *description, const char *state,
                        const char *mood)
{
    json_object_update_new(description, json_pack("{so ss ss}", "title", excerpt(report->title),
                                                  "state", state, "mood", mood));
    char *json = json_dumps(description, JSON_COMPACT);
    json_decref(description);
    g_auto(GStrv) pieces = g_strsplit(json, "<", -1);
    free(json);
    g_autofree char *escaped = g_strjoinv("\\u003c", pieces);
    return g_strconcat((const char *)page, "<script type=\"application/json\" id=\"data\">",
                       escaped, "</script>\n", NULL);
}

char *report_program_page(const Report *report)
{
    json_t *description = description_of(report, "");
    compare_totals(description, NULL);
    bool ended_badly = json_object_get(description, "note");
    json_int_t count = json_integer_value(json_object_get(description, "problem_count"));
    g_autofree char *state = count
                                 ? g_strdup_printf("%d finding%s", (int)count, count > 1 ? "s" : "")
                                 : g_strdup("no findings");
    return write_page(report, description, state, count ? "bad" : ended_badly ? "warn" : "good");
}

/* The reference's figure for a budget: the same words on the same case. */
static json_t *reference_figure(const Verdict *reference, const Budget *budget)
{
    for (guint i = 0; reference && i < reference->budgets->len; i++) {
        const Budget *other = reference->budgets->pdata[i];
        if (g_str_equal(other->what, budget->what) &&
            g_strcmp0(other->case_name, budget->case_name) == 0)
            return json_real(other->value);
    }
    return NULL;
}

static void add_budgets(json_t *budgets, const Verdict *verdict, const Verdict *reference)
{
    for (guint i = 0; i < verdict->budgets->len; i++) {
        const Budget *budget = verdict->budgets->pdata[i];
        json_array_append_new(
            budgets, json_pack("{so so sf sf sb sb so*}", "what", excerpt(budget->what), "case",
                               excerpt(budget->case_name), "value", budget->value, "limit",
                               budget->limit, "is_upper_limit", budget->is_upper_limit, "is_met",
                               budget->is_met, "reference", reference_figure(reference, budget)));
    }
}

static const char *case_to_show(const Report *report, const Verdict *verdict)
{
    for (guint i = 0; i < verdict->problems->len; i++) {
        const Problem *problem = verdict->problems->pdata[i];
        if (problem->case_name && json_object_get(report->cases, problem->case_name))
            return problem->case_name;
    }
    return json_object_iter_key(json_object_iter(report->cases));
}

char *report_exercise_page(const Report *report, const Verdict *verdict, const Report *reference,
                           const Verdict *reference_verdict)
{
    const char *name = case_to_show(report, verdict);
    json_t *description = description_of(report, name);
    const json_t *same_case = reference && name ? json_object_get(reference->cases, name) : NULL;
    compare_totals(description, json_object_get(same_case, "totals"));
    add_budgets(json_object_get(description, "budgets"), verdict, reference_verdict);

    Naming naming = {NULL, report->exercise, report->judged_file, NULL};
    for (guint i = 0; i < verdict->problems->len; i++) {
        const Problem *problem = verdict->problems->pdata[i];
        add_problem(description, &naming, problem->text, problem->at);
    }
    report_set_count(description, "problem_count", verdict->problems->len);
    json_object_update_new(description,
                           json_pack("{so so so}", "case", excerpt(name), "note",
                                     excerpt(verdict->note), "printed", excerpt(verdict->printed)));
    const char *mood = verdict->state == VERDICT_PASSED   ? "good"
                       : verdict->state == VERDICT_FAILED ? "bad"
                                                          : "warn";
    return write_page(report, description, verdict_state_name(verdict->state), mood);
}
