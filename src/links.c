#include "links.h"

#include "base/files.h"
#include "judge/places.h"

#include <string.h>

#define MANUAL_FROM_LESSON "../../../docs/"

/* Code comes first, so that `table[i](x)` is passed over. */
#define CODE_OR_LINK "^    .*|`[^`\\n]*`|\\[([^][]+)\\]\\(([^\\s()]+)\\)"

typedef struct {
    const char *folder;
    GPtrArray *targets;
} Footnotes;

static char *resolve(const char *link, const char *folder)
{
    if (g_uri_peek_scheme(link))
        return g_strdup(link);
    g_autofree char *file = g_strndup(link, strcspn(link, "#"));
    g_autofree char *beside = g_build_filename(folder, file, NULL);
    /* A private exercise, or a workspace from before the manual was copied, has none nearby. */
    bool needs_manual =
        g_str_has_prefix(file, MANUAL_FROM_LESSON) && !g_file_test(beside, G_FILE_TEST_EXISTS);
    g_autofree char *path =
        needs_manual ? g_build_filename(places()->manual, file + strlen(MANUAL_FROM_LESSON), NULL)
                     : g_canonicalize_filename(beside, NULL);
    return files_short_path(path);
}

static gboolean number_link(const GMatchInfo *match, GString *text, void *data)
{
    Footnotes *notes = data;
    g_autofree char *whole = g_match_info_fetch(match, 0), *words = g_match_info_fetch(match, 1);
    g_autofree char *link = g_match_info_fetch(match, 2);
    if (!link || !*link) {
        g_string_append(text, whole);
        return false;
    }
    g_autofree char *target = resolve(link, notes->folder);
    guint index = notes->targets->len;
    if (!g_ptr_array_find_with_equal_func(notes->targets, target, g_str_equal, &index))
        g_ptr_array_add(notes->targets, g_steal_pointer(&target));
    g_string_append_printf(text, "%s [%u]", words, index + 1);
    return false;
}

char *links_as_footnotes(const char *markdown, const char *folder)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) pattern = g_regex_new(CODE_OR_LINK, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *numbered = g_regex_replace_eval(pattern, markdown, -1, 0, 0, number_link,
                                                     &(Footnotes){folder, targets}, NULL);
    GString *text = g_string_new(numbered ? g_strchomp(numbered) : markdown);
    for (guint i = 0; i < targets->len; i++)
        g_string_append_printf(text, "%s\n[%u] %s", i ? "" : "\n", i + 1,
                               (const char *)targets->pdata[i]);
    return g_string_free(text, false);
}
