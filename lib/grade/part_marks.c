#include "grade/part_marks.h"

#include "grade/formats.h"
#include "grade/result.h"
#include "grade/text.h"
#include "judge/terms.h"

#include <math.h>
#include <string.h>

static const json_t *stored_part(const Mark *mark, const Part *part)
{
    const json_t *parts = json_object_get(mark->result, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++)
        if (g_str_equal(json_text(json_array_get(parts, i), "name"), part->name))
            return json_array_get(parts, i);
    return NULL;
}

static bool has_passed(const json_t *stored)
{
    return json_integer_value(json_object_get(stored, "state")) == VERDICT_PASSED;
}

static double cost_of(const json_t *stored)
{
    return json_number_value(json_object_get(stored, "cost"));
}

/* A leaderboard is for answers that are right wherever those who read it can see. */
static bool is_ranked(const Mark *mark, const Part *ranked)
{
    const GPtrArray *parts = mark->item->exercise->parts;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        const json_t *stored = stored_part(mark, part);
        bool is_right = stored && (part->speed->len ? cost_of(stored) >= 0 : has_passed(stored));
        if (!is_right && (part == ranked || !part_is_hidden(part)))
            return false;
    }
    return ranked->speed->len > 0;
}

json_t *part_marks(const Mark *mark, const Assignment *assignment)
{
    const GPtrArray *parts = mark->item->exercise->parts;
    json_t *marks = json_array();
    for (guint i = 0; i < parts->len && has_score(mark->state); i++) {
        const Part *part = parts->pdata[i];
        const json_t *stored = stored_part(mark, part);
        double points = part->share * mark->item->points, credit[ASPECTS];
        if (stored)
            json_array_append_new(
                marks,
                json_pack("{ss ss sf sf ss so ss}", "name", part->name, "status",
                          has_passed(stored) ? "passed" : "failed", "score",
                          points * result_share(stored, assignment, credit), "points", points,
                          "visibility", part->visibility, "cost",
                          is_ranked(mark, part) ? json_real(round(cost_of(stored) * 1e4) / 1e4)
                                                : json_null(),
                          "feedback", json_text(stored, "feedback")));
    }
    return marks;
}

static double rounded(const json_t *part, const char *key)
{
    return round_points(json_number_value(json_object_get(part, key)));
}

char *part_lines(const Mark *mark, const Assignment *assignment)
{
    g_autoptr(json_t) parts = part_marks(mark, assignment);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        g_string_append_printf(text, "    part %s: " POINTS " of " POINTS "\n",
                               json_text(part, "name"), rounded(part, "score"),
                               rounded(part, "points"));
    }
    return g_string_free(text, false);
}

/* ---- parts.csv ---- */

static bool has_part(const Assignment *assignment, bool for_speed)
{
    for (size_t i = 0; i < assignment->count; i++) {
        const GPtrArray *parts = assignment->items[i].exercise->parts;
        for (guint j = 0; j < parts->len; j++) {
            const Part *part = parts->pdata[j];
            if (for_speed ? part->speed->len > 0 : *part->name != '\0')
                return true;
        }
    }
    return false;
}

static bool has_parts(const Assignment *assignment)
{
    return has_part(assignment, false);
}

static void parts_begin(Report *report)
{
    fputs("student,id,exercise,part,score,points\n", report->out);
}

static void print_names(FILE *out, const char *student, const char *id)
{
    print_cell(out, student);
    fputc(',', out);
    print_cell(out, id);
}

static void parts_add(Report *report, const Grade *grade)
{
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        g_autoptr(json_t) parts = part_marks(mark, report->store->assignment);
        for (size_t i = 0; i < json_array_size(parts); i++) {
            const json_t *part = json_array_get(parts, i);
            print_names(report->out, grade->student->name, grade->student->id);
            fprintf(report->out, ",%s,%s," POINTS "," POINTS "\n", mark->item->exercise->name,
                    json_text(part, "name"), rounded(part, "score"), rounded(part, "points"));
        }
    }
}

const Format parts_format = {"parts.csv", parts_begin, parts_add, NULL, has_parts};

/* ---- leaderboard.csv ---- */

typedef struct {
    const char *board, *student, *id; /* interned; the first is "exercise,part" */
    double cost;
} Placing;

static bool marks_speed(const Assignment *assignment)
{
    return has_part(assignment, true);
}

static void leaderboard_begin(Report *report)
{
    report->state = g_array_new(false, false, sizeof(Placing));
}

static void leaderboard_add(Report *report, const Grade *grade)
{
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        g_autoptr(json_t) parts = part_marks(mark, report->store->assignment);
        for (size_t i = 0; i < json_array_size(parts); i++) {
            const json_t *part = json_array_get(parts, i), *cost = json_object_get(part, "cost");
            g_autofree char *board =
                g_strjoin(",", mark->item->exercise->name, json_text(part, "name"), NULL);
            Placing entry = {g_intern_string(board), g_intern_string(grade->student->name),
                             g_intern_string(grade->student->id), json_number_value(cost)};
            if (json_is_number(cost))
                g_array_append_val(report->state, entry);
        }
    }
}

static int compare_entries(const void *left, const void *right)
{
    const Placing *a = left, *b = right;
    if (a->board != b->board)
        return strcmp(a->board, b->board);
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : strcmp(a->student, b->student);
}

/* Equal costs share a rank. */
static void leaderboard_end(Report *report)
{
    g_autoptr(GArray) entries = report->state;
    g_array_sort(entries, compare_entries);
    fputs("exercise,part,rank,student,id,cost\n", report->out);
    for (guint i = 0, first = 0, rank = 0; i < entries->len; i++) {
        const Placing *entry = &g_array_index(entries, Placing, i);
        first = i > 0 && entry->board == entry[-1].board ? first : i;
        rank = i > first && entry->cost == entry[-1].cost ? rank : i - first + 1;
        fprintf(report->out, "%s,%u,", entry->board, rank);
        print_names(report->out, entry->student, entry->id);
        fprintf(report->out, "," POINTS "\n", entry->cost);
    }
}

const Format leaderboard_format = {"leaderboard.csv", leaderboard_begin, leaderboard_add,
                                   leaderboard_end, marks_speed};
