#include "judge/trimming.h"

#include "judge/answer.h"

/* Other headers of the system's may need anything. */
#define UNUSUAL_INCLUDE                                                                           \
    "include\\s*+(<(?!(c?(stdio|stdlib|stdint|stddef|math|float|limits|assert)|cuda_runtime)(\\." \
    "h)?>)"                                                                                       \
    "|\"(cu|coop|mma|thrust))"

static const struct {
    const char *flag, *signs;
} trims[] = {
    {"-D__SM_32_INTRINSICS_H__", "__ld|__st[cw]|__funnel"},
    {"-D__SM_60_ATOMIC_FUNCTIONS_H__", "atomic"},
    {"-D__SM_61_INTRINSICS_H__", "__dp[24]a"},
    {"-D__TEXTURE_INDIRECT_FUNCTIONS_H__", "\\btex([123]D|Cube)"},
    {"-D__SURFACE_INDIRECT_FUNCTIONS_H__", "\\bsurf([123]D|Cube)"},
    /* It declares every function of math.h for five more types. */
    {"-U_GNU_SOURCE", "_GNU_SOURCE|\\bM_\\w+[fl]\\b|strerror_r|basename"},
};

static bool mentions(const GString *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text->str, G_REGEX_RAW, 0);
}

void add_trimming(GPtrArray *arguments, const Library *library)
{
    g_auto(GStrv) files = answer_unpack(library->source, library->name);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **file = files; *file; file += 2)
        g_string_append(text, file[1]);
    for (const char *const *name = library->given; name && *name; name++) {
        g_autofree char *given = files_read_in(library->given_folder, *name);
        g_string_append(text, given ? given : "");
    }
    if (mentions(text, UNUSUAL_INCLUDE))
        return;
    words_append(arguments, WORDS("-D_DEFAULT_SOURCE"));
    for (size_t i = 0; i < G_N_ELEMENTS(trims); i++)
        words_append(arguments, mentions(text, trims[i].signs) ? NULL : WORDS(trims[i].flag));
}
