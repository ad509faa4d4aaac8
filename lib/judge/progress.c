#include "judge/progress.h"

#include "judge/places.h"
#include "judge/speed.h"

enum { PROGRESS_FORMAT = 1 };

#define GROUP "progress"

static char *record_path(const Course *course, const Exercise *exercise, const char *kind)
{
    return g_strdup_printf("%s/" WORKSPACE_STATE "/%s/%s.ini", course->workspace, kind,
                           exercise->name);
}

/* Empty if it is missing, damaged or of another format: all of it can be made again. */
static GKeyFile *load_record(const Course *course, const Exercise *exercise, const char *kind)
{
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_autofree char *path = course->workspace ? record_path(course, exercise, kind) : NULL;
    bool is_good = path && g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL) &&
                   g_key_file_get_integer(record, GROUP, "format", NULL) == PROGRESS_FORMAT;
    return is_good ? g_steal_pointer(&record) : g_key_file_new();
}

static bool save_record(const Course *course, const Exercise *exercise, const char *kind,
                        GKeyFile *record, GError **error)
{
    if (!course->workspace)
        return true;
    g_key_file_set_integer(record, GROUP, "format", PROGRESS_FORMAT);
    g_autofree char *path = record_path(course, exercise, kind);
    g_autofree char *text = g_key_file_to_data(record, NULL, NULL);
    return files_write(path, text, -1, error);
}

/* All that a verdict depends on, besides the learner's own file. */
static char *digest_surroundings(const Exercise *exercise)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *own = judge_exercise_digest(exercise);
    checksum_text(sum, own);
    checksum_text(sum, places()->cuda_version);
    return g_strdup(g_checksum_get_string(sum));
}

static bool holds(GKeyFile *record, const char *key, const char *value)
{
    g_autofree char *held = g_key_file_get_string(record, GROUP, key, NULL);
    return g_strcmp0(held, value) == 0;
}

bool progress_recall(const Course *course, const Exercise *exercise, Standing *standing)
{
    *standing = (Standing){.state = VERDICT_NOT_STARTED};
    g_autoptr(GBytes) source = answer_read(exercise, exercise->file, NULL);
    if (!source)
        return !g_file_test(exercise->file, G_FILE_TEST_EXISTS);
    if (exercise_is_untouched(exercise, source))
        return true;

    g_autoptr(GKeyFile) record = load_record(course, exercise, "verdicts");
    g_autofree char *content = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, source);
    g_autofree char *surroundings = digest_surroundings(exercise);
    if (!holds(record, "source", content) || !holds(record, "surroundings", surroundings))
        return false;
    standing->score = g_key_file_get_double(record, GROUP, "score", NULL);
    g_autofree char *topic = g_key_file_get_string(record, GROUP, "topic", NULL);
    standing->topic = g_intern_string(topic);
    for (standing->state = 0; standing->state < VERDICT_ERROR; standing->state++)
        if (holds(record, "state", verdict_state_name(standing->state)))
            return true;
    return false;
}

Standing verdict_standing(const Verdict *verdict)
{
    const Problem *first = verdict->problems->len ? verdict->problems->pdata[0] : NULL;
    return (Standing){verdict->state, verdict_score(verdict), first ? first->topic : NULL};
}

static bool has_lost_pass(GKeyFile *earlier, const Verdict *verdict, const char *surroundings)
{
    bool passed_other_tests = holds(earlier, "state", verdict_state_name(VERDICT_PASSED)) &&
                              !holds(earlier, "surroundings", surroundings);
    return verdict->state == VERDICT_FAILED && holds(earlier, "source", verdict->source_digest) &&
           (passed_other_tests || holds(earlier, "lost_pass", "true"));
}

/* The reference is timed once for each state of the course. */
static void compare_speed(const Course *course, Verdict *verdict, const JudgeOptions *options,
                          const char *surroundings)
{
    g_autoptr(GKeyFile) record = load_record(course, verdict->exercise, "speeds");
    double best = g_key_file_get_double(record, GROUP, "best", NULL);
    double reference =
        holds(record, "surroundings", surroundings) && holds(record, "case", verdict->timed_sizes)
            ? g_key_file_get_double(record, GROUP, "reference", NULL)
            : reference_nanoseconds(verdict, options);
    if (!(reference > 0))
        return;
    verdict->speed = reference / verdict->modelled_ns;
    g_key_file_set_string(record, GROUP, "surroundings", surroundings);
    g_key_file_set_string(record, GROUP, "case", verdict->timed_sizes);
    g_key_file_set_double(record, GROUP, "reference", reference);
    g_key_file_set_double(record, GROUP, "best", MAX(best, verdict->speed));
    save_record(course, verdict->exercise, "speeds", record, NULL);
}

double progress_best_speed(const Course *course, const Exercise *exercise)
{
    g_autoptr(GKeyFile) record = load_record(course, exercise, "speeds");
    double best = g_key_file_get_double(record, GROUP, "best", NULL);
    return isfinite(best) && best > 0 ? best : 0;
}

Verdict *progress_judge(const Course *course, const Exercise *exercise, const JudgeOptions *options)
{
    g_autofree char *surroundings = digest_surroundings(exercise);
    Verdict *verdict = judge_file(exercise, exercise->file, options);
    if (verdict->state >= VERDICT_ERROR || !verdict->source_digest || options->only_case)
        return verdict;

    g_autoptr(GKeyFile) record = g_key_file_new(),
                        earlier = load_record(course, exercise, "verdicts");
    if (has_lost_pass(earlier, verdict, surroundings)) {
        g_free(verdict->note);
        verdict->note = g_strdup(LOST_PASS);
        g_key_file_set_boolean(record, GROUP, "lost_pass", true);
    }
    const char *topic = verdict_standing(verdict).topic;
    if (topic)
        g_key_file_set_string(record, GROUP, "topic", topic);
    g_key_file_set_string(record, GROUP, "source", verdict->source_digest);
    g_key_file_set_string(record, GROUP, "surroundings", surroundings);
    g_key_file_set_string(record, GROUP, "state", verdict_state_name(verdict->state));
    g_key_file_set_double(record, GROUP, "score", verdict_score(verdict));
    /* Without a record the file is only judged again. */
    save_record(course, exercise, "verdicts", record, NULL);
    if (verdict->state == VERDICT_PASSED)
        time_at_main_case(verdict, options);
    if (verdict->state == VERDICT_PASSED && verdict->modelled_ns > 0)
        compare_speed(course, verdict, options, surroundings);
    return verdict;
}

int progress_hints_shown(const Course *course, const Exercise *exercise, const char *topic)
{
    g_autoptr(GKeyFile) record = load_record(course, exercise, "hints");
    return MAX(0, g_key_file_get_integer(record, GROUP, topic ? topic : "shown", NULL));
}

bool progress_set_hints_shown(const Course *course, const Exercise *exercise, const char *topic,
                              int count, GError **error)
{
    g_autoptr(GKeyFile) record = load_record(course, exercise, "hints");
    g_key_file_set_integer(record, GROUP, topic ? topic : "shown", count);
    return save_record(course, exercise, "hints", record, error);
}
