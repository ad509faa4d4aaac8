#include "judge/nvcc.h"

#include "judge/advice.h"
#include "judge/answer.h"
#include "judge/asm_lines.h"
#include "judge/cache.h"
#include "judge/headers.h"
#include "judge/places.h"
#include "judge/replay.h"
#include "judge/trimming.h"
#include "ptx/ptxas.h"

#include <string.h>

/* A third of nvcc's time goes on libstdc++'s special functions, which this guard leaves out. They
 * bring std::min and more with them, so a build that fails is tried again without it. */
#define TRIM_HEADERS "-D_GLIBCXX_BITS_SPECFUN_H"

#define KEPT_SUFFIXES WORDS(".so", ".out", ".ptx", ".log")

GPtrArray *nvcc_command(void)
{
    GPtrArray *command = words_new(places()->nvcc, "-ccbin", places()->host_compiler,
                                   "-Wno-deprecated-gpu-targets", NULL);
    /* Under CUDA 12, gcc would remark on the alignment of every tensor map that a kernel takes. */
    words_append(command, WORDS("-Xcompiler", "-Wno-psabi"));
    g_auto(GStrv) flags = NULL;
    if (g_shell_parse_argv(places()->nvcc_flags, NULL, &flags, NULL))
        words_append(command, (const char *const *)flags);
    return command;
}

void built_free(Built *built)
{
    if (!built)
        return;
    if (built->is_temporary)
        files_remove_tree(built->folder);
    g_free(built->folder);
    g_free(built->binary);
    g_free(built->warnings);
    g_free(built->ptxas);
    g_free(built);
}

/* Takes the entry's name, which may be NULL. */
static Built *built_from(char *entry, const char *binary)
{
    if (!entry)
        return NULL;
    Built *built = g_new0(Built, 1);
    built->folder = entry;
    built->binary = g_build_filename(entry, binary, NULL);
    built->ptxas = files_read_in(entry, "build.log");
    if (!built->ptxas)
        built->ptxas = g_strdup("");
    built->warnings = ptxas_without_usage(built->ptxas);
    return built;
}

/* A full disk or a kill makes a compiler fail too, and is no fault of the source. */
static void blame(const char *scratch, const char *log, GError **error)
{
    enum { ROOM = 4 << 20 };
    g_autofree char *probe = g_build_filename(scratch, "room", NULL), *zeros = g_malloc0(ROOM);
    g_autofree char *words = ptxas_without_usage(log), *placed = with_asm_lines(words, scratch);
    g_autofree char *said = with_advice(placed);
    if (g_regex_match_simple("^(Killed|[\\w+-]+: fatal error: Killed)", log, G_REGEX_MULTILINE, 0))
        setup_error(error, "the compiler was killed, perhaps for lack of memory");
    else if (files_write(probe, zeros, ROOM, error))
        g_set_error_literal(error, BASE_ERROR, BASE_ERROR_COMPILE,
                            *said ? said : "the compiler failed without saying why\n");
}

/* One attempt to build in a scratch folder; returns as process_run does. */
typedef char *(*Attempt)(const void *what, bool is_trimmed, const char *scratch,
                         const Context *context, bool *succeeded, GError **error);

/* Without a key the build stays in its scratch folder. Base and flags are for headers_record. */
static char *build_entry(GChecksum *key, Attempt attempt, const void *what, const char *base,
                         const char *const *flags, const Context *context, GError **error)
{
    char *entry = key ? cache_find(context, key) : NULL;
    g_autofree char *scratch = entry ? NULL : cache_scratch(context, error);
    if (!scratch)
        return entry;

    bool succeeded = false;
    g_autofree char *log = attempt(what, true, scratch, context, &succeeded, error);
    if (log && !succeeded) {
        g_free(log);
        log = attempt(what, false, scratch, context, &succeeded, error);
    }
    g_autofree char *log_path = g_build_filename(scratch, "build.log", NULL);
    if (log && succeeded && files_write(log_path, log, -1, error)) {
        g_autofree char *headers = key ? headers_record(scratch, base, flags) : NULL;
        return key ? cache_store(key, scratch, headers, KEPT_SUFFIXES, error)
                   : g_steal_pointer(&scratch);
    }
    if (log && !succeeded)
        blame(scratch, log, error);
    files_remove_tree(scratch);
    return NULL;
}

static void checksum_words(GChecksum *key, const char *const *words)
{
    for (; words && *words; words++)
        checksum_text(key, *words);
    checksum_text(key, NULL);
}

/* ---- Whole programs ---- */

bool nvcc_chooses_target(const char *const *flags)
{
    for (; flags && *flags; flags++)
        if (g_regex_match_simple("^(-arch|--gpu-architecture|-gencode|--generate-code)", *flags, 0,
                                 0))
            return true;
    return false;
}

static char *attempt_program(const void *arguments, bool is_trimmed, const char *scratch,
                             const Context *context, bool *succeeded, GError **error)
{
    g_autoptr(GPtrArray) command = nvcc_command();
    g_autofree char *binary = g_build_filename(scratch, "a.out", NULL);
    words_append(command,
                 WORDS("--keep", "--keep-dir", scratch, "-o", binary, "-cudart", "shared"));
    words_append(command, WORDS("-Xcompiler", "-g,-MD,-fno-optimize-sibling-calls", "-Xptxas", "-v",
                                "-Xfatbin", "-compress=false", "-L", places()->cuda_libdir));
    words_append(command, is_trimmed ? WORDS(TRIM_HEADERS) : NULL);
    words_append(command, arguments);
    return process_run(words_argv(command), NULL, context, succeeded, error);
}

Built *nvcc_program(const char *const *sources, const char *const *flags, const Context *context,
                    GError **error)
{
    g_autoptr(GPtrArray) arguments = words_new(NULL, NULL);
    words_append(arguments, flags && g_strv_contains(flags, "-G") ? NULL : WORDS("-lineinfo"));
    words_append(arguments, nvcc_chooses_target(flags)
                                ? NULL
                                : WORDS("-arch=sm_" G_STRINGIFY(NVCC_DEFAULT_TARGET)));
    words_append(arguments, sources);
    words_append(arguments, flags);

    g_autofree char *here = g_get_current_dir();
    g_autoptr(GChecksum) key = cache_key_new("program");
    checksum_text(key, here);
    checksum_words(key, words_argv(arguments));
    for (; *sources; sources++)
        checksum_file(key, *sources);
    return built_from(
        build_entry(key, attempt_program, words_argv(arguments), here, flags, context, error),
        "a.out");
}

/* ---- Libraries for the harness ---- */

static bool stage(const Library *library, const char *scratch, GError **error)
{
    for (const char *const *name = library->given; name && *name; name++) {
        g_autofree char *from = g_build_filename(library->given_folder, *name, NULL);
        g_autofree char *to = g_build_filename(scratch, *name, NULL);
        if (!files_copy(from, to, error))
            return false;
    }
    g_auto(GStrv) files = answer_unpack(library->source, library->name);
    for (char **file = files; *file; file += 2) {
        g_autofree char *path = g_build_filename(scratch, file[0], NULL);
        if (!files_write(path, file[1], -1, error))
            return false;
    }
    return true;
}

/* A given header is found by its bare name, whatever folder it is in. */
static char *header_path(const Library *library)
{
    GString *path = g_string_new(".");
    for (const char *const *name = library->given; name && *name; name++) {
        g_autofree char *folder = g_path_get_dirname(*name);
        if (strchr(*name, '/'))
            g_string_append_printf(path, ":%s", folder);
    }
    return g_string_free(path, false);
}

static void add_linking(GPtrArray *arguments, const Library *library)
{
    /* The harness supplies the CUDA and C++ runtimes, which would double the time to link. But
     * nvcc links device code only when it is given a CUDA runtime. */
    bool is_relocatable = library->flags && g_strv_contains(library->flags, "-rdc=true");
    words_append(arguments, WORDS("-L", places()->standin_dir, "-lcudalibs"));
    words_append(arguments, library->is_program
                                ? WORDS("-lcuda")
                                : WORDS("-shared", "-Xcompiler", "-fPIC,-nodefaultlibs", "-Xlinker",
                                        "-Bsymbolic"));
    words_append(arguments, is_relocatable || library->is_program
                                ? WORDS("-cudart", "shared", "-L", places()->cuda_libdir)
                                : WORDS("-cudart", "none"));
    words_append(arguments,
                 is_relocatable ? NULL : WORDS("--no-device-link", "-cudadevrt", "none"));
}

static char *attempt_library(const void *what, bool is_trimmed, const char *scratch,
                             const Context *context, bool *succeeded, GError **error)
{
    const Library *library = what;
    g_autoptr(GPtrArray) arguments =
        words_new("-Xcompiler", "-g1,-MD", "-Xptxas", "-v", "-o", "learner.so", NULL);
    add_linking(arguments, library);
    /* Device lambdas are allowed in the second attempt, so that they slow no other build. */
    words_append(arguments, is_trimmed ? WORDS(TRIM_HEADERS) : WORDS("--extended-lambda"));
    if (is_trimmed)
        add_trimming(arguments, library);
    words_append(arguments, library->flags);
    words_append(arguments, library->units ? library->units : WORDS(library->name));
    words_append(arguments, WORDS("-lc", "-lgcc"));

    g_autofree char *steps =
        replay_script(words_argv(arguments), library->arch, library->variants, context, error);
    if (!steps || !stage(library, scratch, error))
        return NULL;

    /* The first line shows that the sandbox started at all. Grading has a job on every core, and in
     * Gradescope's container two compilers at work on Thrust would not fit. */
    g_autofree char *script =
        g_strconcat(": >began\nexport TMPDIR=. CPATH=\"$1${CPATH:+:$CPATH}\"\n",
                    context->wrap ? "in_turn=yes\n" : "in_turn=\n", steps, NULL);
    g_autofree char *include = header_path(library);
    g_auto(GStrv) command = context_wrap(context, PHASE_COMPILE, scratch,
                                         WORDS("/bin/sh", "-c", script, "sh", include));
    char *log = process_run((const char *const *)command, scratch, context, succeeded, error);
    g_autofree char *began = g_build_filename(scratch, "began", NULL);
    if (log && !*succeeded && !g_file_test(began, G_FILE_TEST_EXISTS)) {
        setup_error(error, "cannot start the compiler: %s", g_strstrip(log));
        g_clear_pointer(&log, g_free);
    }
    return log;
}

Built *nvcc_library(const Library *library, const Context *context, GError **error)
{
    g_autoptr(GChecksum) key = cache_key_new("library");
    g_autofree char *content = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, library->source);
    checksum_words(
        key, WORDS(content, library->name, library->arch, library->is_program ? "program" : NULL));
    checksum_words(key, library->units);
    checksum_words(key, library->flags);
    checksum_words(key, library->variants);
    for (const char *const *name = library->given; name && *name; name++) {
        g_autofree char *path = g_build_filename(library->given_folder, *name, NULL);
        checksum_text(key, *name);
        checksum_file(key, path);
    }
    GChecksum *kept_as = context->forgets_builds ? NULL : key;
    Built *built = built_from(
        build_entry(kept_as, attempt_library, library, NULL, library->flags, context, error),
        "learner.so");
    if (built)
        built->is_temporary = !kept_as;
    return built;
}

GStrv built_ptx(const Built *built, const char *variant)
{
    g_autofree char *suffix = variant ? g_strconcat(".", variant, ".ptx", NULL) : g_strdup(".ptx");
    g_autoptr(GPtrArray) names = files_list(built->folder);
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        char *text = g_strcmp0(strchr(names->pdata[i], '.'), suffix) == 0
                         ? files_read_in(built->folder, names->pdata[i])
                         : NULL;
        if (text)
            g_ptr_array_add(texts, text);
    }
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, false);
}
