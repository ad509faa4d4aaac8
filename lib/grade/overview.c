/* overview.html: every student's scores, and what went wrong most often in each exercise. The
 * figures are known last but belong on top, so the style sheet puts them there. */
#include "grade/formats.h"
#include "grade/text.h"

enum { BANDS = 10, MISTAKES_SHOWN = 5 };

typedef struct {
    char *reason, *example;
    unsigned students;
} Mistake;

typedef struct {
    unsigned scored, passed;
    double sum;
    GArray *mistakes;
} Tally;

typedef struct {
    unsigned bands[BANDS], scored;
    double sum;
    Tally tallies[];
} Overview;

static const char style[] =
    ":root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }\n"
    "body { display: flex; flex-direction: column; margin: 1.5rem auto; max-width: 75rem;"
    " padding: 0 1rem }\n"
    "#students { order: 1; overflow-x: auto }\n"
    "table { border-collapse: collapse }\n"
    "th, td { border-bottom: 1px solid #8884; padding: .3rem .7rem; text-align: left;"
    " vertical-align: top }\n"
    "meter { width: 16rem } small { opacity: .75; overflow-wrap: anywhere }\n"
    ".passed { background: #2a52 } .failed { background: #e902 }\n"
    ".review, .error { background: #e334; font-weight: bold }\n";

static void overview_begin(Report *report)
{
    const Assignment *assignment = report->store->assignment;
    Overview *overview = report->state =
        g_malloc0(sizeof *overview + assignment->count * sizeof *overview->tallies);
    print_markup(report->out,
                 "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                 "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%s</title>\n",
                 assignment->title);
    fprintf(report->out, "<style>\n%s</style>\n", style);
    print_markup(report->out,
                 "<h1>%s</h1>\n<section id=\"students\">\n<h2>Students</h2>\n<table>\n"
                 "<tr><th>Student<th>Score",
                 assignment->title);
    for (size_t i = 0; i < assignment->count; i++) {
        overview->tallies[i].mistakes = g_array_new(false, false, sizeof(Mistake));
        print_markup(report->out, "<th>%s", assignment->items[i].exercise->name);
    }
    fputs("<th>Notes\n", report->out);
}

static void count_mark(Tally *tally, const Mark *mark)
{
    if (!has_score(mark->state))
        return;
    tally->scored++;
    tally->sum += mark->score;
    if (mark->state == MARK_PASSED) {
        tally->passed++;
        return;
    }
    const char *reason = *mark->reason ? mark->reason : mark_state_name(mark->state);
    for (guint i = 0; i < tally->mistakes->len; i++) {
        Mistake *mistake = &g_array_index(tally->mistakes, Mistake, i);
        if (g_str_equal(mistake->reason, reason)) {
            mistake->students++;
            return;
        }
    }
    Mistake first = {g_strdup(reason), g_strdup(mark->summary), 1};
    g_array_append_val(tally->mistakes, first);
}

static void print_score_cell(FILE *out, MarkState state, const char *tip, double score)
{
    print_markup(out, "<td class=\"%s\" title=\"%s\">", mark_state_name(state), tip);
    if (has_score(state))
        fprintf(out, POINTS, score);
    else
        fputs(mark_state_name(state), out);
}

static void overview_add(Report *report, const Grade *grade)
{
    const Assignment *assignment = report->store->assignment;
    Overview *overview = report->state;
    if (has_score(grade->worst)) {
        overview->bands[(int)MIN(BANDS * grade->score / assignment_total(assignment), BANDS - 1)]++;
        overview->scored++;
        overview->sum += grade->score;
    }

    g_autofree char *link = g_uri_escape_string(grade->student->name, NULL, false);
    g_autofree char *total = feedback_total(grade, assignment);
    print_markup(report->out, "<tr><th><a href=\"feedback/%s.txt\">%s</a>", link,
                 grade->student->name);
    print_score_cell(report->out, grade->worst, total, grade->score);
    for (size_t i = 0; i < grade->count; i++) {
        const Mark *mark = &grade->marks[i];
        print_score_cell(report->out, mark->state, mark->summary, mark->score);
        count_mark(&overview->tallies[i], mark);
    }
    fputs("<td>", report->out);
    for (guint i = 0; i < grade->notes->len; i++)
        print_markup(report->out, "<small>%s</small><br>", (char *)grade->notes->pdata[i]);
    fputc('\n', report->out);
}

static int commonest_first(const void *a, const void *b)
{
    return (int)((const Mistake *)b)->students - (int)((const Mistake *)a)->students;
}

static void finish_tally(FILE *out, const Item *item, Tally *tally)
{
    print_markup(out, "<tr><th>%s<td>%u of %u<td>%.1f of " POINTS "<td>", item->exercise->name,
                 tally->passed, tally->scored, tally->sum / MAX(tally->scored, 1), item->points);
    g_array_sort(tally->mistakes, commonest_first);
    for (guint i = 0; i < tally->mistakes->len; i++) {
        Mistake *mistake = &g_array_index(tally->mistakes, Mistake, i);
        if (i < MISTAKES_SHOWN)
            print_markup(out, "%u &times; <b>%s</b> <small>%s</small><br>", mistake->students,
                         mistake->reason, mistake->example);
        g_free(mistake->reason);
        g_free(mistake->example);
    }
    g_array_unref(tally->mistakes);
    fputc('\n', out);
}

static void overview_end(Report *report)
{
    const Assignment *assignment = report->store->assignment;
    g_autofree Overview *overview = report->state;
    FILE *out = report->out;
    fprintf(
        out,
        "</table>\n</section>\n<section>\n<p>%u of %u students have a score. Their mean is %.1f "
        "of " POINTS ".\n<table>\n<tr><th>Score<th>Students<th>\n",
        overview->scored, report->students, overview->sum / MAX(overview->scored, 1),
        assignment_total(assignment));
    for (int band = BANDS - 1; band >= 0; band--)
        fprintf(out, "<tr><td>from %d%%<td>%u<td><meter value=\"%u\" max=\"%u\"></meter>\n",
                band * 100 / BANDS, overview->bands[band], overview->bands[band],
                MAX(overview->scored, 1));
    fputs("</table>\n<h2>Exercises</h2>\n<table>\n"
          "<tr><th>Exercise<th>Passed<th>Mean<th>Commonest first mistakes, with an example\n",
          out);
    for (size_t i = 0; i < assignment->count; i++)
        finish_tally(out, &assignment->items[i], &overview->tallies[i]);
    fputs("</table>\n</section>\n</html>\n", out);
}

const Format overview_format = {"overview.html", overview_begin, overview_add, overview_end, NULL};
