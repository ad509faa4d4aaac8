#include "learner.h"

#include "base/text.h"
#include "judge/gpu.h"
#include "links.h"
#include "screen.h"

#include <stdlib.h>
#include <sys/stat.h>

Learner *learner_open(bool needs_workspace)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = course_load(NULL, &error);
    if (course && !course->workspace && needs_workspace)
        setup_error(&error, "this folder is in no workspace; make one with `warpschool init DIR`");
    if (error) {
        command_fail(error);
        return NULL;
    }
    Learner *learner = g_new0(Learner, 1);
    learner->course = g_steal_pointer(&course);
    learner->options.context = command_context();
    return learner;
}

void learner_free(Learner *learner)
{
    course_free(learner->course);
    g_free(learner);
}

bool parse_backend(const char *name, Backend *backend)
{
    static const char *const names[] = {"auto", "sim", "gpu"};
    for (*backend = 0; *backend < G_N_ELEMENTS(names); ++*backend)
        if (!name || g_str_equal(name, names[*backend]))
            return true;
    command_error("the backend is auto, sim or gpu, not '%s'", name);
    return false;
}

/* ---- Where they stand ---- */

/* Nobody asked for this verdict, so it would otherwise change without a word. */
static void explain_lost_pass(const Verdict *verdict)
{
    const Problem *first = verdict->problems->pdata[0];
    const char *name = verdict->exercise->name;
    g_autofree char *words = g_strdup_printf(
        "%s no longer passes: " LOST_PASS ". They find this, which `warpschool check %s` explains: "
        "%s: %s",
        name, name, first->reason, first->message);
    g_autoptr(GString) text = g_string_new(NULL);
    text_wrap(text, "note: ", 6, words);
    fputs(text->str, stderr);
}

Standing learner_standing(const Learner *learner, const Exercise *exercise)
{
    Standing standing;
    if (progress_recall(learner->course, exercise, &standing))
        return standing;
    if (context_cancelled(&learner->options.context))
        return (Standing){.state = VERDICT_CANCELLED};
    show_activity("Judging %s...", exercise->name);
    g_autoptr(Verdict) verdict = progress_judge(learner->course, exercise, &learner->options);
    show_activity(NULL);
    if (g_strcmp0(verdict->note, LOST_PASS) == 0)
        explain_lost_pass(verdict);
    return verdict_standing(verdict);
}

static bool is_unfinished(const Learner *learner, const Exercise *exercise)
{
    VerdictState state = learner_standing(learner, exercise).state;
    if (state == VERDICT_NOT_STARTED && exercise->needs_real_gpu)
        return gpu_probe()->target == strtol(exercise->needs_arch, NULL, 10);
    return state != VERDICT_PASSED && state != VERDICT_SKIPPED;
}

const Exercise *learner_next(const Learner *learner, const Exercise *after)
{
    GPtrArray *all = learner->course->exercises;
    guint start = 0;
    if (g_ptr_array_find(all, after, &start))
        start++;
    for (guint i = 0; i < all->len; i++)
        if (is_unfinished(learner, all->pdata[(start + i) % all->len]))
            return all->pdata[(start + i) % all->len];
    return NULL;
}

const Exercise *learner_in_hand(const Learner *learner)
{
    const GPtrArray *all = learner->course->exercises;
    const Exercise *latest = NULL;
    double latest_time = 0;
    for (guint i = 0; i < all->len; i++) {
        const Exercise *exercise = all->pdata[i];
        Standing standing;
        struct stat status;
        bool is_started = !progress_recall(learner->course, exercise, &standing) ||
                          standing.state != VERDICT_NOT_STARTED;
        if (!is_started || stat(exercise->file, &status) != 0)
            continue;
        double time = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        if (time >= latest_time) {
            latest = exercise;
            latest_time = time;
        }
    }
    return latest && is_unfinished(learner, latest) ? latest : learner_next(learner, NULL);
}

const Exercise *learner_choose(const Learner *learner, const char *word)
{
    g_autoptr(GError) error = NULL;
    const Exercise *exercise = word ? course_find(learner->course, word, &error) : NULL;
    if (word) {
        if (error)
            command_fail(error);
        return exercise;
    }
    g_autofree char *here = g_get_current_dir();
    for (guint i = 0; i < learner->course->exercises->len; i++) {
        exercise = learner->course->exercises->pdata[i];
        g_autofree char *folder = g_path_get_dirname(exercise->file);
        if (g_str_equal(folder, here))
            return exercise;
    }
    if (!(exercise = learner_in_hand(learner)))
        command_error("every exercise is finished, so name the one that you mean");
    return exercise;
}

void score_add(Score *score, const Exercise *exercise, Standing standing)
{
    if (exercise->needs_arch)
        return;
    score->count++;
    score->passed += standing.state == VERDICT_PASSED;
    score->possible += exercise->points;
    score->points += exercise->points * standing.score;
}

Score learner_score(const Learner *learner)
{
    Score score = {0};
    for (guint i = 0; i < learner->course->exercises->len; i++) {
        const Exercise *exercise = learner->course->exercises->pdata[i];
        score_add(&score, exercise, learner_standing(learner, exercise));
    }
    return score;
}

/* ---- Showing it ---- */

void print_score(Score score)
{
    print_styled(stdout, BOLD, "Your score: %.4g of %.10g points", score.points, score.possible);
    printf(" (%u of %u exercises passed)\n", score.passed, score.count);
}

void print_exercise(const Exercise *exercise)
{
    g_autofree char *title = exercise_title(exercise), *file = files_short_path(exercise->file);
    print_styled(stdout, BOLD, "%s: %s\n", exercise->name, title);
    printf("%s", file);
    for (char **other = exercise->files + 1; *other; other++)
        printf(", %s", *other);
    putchar('\n');
}

void print_exercise_list(const Learner *learner)
{
    const char *chapter = NULL;
    bool has_speeds = false;
    for (guint i = 0; i < learner->course->exercises->len; i++) {
        const Exercise *exercise = learner->course->exercises->pdata[i];
        VerdictState state = learner_standing(learner, exercise).state;
        if (state == VERDICT_CANCELLED)
            return;
        if (g_strcmp0(chapter, exercise->chapter) != 0)
            print_styled(stdout, BOLD, "%s\n", chapter = exercise->chapter);
        g_autofree char *title = exercise_title(exercise);
        Style style = state == VERDICT_PASSED        ? GREEN
                      : state == VERDICT_NOT_STARTED ? DIM
                      : state == VERDICT_SKIPPED     ? YELLOW
                                                     : RED;
        print_styled(stdout, style, "  %-12s", verdict_state_name(state));
        enum { TITLE_WIDTH = 42, SPEED_WIDTH = 7 };
        double best = progress_best_speed(learner->course, exercise);
        long room = TITLE_WIDTH - (best > 0 ? SPEED_WIDTH : 0);
        long length = g_utf8_validate(title, -1, NULL) ? g_utf8_strlen(title, -1) : 0;
        if (length > room)
            *g_utf8_offset_to_pointer(title, room - 3) = '\0';
        printf("%-22s %s%s", exercise->name, title, length > room ? "..." : "");
        if (best > 0)
            printf("%*.2fx", (int)MAX(room - length, 0) + SPEED_WIDTH - 1, best);
        putchar('\n');
        has_speeds |= best > 0;
    }
    if (has_speeds)
        print_styled(stdout, DIM, "On the right: your best speed, where the reference is 1.00x.\n");
}

void print_lesson(const Exercise *exercise)
{
    g_autofree char *lesson = files_read_in(exercise->folder, "README.md");
    g_autofree char *folder = g_path_get_dirname(exercise->file);
    g_autofree char *text = lesson ? links_as_footnotes(lesson, folder) : NULL;
    print_markdown(text ? text : "This exercise has no lesson.");
}

void print_starting_problem(const Learner *learner, const Exercise *exercise, FILE *stream,
                            unsigned most)
{
    if (!g_str_has_prefix(exercise->name, "fix_"))
        return;
    JudgeOptions options = learner->options;
    options.judges_untouched = true;
    show_activity("Judging %s...", exercise->name);
    g_autoptr(Verdict) verdict = judge_file(exercise, exercise->file, &options);
    show_activity(NULL);
    if (verdict->state != VERDICT_FAILED)
        return;
    fflush(stdout);
    fputs("This program starts out broken:\n", stream);
    print_problems(stream, verdict, most);
}
