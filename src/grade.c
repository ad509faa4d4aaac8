/* warpschool grade: a whole class, or one student. */
#include "command.h"
#include "config.h"

#ifdef HAVE_GRADING

#include "grade/class.h"
#include "grade/formats.h"
#include "grade/part_marks.h"
#include "grade/returns.h"
#include "grade/slurm.h"
#include "grade/text.h"
#include "judge/places.h"

typedef struct {
    char *out, *course, *exercises, *sheet, *column, *roster, *seed, *isolation, *task;
    gboolean is_one_student, uses_slurm;
    int jobs;
} Request;

static void request_clear(Request *request)
{
    char *strings[] = {request->out,   request->course,    request->exercises,
                       request->sheet, request->column,    request->roster,
                       request->seed,  request->isolation, request->task};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(int *argc, char ***argv, Request *request)
{
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &request->out, "Keep the results here", "DIR"},
        {"course", 'c', 0, G_OPTION_ARG_FILENAME, &request->course,
         "The exercises, points, weights and late penalty", "FILE"},
        {"exercises", 'e', 0, G_OPTION_ARG_FILENAME, &request->exercises,
         "Only these exercises and chapters", "LIST"},
        {"sheet", 0, 0, G_OPTION_ARG_FILENAME, &request->sheet,
         "Fill in a copy of this exported gradebook", "CSV"},
        {"column", 0, 0, G_OPTION_ARG_FILENAME, &request->column, "Its column to fill in",
         "HEADER"},
        {"roster", 0, 0, G_OPTION_ARG_FILENAME, &request->roster,
         "Who is behind each repository or group", "CSV"},
        {"student", 0, 0, G_OPTION_ARG_NONE, &request->is_one_student,
         "SUBMISSIONS is one student's work", NULL},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &request->seed, "The secret behind the test data",
         "TEXT"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &request->jobs,
         "Files at once (default: every core; 1 in a Slurm task)", "N"},
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &request->uses_slurm, "Run as a Slurm job array", NULL},
        {"isolation", 0, 0, G_OPTION_ARG_FILENAME, &request->isolation,
         "namespaces (default), or user: for root in a container", "KIND"},
        {"task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &request->task, "", NULL},
        {0},
    };
    return command_parse(
        argc, argv, entries,
        "SUBMISSIONS holds a folder or an archive for each student, or is a download\n"
        "from Canvas, Moodle, Blackboard or Brightspace. Run it again to resume, to grade\n"
        "what has changed, or to apply DIR/overrides.csv. teaching.md has the rest.",
        0, 1);
}

static const char *misuse(const Request *request, const char *submissions)
{
    if (!submissions && !request->task)
        return "grade needs SUBMISSIONS";
    if (!request->out && (!request->is_one_student || request->uses_slurm || request->sheet ||
                          request->roster || request->task))
        return "grade needs --out DIR";
    if (request->column && !request->sheet)
        return "--column needs --sheet";
    if (request->jobs < 0 || request->jobs > 1024)
        return "--jobs must be from 1 to 1024";
    if (request->seed && !*request->seed)
        return "--seed must not be empty";
    if (request->isolation && !g_strv_contains(WORDS("namespaces", "user"), request->isolation))
        return "--isolation must be namespaces or user";
    return NULL;
}

static void print_student(const Grade *grade, const Assignment *assignment)
{
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        g_autofree char *line = mark_line(mark);
        g_autofree char *details = feedback_details(mark);
        g_autofree char *parts = part_lines(mark, assignment);
        printf("%s: %s\n%s%s",
               mark->state == MARK_PASSED ? "PASS"
               : has_score(mark->state)   ? "FAIL"
                                          : "ERROR",
               line, parts, details);
    }
    g_autofree char *total = feedback_total(grade, assignment);
    puts(total);
}

static void print_if_unscored(const Grade *grade, G_GNUC_UNUSED const Assignment *assignment)
{
    for (guint i = 0; i < grade->notes->len; i++) {
        if (g_array_index(grade->urgencies, Urgency, i) == TO_DECIDE) {
            printf("%s: %s: %s\n", grade_status(grade), grade->student->name,
                   (char *)grade->notes->pdata[i]);
            return;
        }
    }
}

static void print_totals(const ClassOptions *options, const Totals *totals)
{
    const Sheet *sheet = options->sheet;
    const unsigned *notes = totals->notes;
    printf("Graded %u of %u students: %s/grades.csv\n",
           totals->students - totals->in_review - totals->in_error, totals->students, options->out);
    if (sheet) {
        g_autofree char *column = table_text(sheet->table, 0, sheet->grade_column);
        printf("To import, with %u scores out of " POINTS
               " filled in under '%s': %s/" GRADEBOOK_FILE "\n",
               totals->filled, sheet->maximum, column, options->out);
    }
    if (totals->kept)
        printf("Marks by hand that differ from ours, and were kept: %u\n", totals->kept);
    if (totals->returned)
        printf("To upload, with %u files of feedback: %s/" RETURNS_FILE "\n", totals->returned,
               options->out);
    if (notes[TO_DECIDE] || notes[TO_CHECK] || notes[MOVED] || notes[TO_KNOW])
        printf("Notes for you (%u to decide, %u to check, %u moved, %u more): %s/attention.txt\n",
               notes[TO_DECIDE], notes[TO_CHECK], notes[MOVED], notes[TO_KNOW], options->out);
}

static int grade(const ClassOptions *options)
{
    g_autoptr(GError) error = NULL;
    Totals totals = {0};
    if (!class_grade(options, &totals, &error))
        return command_fail(error);
    if (!options->is_one_student)
        print_totals(options, &totals);
    if (totals.nvcc_differs)
        command_error("warning: some results are from another version of nvcc. To judge all with "
                      "this one, delete %s/.state/results",
                      options->out);
    if (totals.in_error)
        return command_error("grading failed for %u of the students; run it again to retry",
                             totals.in_error);
    return options->is_one_student && totals.with_failures ? STATUS_FAILED : STATUS_GOOD;
}

/* With no folder to keep a seed in, the user's own makes a second look agree with the first. */
static int grade_and_keep_nothing(ClassOptions options)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_build_filename(places()->cache, "seed.json", NULL);
    g_autofree char *seed = !options.seed && files_make_folder(places()->cache, NULL)
                                ? seed_file_load(path, NULL)
                                : NULL;
    g_autofree char *folder = g_dir_make_tmp("warpschool-student-XXXXXX", &error);
    if (!folder)
        return command_fail(error);
    options.out = folder;
    options.seed = seed ? seed : options.seed;
    int status = grade(&options);
    files_remove_tree(folder);
    return status;
}

int command_grade(int argc, char **argv)
{
    g_auto(Request) request = {0};
    if (!parse(&argc, &argv, &request))
        return STATUS_USAGE;
    const char *submissions = argc > 1 ? argv[1] : NULL;
    if (misuse(&request, submissions))
        return command_error("%s; see `warpschool grade --help`", misuse(&request, submissions));

    g_autoptr(GError) error = NULL;
    g_autoptr(Assignment) assignment = assignment_load(request.course, request.exercises, &error);
    g_autoptr(Sheet) sheet = assignment && request.sheet
                                 ? sheet_load(request.sheet, request.column, assignment, &error)
                                 : NULL;
    if (error)
        return command_fail(error);

    WorkOptions work = {
        .isolation = g_strcmp0(request.isolation, "user") ? ISOLATION_NAMESPACES : ISOLATION_USER,
        .jobs = (unsigned)request.jobs,
        .is_quiet = request.is_one_student,
        .cancelled = command_context().cancelled,
    };
    if (request.task) {
        g_autoptr(Store) store = store_join(request.out, assignment, &error);
        return store && slurm_task(store, request.task, &work, &error) ? STATUS_GOOD
                                                                       : command_fail(error);
    }
    ClassOptions options = {
        .assignment = assignment,
        .submissions = submissions,
        .out = request.out,
        .seed = request.seed ? request.seed : assignment->seed,
        .is_one_student = request.is_one_student,
        .uses_slurm = request.uses_slurm,
        .sheet = sheet,
        .class_list = request.roster,
        .work = work,
        .visit = request.is_one_student ? print_student : print_if_unscored,
    };
    return request.out ? grade(&options) : grade_and_keep_nothing(options);
}

#else

int command_grade(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    return command_error("this copy was built without class grading, which needs libarchive and "
                         "libcsv: run `./bootstrap teach`, or install them and reconfigure");
}

#endif
