/* From a file to a verdict: build it, run the suite on the simulator, then on a GPU if there is
 * one. The GPU runs last and only what has passed, so it can only lower a verdict. */
#include "base/text.h"
#include "config.h"
#include "judge/gpu.h"
#include "judge/places.h"
#include "judge/trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 1 << 20 };

#define SIMULATED_ARCH "80"

/* ---- Building ---- */

static GBytes *read_source(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)) {
        g_set_error(error, BASE_ERROR, BASE_ERROR_COMPILE,
                    "error: a source must be an ordinary file of at most %d bytes\n",
                    LARGEST_SOURCE);
        return NULL;
    }
    char *bytes;
    size_t length;
    if (!g_file_get_contents(path, &bytes, &length, error))
        return NULL;
    g_autoptr(GBytes) source = g_bytes_new_take(bytes, length);
    if (!memchr(bytes, 0, length))
        return g_steal_pointer(&source);
    g_set_error_literal(error, BASE_ERROR, BASE_ERROR_COMPILE,
                        "error: the file is not text that nvcc can read; save it as UTF-8\n");
    return NULL;
}

/* For the simulator, unless an arch is given. */
static Built *build(const Exercise *exercise, const char *path, GBytes *source, const char *arch,
                    const Context *context, GError **error)
{
    g_autofree char *name = g_path_get_basename(exercise->file);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *neighbours = g_path_get_dirname(absolute);
    g_autoptr(GPtrArray) variants = words_new("debug", NULL);
    words_append(variants, (const char *const *)exercise->other_archs);
    arch = arch ? arch : exercise->needs_arch;
    Library library = {.name = name,
                       .source = source,
                       .given_folder = exercise->folder,
                       .sources = (const char *const *)exercise->sources,
                       .include_folder = context->wrap ? NULL : neighbours,
                       .flags = (const char *const *)exercise->flags,
                       .arch = arch ? arch : SIMULATED_ARCH,
                       .variants = arch ? NULL : words_argv(variants)};
    return nvcc_library(&library, context, error);
}

Built *build_given_module(const Judging *judging, GError **error)
{
    const Exercise *exercise = judging->exercise;
    if (!exercise->module) {
        setup_error(error, "%s has no module", exercise->name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(exercise->folder, exercise->module, NULL);
    g_autoptr(GBytes) source = read_source(path, error);
    const Context *given = &judging->options->context;
    Context trusting = {given->cache, .cancelled = given->cancelled, .data = given->data};
    /* The oldest target that the simulator and every supported toolkit share. */
    Library library = {exercise->module, source, .arch = "75"};
    return source ? nvcc_library(&library, &trusting, error) : NULL;
}

static void explain_build_error(Judging *judging, const GError *error)
{
    if (g_error_matches(error, BASE_ERROR, BASE_ERROR_COMPILE))
        complain_of_compiler(judging, error->message);
    else
        judging_stop(judging, error);
}

/* ---- What the PTX shows ---- */

static char *optimised_ptx(const Built *built)
{
    g_auto(GStrv) texts = built_ptx(built, NULL);
    return g_strjoinv("\n", texts);
}

static gboolean number_name(const GMatchInfo *match, GString *out, void *names)
{
    char *name = g_match_info_fetch(match, 0);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(names, name));
    number = number ? number : g_hash_table_size(names) + 1;
    g_hash_table_insert(names, name, GSIZE_TO_POINTER(number));
    g_string_append_printf(out, "_%zu", number);
    return false;
}

static char *digest_ptx(const char *ptx)
{
    g_autofree char *code = text_replace(
        ptx, "//.*|^\\s*\\.(loc|file)\\s.*|\\.section\\s+\\.debug\\w*\\s*\\{[^}]*\\}", "");
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) name = g_regex_new("(?<![\\w$])[_$][\\w$]+", G_REGEX_RAW, 0, NULL);
    g_autofree char *numbered =
        g_regex_replace_eval(name, code, -1, 0, 0, number_name, names, NULL);
    g_autofree char *packed = text_replace(numbered, "\\s+", " ");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, packed, -1);
}

static void refuse_kernel_as_entry(Judging *judging)
{
    const char *entry = judging->exercise->entry;
    const PtxasUsage *usage = g_hash_table_lookup(judging->usages, entry);
    if (usage && usage->registers)
        complain(judging, NULL,
                 (Complaint){"missing-entry", .advice = "Give the kernel another name, and launch "
                                                        "it from a function without __global__."},
                 "%s is a kernel, but the tests call it on the host", entry);
}

/* ---- Running ---- */

static bool is_going_well(const Judging *judging)
{
    return judging->verdict->state == VERDICT_PASSED && judging->verdict->problems->len == 0;
}

static void run_on_simulator(Judging *judging)
{
    run_suite(judging);
    g_clear_pointer(&judging->debug, session_close);
    g_clear_pointer(&judging->optimised, session_close);
    for (int i = 0; i < OTHER_ORDERS; i++)
        g_clear_pointer(&judging->reordered[i], session_close);
    complain_of_unset_variable(judging);
}

/* Why the GPU will not run this exercise; "" if there is simply none; NULL if it will. */
static char *reason_to_spare_gpu(const Judging *judging)
{
    const Exercise *exercise = judging->exercise;
    const RealGpu *gpu = judging->options->backend == BACKEND_SIM ? &(RealGpu){0} : gpu_probe();
    if (exercise->needs_arch && gpu->target != strtol(exercise->needs_arch, NULL, 10))
        return g_strdup_printf("it compiles, but only an sm_%ld GPU can run it",
                               strtol(exercise->needs_arch, NULL, 10));
    if (!gpu->target)
        return gpu->trouble ? g_strconcat(gpu->trouble, ", so only the simulator ran", NULL)
                            : g_strdup("");
    if (gpu->arch < exercise->gpu_arch)
        return g_strdup_printf("this needs an sm_%d GPU, so only the simulator ran",
                               exercise->gpu_arch);
    return NULL;
}

static void run_on_gpu(Judging *judging, const char *path)
{
    const Exercise *exercise = judging->exercise;
    Verdict *verdict = judging->verdict;
    g_autofree char *reason = reason_to_spare_gpu(judging);
    if (reason) {
        verdict->note = *reason ? g_steal_pointer(&reason) : NULL;
        if (exercise->needs_arch)
            verdict->state = VERDICT_SKIPPED;
        return;
    }

    g_autofree char *arch =
        exercise->needs_arch ? NULL : g_strdup_printf("%d", gpu_probe()->target);
    g_autoptr(GError) error = NULL;
    g_autoptr(Built) built =
        build(exercise, path, judging->source, arch, &judging->options->context, &error);
    if (!built) {
        explain_build_error(judging, error);
    } else if ((judging->gpu = gpu_session_open(judging, built))) {
        verdict->gpu = g_strdup(gpu_probe()->name);
        run_suite(judging);
        g_clear_pointer(&judging->gpu, gpu_session_close);
    }
}

static void run_file(Judging *judging, const char *path)
{
    const Exercise *exercise = judging->exercise;
    const JudgeOptions *options = judging->options;
    Verdict *verdict = judging->verdict;
    g_autoptr(GError) error = NULL;
    judging->source = read_source(path, &error);
    if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
        (!error && !options->judges_untouched &&
         exercise_is_untouched(exercise, judging->source))) {
        verdict->state = VERDICT_NOT_STARTED;
        return;
    }
    if (options->backend == BACKEND_GPU && !gpu_probe()->target) {
        judging_fault(judging, "%s; see `warpschool doctor`",
                      gpu_probe()->trouble ? gpu_probe()->trouble : "there is no GPU here");
        return;
    }
    if (judging->source) {
        verdict->source_digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, judging->source);
        judging->built = build(exercise, path, judging->source, NULL, &options->context, &error);
    }
    if (!judging->built) {
        explain_build_error(judging, error);
        return;
    }
    judging->usages = ptxas_read_usage(judging->built->ptxas);
    g_autofree char *ptx = optimised_ptx(judging->built);
    verdict->ptx_digest = digest_ptx(ptx);
    if (judging->built->warnings[0])
        verdict->warnings = shown_compiler_output(judging, judging->built->warnings);

    if (exercise->needs_arch)
        refuse_compiled_libraries(judging, ptx);
    refuse_kernel_as_entry(judging);
    if (is_going_well(judging) && !exercise->needs_arch)
        run_on_simulator(judging);
    if (is_going_well(judging))
        run_on_gpu(judging, path);
}

/* ---- The verdict ---- */

static void award_credit(const Judging *judging)
{
    Verdict *verdict = judging->verdict;
    bool is_met[ASPECTS] = {true, true, !judging->is_partial && !judging->is_over};
    for (guint i = 0; i < verdict->problems->len; i++)
        is_met[((const Problem *)verdict->problems->pdata[i])->aspect] = false;

    /* A case with nothing to compute counts only against. */
    double right = verdict->cases_right - judging->empty_cases_right;
    double share = right > 0 ? right / (verdict->cases - judging->empty_cases_right) : 0;
    if (verdict->cases && verdict->cases_right == verdict->cases)
        share = is_met[ASPECT_VALUE]; /* unless the GPU's build then failed */
    if (judging->has_cheated)
        share = 0;
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        verdict->credit[aspect] = aspect == ASPECT_VALUE || is_met[aspect] ? share : 0;
}

Verdict *judge_file(const Exercise *exercise, const char *path, const JudgeOptions *options)
{
    Verdict *verdict = g_new0(Verdict, 1);
    verdict->exercise = exercise;
    verdict->problems = g_ptr_array_new_with_free_func(problem_free);
    verdict->budgets = g_ptr_array_new_with_free_func(budget_free);

    g_autofree char *short_path = files_short_path(path),
                    *name = g_path_get_basename(exercise->file);
    g_autoptr(GHashTable) complaints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Judging judging = {.exercise = exercise,
                       .options = options,
                       .shown_as =
                           g_intern_string(options->shown_as ? options->shown_as : short_path),
                       .file_name = name,
                       .verdict = verdict,
                       .complaints = complaints};
    run_file(&judging, path);

    /* A signal that cancels us may have killed a child first, which proves nothing. */
    if (context_cancelled(&options->context))
        verdict->state = VERDICT_CANCELLED;
    if (verdict->state == VERDICT_PASSED && verdict->problems->len > 0)
        verdict->state = VERDICT_FAILED;
    if (verdict->state == VERDICT_PASSED || verdict->state == VERDICT_FAILED)
        award_credit(&judging);
    sort_problems(verdict);
    built_free(judging.built);
    g_clear_pointer(&judging.usages, g_hash_table_unref);
    g_clear_pointer(&judging.source, g_bytes_unref);
    return verdict;
}

char *judge_exercise_digest(const Exercise *exercise)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *suites = g_path_get_dirname(exercise->suite),
                    *helpers = g_path_get_dirname(suites);
    g_autofree char *chapter = g_path_get_dirname(exercise->reference);
    checksum_text(sum, PACKAGE_VERSION);
    checksum_file(sum, exercise->suite);
    checksum_file(sum, exercise->pristine);
    checksum_folder(sum, suites, WORDS(".h"));
    checksum_folder(sum, helpers, WORDS(".h"));
    checksum_folder(sum, chapter, WORDS(".c", ".h"));
    checksum_folder(sum, exercise->reference, WORDS(".c", ".h", ".ini"));
    checksum_folder(sum, exercise->folder, WORDS(".h", ".cuh"));
    g_autoptr(GPtrArray) given = words_new(exercise->module, NULL);
    words_append(given, (const char *const *)exercise->sources);
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *path = g_build_filename(exercise->folder, given->pdata[i], NULL);
        checksum_file(sum, path);
    }
    return g_strdup(g_checksum_get_string(sum));
}
