#include "grade/formats.h"

#include "grade/part_marks.h"
#include "grade/text.h"

#include <math.h>

static MarkState written_state(const Grade *grade, size_t index)
{
    return isnan(grade->written[index]) ? MARK_REVIEW : MARK_BY_HAND;
}

/* ---- grades.csv ---- */

void print_cell(FILE *out, const char *text)
{
    g_autofree char *inert = text_guarded(text), *field = text_csv(inert, ',');
    fputs(field, out);
}

static void print_score(FILE *out, MarkState state, double score)
{
    fputc(',', out);
    if (has_score(state))
        fprintf(out, POINTS, score);
}

static void csv_begin(Report *report)
{
    const Assignment *assignment = report->store->assignment;
    fputs("student,id,score,max_score,status,late_days", report->out);
    for (size_t i = 0; i < assignment->count; i++)
        fprintf(report->out, ",%s", assignment->items[i].exercise->name);
    for (size_t i = 0; i < assignment->written_count; i++)
        fprintf(report->out, ",%s", assignment->written[i].name);
    fputs(",notes\n", report->out);
}

static void csv_add(Report *report, const Grade *grade)
{
    const Assignment *assignment = report->store->assignment;
    FILE *out = report->out;
    print_cell(out, grade->student->name);
    fputc(',', out);
    print_cell(out, grade->student->id);
    print_score(out, grade->worst, grade->score);
    fprintf(out, "," POINTS ",%s," POINTS, assignment_total(assignment), grade_status(grade),
            grade->late_days);
    for (size_t i = 0; i < grade->count; i++)
        print_score(out, grade->marks[i].state, grade->marks[i].score);
    for (size_t i = 0; i < assignment->written_count; i++)
        print_score(out, written_state(grade, i), grade->written[i]);
    fputc(',', out);
    /* Nor may a student's text start a cell when the file is split at semicolons. */
    g_autofree char *notes = g_strjoinv(" | ", (char **)words_argv(grade->notes));
    print_cell(out, g_strdelimit(notes, ";", ','));
    fputc('\n', out);
}

const Format csv_format = {"grades.csv", csv_begin, csv_add, NULL, NULL};

/* ---- grades.json ---- */

static json_t *json_score(MarkState state, double score)
{
    return has_score(state) ? json_real(score) : json_null();
}

static json_t *mark_to_json(const Mark *mark, const Assignment *assignment)
{
    json_t *problems = json_object_get(mark->result, "problems");
    return json_pack(
        "{ss ss so sf s{sf sf sf} ss? ss ss so ss? sb so}", "name", mark->item->exercise->name,
        "status", mark_state_name(mark->state), "score", json_score(mark->state, mark->score),
        "points", mark->item->points, "credit", "value", mark->credit[ASPECT_VALUE], "safety",
        mark->credit[ASPECT_SAFETY], "technique", mark->credit[ASPECT_TECHNIQUE], "file",
        mark->choice.file ? mark->choice.file->path : NULL, "summary", mark->summary, "feedback",
        mark->feedback, "problems", problems ? json_incref(problems) : json_array(), "nvcc",
        *mark->nvcc ? mark->nvcc : NULL, "stock_solution", mark->is_stock, "parts",
        part_marks(mark, assignment));
}

static void json_begin(Report *report)
{
    const Assignment *assignment = report->store->assignment;
    g_autoptr(json_t) head =
        json_pack("{si ss ss sf}", "format", GRADE_FORMAT, "title", assignment->title, "nvcc",
                  report->store->nvcc, "max_score", assignment_total(assignment));
    fputc('{', report->out);
    json_dumpf(head, report->out, JSON_EMBED | JSON_REAL_PRECISION(10));
    fputs(", \"students\": [", report->out);
}

static void json_add(Report *report, const Grade *grade)
{
    const Assignment *assignment = report->store->assignment;
    const Student *group = grade->student->group;
    g_autofree char *feedback = feedback_text(grade, assignment);
    json_t *notes = json_array(), *marks = json_array(), *written = json_array();
    for (size_t i = 0; i < assignment->written_count; i++)
        json_array_append_new(written,
                              json_pack("{ss so sf}", "name", assignment->written[i].name, "score",
                                        json_score(written_state(grade, i), grade->written[i]),
                                        "points", assignment->written[i].points));
    for (guint i = 0; i < grade->notes->len; i++)
        json_array_append_new(notes, json_string(grade->notes->pdata[i]));
    for (size_t i = 0; i < grade->count; i++)
        json_array_append_new(marks, mark_to_json(&grade->marks[i], report->store->assignment));
    g_autoptr(json_t) student =
        json_pack("{ss ss ss so sf so so so ss? ss}", "student", grade->student->name, "id",
                  grade->student->id, "status", grade_status(grade), "score",
                  json_score(grade->worst, grade->score), "late_days", grade->late_days, "notes",
                  notes, "exercises", marks, "written", written, "group",
                  group ? group->name : NULL, "feedback", feedback);
    fputs(report->students ? ",\n" : "\n", report->out);
    json_dumpf(student, report->out, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
}

static void json_end(Report *report)
{
    fputs("\n]}\n", report->out);
}

const Format json_format = {"grades.json", json_begin, json_add, json_end, NULL};

/* ---- junit.xml: a suite for each student, and a case for each exercise ---- */

static void junit_begin(Report *report)
{
    print_markup(report->out,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\">\n",
                 report->store->assignment->title);
}

static void junit_add(Report *report, const Grade *grade)
{
    unsigned failures = 0, errors = 0;
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        failures += mark->state != MARK_PASSED && has_score(mark->state);
        errors += !has_score(mark->state);
    }
    print_markup(report->out,
                 " <testsuite name=\"%s\" tests=\"%zu\" failures=\"%u\" errors=\"%u\">\n",
                 grade->student->name, grade->count, failures, errors);
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        const char *element = has_score(mark->state) ? "failure" : "error";
        print_markup(report->out, "  <testcase classname=\"%s\" name=\"%s\">", grade->student->name,
                     mark->item->exercise->name);
        if (mark->state != MARK_PASSED)
            print_markup(report->out, "<%s type=\"%s\" message=\"%s\">%s</%s>", element,
                         *mark->reason ? mark->reason : mark_state_name(mark->state), mark->summary,
                         mark->feedback, element);
        fputs("</testcase>\n", report->out);
    }
    fputs(" </testsuite>\n", report->out);
}

static void junit_end(Report *report)
{
    fputs("</testsuites>\n", report->out);
}

const Format junit_format = {"junit.xml", junit_begin, junit_add, junit_end, NULL};

/* ---- feedback/STUDENT.txt ---- */

char *feedback_total(const Grade *grade, const Assignment *assignment)
{
    if (grade->student->is_group)
        return g_strdup("Each member's score is in the gradebook");
    if (grade->is_excused)
        return g_strdup("Score: excused");
    if (!has_score(grade->worst))
        return g_strdup("Score: none yet; some of this could not be graded automatically");
    GString *total = g_string_new(NULL);
    g_string_printf(total, "Score: " POINTS " of " POINTS, grade->score,
                    assignment_total(assignment));
    if (grade->late_cost > 0)
        g_string_append_printf(total, ", after " POINTS " off for being late", grade->late_cost);
    return g_string_free(total, false);
}

char *feedback_details(const Mark *mark)
{
    if (mark->state != MARK_FAILED)
        return g_strdup("");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "    %s earned value %.0f%%, safety %.0f%%, technique %.0f%%\n",
                    mark->choice.file->path, 100 * mark->credit[ASPECT_VALUE],
                    100 * mark->credit[ASPECT_SAFETY], 100 * mark->credit[ASPECT_TECHNIQUE]);
    g_auto(GStrv) lines = g_strsplit(mark->feedback, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(text, "    %s\n", *line);
    return g_string_free(text, false);
}

char *feedback_text(const Grade *grade, const Assignment *assignment)
{
    GString *text = g_string_new(NULL);
    g_autofree char *total = feedback_total(grade, assignment);
    g_string_printf(text, "%s: %s\n%s\n", assignment->title, grade->student->name, total);
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        g_autofree char *line = mark_line(mark), *details = feedback_details(mark);
        g_autofree char *parts = part_lines(mark, assignment);
        g_string_append_printf(text, "\n%s\n%s%s", line, parts, details);
    }
    for (guint i = 0; i < grade->remarks->len; i++)
        g_string_append_printf(text, "%s%s\n", i ? "" : "\n" REMARKS_HEADING "\n",
                               (char *)grade->remarks->pdata[i]);
    return g_string_free(text, false);
}
