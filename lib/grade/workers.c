#include "grade/workers.h"

#include "base/process.h"
#include "grade/keeper.h"
#include "grade/result.h"
#include "judge/terms.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Shorter than this, independent answers often compile to the same PTX. */
    TRIVIAL_INSTRUCTIONS = 40,
};

typedef struct {
    const Store *store;
    const WorkOptions *options;
    const GPtrArray *keys;
    GPtrArray *items; /* those that the keys need, and that have a solution */
    Sandbox *sandbox;
    char *scratch;
} Work;

/* ---- In a worker ---- */

static void count_instructions(const JudgedRun *run, void *count)
{
    g_auto(GStrv) texts = built_ptx(run->built, NULL);
    *(unsigned *)count = 0;
    for (const char *at = texts[0] ? texts[0] : ""; (at = strstr(at, "\n\t")); at++)
        *(unsigned *)count += g_ascii_isalpha(at[2]) || at[2] == '@';
}

static Verdict *judge_confined(const Work *work, const Item *item, GBytes *answer,
                               Inspector inspector, GError **error)
{
    JudgeOptions options = {
        .backend = work->store->assignment->uses_gpu ? BACKEND_GPU : BACKEND_SIM,
        .seed = work->store->seed,
        .shown_as = item->exercise->files[0],
        .inspector = inspector,
    };
    return sandbox_enter(work->sandbox, &options.context, error)
               ? judge_answer(item->exercise, answer, &options)
               : NULL;
}

/* The solution shows that this machine can judge the exercise, and leaves its PTX's digest in a
 * file, to know copies by. */
static bool judge_solution(const Work *work, guint index, GError **error)
{
    const Item *item = work->items->pdata[index];
    unsigned instructions = 0;
    g_autoptr(GBytes) solution = answer_read(item->exercise, item->exercise->solution, error);
    if (!solution)
        return false;
    g_autoptr(Verdict) verdict =
        judge_confined(work, item, solution,
                       (Inspector){.began = count_instructions, .data = &instructions}, error);
    if (!verdict)
        return false;
    /* It may use a routine that we lack. Answers that do too go to review, and others are graded.
     */
    if (verdict->state == VERDICT_UNSUPPORTED && exercise_allows(item->exercise, "cublas"))
        return true;
    if (verdict->state != VERDICT_PASSED) {
        g_autofree char *why = feedback_of(verdict, true);
        return setup_error(error, "the solution of %s does not pass here:\n%s",
                           item->exercise->name, why);
    }
    g_autofree char *path = g_build_filename(work->scratch, item->exercise->name, NULL);
    return instructions < TRIVIAL_INSTRUCTIONS || !verdict->ptx_digest ||
           files_write(path, verdict->ptx_digest, -1, error);
}

static bool judge_key(const Work *work, guint index, GError **error)
{
    const char *key = work->keys->pdata[index];
    const Item *item = store_key_item(work->store, key);
    g_autofree char *path = store_queue_path(work->store, key);

    /* Tasks of a killed Slurm run may still be at work. The lock lasts until this process ends. */
    int claim = open(path, O_RDWR | O_CLOEXEC);
    if (claim >= 0)
        flock(claim, LOCK_EX);
    if (store_is_final(work->store, key))
        return true;

    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;
    g_autoptr(GBytes) source = g_mapped_file_get_bytes(file);
    g_autofree char *true_key = item ? store_key(work->store, item, source) : NULL;
    if (g_strcmp0(key, true_key) != 0) {
        unlink(path);
        return setup_error(error, "the course changed while %s was waiting", key);
    }

    g_autoptr(Verdict) verdict = judge_confined(work, item, source, (Inspector){0}, error);
    if (!verdict)
        return false;
    g_autofree char *stock = files_read_in(work->scratch, item->exercise->name);
    g_autoptr(json_t) result =
        result_of(verdict, work->store->nvcc, stock && g_strcmp0(stock, verdict->ptx_digest) == 0);
    return store_save(work->store, key, result, error);
}

typedef bool (*Job)(const Work *work, guint index, GError **error);

static G_NORETURN void be_worker(const Work *work, Job job, guint index)
{
    GError *error = NULL;
    bool succeeded = job(work, index, &error);
    if (error)
        fprintf(stderr, "warpschool: %s\n", g_strchomp(error->message));
    _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* ---- In the parent ---- */

void show_progress(unsigned before, unsigned done, unsigned total)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\rjudged %u of %u%s", done, total, done == total ? "\n" : "");
    else if (done * 10 / total != before * 10 / total)
        fprintf(stderr, "judged %u of %u\n", done, total);
}

bool work_cancelled(const WorkOptions *options, GError **error)
{
    if (!options->cancelled || !options->cancelled(NULL))
        return false;
    g_set_error_literal(error, BASE_ERROR, BASE_ERROR_CANCELLED, "cancelled");
    return true;
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

/* Runs the job for each index below count, and returns how many succeeded. */
static guint run_jobs(const Work *work, Job job, guint count, bool shows_progress)
{
    unsigned most = work->options->jobs ? work->options->jobs : usable_cores();
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    guint started = 0, ended = 0, succeeded = 0;
    fflush(NULL);
    while (ended < count && !work_cancelled(work->options, NULL)) {
        pid_t child = started < count && running->len < most ? keeper_fork() : -1;
        int status;
        if (child == 0)
            be_worker(work, job, started);
        if (child > 0) {
            g_ptr_array_add(running, GINT_TO_POINTER(child));
            started++;
        } else if (running->len == 0) {
            fprintf(stderr, "warpschool: cannot start a process: %s\n", g_strerror(errno));
            break;
        } else if (g_ptr_array_remove(running, GINT_TO_POINTER(wait(&status)))) {
            succeeded += status == 0;
            ended++;
            if (shows_progress)
                show_progress(ended - 1, ended, count);
        }
    }
    for (guint i = 0; i < running->len; i++) {
        kill(GPOINTER_TO_INT(running->pdata[i]), SIGTERM);
        waitpid(GPOINTER_TO_INT(running->pdata[i]), NULL, 0);
    }
    return succeeded;
}

static GPtrArray *list_secrets(const Store *store, const char *submissions)
{
    GPtrArray *secrets = words_new(store->folder, submissions, NULL);
    words_append(secrets, WORDS(store->assignment->path));
    for (guint i = 0; i < store->assignment->course->exercises->len; i++) {
        const Exercise *exercise = store->assignment->course->exercises->pdata[i];
        g_autofree char *references = g_build_filename(exercise->root, "reference", NULL);
        if (!words_have(secrets, references))
            g_ptr_array_add(secrets, g_steal_pointer(&references));
    }
    return secrets;
}

static bool has_hidden_cases(const Assignment *assignment, GError **error)
{
    for (const Item *item = assignment->items; item < assignment->items + assignment->count;
         item++) {
        for (guint i = 0; i < item->exercise->parts->len; i++) {
            const Part *part = item->exercise->parts->pdata[i];
            if (part_is_absent(part))
                return setup_error(error,
                                   "nothing was graded: the hidden cases of %s are not in %s",
                                   item->exercise->name, part->folder);
        }
    }
    return true;
}

static bool judge_all(Work *work, const char *submissions, GError **error)
{
    if (!has_hidden_cases(work->store->assignment, error))
        return false;
    g_autoptr(GPtrArray) secrets = list_secrets(work->store, submissions);
    g_autoptr(Sandbox) sandbox =
        sandbox_new(work->options->isolation, work->scratch, words_argv(secrets), error);
    if (!(work->sandbox = sandbox))
        return false;

    g_autoptr(GPtrArray) items = work->items = g_ptr_array_new();
    for (guint i = 0; i < work->keys->len; i++) {
        const Item *item = store_key_item(work->store, work->keys->pdata[i]);
        if (item && !g_ptr_array_find(items, item, NULL) &&
            g_file_test(item->exercise->solution, G_FILE_TEST_EXISTS))
            g_ptr_array_add(items, (void *)item);
    }
    bool is_sound = run_jobs(work, judge_solution, items->len, false) == items->len;
    if (is_sound)
        run_jobs(work, judge_key, work->keys->len, !work->options->is_quiet);
    if (work_cancelled(work->options, error))
        return false;
    return is_sound ||
           setup_error(error, "nothing was graded, since the reference solutions must pass first");
}

bool workers_judge(const Store *store, const GPtrArray *keys, const char *submissions,
                   const WorkOptions *options, GError **error)
{
    g_autofree char *made = g_dir_make_tmp("warpschool-grade-XXXXXX", error);
    if (!made)
        return false;
    g_autofree char *scratch = g_canonicalize_filename(made, NULL);
    Work work = {.store = store, .options = options, .keys = keys, .scratch = scratch};
    bool succeeded = judge_all(&work, submissions, error);
    files_remove_tree(scratch);
    return succeeded;
}
