/* warpschool report: one HTML page about a run. */
#include "inspect/report.h"
#include "subject.h"

#include <stdio.h>

static char *exercise_page(const Subject *subject, const Report *report)
{
    const Exercise *exercise = subject->exercise;
    if (!g_file_test(exercise->solution, G_FILE_TEST_IS_REGULAR))
        return report_exercise_page(report, subject->verdict, NULL, NULL);
    g_autoptr(Report) reference = report_new(exercise->name, exercise, exercise->solution);
    g_autoptr(Verdict) verdict =
        subject_judge(subject, exercise->solution, report_inspector(reference));
    return report_exercise_page(report, subject->verdict, reference, verdict);
}

/* Only an earlier report is replaced, so a slip such as `--out kernel.cu` loses nothing. */
static bool may_write(const char *path)
{
    g_autofree char *text = NULL;
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(path, &text, NULL, NULL) && (!*text || report_is_page(text)));
}

static int write_report(Subject *subject, const char *path)
{
    bool to_stdout = g_str_equal(path, "-");
    if (to_stdout && !subject->exercise)
        return command_error("a program owns stdout, so its report needs a file");
    if (!to_stdout && !may_write(path))
        return command_error("%s exists and is not a report; choose another --out", path);

    g_autoptr(Report) report = report_new(subject->title, subject->exercise, subject->file);
    int status = subject_run(subject, report_inspector(report), false);
    subject_print_problems(subject);
    if (!report_has_run(report))
        return status == STATUS_GOOD ? command_error("nothing ran on the simulator") : status;

    g_autofree char *page =
        subject->exercise ? exercise_page(subject, report) : report_program_page(report);
    g_autoptr(GError) error = NULL;
    if (command_interrupted(NULL))
        return STATUS_USAGE;
    if (to_stdout)
        fputs(page, stdout);
    else if (files_write(path, page, -1, &error))
        printf("Wrote %s; open it in a browser.\n", path);
    return error ? command_fail(error) : status;
}

int command_report(int argc, char **argv)
{
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write to PATH (default NAME.html)", "PATH"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(Subject) subject = {0};
    if (!subject_parse(&subject, argc, argv, entries,
                       "The page needs no network and no other file. For an exercise it shows the\n"
                       "first case that fails, or else the first case."))
        return STATUS_USAGE;
    subject.program->keeps_log = true;
    if (!path) {
        size_t length = strlen(subject.title) - (g_str_has_suffix(subject.title, ".cu") ? 3 : 0);
        path = g_strdup_printf("%.*s.html", (int)length, subject.title);
    }
    return write_report(&subject, path);
}
