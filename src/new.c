/* warpschool new: starts an instructor's own exercise. */
#include "base/text.h"
#include "command.h"
#include "judge/places.h"
#include "judge/scaffold.h"

#include <stdio.h>
#include <string.h>

/* A solution that prints "FAILED" is recorded as readily as any other. */
static void print_first_expectation(const GPtrArray *paths)
{
    enum { SHOWN_LINES = 12 };
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_first =
            g_str_has_suffix(path, "/1/expected/stdout") && !strstr(path, "/cases/hidden/");
        g_autofree char *text = is_first ? files_read_in("/", path) : NULL;
        if (!text || !*text)
            continue;
        g_autofree char *printable = text_printable(g_strchomp(text));
        g_auto(GStrv) lines = g_strsplit(printable, "\n", SHOWN_LINES + 1);
        puts("\nIn the first case, every answer must now print:\n");
        for (guint j = 0; lines[j]; j++)
            printf("  | %.200s\n", j < SHOWN_LINES ? lines[j] : "...");
    }
}

static void print_next_steps(const GPtrArray *paths, const char *name, const char *private_root)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = files_short_path(paths->pdata[i]);
        printf("  %s\n", path);
    }
    print_first_expectation(paths);
    puts("\nThese files are a working exercise. Make it yours, and test it as you go:\n");
    if (private_root) {
        g_autofree char *quoted = g_shell_quote(private_root);
        printf("  export WARPSCHOOL_EXERCISES=%s\n", quoted);
    }
    printf("  warpschool prove %s\n", name);
}

/* The first private folder, else the source tree; NULL if there is neither. */
static char *default_root(void)
{
    const char *listed = g_getenv("WARPSCHOOL_EXERCISES");
    size_t length = listed ? strcspn(listed, ":") : 0;
    if (length > 0)
        return g_strndup(listed, length);
    return places()->is_installed ? NULL : g_strdup(places()->course);
}

static void plan_clear(ProgramPlan *plan)
{
    GStrv lists[] = {plan->solutions, plan->stubs, plan->given,    plan->cases,
                     plan->hidden,    plan->data,  plan->settings, plan->output};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramPlan, plan_clear)

int command_new(int argc, char **argv)
{
    g_autofree char *folder = NULL;
    g_auto(ProgramPlan) plan = {0};
    const GOptionEntry entries[] = {
        {"in", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Put it in a private folder", "DIR"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.solutions,
         "Make a whole program of this solution", "FILE"},
        {"case", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.cases,
         "Its arguments, and perhaps '< FILE'", "ARGS"},
        {"hidden", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.hidden,
         "A case that students do not get", "ARGS"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.data, "A file that every case needs",
         "FILE"},
        {"stub", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.stubs,
         "What students start from, for each --from", "FILE"},
        {"given", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plan.given,
         "A file that they get and do not edit", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &plan.settings,
         "A key of exercise.ini, such as allow=cub", "K=V"},
        {"output", 0, 0, G_OPTION_ARG_STRING_ARRAY, &plan.output,
         "How to compare, such as tolerance=1e-3", "K=V"},
        {0}};
    if (!command_parse(
            &argc, &argv, entries,
            "Without --in it goes to the first folder in $WARPSCHOOL_EXERCISES, or else\n"
            "into the source tree. The options for a whole program may be repeated.\n"
            "See writing-an-exercise.md and assignments.md.",
            1, 1))
        return STATUS_USAGE;

    if (!plan.solutions && (plan.stubs || plan.given || plan.cases || plan.hidden || plan.data ||
                            plan.settings || plan.output))
        return command_error("a whole program is made from its solution: add --from FILE");

    g_auto(GStrv) words = g_strsplit(argv[1], "/", -1);
    if (g_strv_length(words) != 2)
        return command_error("'%s' is not CHAPTER/NAME, such as 13-homework/saxpy", argv[1]);
    g_autofree char *chosen = folder ? g_strdup(folder) : default_root();
    if (!chosen)
        return command_error("name a folder for your own exercises with --in DIR");
    g_autofree char *root = g_canonicalize_filename(chosen, NULL);
    if (strchr(root, ':'))
        return command_error("%s has a colon, so $WARPSCHOOL_EXERCISES could not name it", root);

    g_autoptr(GError) error = NULL;
    Context context = command_context();
    g_autoptr(GPtrArray) paths =
        plan.solutions ? scaffold_program(root, words[0], words[1], &plan, &context, &error)
                       : scaffold_exercise(root, words[0], words[1], &context, &error);
    if (!paths)
        return command_fail(error);
    print_next_steps(paths, words[1], folder ? root : NULL);
    return STATUS_GOOD;
}
