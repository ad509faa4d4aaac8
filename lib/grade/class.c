#include "grade/class.h"

#include "grade/slurm.h"

static GPtrArray *queue_class(const Store *store, const Roster *roster, const WorkOptions *work,
                              GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned answers = 0;
    for (guint i = 0; i < roster->students->len; i++) {
        if (work_cancelled(work, error))
            return NULL;
        g_autoptr(Grade) grade = grade_student(store, roster->students->pdata[i]);
        for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
            answers += mark->key != NULL;
            if (mark->state == MARK_ERROR && g_hash_table_add(wanted, g_strdup(mark->key)) &&
                !store_enqueue(store, mark->key, mark->choice.file->source, error))
                return NULL;
        }
    }
    GPtrArray *keys = store_settle_queue(store, wanted);
    if (!work->is_quiet)
        fprintf(stderr, "students: %u, answers: %u, to judge: %u\n", roster->students->len, answers,
                keys->len);
    return keys;
}

/* A download that is still an archive is unpacked into the folder `unpacked`. */
static Roster *read_roster(const ClassOptions *options, const char *submissions, const char *out,
                           const char *unpacked, GError **error)
{
    if (options->is_one_student)
        return roster_of_one(submissions, error);
    if (!g_file_test(submissions, G_FILE_TEST_IS_REGULAR))
        return roster_read(submissions, out, error);
    if (!files_make_folder(unpacked, error) || !download_unpack(submissions, unpacked, error))
        return NULL;
    g_autofree char *folder = roster_unwrap(unpacked);
    return roster_read(folder, NULL, error);
}

static bool grade_roster(const ClassOptions *options, const Store *store, const Roster *roster,
                         Totals *totals, GError **error)
{
    g_autoptr(GPtrArray) keys = queue_class(store, roster, &options->work, error);
    if (!keys)
        return false;
    bool is_judged =
        keys->len == 0 || (options->uses_slurm ? slurm_judge(store, keys, &options->work, error)
                                               : workers_judge(store, keys, options->submissions,
                                                               &options->work, error));
    return is_judged && publish(store, roster, options->sheet, options->visit, totals, error);
}

bool class_grade(const ClassOptions *options, Totals *totals, GError **error)
{
    g_autofree char *submissions = g_canonicalize_filename(options->submissions, NULL);
    g_autofree char *out = g_canonicalize_filename(options->out, NULL);
    if (!g_file_test(submissions, G_FILE_TEST_EXISTS))
        return setup_error(error, "%s does not exist", options->submissions);
    if (!publish_is_safe(out, submissions, error))
        return false;
    g_autoptr(Store) store = store_open(out, options->assignment, options->seed, error);
    if (!store)
        return false;

    g_autofree char *unpacked = g_build_filename(store->state, "download", NULL);
    files_remove_tree(unpacked);
    g_autoptr(Roster) roster = read_roster(options, submissions, out, unpacked, error);
    bool succeeded = roster && grade_roster(options, store, roster, totals, error);
    files_remove_tree(unpacked);
    return succeeded;
}
