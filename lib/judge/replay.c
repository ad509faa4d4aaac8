/* nvcc runs its tools one after another, and a second build would repeat all of them. From its
 * --dryrun listing this makes one script in which the two preprocessing passes run side by side,
 * and a variant adds only a run of cicc, the PTX generator, alongside the usual one. */
#include "judge/replay.h"

#include "base/text.h"
#include "judge/cache.h"
#include "judge/nvcc.h"

#include <string.h>

#define VARIANT_FOLDER "variant"

static bool is_setting(const char *step)
{
    return g_regex_match_simple("^\\w+=", step, 0, 0);
}

static bool is_device_preprocessing(const char *step)
{
    return strstr(step, " -E ") && strstr(step, " -D__CUDA_ARCH__=");
}

static bool is_cicc(const char *step)
{
    return g_regex_match_simple("^\\S*cicc\"? ", step, 0, 0);
}

static GPtrArray *list_steps(const char *const *arguments, const char *arch, const char *mode,
                             const char *folder, const Context *context, GError **error)
{
    g_autoptr(GPtrArray) command = nvcc_command();
    g_autofree char *target = g_strdup_printf("arch=compute_%s,code=sm_%s", arch, arch);
    words_append(command, WORDS("--dryrun", "--keep", "--keep-dir", folder, "-gencode", target));
    words_append(command, WORDS(mode));
    words_append(command, arguments);

    /* No source is in this folder, so nvcc leaves their names relative. */
    bool succeeded;
    g_autofree char *listing = process_run(words_argv(command), "/", context, &succeeded, error);
    if (!listing)
        return NULL;
    if (!succeeded) {
        setup_error(error, "nvcc refuses this build: %s", g_strstrip(listing));
        return NULL;
    }
    GPtrArray *steps = words_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "#$ "))
            g_ptr_array_add(steps, g_strdup(g_strstrip(*line + 3)));
    return steps;
}

/* A variant's files become UNIT.VARIANT.*. It shares the module's identity, so that its symbols
 * have the host code's names, and -G shares the preprocessed source too. */
static char *variant_step(const char *step, const char *variant)
{
    bool is_debug = g_str_equal(variant, "debug");
    const char *shared = is_debug ? VARIANT_FOLDER "/([^\"]*\\.(module_id|cpp1\\.ii))\""
                                  : VARIANT_FOLDER "/([^\"]*\\.module_id)\"";
    g_autofree char *sharing = text_replace(step, shared, "\\1\"");
    g_autofree char *renamed = g_strconcat("\\1.", variant, ".", NULL);
    return text_replace(sharing, VARIANT_FOLDER "/([^.\"]*)\\.", renamed);
}

/* Appends each unit's commands for one variant to its element of jobs. */
static void add_variant(GPtrArray *jobs, const GPtrArray *steps, const char *variant)
{
    guint unit = 0;
    g_autofree char *preprocess = NULL;
    for (guint i = 0; i < steps->len; i++) {
        g_autofree char *step = variant_step(steps->pdata[i], variant);
        if (is_device_preprocessing(step) && !g_str_equal(variant, "debug")) {
            g_free(preprocess);
            preprocess = g_steal_pointer(&step);
        } else if (is_cicc(step)) {
            if (unit == jobs->len)
                g_ptr_array_add(jobs, g_strdup(""));
            char *earlier = jobs->pdata[unit];
            jobs->pdata[unit++] = g_strdup_printf("%s{ %s && %s; } >/dev/null 2>&1 &\nstarted $!\n",
                                                  earlier, preprocess ? preprocess : ":", step);
            g_free(earlier);
        }
    }
}

static void append_setting(GString *script, const char *step)
{
    /* The rest are nvcc's own, and are already spelled out in the steps. */
    if (!g_regex_match_simple("^(\\w*PATH|NVVMIR_LIBRARY_DIR)=", step, 0, 0))
        return;
    g_autofree char *quoted = g_shell_quote(step);
    g_string_append_printf(script, "export %s\n", quoted);
}

static char *write_script(const GPtrArray *steps, const GPtrArray *variant_jobs)
{
    GString *script = g_string_new("set -e\ntrap wait EXIT\nvariants= status=0\n"
                                   "started() { if [ -n \"$in_turn\" ]; then wait $1 || status=1; "
                                   "else variants=\"$variants $1\"; fi; }\n");
    guint unit = 0;
    for (guint i = 0; i < steps->len; i++) {
        const char *step = steps->pdata[i];
        if (is_setting(step))
            append_setting(script, step);
        else if (is_device_preprocessing(step))
            g_string_append_printf(script, "%s &\nunit%u=$!\n", step, unit++);
    }
    unit = 0;
    for (guint i = 0; i < steps->len; i++) {
        const char *step = steps->pdata[i];
        if (is_setting(step) || is_device_preprocessing(step) || g_str_has_prefix(step, "rm "))
            continue;
        if (is_cicc(step)) {
            g_string_append_printf(script, "wait $unit%u\n%s", unit,
                                   unit < variant_jobs->len ? (char *)variant_jobs->pdata[unit]
                                                            : "");
            unit++;
        }
        g_string_append_printf(script, "%s\n", step);
    }
    g_string_append(script, "for job in $variants; do wait $job; done\nexit $status\n");
    return g_string_free(script, false);
}

static char *plan(const char *const *arguments, const char *arch, const char *const *variants,
                  const Context *context, GError **error)
{
    g_autoptr(GPtrArray) steps = list_steps(arguments, arch, "-lineinfo", ".", context, error);
    g_autoptr(GPtrArray) jobs = words_new(NULL, NULL);
    for (; steps && variants && *variants; variants++) {
        bool is_debug = g_str_equal(*variants, "debug");
        g_autoptr(GPtrArray) others =
            list_steps(arguments, is_debug ? arch : *variants, is_debug ? "-G" : "-lineinfo",
                       VARIANT_FOLDER, context, error);
        if (!others)
            return NULL;
        add_variant(jobs, others, *variants);
    }
    return steps ? write_script(steps, jobs) : NULL;
}

char *replay_script(const char *const *arguments, const char *arch, const char *const *variants,
                    const Context *context, GError **error)
{
    g_autoptr(GChecksum) key = cache_key_new("steps");
    g_autoptr(GPtrArray) words = words_new(arch, g_getenv("PATH"), NULL);
    words_append(words, arguments);
    words_append(words, variants);
    for (guint i = 0; i < words->len; i++)
        checksum_text(key, words->pdata[i]);
    g_autofree char *entry = cache_find(context, key);
    char *script = entry ? files_read_in(entry, "steps.sh") : NULL;
    if (script || !(script = plan(arguments, arch, variants, context, error)))
        return script;

    /* Failing to keep it costs only time. */
    g_autofree char *scratch = cache_scratch(context, NULL);
    g_autofree char *path = scratch ? g_build_filename(scratch, "steps.sh", NULL) : NULL;
    if (path && files_write(path, script, -1, NULL))
        g_free(cache_store(key, scratch, "", WORDS(".sh"), NULL));
    return script;
}
