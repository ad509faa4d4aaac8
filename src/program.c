/* Building a CUDA program, running it on the device, and saying how it went. */
#include "program.h"

#include "base/text.h"
#include "debug_build.h"
#include "headroom.h"
#include "judge/linkage.h"
#include "judge/places.h"
#include "observers/races.h"
#include "ptx/ptxas.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TIMEOUT = 1000000, MAX_THREADS = 1024, SIGNAL_STATUS = 128 };

Program *program_new(void)
{
    Program *program = g_new0(Program, 1);
    program->gpu_count = 1;
    program->sources = words_new(NULL, NULL);
    program->flags = words_new(NULL, NULL);
    program->arguments = words_new(NULL, NULL);
    return program;
}

void program_free(Program *program)
{
    device_free(program->device);
    g_clear_pointer(&program->races, races_free);
    g_clear_pointer(&program->counters, counters_free);
    g_clear_pointer(&program->usages, g_hash_table_unref);
    built_free(program->built);
    g_strfreev(program->debug_ptx);
    g_ptr_array_unref(program->sources);
    g_ptr_array_unref(program->flags);
    g_ptr_array_unref(program->arguments);
    g_free(program);
}

/* ---- The command line ---- */

/* The entry that a word names, as --name, --name=VALUE or -n. */
static const GOptionEntry *entry_for(const GOptionEntry *entries, const char *word)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        size_t length = strlen(entry->long_name);
        if ((word[1] && word[1] == entry->short_name && !word[2]) ||
            (word[1] == '-' && strncmp(word + 2, entry->long_name, length) == 0 &&
             strchr("=", word[2 + length])))
            return entry;
    }
    return NULL;
}

/* Returns how many words it took: nvcc's options may have their value in the next. */
static int take_nvcc_flag(Program *program, const char *word, const char *next)
{
    const char *const *with_value = WORDS(
        "-I", "-D", "-U", "-L", "-l", "-arch", "-code", "-gencode", "-std", "-include",
        "-maxrregcount", "-Xcompiler", "-Xptxas", "-Xlinker", "--gpu-architecture",
        "--default-stream", "-default-stream", "--include-path", "--define-macro", "--std",
        "--generate-code", "--gpu-code", "-x", "-isystem", "-o", "-cudart", "--cudart", "-ccbin");
    bool is_bare_rdc = g_str_equal(word, "-rdc") || g_str_equal(word, "--relocatable-device-code");
    bool has_value = next && g_strv_contains(is_bare_rdc ? WORDS("true", "false") : with_value,
                                             is_bare_rdc ? next : word);
    const char *value = has_value ? next : is_bare_rdc ? "true" : NULL;
    g_autofree char *whole = g_strjoin("=", word, value, NULL);
    /* The native device is the simulator, which is the default. It needs PTX and its own runtime.
     */
    if (g_regex_match_simple(
            "^(-arch|--gpu-architecture)=native$|^(-o|-code|--gpu-code|-?-cudart)=", whole, 0, 0))
        return 1 + has_value;
    /* NVIDIA's static libraries give way to the stand-ins, which are always at hand. */
    if (g_regex_match_simple("^-l=?(cu(?!da)|npp)\\w+_static", whole, 0, 0))
        return 1 + has_value;
    words_append(program->flags, WORDS(word, value));
    g_autofree char *for_ptx =
        text_replace(whole, "^(?:-gencode|--generate-code)=.*arch=(compute_\\w+).*",
                     "-gencode=arch=\\1,code=\\1");
    if (!g_str_equal(for_ptx, whole))
        words_append(program->flags, WORDS(for_ptx));
    return 1 + has_value;
}

bool program_parse(Program *program, int argc, char **argv, const GOptionEntry *entries,
                   const char *details)
{
    g_autofree char *gpu = NULL;
    const GOptionEntry common[] = {
        {"gpu", 0, 0, G_OPTION_ARG_STRING, &gpu, "Simulate an " GPU_NAMES " (default: h100)",
         "NAME"},
        {"gpus", 0, 0, G_OPTION_ARG_INT, &program->gpu_count, "Simulate N of them (default: 1)",
         "N"},
        {"no-checks", 0, 0, G_OPTION_ARG_NONE, &program->no_checks,
         "Run as a GPU would, and look for no mistakes", NULL},
        {"threads", 0, 0, G_OPTION_ARG_INT, &program->threads,
         "Simulate on N threads (default: every core)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &program->timeout,
         "Call it a hang after S seconds of work (default: never)", "S"},
    };
    g_autoptr(GArray) all = g_array_new(true, false, sizeof(GOptionEntry));
    g_array_append_vals(all, common, G_N_ELEMENTS(common));
    for (; entries && entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);

    int kept = 1, at = 1;
    while (at < argc && !g_str_equal(argv[at], "--")) {
        char *word = argv[at], *next = at + 1 < argc ? argv[at + 1] : NULL;
        const GOptionEntry *entry = *word == '-' ? entry_for((void *)all->data, word) : NULL;
        if (program->takes_command && *word != '-')
            break;
        if (*word == '-' && !entry && !program->takes_command &&
            !g_strv_contains(WORDS("--help", "-h"), word)) {
            int taken = take_nvcc_flag(program, word, next);
            if (taken == 1 && word[1] == '-' && !strchr(word, '=') && next && *next != '-' &&
                !g_file_test(next, G_FILE_TEST_EXISTS) && !g_str_has_suffix(next, ".cu"))
                return !command_error("unknown option '%s'; if it is nvcc's, write %s=%s", word,
                                      word, next);
            at += taken;
            continue;
        }
        argv[kept++] = argv[at++];
        if (entry && entry->arg != G_OPTION_ARG_NONE && !strchr(word, '=') && next)
            argv[kept++] = argv[at++];
    }
    for (at += at < argc && g_str_equal(argv[at], "--"); at < argc; at++)
        words_append(program->arguments, WORDS(argv[at]));

    if (!command_parse(&kept, &argv, (void *)all->data, details,
                       !program->takes_command || !words_argv(program->arguments)[0], -1))
        return false;
    for (int i = 1; i < kept; i++)
        words_append(program->sources, WORDS(argv[i]));
    if (!(program->gpu = gpu ? gpu_find(gpu) : GPU_DEFAULT))
        return !command_error("--gpu takes " GPU_NAMES ", not '%s'", gpu);
    if (program->gpu_count < 1 || program->gpu_count > MAX_GPUS)
        return !command_error("--gpus takes a number from 1 to %d", MAX_GPUS);
    if (program->threads < 0 || program->threads > MAX_THREADS)
        return !command_error("--threads takes a number from 1 to %d", MAX_THREADS);
    if (!(program->timeout >= 0 && program->timeout <= MAX_TIMEOUT))
        return !command_error("--timeout takes seconds, from 0 (never) to %d", MAX_TIMEOUT);
    return true;
}

/* ---- Building ---- */

/* One of NVIDIA's libraries that the toolkit lacks has no stand-in either. */
static bool names_vendor_library(const char *log)
{
    g_autofree char *name = vendor_name_missed(log);
    if (!name)
        return false;
    g_autofree char *pattern =
        g_strdup_printf("(?m)([^ \\n:]+:\\d+):.*(?:fatal error: |`)\\Q%s", name);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, log, G_REGEX_RAW, 0);
    fprintf(stderr, "%s: error: unsupported: the simulator lacks %s, which is not in the toolkit\n",
            parts[1] ? parts[1] : "warpschool", name);
    return true;
}

/* -arch=sm_90a would also compile for plain sm_90, which has no wgmma. */
#define HOPPER_TARGET "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"

static void compile(Program *program, const char *target, GError **error)
{
    g_autoptr(GPtrArray) flags = words_new(NULL, NULL);
    for (const char *const *flag = words_argv(program->flags); flag && *flag; flag++)
        words_append(flags, WORDS(g_str_equal(*flag, "-arch=sm_90a") ? HOPPER_TARGET : *flag));
    words_append(flags, WORDS(target));
    words_append(flags, WORDS("-L", places()->standin_dir, "-lcuda", "-lcudalibs"));

    const char *const *sources = words_argv(program->sources), *const *all = words_argv(flags);
    DebugBuild *debug =
        program->wants_dry_runs && !program->no_checks && !g_strv_contains(all, "-G")
            ? debug_build_start(sources, all, program->gpu->capability, &program->context)
            : NULL;
    program->built = nvcc_program(sources, all, &program->context, error);
    g_strfreev(program->debug_ptx);
    program->debug_ptx = debug ? debug_build_finish(debug) : NULL;
}

Status program_build(Program *program)
{
    for (guint i = 0; i < program->sources->len; i++) {
        const char *source = program->sources->pdata[i];
        if (source && !g_file_test(source, G_FILE_TEST_IS_REGULAR))
            return command_error("%s is not a file; the program's own arguments go after --",
                                 source);
    }
    uint32_t capability = program->gpu->capability;
    bool has_target = nvcc_chooses_target(words_argv(program->flags));
    g_autofree char *own = g_strdup_printf("-arch=sm_%u", capability);
    g_autoptr(GError) error = NULL;
    program->context = command_context();
    compile(program, !has_target && capability < NVCC_DEFAULT_TARGET ? own : NULL, &error);
    /* Hopper is not the first choice, since the toolkit's libraries then take paths that are much
     * slower to check. */
    if (g_error_matches(error, BASE_ERROR, BASE_ERROR_COMPILE) && !has_target && capability == 90) {
        g_clear_error(&error);
        compile(program, HOPPER_TARGET, &error);
    }
    if (g_error_matches(error, BASE_ERROR, BASE_ERROR_COMPILE)) {
        if (names_vendor_library(error->message))
            return STATUS_UNSUPPORTED;
        fputs(error->message, stderr);
        return command_error("the program does not compile");
    }
    if (!program->built)
        return command_fail(error);
    fputs(program->built->warnings, stderr);
    program->usages = ptxas_read_usage(program->built->ptxas);
    return STATUS_GOOD;
}

/* ---- Running ---- */

static bool must_stop(void *data)
{
    Program *program = data;
    if (command_interrupted(NULL)) {
        bulletin_note_stop(&program->bulletin, program->device);
        return true;
    }
    /* A guest may well be waiting for its user. */
    if (!program->takes_command && !program->shows_own_progress)
        bulletin_update(&program->bulletin, program->device);
    return headroom_is_spent();
}

/* With no checks, findings are of interest only if the program did not reach its end. */
static bool is_shown(const Program *program)
{
    return !program->no_checks || device_end(program->device).how != DEVICE_EXITED;
}

static void print_finding(const Finding *finding, void *data)
{
    const Program *program = data;
    if (!is_shown(program))
        return;
    g_autofree char *text = finding_format(finding, finding_read_line, NULL);
    fputs(text, stderr);
    if (finding->is_timeout)
        fprintf(stderr, "warpschool: if it is only slow, give it more than --timeout %g\n",
                program->timeout);
}

static void make_device(Program *program, const char *executable, const char *const *substitute_ptx,
                        size_t capture_limit)
{
    const char *const *flags = words_argv(program->flags);
    g_autofree char *tools = g_path_get_dirname(places()->nvcc);
    g_autofree char *ptxas = g_build_filename(tools, "ptxas", NULL);
    program->bulletin = bulletin_begin();
    program->device = device_new(&(DeviceOptions){
        .sim = {.gpu = program->gpu,
                .checks = !program->no_checks,
                .threads = program->threads ? (uint32_t)program->threads : g_get_num_processors(),
                .compiler = places()->host_compiler,
                .cache = places()->cache,
                .memory_limit = (size_t)program->gpu->memory_gib << 30,
                .cpu_seconds = program->timeout,
                .debug_ptx = (const char *const *)program->debug_ptx,
                .library_dirs = places()->library_dirs,
                .ptxas_usage = program->usages,
                .cancelled = must_stop,
                .data = program},
        .kernels = program->time_only ? KERNELS_ONLY_TIMED : KERNELS_RUN_AND_TIMED,
        .times_host = true,
        .gpu_count = (uint32_t)program->gpu_count,
        .keep_log = program->keeps_log,
        .executable = executable,
        .standin_dir = places()->standin_dir,
        .ptxas_usage = program->usages,
        .ptxas = g_intern_string(ptxas),
        .read_line = finding_read_line,
        .library_dirs = places()->library_dirs,
        .substitute_ptx = substitute_ptx,
        .link_substitutes = g_strv_contains(flags, "-rdc") || g_strv_contains(flags, "-rdc=true"),
        .host_cpu_seconds = program->timeout,
        .capture_limit = capture_limit,
        .found = print_finding,
    });
    if (!program->no_checks)
        sim_observe(device_sim(program->device), program->races = races_new());
}

void program_adopt(Program *program, GPid guest, int door)
{
    g_autofree char *executable = g_strdup_printf("/proc/%d/exe", guest);
    make_device(program, g_intern_string(executable), NULL, 0);
    device_adopt(program->device, guest, door);
}

Status program_start(Program *program, const char *const *substitute_ptx, size_t capture_limit)
{
    make_device(program, program->built->binary, substitute_ptx, capture_limit);
    const char *others = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *path = g_strjoin(":", places()->standin_dir, places()->cuda_libdir,
                                      others && *others ? others : NULL, NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", path, true);
    g_autoptr(GPtrArray) argv = words_new(program->built->binary, NULL);
    words_append(argv, words_argv(program->arguments));

    g_autoptr(GError) error = NULL;
    DeviceChild child = {.argv = words_argv(argv), .envp = (const char *const *)environment};
    return device_spawn(program->device, &child, &error) ? STATUS_GOOD : command_fail(error);
}

Status program_judge_findings(const Program *program)
{
    const Findings *findings = sim_findings(device_sim(program->device));
    if (findings_has(findings, FINDING_UNSUPPORTED))
        return STATUS_UNSUPPORTED;
    return findings->items->len > 0 && is_shown(program) ? STATUS_FAILED : STATUS_GOOD;
}

int program_finish(Program *program)
{
    Device *device = program->device;
    for (GBytes *message; (message = device_serve(device)); g_bytes_unref(message)) {
        device_answer(device, NULL, 0);
        if (program->takes_command && g_bytes_get_size(message) == sizeof(int))
            device_release(device, *(const int *)g_bytes_get_data(message, NULL));
    }

    DeviceEnd end = device_end(device);
    int status = program_judge_findings(program);
    if (end.how == DEVICE_CANCELLED && command_interrupted(NULL))
        bulletin_print_stop(&program->bulletin, device);
    if (status || end.how == DEVICE_EXITED)
        return status ? status : end.status;

    if (end.how == DEVICE_CANCELLED && headroom_is_spent())
        return command_error("the run needs more than this machine's %zu MiB of memory; use "
                             "smaller arrays, or --no-checks",
                             headroom_total() >> 20);
    g_autofree char *ending = device_describe_end(device);
    if (end.how != DEVICE_CANCELLED && end.status != SIGPIPE)
        command_error("the program %s", ending);
    return end.how == DEVICE_SIGNALLED ? SIGNAL_STATUS + end.status : STATUS_FAILED;
}
