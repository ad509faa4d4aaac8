#include "grade/total.h"

#include "grade/overrides.h"
#include "grade/text.h"

#include <math.h>

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

static char *describe(const Override *override, double after)
{
    g_autofree char *file =
        override->file ? g_strdup_printf("graded %s, ", override->file) : g_strdup("");
    if (override->is_excused)
        return g_strdup_printf("excused: %s", override->reason);
    if (!isnan(override->mark))
        return g_strdup_printf("%s" POINTS " by hand: %s", file, after, override->reason);
    if (!isnan(override->add))
        return g_strdup_printf("%s%+.10g by hand: %s", file, override->add, override->reason);
    return g_strconcat(file, override->reason, NULL);
}

/* Points are NAN while there are none. */
static double apply_overrides(Grade *grade, const char *part, double points, double most)
{
    const GPtrArray *overrides = grade->student->overrides;
    double ours = points;
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (!override_is_for(override, part))
            continue;
        if (override_is_remark(override)) {
            g_auto(GStrv) lines = g_strsplit(override->reason, "\n", -1);
            words_append(grade->remarks, (const char *const *)lines);
            continue;
        }
        if (!isnan(override->mark) || override->is_excused)
            grade->is_excused = override->is_excused;
        points = (isnan(override->mark) ? points : override->mark) +
                 (isnan(override->add) ? 0 : override->add);
        points = points < 0 ? 0 : round_points(points);
        g_autofree char *what = describe(override, points);
        g_ptr_array_add(grade->remarks, g_strdup_printf("%s: %s", part, what));
    }
    if (points != ours && !isnan(ours))
        grade_note(grade, TO_KNOW, "%s: " POINTS " by hand, where we would give " POINTS, part,
                   points, ours);
    if (points != ours && points > most)
        grade_note(grade, TO_CHECK, "%s: " POINTS " by hand is more than the " POINTS " there are",
                   part, points, most);
    return points;
}

static double add_up(Grade *grade, const Assignment *assignment)
{
    double sum = 0;
    for (Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        double ours = has_score(mark->state) ? mark->score : NAN;
        double points =
            apply_overrides(grade, mark->item->exercise->name, ours, mark->item->points);
        sum += points;
        if (isnan(points) || points == ours)
            continue;
        mark->score = points;
        if (mark->state != MARK_PASSED && mark->state != MARK_FAILED) {
            mark->state = MARK_BY_HAND;
            *mark->summary = '\0';
        }
    }
    grade->written = g_new(double, assignment->written_count);
    for (size_t i = 0; i < assignment->written_count; i++) {
        const Written *part = &assignment->written[i];
        grade->written[i] = apply_overrides(grade, part->name, NAN, part->points);
        sum += grade->written[i];
    }
    return sum;
}

static double days_late(const Student *student, const Assignment *assignment)
{
    if (!assignment->due || !student->time)
        return student->late_days;
    return student->time < 0
               ? NAN
               : ceil((double)MAX(student->time - assignment->due, 0) / SECONDS_PER_DAY);
}

static double apply_lateness(Grade *grade, const Assignment *assignment, double points)
{
    double days = days_late(grade->student, assignment);
    grade->late_days = apply_overrides(grade, PART_LATE_DAYS, days, INFINITY);
    grade->is_lateness_unknown = isnan(grade->late_days) && assignment->late_penalty > 0;
    if (isnan(grade->late_days))
        grade->late_days = 0;
    grade->late_cost = round_points(points * MIN(1, grade->late_days * assignment->late_penalty));
    return grade->is_lateness_unknown ? NAN : round_points(points - grade->late_cost);
}

static void explain_no_score(Grade *grade, const Assignment *assignment)
{
    grade->worst = MAX(grade->worst, MARK_REVIEW);
    if (grade->student->doubt)
        grade_note(grade, TO_DECIDE, "%s", grade->student->doubt);
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        g_autofree char *line = mark_line(mark);
        if (!has_score(mark->state))
            grade_note(grade, TO_DECIDE, "%s", line);
    }
    for (size_t i = 0; i < assignment->written_count; i++)
        if (isnan(grade->written[i]))
            grade_note(grade, TO_DECIDE, "%s: not marked yet", assignment->written[i].name);
    if (grade->is_lateness_unknown)
        grade_note(grade, TO_DECIDE, "cannot read how late it is; give the days under [late]");
}

static void add_instructors_notes(Grade *grade)
{
    if (grade->student->warning)
        grade_note(grade, TO_CHECK, "%s", grade->student->warning);
    for (guint i = 0; i < grade->student->overrides->len; i++) {
        const Override *override = grade->student->overrides->pdata[i];
        if (override_is_for(override, PART_NOTES))
            grade_note(grade, TO_KNOW, "%s", override->reason);
    }
}

Grade *grade_in_full(const Store *store, const Student *student)
{
    const Assignment *assignment = store->assignment;
    Grade *grade = grade_student(store, student);
    double ours = apply_lateness(grade, assignment, add_up(grade, assignment));
    ours = student->doubt ? NAN : ours;
    grade->score = apply_overrides(grade, PART_TOTAL, ours, assignment_total(assignment));
    if (grade->score != ours)
        grade->late_cost = 0;

    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++)
        grade->worst = MAX(grade->worst, mark->state);
    if (grade->is_excused)
        grade->worst = MARK_EXCUSED;
    else if (isnan(grade->score))
        explain_no_score(grade, assignment);
    else if (!has_score(grade->worst))
        grade->worst = MARK_BY_HAND;
    if (student->doubt && (grade->is_excused || has_score(grade->worst)))
        grade_note(grade, TO_CHECK, "%s", student->doubt);
    add_instructors_notes(grade);
    return grade;
}
