/* Compiles and loads an exercise's suite, and runs each of its cases as a Check test.
 *
 * Check does not fork here: the learner's code is already in another process, and the verdict must
 * outlive each test. Its own time limit is off, since a verdict never depends on the clock. */
#include "judge/cache.h"
#include "judge/headers.h"
#include "judge/parts.h"
#include "judge/places.h"

#include <check.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct {
    Judging *judging;
    void (*body)(void);
    GPtrArray *cases; /* their texts */
    Trial *trial;
} running;

Trial *current_trial(void)
{
    return running.trial;
}

void trial_leave(Trial *trial)
{
    longjmp(trial->exit, 1);
}

void trial_abuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = trial_keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    judging_fault(running.judging, "%s: %s", running.judging->exercise->suite, message);
    trial_leave(running.trial);
}

void *trial_keep(void *allocation)
{
    g_ptr_array_add(running.trial->garbage, allocation);
    return allocation;
}

/* ---- Sizes and random numbers ---- */

/* What follows the name in a case's words, or NULL. */
static const char *find_word(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = words; (at = strstr(at, name)); at++)
        if ((at == words || at[-1] == ' ') && strchr("= ", at[length]))
            return at + length;
    return NULL;
}

bool case_has(const char *name)
{
    return find_word(running.trial->name, name) != NULL;
}

static CaseScale scale_of(const char *text)
{
    return strstr(text, SAMPLED("")) ? CASE_SAMPLED
           : strstr(text, LARGE("")) ? CASE_LARGE
                                     : CASE_SMALL;
}

bool case_is_sampled(void)
{
    return running.trial->scale == CASE_SAMPLED;
}

int case_size(const char *name)
{
    const char *rest = find_word(running.trial->name, name);
    if (!rest || *rest != '=')
        trial_abuse("the case \"%s\" has no size %s", running.trial->name, name);
    return (int)strtol(rest + 1, NULL, 10);
}

uint64_t random_bits(void)
{
    return ws_random_bits(&running.trial->random);
}

int random_int(int low, int high)
{
    return ws_random_int(&running.trial->random, low, high);
}

double random_real(double low, double high)
{
    return low + (high - low) * ((double)(random_bits() >> 11) * 0x1p-53);
}

/* Through a hash, so that data which a learner can see tells nothing of the seed. */
static WsRandom random_for(const Judging *judging, const char *text)
{
    g_autofree char *words = g_strdup_printf("%" G_GUINT64_FORMAT " %s %s", judging->options->seed,
                                             judging->exercise->name, text);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, words, -1);
    return ws_random_new(0, digest);
}

static gboolean draw_size(const GMatchInfo *match, GString *name, void *random)
{
    long numbers[3];
    for (int i = 0; i < 3; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i + 1);
        numbers[i] = digits && *digits ? strtol(digits, NULL, 10) : 1;
    }
    long step = MAX(numbers[2], 1), low = (numbers[0] + step - 1) / step, high = numbers[1] / step;
    g_string_append_printf(name, "%ld", step * ws_random_int(random, low, MAX(low, high)));
    return false;
}

static char *draw_sizes(const char *text, WsRandom *random)
{
    g_autoptr(GRegex) range = g_regex_new("(\\d+)\\.\\.(\\d+)(?:/(\\d+))?", 0, 0, NULL);
    return g_regex_replace_eval(range, text, -1, 0, 0, draw_size, random, NULL);
}

/* ---- Running ---- */

static void run_body(Trial *trial)
{
    if (setjmp(trial->exit))
        return;
    running.body();
    if (!trial->has_called)
        trial_abuse("the case \"%s\" makes no CALL", trial->name);
}

static bool has_work(const Trial *trial)
{
    for (guint i = 0; i < trial->buffers->len; i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        if (buffer_is_output(buffer) && buffer->compared && buffer->role != ROLE_RETURN)
            return true;
    }
    return trial->lines->len > 0 || trial->needs_kernels;
}

static void note_time(const Trial *trial, const char *text)
{
    Verdict *verdict = trial->judging->verdict;
    if (trial->scale == CASE_SMALL || !trial->counted || *trial->judging->part->name)
        return;
    const Model *model = device_model(trial->counted->device);
    double ns = trial->counted->kind.only_times ? session_elapsed_ns(trial->counted)
                                                : model_total_ns(model);
    if (ns <= verdict->modelled_ns)
        return;
    g_free(verdict->timed_case);
    g_free(verdict->timed_sizes);
    verdict->timed_case = g_strdup(text);
    verdict->timed_sizes = g_strndup(trial->name, strcspn(trial->name, "["));
    g_strchomp(verdict->timed_sizes);
    verdict->modelled_ns = ns;
}

static bool run_case(Judging *judging, const char *text)
{
    Trial trial = {.judging = judging, .random = random_for(judging, text), .may_send = 256};
    trial.name = draw_sizes(text, &trial.random);
    trial.scale = scale_of(text);
    trial.buffers = g_ptr_array_new_with_free_func(buffer_free);
    trial.lines = words_new(NULL, NULL);
    trial.garbage = words_new(NULL, NULL);
    running.trial = &trial;
    run_body(&trial);
    running.trial = NULL;

    judging->verdict->cases_right += trial.is_right;
    judging->empty_cases_right += trial.is_right && !has_work(&trial);
    note_time(&trial, text);
    session_close(trial.other);
    g_clear_pointer(&trial.operations, g_array_unref);
    g_ptr_array_unref(trial.buffers);
    g_ptr_array_unref(trial.lines);
    g_ptr_array_unref(trial.garbage);
    g_free(trial.name);
    return trial.is_right && !trial.has_problem;
}

START_TEST(test_case)
{
    const char *text = running.cases->pdata[_i];
    Verdict *verdict = running.judging->verdict;
    bool is_timed = find_word(text, "timed") && !running.judging->gpu;
    /* Slow cases wait until nothing else is wrong, and until then count neither way. But a time
     * that was never taken earns nothing, or a slow answer would gain by being wrong. */
    if (scale_of(text) != CASE_SMALL && verdict->problems->len > 0) {
        verdict->cases--;
        running.judging->is_partial |= is_timed;
        return;
    }
    ck_assert_msg(!running.judging->is_over, "%s was not reached", text);
    bool passed = run_case(running.judging, text);
    running.judging->is_partial |= is_timed && !passed;
    ck_assert_msg(passed, "%s failed", text);
}
END_TEST

/* Check catches SIGINT and SIGTERM to kill the test's process group, which without a fork is ours
 * and our caller's. So they are held back until a fixture has put our own handlers back. */
static struct {
    struct sigaction on_interrupt, on_terminate;
    sigset_t mask;
} own_signals;

static void hold_signals(void)
{
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &caught, &own_signals.mask);
    sigaction(SIGINT, NULL, &own_signals.on_interrupt);
    sigaction(SIGTERM, NULL, &own_signals.on_terminate);
}

static void take_signals_back(void)
{
    sigaction(SIGINT, &own_signals.on_interrupt, NULL);
    sigaction(SIGTERM, &own_signals.on_terminate, NULL);
    pthread_sigmask(SIG_SETMASK, &own_signals.mask, NULL);
}

static void run_under_check(Judging *judging)
{
    Suite *suite = suite_create(judging->exercise->name);
    TCase *cases = tcase_create(judging->gpu ? "gpu" : "simulator");
    tcase_set_timeout(cases, 0);
    tcase_add_unchecked_fixture(cases, take_signals_back, NULL);
    tcase_add_loop_test(cases, test_case, 0, (int)running.cases->len);
    suite_add_tcase(suite, cases);

    /* These would filter the cases. */
    g_unsetenv("CK_INCLUDE_TAGS");
    g_unsetenv("CK_RUN_CASE");
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    hold_signals();
    srunner_run(runner, judging->exercise->name, NULL, CK_SILENT);
    Verdict *verdict = judging->verdict;
    bool is_explained = verdict->problems->len > 0 || verdict->state != VERDICT_PASSED;
    if (srunner_ntests_run(runner) != (int)running.cases->len ||
        (srunner_ntests_failed(runner) > 0 && !is_explained))
        judging_fault(judging, "Check did not pass every case, and no problem says why");
    srunner_free(runner);
}

/* The first case, with some of its sizes replaced. */
static char *resized(Judging *judging, const char *first, const char *sizes)
{
    g_auto(GStrv) words = g_strsplit(first, " ", -1), changes = g_strsplit_set(sizes, " ,", -1);
    for (char **change = changes; *change; change++) {
        char **word = words;
        while (*word && strncmp(*word, *change, strcspn(*change, "=") + 1) != 0)
            word++;
        if (!*word || !g_regex_match_simple("^\\w+=\\d{1,7}$", *change, 0, 0)) {
            judging_fault(judging, "'%s' is no size of %s, whose first case is \"%s\"", *change,
                          judging->exercise->name, first);
            break;
        }
        g_free(*word);
        *word = g_strdup(*change);
    }
    return g_strjoinv(" ", words);
}

static GPtrArray *choose_cases(Judging *judging, const char *const *all)
{
    GPtrArray *chosen = words_new(NULL, NULL);
    const char *only = judging->options->only_case;
    guint count = g_strv_length((char **)all);
    guint64 number;
    if (judging->options->timed_case) {
        words_append(chosen, WORDS(judging->options->timed_case));
    } else if (!only) {
        for (CaseScale scale = CASE_SMALL; scale <= CASE_SAMPLED; scale++)
            for (guint i = 0; i < count; i++)
                words_append(chosen, scale_of(all[i]) == scale ? WORDS(all[i]) : NULL);
    } else if (g_strv_contains(all, only) && scale_of(only) == CASE_SMALL) {
        words_append(chosen, WORDS(only));
    } else if (strchr(only, '=')) {
        g_ptr_array_add(chosen, resized(judging, all[0], only));
    } else if (!g_ascii_string_to_unsigned(only, 10, 1, count, &number, NULL)) {
        judging_fault(judging, "%s has cases 1 to %u, not '%s'", judging->exercise->name, count,
                      only);
    } else if (scale_of(all[number - 1]) != CASE_SMALL) {
        judging_fault(judging, "case %s, \"%s\", is too large to look into", only, all[number - 1]);
    } else {
        words_append(chosen, WORDS(all[number - 1]));
    }
    return chosen;
}

void run_cases(Judging *judging, const char *const *cases, void (*body)(void))
{
    running.judging = judging;
    running.body = body;
    running.cases = choose_cases(judging, cases);
    judging->verdict->cases = running.cases->len;
    judging->verdict->cases_right = judging->empty_cases_right = 0;
    if (!judging->is_over)
        run_under_check(judging);
    g_ptr_array_unref(running.cases);
}

/* ---- Loading ---- */

GPtrArray *suite_header_folders(const Exercise *exercise)
{
    g_autofree char *chapter = g_path_get_dirname(exercise->reference);
    g_autofree char *own = g_build_filename(exercise->root, "tests", "exercises", NULL);
    g_autofree char *suites = g_build_filename(own, exercise->chapter, NULL);
    g_autofree char *stock = g_build_filename(places()->course, "tests", "exercises", NULL);
    return words_new(exercise->reference, chapter, exercise->folder, suites, own, stock, NULL);
}

static GPtrArray *suite_command(const Exercise *exercise)
{
    /* The one compiler that an installed copy can count on is nvcc's. */
    GPtrArray *command = words_new(places()->host_compiler, "-x", "c", "-nodefaultlibs", NULL);
    words_append(command, WORDS("-std=gnu11", "-O1", "-ffp-contract=off", "-shared", "-fPIC"));
    words_append(command, WORDS("-Werror=implicit-function-declaration", "-Wl,-Bsymbolic"));
    g_autoptr(GPtrArray) folders = suite_header_folders(exercise);
    for (guint i = 0; i < folders->len; i++)
        words_append(command, WORDS("-I", folders->pdata[i]));
    words_append(command, WORDS("-I", places()->suite_include));
    words_append(command, WORDS("-MD", "-MF", "suite.d", "-o", "suite.so", exercise->suite));
    words_append(command, WORDS("-lm", "-lc", "-lgcc"));
    return command;
}

static char *compile_suite(const Exercise *exercise, const Context *context, GError **error)
{
    g_autoptr(GPtrArray) command = suite_command(exercise);
    g_autoptr(GChecksum) key = cache_key_new("suite");
    for (guint i = 0; i < command->len; i++)
        checksum_text(key, command->pdata[i]);
    checksum_file(key, exercise->suite);
    char *entry = cache_find(context, key);
    g_autofree char *scratch = entry ? NULL : cache_scratch(context, error);
    if (!scratch)
        return entry;

    bool succeeded;
    g_autofree char *log = process_run(words_argv(command), scratch, context, &succeeded, error);
    if (log && succeeded) {
        g_autofree char *headers = headers_record(scratch, NULL, words_argv(command));
        return cache_store(key, scratch, headers, WORDS(".so"), error);
    }
    if (log)
        setup_error(error, "the suite of %s does not compile:\n%s", exercise->name, log);
    files_remove_tree(scratch);
    return NULL;
}

void run_suite(Judging *judging)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *entry = compile_suite(judging->exercise, &judging->options->context, &error);
    if (!entry) {
        judging_stop(judging, error);
        return;
    }
    g_autofree char *path = g_build_filename(entry, "suite.so", NULL);
    void *module = dlopen(path, RTLD_NOW);
    const char *const *cases = module ? dlsym(module, "suite_cases") : NULL;
    void (*body)(void);
    if (!cases || !(*(void **)&body = dlsym(module, "suite_body"))) {
        judging_fault(judging, "cannot load the suite: %s", dlerror());
    } else {
        g_autoptr(GPtrArray) own = part_cases(judging, cases);
        if (!judging->is_over)
            run_cases(judging, words_argv(own), body);
    }
    if (module)
        dlclose(module);
}
