#include "judge/program_run.h"

#include "base/text.h"
#include "judge/cache.h"
#include "judge/places.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define BINARY ".program"

enum {
    LARGEST_FILE = 32 << 20,
    LARGEST_FOLDER = 256 << 20,
    CANNOT_START = 125,
    SIGNAL_STATUS = 128
};

/* ---- The command ---- */

bool program_case_parse(ProgramCase *parsed, const char *command, GError **error)
{
    g_autofree char *line =
        g_strdelimit(g_strconcat("program ", files_skip_bom(command), NULL), "\r", ' ');
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, error))
        return false;
    g_autoptr(GPtrArray) arguments = words_new(NULL, NULL);
    for (char **word = words + 1; *word; word++) {
        if (**word == '>' || g_str_equal(*word, "|") || g_str_has_prefix(*word, "2>"))
            return setup_error(error,
                               "a case has arguments and `< FILE`, but no '%s': what the "
                               "program prints is judged as it is",
                               *word);
        if (**word != '<') {
            words_append(arguments, WORDS(*word));
            continue;
        }
        g_free(parsed->input);
        if (!(parsed->input = g_strdup((*word)[1] ? *word + 1 : *++word)))
            return setup_error(error, "a file must follow the <");
    }
    parsed->arguments = g_strdupv((char **)words_argv(arguments));
    return true;
}

void program_case_clear(ProgramCase *parsed)
{
    g_free(parsed->folder);
    g_strfreev(parsed->arguments);
    g_free(parsed->input);
}

/* ---- The folder ---- */

/* A sandbox may run the program as another user, who is given the folder alone. */
static bool provide(const char *from, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!files_copy(from, path, error))
        return false;
    chmod(path, 0777);
    for (char *slash; (slash = strrchr(path, '/')) > path + strlen(folder); chmod(path, 0777))
        *slash = '\0';
    return true;
}

static bool furnish(ProgramRun *run, const Judging *judging, const ProgramCase *what,
                    GError **error)
{
    if (!(run->scratch = cache_scratch(&judging->options->context, error)))
        return false;
    run->folder = g_build_filename(run->scratch, "work", NULL);
    g_autoptr(GPtrArray) names = files_list_tree(what->folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *from = g_build_filename(what->folder, name, NULL);
        if (!g_str_equal(name, CASE_COMMAND) && !g_str_has_prefix(name, CASE_EXPECTED "/") &&
            !provide(from, run->folder, name, error))
            return false;
    }
    return provide(judging->built->binary, run->folder, BINARY, error);
}

static off_t weight;

static int weigh(G_GNUC_UNUSED const char *path, const struct stat *status, G_GNUC_UNUSED int type,
                 G_GNUC_UNUSED struct FTW *walk)
{
    enum { EMPTY_FILE = 64 << 10 };
    return (weight += status->st_size + EMPTY_FILE) > LARGEST_FOLDER;
}

static bool must_stop(void *data)
{
    enum { WEIGHING_INTERVAL = G_USEC_PER_SEC / 20 };
    ProgramRun *run = data;
    if (run->most_calls && run->session && device_log(run->session->device)->len > run->most_calls)
        return true;
    if (g_get_monotonic_time() >= run->next_weighing) {
        weight = 0;
        run->has_flooded |= nftw(run->folder, weigh, 16, FTW_PHYS) > 0;
        run->next_weighing = g_get_monotonic_time() + WEIGHING_INTERVAL;
    }
    return run->has_flooded;
}

/* ---- Running ---- */

static void redirect(void *data)
{
    const char *const *paths = data;
    setpgid(0, 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE});
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        int flags = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT;
        int fd = open(paths[stream], flags | O_CLOEXEC, 0600);
        if (fd < 0 || dup2(fd, stream) < 0)
            _exit(CANNOT_START);
    }
}

static bool start(ProgramRun *run, const ProgramCase *what, GError **error)
{
    const Context *context = &run->session->judging->options->context;
    g_autofree char *input =
        what->input ? g_build_filename(run->folder, what->input, NULL) : g_strdup("/dev/null");
    if (!g_file_test(input, G_FILE_TEST_EXISTS))
        return setup_error(error, "%s has no %s", what->folder, what->input);
    g_autofree char *output = g_build_filename(run->scratch, OUTPUT_STDOUT, NULL);
    g_autofree char *errors = g_build_filename(run->scratch, "stderr", NULL);
    g_autofree char *libraries = g_strconcat("LD_LIBRARY_PATH=", places()->standin_dir, NULL);

    g_autoptr(GPtrArray) words = words_new("./" BINARY, NULL);
    words_append(words, (const char *const *)what->arguments);
    g_auto(GStrv) command =
        context_wrap(context, PHASE_RUN_PROGRAM, run->folder, words_argv(words));
    DeviceChild child = {.argv = (const char *const *)command,
                         .envp = WORDS(libraries, "WARPSCHOOL_START_TIME=1700000000"),
                         .directory = run->folder,
                         .setup = redirect,
                         .setup_data = (void *)WORDS(input, output, errors)};
    return device_spawn(run->session->device, &child, error);
}

static GStrv idle_ptx(const Built *built)
{
    GStrv texts = built_ptx(built, NULL);
    for (char **text = texts; *text; text++) {
        g_autofree char *working = *text;
        *text = text_replace(working, "^((?:\\.\\w+ )*\\.entry\\s[^{;]*+\\{)", "\\1 ret;");
    }
    return texts;
}

ProgramRun *program_run(Trial *trial, const ProgramCase *what, SessionKind kind, guint idle_after)
{
    Judging *judging = trial->judging;
    g_autoptr(ProgramRun) run = g_new0(ProgramRun, 1);
    g_autoptr(GError) error = NULL;
    run->most_calls = idle_after;
    kind.idles_libraries = idle_after > 0;
    kind.must_stop = must_stop;
    kind.stop_data = run;
    if (furnish(run, judging, what, &error))
        run->session = session_new(judging, trial, kind,
                                   idle_after ? idle_ptx(judging->built)
                                              : built_ptx(judging->built, kind.variant));
    if (!run->session || !start(run, what, &error)) {
        judging_stop(judging, error);
        return NULL;
    }
    Device *device = run->session->device;
    for (GBytes *message; (message = device_serve(device)); g_bytes_unref(message))
        device_answer(device, NULL, 0);
    run->session->end_call = device_log(device)->len;

    DeviceEnd end = device_end(device);
    run->has_flooded |=
        end.status == (end.how == DEVICE_SIGNALLED ? SIGXFSZ : SIGNAL_STATUS + SIGXFSZ);
    return g_steal_pointer(&run);
}

void program_run_free(ProgramRun *run)
{
    session_close(run->session);
    if (run->scratch)
        files_remove_tree(run->scratch);
    g_free(run->scratch);
    g_free(run->folder);
    g_free(run);
}

/* ---- What it left ---- */

int program_run_status(const ProgramRun *run)
{
    DeviceEnd end = device_end(run->session->device);
    /* A sandbox passes a signal on as a shell does. */
    bool is_signal = end.status > SIGNAL_STATUS && end.status < SIGNAL_STATUS + SIGRTMIN;
    return end.how == DEVICE_EXITED && !is_signal && !run->has_flooded ? end.status : -1;
}

GBytes *program_run_output(const ProgramRun *run, const char *name)
{
    g_autofree char *path =
        g_build_filename(g_str_equal(name, OUTPUT_STDOUT) ? run->scratch : run->folder, name, NULL);
    struct stat status;
    char *bytes;
    size_t size;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    return g_bytes_new_take(bytes, size);
}

char *program_run_printed(const ProgramRun *run)
{
    g_autofree char *errors = files_read_in(run->scratch, "stderr");
    g_autofree char *output = files_read_in(run->scratch, OUTPUT_STDOUT);
    return g_strconcat(errors ? errors : "", output, NULL);
}
