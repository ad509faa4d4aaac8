#include "grade/marks.h"

#include "grade/overrides.h"
#include "grade/result.h"
#include "grade/text.h"

#include <math.h>
#include <string.h>

bool has_score(MarkState state)
{
    return state < MARK_REVIEW;
}

const char *mark_state_name(MarkState state)
{
    return WORDS("passed", "failed", "not started", "missing", "by hand", "review", "error",
                 "excused")[state];
}

const char *grade_status(const Grade *grade)
{
    return has_score(grade->worst) ? "graded" : mark_state_name(grade->worst);
}

double round_points(double points)
{
    return round(points * 100) / 100;
}

char *mark_line(const Mark *mark)
{
    const char *name = mark->item->exercise->name, *colon = *mark->summary ? ": " : "";
    if (!has_score(mark->state))
        return g_strdup_printf("%s: no score yet%s%s", name, colon, mark->summary);
    return g_strdup_printf("%s: " POINTS " of " POINTS ", %s%s%s", name, mark->score,
                           mark->item->points, mark_state_name(mark->state), colon, mark->summary);
}

static char *summarize(const Mark *mark, const json_t *problem)
{
    json_int_t line = json_integer_value(json_object_get(problem, "line"));
    g_autofree char *where = line ? g_strdup_printf("line %lld: ", line) : g_strdup("");
    return g_strstrip(
        problem ? g_strconcat(where, mark->reason, ": ", json_text(problem, "message"), NULL)
                : text_line(mark->feedback));
}

static void read_result(Mark *mark, const Assignment *assignment)
{
    const json_t *problem = json_array_get(json_object_get(mark->result, "problems"), 0);
    mark->feedback = json_text(mark->result, "feedback");
    mark->nvcc = json_text(mark->result, "nvcc");
    mark->reason = json_text(problem, "reason");
    mark->is_stock = json_is_true(json_object_get(mark->result, "stock"));

    json_int_t state = json_integer_value(json_object_get(mark->result, "state"));
    mark->state = state == VERDICT_PASSED   ? MARK_PASSED
                  : state == VERDICT_FAILED ? MARK_FAILED
                  : state == VERDICT_ERROR  ? MARK_ERROR
                                            : MARK_REVIEW;
    double credit[ASPECTS], share = result_share(mark->result, assignment, credit);
    char *doubt = mark->state == MARK_FAILED
                      ? choice_second_thoughts(&mark->choice, mark->item->exercise, mark->reason,
                                               json_text(problem, "message"), share > 0)
                      : NULL;
    mark->state = doubt ? MARK_REVIEW : mark->state;
    mark->summary = doubt                        ? doubt
                    : mark->state == MARK_PASSED ? g_strdup("")
                                                 : summarize(mark, problem);
    if (!has_score(mark->state))
        return;
    memcpy(mark->credit, credit, sizeof credit);
    mark->score = round_points(share * mark->item->points);
}

static Mark mark_exercise(const Store *store, const Item *item, const GPtrArray *found)
{
    Mark mark = {.item = item, .feedback = "", .nvcc = "", .reason = ""};
    mark.choice = choose_file(found, item->exercise, store->assignment->course);
    const Found *file = mark.choice.file;
    if (mark.choice.is_in_doubt) {
        mark.state = MARK_REVIEW;
        mark.summary = g_strdup(mark.choice.note);
    } else if (!file) {
        mark.state = MARK_MISSING;
        mark.summary = g_strdup_printf("there is no %s", item->exercise->files[0]);
    } else if (exercise_is_untouched(item->exercise, file->source)) {
        mark.state = MARK_NOT_STARTED;
        mark.summary = g_strdup("the stub is untouched");
    } else if (mark.key = store_key(store, item, file->source),
               mark.result = store_result(store, mark.key)) {
        read_result(&mark, store->assignment);
    } else {
        mark.state = MARK_ERROR;
        mark.summary = g_strdup("the grading process stopped before it had a verdict");
    }
    return mark;
}

void grade_note(Grade *grade, Urgency urgency, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(grade->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    g_array_append_val(grade->urgencies, urgency);
}

static void add_notes(Grade *grade, const Store *store, const Mark *mark)
{
    const char *name = mark->item->exercise->name;
    if (has_score(mark->state) && mark->choice.note)
        grade_note(grade, mark->choice.rival && mark->state == MARK_FAILED ? TO_CHECK : TO_KNOW,
                   "%s: %s", name, mark->choice.note);
    if (mark->state == MARK_FAILED && strstr(mark->summary, ": No such file"))
        grade_note(grade, TO_CHECK, "%s: includes a source from outside its folder", name);
    if (mark->is_stock)
        grade_note(grade, TO_CHECK, "%s: the same PTX as the stock solution", name);
    if (*mark->nvcc && !g_str_equal(mark->nvcc, store->nvcc))
        grade_note(grade, TO_KNOW, "%s: judged with nvcc %s, but this is nvcc %s", name, mark->nvcc,
                   store->nvcc);
}

Grade *grade_student(const Store *store, const Student *student)
{
    const Assignment *assignment = store->assignment;
    GPtrArray *found = uploads_search(student->uploads);
    Grade *grade = g_new0(Grade, 1);
    grade->student = student;
    grade->searches = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(grade->searches, found);
    grade->count = assignment->count;
    grade->marks = g_new(Mark, grade->count);
    grade->notes = words_new(NULL, NULL);
    grade->urgencies = g_array_new(false, false, sizeof(Urgency));
    grade->remarks = words_new(NULL, NULL);

    size_t missing = 0;
    for (size_t i = 0; i < grade->count; i++) {
        const Item *item = &assignment->items[i];
        GPtrArray *named = overrides_files(student, found, assignment, item, store->folder);
        if (named)
            g_ptr_array_add(grade->searches, named);
        grade->marks[i] = mark_exercise(store, item, named ? named : found);
        missing += grade->marks[i].state == MARK_MISSING;
        add_notes(grade, store, &grade->marks[i]);
    }
    if (missing == grade->count)
        grade_note(grade, TO_CHECK, "handed in none of the exercises' files");
    return grade;
}

void grade_free(Grade *grade)
{
    for (Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        json_decref(mark->result);
        g_free(mark->key);
        choice_clear(&mark->choice);
        g_free(mark->summary);
    }
    g_ptr_array_unref(grade->notes);
    g_array_unref(grade->urgencies);
    g_ptr_array_unref(grade->remarks);
    g_ptr_array_unref(grade->searches);
    g_free(grade->written);
    g_free(grade->marks);
    g_free(grade);
}
