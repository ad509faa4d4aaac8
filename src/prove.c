/* warpschool prove: tests the course itself. Every solution must pass, every stub must fail, and
 * every mistake must fail for the reason that it states. Each file is judged in a process of its
 * own, several at once. */
#include "learner.h"
#include "screen.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { CLAIM_PASSES, CLAIM_STUB_FAILS, CLAIM_MISTAKE } Claim;

typedef struct {
    const Exercise *exercise;
    const char *file; /* within its reference folder */
    Claim claim;
    pid_t worker;
} Proof;

static struct {
    gboolean solutions, tuned, as_tap, records;
    int jobs;
    gint64 seed;
    char *backend;
} settings;

/* ---- One proof ---- */

static char *first_match(const char *pattern, const char *text, int *start)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_match_info_fetch_pos(match, 1, start, NULL);
    return g_strstrip(g_match_info_fetch(match, 1));
}

static unsigned marked_line(const char *source)
{
    int offset;
    g_autofree char *marker = first_match("(// <- here)\\s*$", source, &offset);
    unsigned line = marker != NULL;
    for (int i = 0; marker && i < offset; i++)
        line += source[i] == '\n';
    return line;
}

/* How a failure differs from "REASON" or "REASON: words" and the marked line; NULL if it does not.
 */
static char *difference(const Problem *first, const char *expected, unsigned line)
{
    g_auto(GStrv) parts = g_strsplit(expected, ":", 2);
    if (g_strcmp0(parts[0], first->reason) != 0 ||
        (parts[1] && !strstr(first->text, g_strstrip(parts[1]))))
        return g_strdup_printf("it should fail first with \"%s\"", expected);
    if (line && line != first->at.line)
        return g_strdup_printf("it should fail at line %u", line);
    return NULL;
}

static char *objection(const Proof *proof, const Verdict *verdict)
{
    if (verdict->state != (proof->claim == CLAIM_PASSES ? VERDICT_PASSED : VERDICT_FAILED))
        return g_strdup_printf("its verdict is \"%s\"", verdict_state_name(verdict->state));
    if (proof->claim == CLAIM_PASSES)
        return verdict->warnings ? g_strconcat("it has warnings:\n", verdict->warnings, NULL)
                                 : NULL;

    const Problem *first = verdict->problems->pdata[0];
    if (proof->claim == CLAIM_STUB_FAILS) {
        const char *expected = proof->exercise->stub_fails;
        if (expected)
            return difference(first, expected, 0);
        return g_str_equal(first->reason, "compile") ? g_strdup("it should compile") : NULL;
    }
    g_autofree char *path = g_build_filename(proof->exercise->reference, proof->file, NULL);
    g_autoptr(GBytes) answer = answer_read(proof->exercise, path, NULL);
    g_auto(GStrv) files = answer ? answer_unpack(answer, "") : NULL;
    for (char **file = files; file && *file; file += 2) {
        g_autofree char *expected = first_match("^// expect:(.*)", file[1], NULL);
        if (expected)
            return difference(first, expected, marked_line(file[1]));
    }
    return g_strdup("it has no line \"// expect: REASON\"");
}

static void report(const Proof *proof, const char *objected, const char *skip, const char *text,
                   const char *gpu)
{
    static const char *const outcomes[] = {"passes", "fails", "fails as it says"};
    g_autofree char *title =
        g_strdup_printf("reference %s/%s %s%s%s", proof->exercise->name, proof->file,
                        outcomes[proof->claim], gpu ? ", with " : "", gpu ? gpu : "");
    g_autofree char *details = objected ? g_strconcat(objected, "\n", text, NULL) : g_strdup("");
    g_autofree char *result =
        settings.as_tap ? tap_result(!objected, title, skip, details)
        : skip          ? g_strdup_printf("SKIP: %s (%s)\n", title, skip)
                        : g_strdup_printf("%s: %s\n%s", objected ? "FAIL" : "PASS", title, details);
    /* In one piece, since other workers are printing too. */
    if (write(STDOUT_FILENO, result, strlen(result)) < 0)
        _exit(STATUS_USAGE);
}

static Status prove(const Proof *proof, JudgeOptions options)
{
    Exercise exercise = *proof->exercise;
    if (g_str_equal(proof->file, "tuned.cu") && exercise.tuned_needs_arch) {
        exercise.needs_arch = exercise.tuned_needs_arch;
        options.waives_technique = true; /* the budgets name the instructions of another target */
    }
    g_autofree char *path = g_build_filename(exercise.reference, proof->file, NULL);
    g_autoptr(Verdict) verdict = judge_file(&exercise, path, &options);
    if (verdict->state == VERDICT_CANCELLED)
        return STATUS_GOOD;
    bool is_skipped = verdict->state == VERDICT_SKIPPED;
    g_autofree char *objected = is_skipped ? NULL : objection(proof, verdict);
    g_autofree char *text = verdict_text(verdict);
    report(proof, objected, is_skipped ? verdict->note : NULL, text, verdict->gpu);
    return objected ? STATUS_FAILED : STATUS_GOOD;
}

/* ---- All of them ---- */

static void add_proof(GArray *proofs, const Exercise *exercise, const char *file, Claim claim)
{
    g_autofree char *path = g_build_filename(exercise->reference, file, NULL);
    Proof proof = {exercise, g_intern_string(file), claim, 0};
    if (g_file_test(path, g_str_has_suffix(file, ".cu") ? G_FILE_TEST_EXISTS : G_FILE_TEST_IS_DIR))
        g_array_append_val(proofs, proof);
}

/* Of several files, their folder. */
static const char *own_name(const Exercise *exercise, const char *path, const char *folder)
{
    const char *name = path + strlen(exercise->reference) + 1;
    return strchr(name, '/') ? folder : name;
}

static void add_folder(GArray *proofs, const Exercise *exercise, const char *name, Claim claim)
{
    g_autofree char *folder = g_build_filename(exercise->reference, name, NULL);
    g_autoptr(GPtrArray) files = files_list(folder);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *file = g_build_filename(name, files->pdata[i], NULL);
        add_proof(proofs, exercise, file, claim);
    }
}

static GArray *list_proofs(const GPtrArray *chosen)
{
    GArray *proofs = g_array_new(false, false, sizeof(Proof));
    bool wants_all = !settings.solutions && !settings.tuned;
    for (guint i = 0; i < chosen->len; i++) {
        const Exercise *exercise = chosen->pdata[i];
        if (wants_all || settings.solutions)
            add_proof(proofs, exercise, own_name(exercise, exercise->solution, "solution"),
                      CLAIM_PASSES);
        if (wants_all || settings.tuned)
            add_proof(proofs, exercise, "tuned.cu", CLAIM_PASSES);
        if (!wants_all)
            continue;
        add_folder(proofs, exercise, "honest", CLAIM_PASSES);
        add_proof(proofs, exercise, own_name(exercise, exercise->pristine, "stub"),
                  CLAIM_STUB_FAILS);
        add_folder(proofs, exercise, "mistakes", CLAIM_MISTAKE);
    }
    return proofs;
}

/* Waits for any worker, and returns whether its proof held. */
static bool collect(const GArray *proofs)
{
    int status = 0;
    pid_t worker;
    while ((worker = wait(&status)) < 0 && errno == EINTR)
        continue;
    for (guint i = 0; i < proofs->len && WIFSIGNALED(status); i++)
        if (g_array_index(proofs, Proof, i).worker == worker)
            report(&g_array_index(proofs, Proof, i), "the judge itself was killed", NULL, "", NULL);
    return status == 0;
}

static int prove_all(GArray *proofs, const JudgeOptions *options)
{
    if (settings.as_tap)
        printf(proofs->len ? "1..%u\n" : "1..%u # SKIP there are no solutions here\n", proofs->len);
    fflush(stdout);
    unsigned started = 0, ended = 0, failed = 0;
    while (ended < started || (started < proofs->len && !command_interrupted(NULL))) {
        if (started == proofs->len || (int)(started - ended) >= settings.jobs ||
            command_interrupted(NULL)) {
            failed += !collect(proofs);
            ended++;
            continue;
        }
        Proof *proof = &g_array_index(proofs, Proof, started++);
        if ((proof->worker = fork()) < 0)
            return command_error("cannot start a worker: %s", g_strerror(errno));
        if (proof->worker == 0)
            exit(prove(proof, *options));
    }
    if (!settings.as_tap)
        printf("%u of %u proofs failed\n", failed, ended);
    return failed ? STATUS_FAILED : STATUS_GOOD;
}

static bool record(const GPtrArray *chosen, JudgeOptions options)
{
    options.records = true;
    for (guint i = 0; i < chosen->len; i++) {
        const Exercise *exercise = chosen->pdata[i];
        g_autoptr(Verdict) verdict = judge_file(exercise, exercise->solution, &options);
        if (verdict->state == VERDICT_PASSED)
            continue;
        print_problems(stderr, verdict, ALL_PROBLEMS);
        return !command_error("the solution of %s does not pass, so it is not all recorded",
                              exercise->name);
    }
    return true;
}

int command_prove(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"solutions", 0, 0, G_OPTION_ARG_NONE, &settings.solutions, "Judge only each solution.cu",
         NULL},
        {"tuned", 0, 0, G_OPTION_ARG_NONE, &settings.tuned, "Judge only each tuned.cu", NULL},
        {"record", 0, 0, G_OPTION_ARG_NONE, &settings.records,
         "First keep the solution's outputs and figures as those expected", NULL},
        BACKEND_OPTION(&settings.backend),
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &settings.jobs, "Judge N files at once (one a core)",
         "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &settings.seed, "Draw other data and sizes", "S"},
        {"tap", 0, 0, G_OPTION_ARG_NONE, &settings.as_tap, "Print TAP, as for `make check`", NULL},
        {0},
    };
    settings.jobs = (int)g_get_num_processors();
    const char *details =
        "Every solution must pass, every stub must fail, and every mistake must fail\n"
        "for the reason in its `// expect:` line.";
    if (!command_parse(&argc, &argv, entries, details, 0, -1))
        return STATUS_USAGE;
    if (settings.jobs < 1)
        return command_error("--jobs must be at least 1");
    g_autoptr(Learner) learner = learner_open(false);
    if (!learner || !parse_backend(settings.backend, &learner->options.backend))
        return STATUS_USAGE;
    learner->options.seed = (uint64_t)settings.seed;
    learner->options.judges_untouched = true;

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) chosen =
        course_select(learner->course, (const char *const *)argv + 1, &error);
    if (!chosen)
        return command_fail(error);
    if (settings.records && !record(chosen, learner->options))
        return STATUS_FAILED;
    g_autoptr(GArray) proofs = list_proofs(chosen);
    return prove_all(proofs, &learner->options);
}
