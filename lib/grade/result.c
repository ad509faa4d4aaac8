#include "grade/result.h"

#include "grade/text.h"
#include "judge/terms.h"

enum { MOST_PROBLEMS = 20, FEEDBACK_BYTES = 16384, MESSAGE_BYTES = 500 };

static bool is_concealed(const Problem *problem)
{
    return problem->part && part_is_hidden(problem->part);
}

static const PartVerdict *part_at(const Verdict *verdict, guint index)
{
    return &g_array_index(verdict->parts, PartVerdict, index);
}

/* NULL unless the part is hidden and did not pass. */
static char *hidden_outcome(const Verdict *verdict, const PartVerdict *own)
{
    if (!part_is_hidden(own->part) || own->state == VERDICT_PASSED)
        return NULL;
    const Problem *first = NULL;
    for (guint i = verdict->problems->len; i-- > 0;) {
        const Problem *problem = verdict->problems->pdata[i];
        first = problem->part == own->part ? problem : first;
    }
    if (first && (own->state == VERDICT_UNSUPPORTED || g_str_equal(first->reason, "speed")))
        return g_strdup_printf("the hidden part %s: %s", own->part->name, first->message);
    return g_strdup_printf("the hidden part %s has %u of %u cases right (%s)", own->part->name,
                           own->cases_right, own->cases, first ? first->reason : "not judged");
}

static char *fit_to_read(GString *text)
{
    if (text->len > FEEDBACK_BYTES)
        g_string_append(g_string_truncate(text, FEEDBACK_BYTES), "\n[cut short]\n");
    return text_plain(text->str);
}

static void append_line(GString *text, const char *line)
{
    if (line)
        g_string_append_printf(text, "%s\n", line);
}

char *feedback_of(const Verdict *verdict, bool shows_hidden)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < verdict->problems->len; i++)
        if (shows_hidden || !is_concealed(verdict->problems->pdata[i]))
            g_string_append(text, ((const Problem *)verdict->problems->pdata[i])->text);
    for (guint i = 0; i < verdict->parts->len && !shows_hidden; i++) {
        g_autofree char *outcome = hidden_outcome(verdict, part_at(verdict, i));
        append_line(text, outcome);
    }
    append_line(text, verdict->note);
    return fit_to_read(text);
}

static json_t *credit_to_json(const double credit[ASPECTS])
{
    return json_pack("[fff]", credit[ASPECT_VALUE], credit[ASPECT_SAFETY],
                     credit[ASPECT_TECHNIQUE]);
}

static json_t *part_to_json(const Verdict *verdict, const PartVerdict *own)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *outcome = hidden_outcome(verdict, own);
    append_line(text, outcome);
    for (guint i = 0; i < verdict->problems->len; i++) {
        const Problem *problem = verdict->problems->pdata[i];
        if (problem->part == own->part && !is_concealed(problem))
            g_string_append(text, problem->text);
    }
    g_autofree char *feedback = fit_to_read(text);
    return json_pack("{ss si so sf ss}", "name", own->part->name, "state", own->state, "credit",
                     credit_to_json(own->credit), "cost", own->cost, "feedback", feedback);
}

static void add_problem(json_t *problems, const char *reason, uint32_t line, const char *message)
{
    g_autofree char *start = g_strndup(message, MESSAGE_BYTES), *plain = text_line(start);
    if (json_array_size(problems) < MOST_PROBLEMS)
        json_array_append_new(problems, json_pack("{ss sI ss}", "reason", reason, "line",
                                                  (json_int_t)line, "message", plain));
}

json_t *result_of(const Verdict *verdict, const char *nvcc, bool is_stock)
{
    json_t *problems = json_array(), *parts = json_array();
    for (guint i = 0; i < verdict->problems->len; i++) {
        const Problem *problem = verdict->problems->pdata[i];
        if (!is_concealed(problem))
            add_problem(problems, problem->reason, problem->at.line, problem->message);
    }
    for (guint i = 0; i < verdict->parts->len; i++) {
        g_autofree char *outcome = hidden_outcome(verdict, part_at(verdict, i));
        if (outcome)
            add_problem(problems, "hidden", 0, outcome);
        json_array_append_new(parts, part_to_json(verdict, part_at(verdict, i)));
    }
    g_autofree char *feedback = feedback_of(verdict, false);
    return json_pack("{si so so so ss ss sb}", "state", verdict->state, "credit",
                     credit_to_json(verdict->credit), "problems", problems, "parts", parts,
                     "feedback", feedback, "nvcc", nvcc, "stock", is_stock);
}

double result_share(const json_t *result, const Assignment *assignment, double credit[ASPECTS])
{
    double share = 0;
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++) {
        credit[aspect] =
            json_number_value(json_array_get(json_object_get(result, "credit"), aspect));
        share += assignment->weights[aspect] * credit[aspect];
    }
    return share;
}
