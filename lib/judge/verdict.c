/* A verdict as a score and as JSON. */
#include "judge/judge.h"

void verdict_free(Verdict *verdict)
{
    if (!verdict)
        return;
    g_ptr_array_unref(verdict->problems);
    g_ptr_array_unref(verdict->budgets);
    g_free(verdict->note);
    g_free(verdict->warnings);
    g_free(verdict->printed);
    g_free(verdict->gpu);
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

double verdict_score(const Verdict *verdict)
{
    return (60 * verdict->credit[ASPECT_VALUE] + 20 * verdict->credit[ASPECT_SAFETY] +
            20 * verdict->credit[ASPECT_TECHNIQUE]) /
           100;
}

json_t *json_from_bytes(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static const char *const aspect_names[ASPECTS] = {"value", "safety", "technique"};

static json_t *problem_to_json(const Problem *problem)
{
    return json_pack("{ss ss so si so so so}", "reason", problem->reason, "aspect",
                     aspect_names[problem->aspect], "file", json_from_bytes(problem->at.file),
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

json_t *verdict_to_json(const Verdict *verdict)
{
    json_t *problems = json_array(), *budgets = json_array(), *credit = json_object();
    for (guint i = 0; i < verdict->problems->len; i++)
        json_array_append_new(problems, problem_to_json(verdict->problems->pdata[i]));
    for (guint i = 0; i < verdict->budgets->len; i++)
        json_array_append_new(budgets, budget_to_json(verdict->budgets->pdata[i]));
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        json_object_set_new(credit, aspect_names[aspect], json_real(verdict->credit[aspect]));

    const Exercise *exercise = verdict->exercise;
    return json_pack("{ss so ss si sf so si si so so so so so so}", "name", exercise->name,
                     "chapter", json_from_bytes(exercise->chapter), "state",
                     verdict_state_name(verdict->state), "points", exercise->points, "score",
                     exercise->points * verdict_score(verdict), "credit", credit, "cases",
                     (int)verdict->cases, "cases_right", (int)verdict->cases_right, "problems",
                     problems, "budgets", budgets, "gpu", json_from_bytes(verdict->gpu), "note",
                     json_from_bytes(verdict->note), "warnings", json_from_bytes(verdict->warnings),
                     "printed", json_from_bytes(verdict->printed));
}
