#include "grade/class.h"

#include "grade/draft.h"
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

/* A download that is still an archive is unpacked into the folder `unpacked`. Returns the folder.
 */
static char *open_download(const ClassOptions *options, const char *submissions,
                           const char *unpacked, GError **error)
{
    if (options->is_one_student || !g_file_test(submissions, G_FILE_TEST_IS_REGULAR))
        return g_strdup(submissions);
    return files_make_folder(unpacked, error) && download_unpack(submissions, unpacked, error)
               ? roster_unwrap(unpacked)
               : NULL;
}

static Cohort *read_cohort(const ClassOptions *options, const Store *store, const char *folder,
                           GError **error)
{
    Roster *roster = options->is_one_student ? roster_of_one(folder, error)
                                             : roster_read(folder, store->folder, error);
    return roster ? cohort_new(roster, options->class_list, options->sheet, store, error) : NULL;
}

static bool grade_folder(const ClassOptions *options, const Store *store, const char *folder,
                         Totals *totals, GError **error)
{
    g_autoptr(Cohort) cohort = read_cohort(options, store, folder, error);
    g_autoptr(GPtrArray) keys =
        cohort ? queue_class(store, cohort->roster, &options->work, error) : NULL;
    if (!keys)
        return false;
    if (keys->len == 0)
        return publish(store, cohort, options->visit, totals, error);

    bool is_judged = options->uses_slurm
                         ? slurm_judge(store, keys, &options->work, error)
                         : workers_judge(store, keys, options->submissions, &options->work, error);
    /* That took long enough for somebody to have typed a mark. */
    g_autoptr(Cohort) current = is_judged ? read_cohort(options, store, folder, error) : NULL;
    return current && publish(store, current, options->visit, totals, error);
}

bool class_grade(const ClassOptions *options, Totals *totals, GError **error)
{
    g_autofree char *submissions = g_canonicalize_filename(options->submissions, NULL);
    g_autofree char *out = g_canonicalize_filename(options->out, NULL);
    if (!g_file_test(submissions, G_FILE_TEST_EXISTS))
        return setup_error(error, "%s does not exist", options->submissions);
    if (!draft_is_safe(out, submissions, error))
        return false;
    g_autoptr(Store) store = store_open(out, options->assignment, options->seed, error);
    if (!store || !draft_finish_move(store, error))
        return false;

    g_autofree char *unpacked = g_build_filename(store->state, "download", NULL);
    files_remove_tree(unpacked);
    g_autofree char *folder = open_download(options, submissions, unpacked, error);
    bool succeeded = folder && grade_folder(options, store, folder, totals, error);
    files_remove_tree(unpacked);
    return succeeded;
}
