#include "grade/slurm.h"

#include <errno.h>
#include <string.h>

enum {
    ROUNDS = 3,
    FEWEST_TASKS = 4,
    MOST_TASKS = 1000, /* Slurm's default MaxArraySize allows no more */
    KEYS_PER_CORE = 25,
    POLL_MICROSECONDS = 500000,
};

static GPtrArray *unfinished(const Store *store, const GPtrArray *keys)
{
    GPtrArray *left = words_new(NULL, NULL);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *path = store_queue_path(store, keys->pdata[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            words_append(left, WORDS(keys->pdata[i]));
    }
    return left;
}

/* Keys are sorted by exercise, so a run of them makes a task prove few solutions. */
static bool write_lists(const char *folder, const GPtrArray *keys, guint tasks, GError **error)
{
    for (guint64 task = 0; task < tasks; task++) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (guint64 i = task * keys->len / tasks; i < (task + 1) * keys->len / tasks; i++)
            g_string_append_printf(list, "%s\n", (char *)keys->pdata[i]);
        g_autofree char *path = g_strdup_printf("%s/%lu.keys", folder, task);
        if (!files_write(path, list->str, -1, error))
            return false;
    }
    return true;
}

static GPtrArray *sbatch_command(const Store *store, const char *folder, guint tasks,
                                 const WorkOptions *options)
{
    const Assignment *assignment = store->assignment;
    g_autoptr(GString) exercises = g_string_new(NULL);
    for (size_t i = 0; i < assignment->count; i++)
        g_string_append_printf(exercises, "%s%s", i ? "," : "",
                               assignment->items[i].exercise->name);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *array = g_strdup_printf("0-%u", tasks - 1);
    g_autofree char *cores = g_strdup_printf("%u", MAX(options->jobs, 1));

    GPtrArray *command = words_new("sbatch", "--wait", "--quiet", "--job-name=warpschool", NULL);
    /* Slurm would otherwise give each task the limits under which sbatch itself runs. */
    words_append(command, WORDS("--propagate=NONE"));
    words_append(command, WORDS("--array", array, "--cpus-per-task", cores, "--chdir", folder));
    words_append(command,
                 assignment->uses_gpu && !g_getenv("SBATCH_GRES") ? WORDS("--gres=gpu:1") : NULL);
    words_append(command, WORDS("--output=%a.log", "task.sh", program, "grade", "--out",
                                store->folder, "--exercises", exercises->str, "--jobs", cores));
    words_append(command, assignment->path ? WORDS("--course", assignment->path) : NULL);
    words_append(command, options->isolation == ISOLATION_USER ? WORDS("--isolation=user") : NULL);
    return command;
}

typedef struct {
    const Store *store;
    const WorkOptions *options;
    const GPtrArray *keys; /* of every round */
    guint done;
    gint64 next_look;
} Watch;

static void look_at_queue(Watch *watch)
{
    g_autoptr(GPtrArray) left = unfinished(watch->store, watch->keys);
    guint done = watch->keys->len - left->len;
    if (done != watch->done && !watch->options->is_quiet)
        show_progress(watch->done, done, watch->keys->len);
    watch->done = done;
}

static bool while_waiting(void *data)
{
    Watch *watch = data;
    if (g_get_monotonic_time() > watch->next_look) {
        look_at_queue(watch);
        watch->next_look = g_get_monotonic_time() + POLL_MICROSECONDS;
    }
    return work_cancelled(watch->options, NULL);
}

static bool run_array(Watch *watch, const char *folder, const GPtrArray *keys, GError **error)
{
    guint per_task = KEYS_PER_CORE * MAX(watch->options->jobs, 1);
    guint tasks = MIN(keys->len, CLAMP(keys->len / per_task, FEWEST_TASKS, MOST_TASKS));
    g_autofree char *script = g_build_filename(folder, "task.sh", NULL);
    if (!write_lists(folder, keys, tasks, error) ||
        !files_write(script, "#!/bin/sh\nexec \"$@\" --task \"$SLURM_ARRAY_TASK_ID.keys\"\n", -1,
                     error))
        return false;

    g_autoptr(GPtrArray) command = sbatch_command(watch->store, folder, tasks, watch->options);
    Context context = {.cancelled = while_waiting, .data = watch, .is_patient = true};
    bool succeeded;
    g_autofree char *said = process_run(words_argv(command), folder, &context, &succeeded, error);
    look_at_queue(watch);
    /* A task that fails makes sbatch fail too, but silently. */
    return said && (succeeded || !strstr(said, "error") || setup_error(error, "%s", said));
}

bool slurm_judge(const Store *store, const GPtrArray *keys, const WorkOptions *options,
                 GError **error)
{
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return setup_error(error, "--slurm needs sbatch, which is not on the PATH");

    Watch watch = {.store = store, .options = options, .keys = keys};
    for (int round = 1; round <= ROUNDS; round++) {
        g_autoptr(GPtrArray) left = unfinished(store, keys);
        g_autofree char *folder = g_build_filename(store->state, "slurm-XXXXXX", NULL);
        if (!g_mkdtemp(folder))
            return setup_error(error, "cannot write in %s: %s", store->state, g_strerror(errno));
        if (!run_array(&watch, folder, left, error))
            return false;
        if (watch.done == keys->len) {
            files_remove_tree(folder);
            break;
        }
        fprintf(stderr, "warpschool: Slurm left %u unfinished%s; the tasks' logs are in %s\n",
                keys->len - watch.done, round < ROUNDS ? ", so trying again" : "", folder);
    }
    return true;
}

bool slurm_task(const Store *store, const char *list, const WorkOptions *options, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(list, &text, NULL, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GPtrArray) keys = words_new(NULL, NULL);
    words_append(keys, (const char *const *)lines);
    return workers_judge(store, keys, NULL, options, error);
}
