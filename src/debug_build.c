#include "debug_build.h"

#include "base/text.h"
#include "judge/nvcc.h"

#include <stdlib.h>
#include <string.h>

struct DebugBuild {
    const char *const *sources;
    GPtrArray *flags;
    const Context *context;
    GThread *thread;
};

static void *compile(void *data)
{
    const DebugBuild *build = data;
    const char *const *flags = words_argv(build->flags);
    bool all_are_cuda = g_strv_contains(flags, "cu") || g_strv_contains(flags, "-x=cu");
    GPtrArray *texts = g_ptr_array_new();
    for (const char *const *source = build->sources; *source; source++) {
        g_autoptr(Built) built = all_are_cuda || g_str_has_suffix(*source, ".cu")
                                     ? nvcc_program(WORDS(*source), flags, build->context, NULL)
                                     : NULL;
        char *text = NULL;
        if (built && g_file_get_contents(built->binary, &text, NULL, NULL))
            g_ptr_array_add(texts, text);
    }
    g_ptr_array_add(texts, NULL);
    return g_ptr_array_free(texts, false);
}

/* nvcc writes PTX for one target at a time. */
static GPtrArray *flags_for_one_target(const char *const *flags, unsigned capability)
{
    GPtrArray *kept = words_new("-G", "-ptx", NULL);
    g_autofree char *best = NULL;
    unsigned long best_number = 0;
    for (; *flags; flags++) {
        if (!g_regex_match_simple("^(-gencode|--generate-code)(=|$)|^arch=compute_", *flags, 0,
                                  0)) {
            words_append(kept, WORDS(*flags));
            continue;
        }
        const char *target = strstr(*flags, "compute_");
        unsigned long number = target ? strtoul(strchr(target, '_') + 1, NULL, 10) : 0;
        if (number > best_number && number <= capability) {
            best_number = number;
            g_free(best);
            best = g_strdup_printf("-arch=%.*s", (int)strcspn(target, ","), target);
        }
    }
    words_append(kept, WORDS(best));
    return kept;
}

DebugBuild *debug_build_start(const char *const *sources, const char *const *flags,
                              unsigned capability, const Context *context)
{
    DebugBuild *build = g_new(DebugBuild, 1);
    *build = (DebugBuild){sources, flags_for_one_target(flags, capability), context, NULL};
    build->thread = g_thread_new("debug build", compile, build);
    return build;
}

GStrv debug_build_finish(DebugBuild *build)
{
    GStrv texts = g_thread_join(build->thread);
    g_ptr_array_unref(build->flags);
    g_free(build);
    return texts;
}
