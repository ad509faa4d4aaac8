/* `warpschool bench`: builds each contender as a shared object, and has the measuring program in
 * tests/bench/gpu time them on the GPU. Exercises that share a workload share a table. With no
 * GPU, estimates.c prints the tables. */
#include "config.h"

#include "base/text.h"
#include "clock/explain.h"
#include "command.h"
#include "estimates.h"
#include "judge/answer.h"
#include "judge/gpu.h"
#include "judge/nvcc.h"
#include "judge/places.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { POLL_MICROSECONDS = 50000 };

typedef struct {
    gboolean all_sizes, references_only;
    char *file;
    const RealGpu *gpu;
    Context context;
} Bench;

static const char details[] =
    "Times your code, the reference and the vendor's library on the same random data, and checks\n"
    "every result. Times are medians, and the spread is the range of the middle half of the runs.\n"
    "With no GPU, times are the model's estimates for an H100, and the vendor's is a recording.\n"
    "With no NAME, it runs every exercise that has a benchmark.";

/* Takes the sources and flags, and returns the file built. */
static char *build(const Bench *bench, const char *const *sources, GPtrArray *flags,
                   const char *special_arch, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GPtrArray) owned = flags;
    g_autofree char *arch =
        special_arch ? g_strdup(special_arch) : g_strdup_printf("%d", bench->gpu->target);
    g_ptr_array_add(flags, g_strdup_printf("-gencode=arch=compute_%s,code=[sm_%s,compute_%s]", arch,
                                           arch, arch));
    words_append(flags, WORDS("-O3", "-Xlinker", "-rpath", "-Xlinker", places()->cuda_libdir));
    g_autoptr(Built) built = nvcc_program(sources, words_argv(flags), &bench->context, error);
    return built ? g_strdup(built->binary) : NULL;
}

static char *build_measuring_program(const Bench *bench, const char *workload, GError **error)
{
    g_autofree char *folder = g_build_filename(places()->course, "tests/bench/gpu", NULL);
    g_autofree char *measure = g_build_filename(folder, "measure.cu", NULL);
    g_autofree char *source = g_strdup_printf("%s/workloads/%s.cu", folder, workload);
    GPtrArray *flags = words_new("-std=c++17", "-ldl", NULL);
#ifdef HAVE_CUBLAS
    words_append(flags, WORDS("-DHAVE_CUBLAS", "-lcublas", "-lcublasLt"));
#endif
    g_autofree char *cufft = g_build_filename(places()->cuda_libdir, "libcufft.so", NULL);
    if (g_str_equal(workload, "fft") && g_file_test(cufft, G_FILE_TEST_EXISTS))
        words_append(flags, WORDS("-DHAVE_CUFFT", "-lcufft"));
    return build(bench, WORDS(measure, source), flags, NULL, error);
}

/* Adds a file to the measuring program's arguments, unless it is not for this GPU. */
static bool add_library(const Bench *bench, GPtrArray *arguments, const Contender *contender,
                        GError **error)
{
    const Exercise *exercise = contender->exercise;
    const char *needs_arch = contender->needs_arch;
    long wanted = needs_arch ? strtol(needs_arch, NULL, 10) : exercise->gpu_arch;
    if (needs_arch ? bench->gpu->arch != wanted : bench->gpu->arch < wanted) {
        g_print("Left out: %s %s needs sm_%ld.\n", exercise->name, contender->role, wanted);
        return true;
    }

    GPtrArray *flags = words_new("-shared", "-Xcompiler", "-fPIC", "-I", exercise->folder, NULL);
    words_append(flags, (const char *const *)exercise->flags);
    g_autofree char *library = build(bench, WORDS(contender->path), flags, needs_arch, error);
    g_autofree char *label = g_strdup_printf("%s %s", exercise->name, contender->role);
    if (library)
        words_append(arguments, WORDS(label, exercise->entry, library));
    return library != NULL;
}

static bool is_started(const Exercise *exercise)
{
    g_autoptr(GBytes) answer = answer_read(exercise, exercise->file, NULL);
    return answer && !exercise_is_untouched(exercise, answer);
}

static void add_contender(GArray *contenders, const Exercise *exercise, const char *role,
                          const char *path, const char *needs_arch)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_array_append_val(contenders, ((Contender){exercise, role, g_strdup(path), needs_arch}));
}

static void clear_contender(void *contender)
{
    g_free(((Contender *)contender)->path);
}

static void add_exercise(const Bench *bench, GArray *contenders, const Exercise *exercise)
{
    const char *arch = exercise->needs_arch;
    if (bench->file || (!bench->references_only && is_started(exercise)))
        add_contender(contenders, exercise, "yours", bench->file ? bench->file : exercise->file,
                      arch);
    else if (!bench->references_only)
        g_print("Left out: you have not started %s.\n", exercise->name);
    g_autofree char *tuned = g_build_filename(exercise->reference, "tuned.cu", NULL);
    add_contender(contenders, exercise, "solution", exercise->solution, arch);
    if (bench->gpu->target || !exercise->tuned_needs_arch)
        add_contender(contenders, exercise, "tuned", tuned,
                      exercise->tuned_needs_arch ? exercise->tuned_needs_arch : arch);
}

/* The program prints its own tables, and its exit status is one of ours. */
static Status run_measuring_program(GPtrArray *command)
{
    g_autoptr(GError) error = NULL;
    GPid child;
    if (!g_spawn_async(NULL, (char **)words_argv(command), NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                       NULL, &child, &error))
        return command_fail(error);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (command_interrupted(NULL))
            kill(child, SIGKILL);
        g_usleep(POLL_MICROSECONDS);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status) <= STATUS_FAILED ? WEXITSTATUS(status) : STATUS_USAGE;
    if (!command_interrupted(NULL))
        command_error("the benchmark crashed: %s", g_strsignal(WTERMSIG(status)));
    return STATUS_FAILED;
}

static Status measure_on_gpu(const Bench *bench, const GArray *contenders, const char *workload)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) libraries = words_new(NULL, NULL);
    for (guint i = 0; i < contenders->len; i++) {
        if (!add_library(bench, libraries, &g_array_index(contenders, Contender, i), &error)) {
            command_fail(error);
            return g_error_matches(error, BASE_ERROR, BASE_ERROR_COMPILE) ? STATUS_FAILED
                                                                          : STATUS_USAGE;
        }
    }
    if (libraries->len == 0)
        return STATUS_GOOD;

    g_autofree char *program = build_measuring_program(bench, workload, &error);
    if (!program)
        return command_fail(error);
    g_autoptr(GPtrArray) command = words_new(program, bench->all_sizes ? "all" : "main", NULL);
    words_append(command, words_argv(libraries));
    return run_measuring_program(command);
}

static Status measure_workload(const Bench *bench, const GPtrArray *exercises, const char *workload)
{
    g_autoptr(GArray) contenders = g_array_new(false, false, sizeof(Contender));
    g_array_set_clear_func(contenders, clear_contender);
    for (guint i = 0; i < exercises->len; i++)
        if (g_str_equal(((const Exercise *)exercises->pdata[i])->bench, workload))
            add_exercise(bench, contenders, exercises->pdata[i]);
    if (contenders->len == 0)
        return STATUS_GOOD;
    Status status = bench->gpu->target ? measure_on_gpu(bench, contenders, workload)
                                       : print_estimates(contenders, bench->all_sizes);
    if (status == STATUS_FAILED && !command_interrupted(NULL))
        g_printerr("Wrong code is not timed. `warpschool check` can tell you what is wrong.\n");
    return status;
}

static void print_heading(const RealGpu *gpu)
{
    if (gpu->target) {
        g_print("%s (sm_%d), CUDA %s\n", gpu->name, gpu->arch, places()->cuda_version);
        return;
    }
    g_autofree char *caveat = model_caveat(GPU_DEFAULT);
    g_autofree char *words =
        g_strdup_printf("There is no GPU to use%s%s. %s", gpu->trouble ? ": " : "",
                        gpu->trouble ? gpu->trouble : "", caveat);
    g_autoptr(GString) text = g_string_new(NULL);
    text_wrap(text, "", 0, words);
    g_print("%s", text->str);
}

static Status measure_all(const Bench *bench, const GPtrArray *exercises)
{
    print_heading(bench->gpu);
    g_autoptr(GHashTable) measured = g_hash_table_new(g_str_hash, g_str_equal);
    Status worst = STATUS_GOOD;
    for (guint i = 0; i < exercises->len && !command_interrupted(NULL); i++) {
        const Exercise *exercise = exercises->pdata[i];
        if (g_hash_table_add(measured, exercise->bench)) {
            Status status = measure_workload(bench, exercises, exercise->bench);
            worst = MAX(worst, status);
        }
    }
    return worst;
}

static int refuse_without_benchmark(const Course *course, const char *word)
{
    command_error("%s has no benchmark. These have:", word);
    for (guint i = 0; i < course->exercises->len; i++) {
        const Exercise *exercise = course->exercises->pdata[i];
        if (exercise->bench)
            g_printerr("  %s\n", exercise->name);
    }
    return STATUS_USAGE;
}

static int bench_words(Bench *bench, const char *const *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = course_load(NULL, &error);
    g_autoptr(GPtrArray) selected = course ? course_select(course, words, &error) : NULL;
    if (!selected)
        return command_fail(error);

    g_autoptr(GPtrArray) exercises = g_ptr_array_new();
    for (guint i = 0; i < selected->len; i++)
        if (((const Exercise *)selected->pdata[i])->bench)
            g_ptr_array_add(exercises, selected->pdata[i]);
    if (exercises->len == 0)
        return refuse_without_benchmark(course, words[0]);
    if (bench->file && (selected->len != 1 || bench->references_only))
        return command_error("--file needs exactly one exercise, and no --references");
    if (bench->file && !g_file_test(bench->file, G_FILE_TEST_IS_REGULAR))
        return command_error("%s is not a file", bench->file);

    bench->gpu = gpu_probe();
    bench->context = command_context();
    return measure_all(bench, exercises);
}

int command_bench(int argc, char **argv)
{
    Bench bench = {0};
    const GOptionEntry entries[] = {
        {"all-sizes", 'a', 0, G_OPTION_ARG_NONE, &bench.all_sizes,
         "Measure small, large and odd sizes too", NULL},
        {"file", 'f', 0, G_OPTION_ARG_FILENAME, &bench.file, "Time FILE in place of your own file",
         "FILE"},
        {"references", 0, 0, G_OPTION_ARG_NONE, &bench.references_only, "Leave your code out",
         NULL},
        {0},
    };
    int status = command_parse(&argc, &argv, entries, details, 0, -1)
                     ? bench_words(&bench, (const char *const *)argv + 1)
                     : STATUS_USAGE;
    g_free(bench.file);
    return status;
}
