/* A verdict as a score and as JSON. */
#include "judge/terms.h"
#include "judge/trial.h"

Verdict *verdict_new(const Exercise *exercise)
{
    Verdict *verdict = g_new0(Verdict, 1);
    verdict->exercise = exercise;
    verdict->parts = g_array_new(false, false, sizeof(PartVerdict));
    verdict->problems = g_ptr_array_new_with_free_func(problem_free);
    verdict->budgets = g_ptr_array_new_with_free_func(budget_free);
    return verdict;
}

void verdict_free(Verdict *verdict)
{
    if (!verdict)
        return;
    g_array_unref(verdict->parts);
    g_ptr_array_unref(verdict->problems);
    g_ptr_array_unref(verdict->budgets);
    g_free(verdict->note);
    g_free(verdict->warnings);
    g_free(verdict->printed);
    g_free(verdict->gpu);
    g_free(verdict->timed_case);
    g_free(verdict->timed_sizes);
    g_free(verdict->source_digest);
    g_free(verdict->ptx_digest);
    g_free(verdict);
}

const char *verdict_state_name(VerdictState state)
{
    static const char *const names[] = {"passed",      "failed", "not started", "skipped",
                                        "unsupported", "error",  "cancelled"};
    return names[state];
}

double credit_score(const Exercise *exercise, const double credit[ASPECTS])
{
    double earned = 0, possible = 0;
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++) {
        earned += exercise->weights[aspect] * credit[aspect];
        possible += exercise->weights[aspect];
    }
    return possible > 0 ? earned / possible : 0;
}

double verdict_score(const Verdict *verdict)
{
    return credit_score(verdict->exercise, verdict->credit);
}

json_t *json_from_bytes(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *problem_to_json(const Problem *problem)
{
    return json_pack("{ss ss so si so so so}", "reason", problem->reason, "aspect",
                     ASPECT_KEYS[problem->aspect], "file", json_from_bytes(problem->at.file),
                     "line", (int)problem->at.line, "message", json_from_bytes(problem->message),
                     "text", json_from_bytes(problem->text), "case",
                     json_from_bytes(problem->case_name));
}

static json_t *budget_to_json(const Budget *budget)
{
    return json_pack("{so sf sf sb si so}", "what", json_from_bytes(budget->what), "value",
                     budget->value, budget->is_upper_limit ? "at_most" : "at_least", budget->limit,
                     "met", budget->is_met, "line", (int)budget->at.line, "case",
                     json_from_bytes(budget->case_name));
}

static json_t *parts_to_json(const Verdict *verdict)
{
    json_t *parts = json_array();
    for (guint i = 0; i < verdict->parts->len; i++) {
        const PartVerdict *own = &g_array_index(verdict->parts, PartVerdict, i);
        double points = verdict->exercise->points * own->part->share;
        json_array_append_new(
            parts, json_pack("{ss ss sf sf so}", "name", own->part->name, "state",
                             verdict_state_name(own->state), "points", points, "score",
                             points * credit_score(verdict->exercise, own->credit), "cost",
                             own->cost < 0 ? json_null() : json_real(own->cost)));
    }
    return parts;
}

json_t *json_from_points(double points)
{
    return points == floor(points) && points < G_MAXINT ? json_integer((int)points)
                                                        : json_real(points);
}

json_t *verdict_to_json(const Verdict *verdict)
{
    json_t *problems = json_array(), *budgets = json_array(), *credit = json_object();
    for (guint i = 0; i < verdict->problems->len; i++)
        json_array_append_new(problems, problem_to_json(verdict->problems->pdata[i]));
    for (guint i = 0; i < verdict->budgets->len; i++)
        json_array_append_new(budgets, budget_to_json(verdict->budgets->pdata[i]));
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        json_object_set_new(credit, ASPECT_KEYS[aspect], json_real(verdict->credit[aspect]));

    const Exercise *exercise = verdict->exercise;
    return json_pack(
        "{ss so ss so sf so so si si so so so so so so}", "name", exercise->name, "chapter",
        json_from_bytes(exercise->chapter), "state", verdict_state_name(verdict->state), "points",
        json_from_points(exercise->points), "score", exercise->points * verdict_score(verdict),
        "credit", credit, "parts", parts_to_json(verdict), "cases", (int)verdict->cases,
        "cases_right", (int)verdict->cases_right, "problems", problems, "budgets", budgets, "gpu",
        json_from_bytes(verdict->gpu), "note", json_from_bytes(verdict->note), "warnings",
        json_from_bytes(verdict->warnings), "printed", json_from_bytes(verdict->printed));
}
