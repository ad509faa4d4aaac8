#include "grade/draft.h"

#include "grade/cohort.h"
#include "grade/history.h"
#include "grade/returns.h"

#include <errno.h>
#include <unistd.h>

#define PUBLISHED                                                                        \
    WORDS("feedback", "sources", "stubs", "attention.txt", GRADEBOOK_FILE, RETURNS_FILE, \
          "junit.xml", "overview.html", "parts.csv", "leaderboard.csv", "grades.json",   \
          "grades.csv")
#define LASTING \
    WORDS(MOVES_FILE, GRADES_AS_WRITTEN, GRADEBOOK_AS_WRITTEN, LEDGER_FILE, HISTORY_FILE)

bool draft_is_safe(const char *folder, const char *submissions, GError **error)
{
    g_autofree char *state = g_build_filename(folder, ".state", NULL);
    g_autofree char *inside = g_strconcat(submissions, "/", NULL);
    if (g_str_equal(folder, submissions))
        return setup_error(error, "--out must not be the folder of submissions");
    for (const char *const *name = PUBLISHED; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *prefix = g_strconcat(path, "/", NULL);
        if (g_str_has_prefix(inside, prefix) ||
            (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(state, G_FILE_TEST_IS_DIR)))
            return setup_error(error, "grading would replace %s; choose another --out", path);
    }
    return true;
}

char *draft_begin(const Store *store, GError **error)
{
    g_autofree char *draft = g_build_filename(store->state, "draft", NULL);
    files_remove_tree(draft);
    return files_make_folder(draft, error) ? g_steal_pointer(&draft) : NULL;
}

static bool move(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 || errno == ENOENT ||
           setup_error(error, "cannot write %s: %s", to, g_strerror(errno));
}

static bool move_all(const char *ready, const char *const *names, const char *folder,
                     GError **error)
{
    for (; *names; names++) {
        g_autofree char *from = g_build_filename(ready, *names, NULL);
        g_autofree char *to = g_build_filename(folder, *names, NULL);
        if (g_file_test(from, G_FILE_TEST_IS_DIR))
            files_remove_tree(to);
        if (!move(from, to, error))
            return false;
    }
    return true;
}

bool draft_finish_move(const Store *store, GError **error)
{
    g_autofree char *ready = g_build_filename(store->state, "ready", NULL);
    if (!move_all(ready, PUBLISHED, store->folder, error) ||
        !move_all(ready, LASTING, store->folder, error))
        return false;
    files_remove_tree(ready);
    return true;
}

/* What this run did not make goes: an old gradebook would hold old grades. */
bool draft_commit(const Store *store, GError **error)
{
    g_autofree char *draft = g_build_filename(store->state, "draft", NULL);
    g_autofree char *ready = g_build_filename(store->state, "ready", NULL);
    g_autofree char *aside = g_build_filename(store->folder, GRADEBOOK_SET_ASIDE, NULL);
    g_autofree char *gradebook = g_build_filename(draft, GRADEBOOK_FILE, NULL);
    bool has_gradebook = g_file_test(gradebook, G_FILE_TEST_EXISTS);
    for (const char *const *name = PUBLISHED; *name; name++) {
        g_autofree char *fresh = g_build_filename(draft, *name, NULL);
        g_autofree char *old = g_build_filename(store->folder, *name, NULL);
        if (g_file_test(fresh, G_FILE_TEST_EXISTS))
            continue;
        if (g_str_equal(*name, GRADEBOOK_FILE) && !move(old, aside, error))
            return false;
        files_remove_tree(old);
    }
    if (!move(draft, ready, error))
        return false;
    if (has_gradebook)
        unlink(aside);
    return draft_finish_move(store, error);
}
