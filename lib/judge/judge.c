/* From a file to a verdict: build it, run the suite on the simulator, then on a GPU if there is
 * one. The GPU runs last and only what has passed, so it can only lower a verdict. */
#include "base/text.h"
#include "config.h"
#include "judge/given.h"
#include "judge/gpu.h"
#include "judge/linkage.h"
#include "judge/parts.h"
#include "judge/places.h"

#include <stdlib.h>
#include <string.h>

#define SIMULATED_ARCH "80"

/* Change it when the judge would give another verdict on the same files. */
#define RULES "2"

/* ---- Building ---- */

/* For the simulator, unless an arch is given. */
static Built *build(const Judging *judging, const char *arch, GError **error)
{
    const Exercise *exercise = judging->exercise;
    g_autoptr(GPtrArray) units = answer_units(exercise, judging->source);
    g_autoptr(GPtrArray) variants = words_new("debug", NULL);
    words_append(variants, (const char *const *)exercise->other_archs);
    const char *own_arch = exercise->needs_arch ? exercise->needs_arch : SIMULATED_ARCH;
    Library library = {.name = judging->file_name,
                       .source = judging->source,
                       .given_folder = exercise->given_folder,
                       .given = words_argv(judging->given),
                       .units = words_argv(units),
                       .is_program = exercise->is_program,
                       .flags = (const char *const *)exercise->flags,
                       .arch = arch ? arch : own_arch,
                       .variants = arch || exercise->needs_real_gpu ? NULL : words_argv(variants)};
    return nvcc_library(&library, &judging->options->context, error);
}

Built *build_given_module(const Judging *judging, GError **error)
{
    const Exercise *exercise = judging->exercise;
    if (!exercise->module) {
        setup_error(error, "%s has no module", exercise->name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(exercise->given_folder, exercise->module, NULL);
    char *text;
    size_t length;
    g_autoptr(GBytes) source =
        g_file_get_contents(path, &text, &length, error) ? g_bytes_new_take(text, length) : NULL;
    const Context *given = &judging->options->context;
    Context trusting = {given->cache, .cancelled = given->cancelled, .data = given->data};
    /* The oldest target that the simulator and every supported toolkit share. */
    Library library = {exercise->module, source, .arch = "75"};
    return source ? nvcc_library(&library, &trusting, error) : NULL;
}

static void explain_build_error(Judging *judging, const GError *error)
{
    g_autofree char *cublas = g_build_filename(places()->cuda_includedir, "cublas_v2.h", NULL);
    if (!g_error_matches(error, BASE_ERROR, BASE_ERROR_COMPILE)) {
        judging_stop(judging, error);
    } else if (exercise_allows(judging->exercise, "cublas") && !judging->options->context.wrap &&
               strstr(error->message, "cublas_v2.h") && !g_file_test(cublas, G_FILE_TEST_EXISTS)) {
        /* A learner may go on without it. In a class, such answers go to review. */
        judging->verdict->state = VERDICT_SKIPPED;
        judging->verdict->note = g_strdup("the toolkit lacks cuBLAS; see building.md");
    } else {
        complain_of_compiler(judging, error->message);
    }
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
    if (judging->exercise->is_program)
        run_program_cases(judging);
    else
        run_suite(judging);
    sessions_close(judging);
    complain_of_unset_variable(judging);
}

/* Why the GPU will not run this exercise; "" if there is simply none; NULL if it will. */
static char *reason_to_spare_gpu(const Judging *judging)
{
    const Exercise *exercise = judging->exercise;
    const RealGpu *gpu = judging->options->backend == BACKEND_SIM ? &(RealGpu){0} : gpu_probe();
    if (exercise->needs_arch && gpu->target != strtol(exercise->needs_arch, NULL, 10))
        return exercise->needs_real_gpu
                   ? g_strdup_printf("it compiles, but only an sm_%ld GPU can run it",
                                     strtol(exercise->needs_arch, NULL, 10))
                   : g_strdup("");
    if (!gpu->target)
        return gpu->trouble ? g_strconcat(gpu->trouble, ", so only the simulator ran", NULL)
                            : g_strdup("");
    if (exercise->module && gpu->refuses_ptx)
        return g_strdup("the GPU's driver is older than the toolkit and cannot load its PTX, so "
                        "only the simulator ran");
    if (gpu->arch < exercise->gpu_arch)
        return g_strdup_printf("this needs an sm_%d GPU, so only the simulator ran",
                               exercise->gpu_arch);
    g_autoptr(GPtrArray) libraries = vendor_libraries_of(judging->built->binary);
    for (guint i = 0; i < libraries->len; i++) {
        g_autofree char *path = g_build_filename(places()->cuda_libdir, libraries->pdata[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_strdup_printf("the toolkit lacks %s, so only the simulator ran",
                                   (const char *)libraries->pdata[i]);
    }
    return NULL;
}

/* A driver that is older than the toolkit refuses its PTX and its newer calls, and an answer that
 * meets either goes wrong in ways that cannot be told from a mistake. */
static void excuse_old_driver(Judging *judging, unsigned cases)
{
    Verdict *verdict = judging->verdict;
    if (!gpu_probe()->refuses_ptx || judging->exercise->needs_real_gpu || !verdict->problems->len)
        return;
    g_autofree char *why = g_strdup_printf(
        "the GPU's driver is older than the toolkit, so this failure there does not count: %s",
        ((const Problem *)verdict->problems->pdata[0])->message);
    g_ptr_array_set_size(verdict->problems, 0);
    g_clear_pointer(&verdict->gpu, g_free);
    verdict->cases_right = verdict->cases = cases;
    judging->is_over = judging->is_partial = false;
    if (verdict->state == VERDICT_UNSUPPORTED)
        verdict->state = VERDICT_PASSED;
    if (judging->options->backend == BACKEND_GPU) {
        judging_fault(judging, "%s", why);
    } else {
        g_free(verdict->note);
        verdict->note = g_steal_pointer(&why);
    }
}

static void run_on_gpu(Judging *judging)
{
    const Exercise *exercise = judging->exercise;
    Verdict *verdict = judging->verdict;
    g_autofree char *reason = reason_to_spare_gpu(judging);
    if (reason) {
        verdict->note = *reason ? g_steal_pointer(&reason) : NULL;
        if (exercise->needs_real_gpu)
            verdict->state = VERDICT_SKIPPED;
        return;
    }

    g_autofree char *arch =
        exercise->needs_arch ? NULL : g_strdup_printf("%d", gpu_probe()->target);
    g_autoptr(GError) error = NULL;
    unsigned cases = verdict->cases;
    g_autoptr(Built) built = build(judging, arch, &error);
    if (!built) {
        explain_build_error(judging, error);
    } else if ((judging->gpu = gpu_session_open(judging, built))) {
        verdict->gpu = g_strdup(gpu_probe()->name);
        run_suite(judging);
        g_clear_pointer(&judging->gpu, gpu_session_close);
    }
    if (built)
        excuse_old_driver(judging, cases);
}

void judging_run(Judging *judging)
{
    refuse_kernel_as_entry(judging);
    if (is_going_well(judging) && !judging->exercise->needs_real_gpu)
        run_on_simulator(judging);
    if (is_going_well(judging) && !judging->exercise->is_program)
        run_on_gpu(judging);
}

/* Leaves the judging with a build, or with the reason why there is none. */
static void prepare(Judging *judging)
{
    const Exercise *exercise = judging->exercise;
    const JudgeOptions *options = judging->options;
    Verdict *verdict = judging->verdict;
    if (!options->judges_untouched && exercise_is_untouched(exercise, judging->source)) {
        verdict->state = VERDICT_NOT_STARTED;
        return;
    }
    if (options->backend == BACKEND_GPU && !gpu_probe()->target) {
        judging_fault(judging, "%s; see `warpschool doctor`",
                      gpu_probe()->trouble ? gpu_probe()->trouble : "there is no GPU here");
        return;
    }
    g_autoptr(GError) error = NULL;
    verdict->source_digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, judging->source);
    if (!(judging->built = build(judging, NULL, &error))) {
        explain_build_error(judging, error);
        return;
    }
    judging->usages = ptxas_read_usage(judging->built->ptxas);
    g_autofree char *ptx = optimised_ptx(judging->built);
    verdict->ptx_digest = digest_ptx(ptx);
    if (judging->built->warnings[0])
        verdict->warnings = shown_compiler_output(judging, judging->built->warnings);

    if (exercise->needs_real_gpu)
        refuse_compiled_libraries(judging, ptx);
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

void judging_conclude(Judging *judging)
{
    Verdict *verdict = judging->verdict;
    /* A signal that cancels us may have killed a child first, which proves nothing. */
    if (context_cancelled(&judging->options->context))
        verdict->state = VERDICT_CANCELLED;
    if (verdict->state == VERDICT_PASSED && verdict->problems->len > 0)
        verdict->state = VERDICT_FAILED;
    if (verdict->state == VERDICT_PASSED || verdict->state == VERDICT_FAILED)
        award_credit(judging);
    sort_problems(verdict);
}

/* There is an answer, or else the error says why not. */
static Verdict *judge(const Exercise *exercise, GBytes *answer, const GError *error,
                      const JudgeOptions *options)
{
    g_autoptr(GHashTable) complaints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) given = given_sources(exercise);
    Judging judging = {.exercise = exercise,
                       .options = options,
                       .shown_as = g_intern_string(options->shown_as),
                       .file_name = exercise->files[0],
                       .source = answer,
                       .given = given,
                       .verdict = verdict_new(exercise),
                       .complaints = complaints};
    if (answer)
        prepare(&judging);
    else if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        judging.verdict->state = VERDICT_NOT_STARTED;
    else
        explain_build_error(&judging, error);

    if (judging.built && is_going_well(&judging))
        judge_parts(&judging);
    else
        judging_conclude(&judging);
    built_free(judging.built);
    g_clear_pointer(&judging.usages, g_hash_table_unref);
    return judging.verdict;
}

Verdict *judge_answer(const Exercise *exercise, GBytes *answer, const JudgeOptions *options)
{
    return judge(exercise, answer, NULL, options);
}

Verdict *judge_file(const Exercise *exercise, const char *path, const JudgeOptions *options)
{
    g_autofree char *short_path = files_short_path(path);
    const char *name = options->shown_as ? options->shown_as : short_path;
    g_autofree char *inside = g_build_filename(name, exercise->files[0], NULL);
    JudgeOptions named = *options;
    named.shown_as = g_file_test(path, G_FILE_TEST_IS_DIR) && !is_source_name(path) ? inside : name;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) answer = answer_read(exercise, path, &error);
    Verdict *verdict = judge(exercise, answer, error, &named);

    g_autofree char *folder = g_path_get_dirname(named.shown_as);
    g_autofree char *edited =
        verdict->state == VERDICT_FAILED ? given_edited_in(exercise, folder) : NULL;
    if (edited) {
        g_autofree char *earlier = verdict->note;
        verdict->note =
            g_strdup_printf("%s is a given file, so your changes to it do not count%s%s", edited,
                            earlier ? "; " : "", earlier ? earlier : "");
    }
    return verdict;
}

char *judge_exercise_digest(const Exercise *exercise)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *suites = g_path_get_dirname(exercise->suite),
                    *helpers = g_path_get_dirname(suites);
    g_autofree char *chapter = g_path_get_dirname(exercise->reference);
    checksum_text(sum, PACKAGE_VERSION " " RULES);
    checksum_file(sum, exercise->suite);
    checksum_file(sum, exercise->pristine);
    checksum_folder(sum, suites, WORDS(".h"));
    checksum_folder(sum, helpers, WORDS(".h"));
    checksum_folder(sum, chapter, WORDS(".c", ".h"));
    checksum_folder(sum, exercise->reference, WORDS(".c", ".h", ".ini"));
    terms_checksum(sum, exercise);
    return g_strdup(g_checksum_get_string(sum));
}
