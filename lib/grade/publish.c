#include "grade/publish.h"

#include "grade/draft.h"
#include "grade/earlier.h"
#include "grade/formats.h"
#include "grade/history.h"
#include "grade/returns.h"
#include "grade/text.h"
#include "grade/total.h"

#include <errno.h>

static const Format *const formats[] = {&csv_format,      &json_format,  &junit_format,
                                        &overview_format, &parts_format, &leaderboard_format};
enum { FORMATS = G_N_ELEMENTS(formats) };

typedef struct {
    const Store *store;
    char *draft;
    Report reports[FORMATS];
    Cohort *cohort;
    Bundle *returns;
    Totals *totals;
    GError *error; /* the first */
} Publisher;

static void note_failure(Publisher *publisher, const char *name)
{
    if (!publisher->error)
        setup_error(&publisher->error, "cannot write %s/%s: %s", publisher->store->folder, name,
                    g_strerror(errno));
}

static FILE *open_draft(Publisher *publisher, const char *name)
{
    g_autofree char *path = g_build_filename(publisher->draft, name, NULL);
    FILE *file = fopen(path, "we");
    if (!file)
        note_failure(publisher, name);
    return file;
}

static void close_draft(Publisher *publisher, FILE *file, const char *name)
{
    if (file && (ferror(file) | fclose(file)))
        note_failure(publisher, name);
}

static void write_draft(Publisher *publisher, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(publisher->draft, name, NULL);
    if (!publisher->error)
        files_write(path, text, -1, &publisher->error);
}

/* A folder for each student under each exercise, with the stub apart as base code, is what JPlag
 * and MOSS read. */
static void write_source(Publisher *publisher, const char *student, const Mark *mark)
{
    const Exercise *exercise = mark->item->exercise;
    g_auto(GStrv) files = answer_unpack(mark->choice.file->source, exercise->files[0]);
    for (char **file = files; *file; file += 2) {
        g_autofree char *name = g_build_filename("sources", exercise->name, student, file[0], NULL);
        write_draft(publisher, name, file[1]);
    }
}

static void write_stubs(Publisher *publisher)
{
    const Assignment *assignment = publisher->store->assignment;
    for (size_t i = 0; i < assignment->count && !publisher->error; i++) {
        const Exercise *exercise = assignment->items[i].exercise;
        for (char **name = exercise->files; *name && !publisher->error; name++) {
            g_autofree char *stub = exercise_stub_path(exercise, *name);
            g_autofree char *path =
                g_build_filename(publisher->draft, "stubs", exercise->name, *name, NULL);
            files_copy(stub, path, &publisher->error);
        }
    }
}

/* The work itself is reported once, for a student alone or for a whole group. */
static void add_work(Publisher *publisher, const Grade *grade, bool is_released)
{
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++)
        if (mark->key)
            write_source(publisher, grade->student->name, mark);
    g_autofree char *feedback = feedback_text(grade, publisher->store->assignment);
    publisher->totals->returned +=
        is_released && returns_add(publisher->returns, grade->student, feedback);
}

static void count(Totals *totals, const Grade *grade, const Store *store)
{
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++)
        totals->nvcc_differs |= *mark->nvcc && !g_str_equal(mark->nvcc, store->nvcc);
    totals->students++;
    totals->in_review += grade->worst == MARK_REVIEW;
    totals->in_error += grade->worst == MARK_ERROR;
    totals->with_failures += grade->worst != MARK_PASSED;
}

static void add_student(Publisher *publisher, Grade *grade)
{
    const Assignment *assignment = publisher->store->assignment;
    const Student *student = grade->student;
    Cohort *cohort = publisher->cohort;
    if (cohort->gradebook)
        gradebook_fill(cohort->gradebook, grade, assignment);
    for (size_t i = 0; i < FORMATS; i++) {
        formats[i]->add(&publisher->reports[i], grade);
        publisher->reports[i].students++;
    }
    g_autofree char *name = g_strdup_printf("feedback/%s.txt", student->name);
    g_autofree char *feedback = feedback_text(grade, assignment);
    write_draft(publisher, name, feedback);
    if (!student->group)
        add_work(publisher, grade, has_score(grade->worst) && !student->doubt);
    for (guint i = 0; i < grade->notes->len; i++)
        attend(cohort->attention, g_array_index(grade->urgencies, Urgency, i), student->name, "%s",
               (char *)grade->notes->pdata[i]);
    earlier_compare(cohort->earlier, grade, assignment, cohort->attention);
    count(publisher->totals, grade, publisher->store);
}

static void attend_to_leftovers(const Cohort *cohort)
{
    const Roster *roster = cohort->roster;
    earlier_list_gone(cohort->earlier, cohort->attention);
    for (guint i = 0; i < roster->strays->len; i++)
        attend(cohort->attention, TO_CHECK, roster->strays->pdata[i],
               "ignored: it is in no student's folder");
    for (guint i = 0; i < roster->absent->len; i++)
        attend(cohort->attention, TO_KNOW, ((Student *)roster->absent->pdata[i])->name,
               "no work found, and no mark entered");
}

static void write_class(Publisher *publisher, GradeVisitor visit)
{
    const Roster *roster = publisher->cohort->roster;
    for (size_t i = 0; i < FORMATS; i++)
        formats[i]->begin(&publisher->reports[i]);
    for (guint i = 0; i < roster->students->len && !publisher->error; i++) {
        g_autoptr(Grade) grade = grade_in_full(publisher->store, roster->students->pdata[i]);
        add_student(publisher, grade);
        visit(grade, publisher->store->assignment);
    }
    for (guint i = 0; i < roster->groups->len && !publisher->error; i++) {
        g_autoptr(Grade) grade = grade_in_full(publisher->store, roster->groups->pdata[i]);
        bool is_marked = true;
        for (size_t j = 0; j < grade->count; j++)
            is_marked &= has_score(grade->marks[j].state);
        add_work(publisher, grade, is_marked);
    }
    for (size_t i = 0; i < FORMATS; i++)
        if (formats[i]->end)
            formats[i]->end(&publisher->reports[i]);
    attend_to_leftovers(publisher->cohort);
    write_stubs(publisher);
}

/* attention.txt has only this run's moves, so they are gathered here too. */
static void write_attention(Publisher *publisher)
{
    const Attention *attention = publisher->cohort->attention;
    g_autofree char *text = attention_text(attention);
    g_autofree char *before = files_read_in(publisher->store->folder, MOVES_FILE);
    g_autofree char *moves =
        g_strconcat(before ? before : "", before ? "\n" : "", attention->lines[MOVED]->str, NULL);
    write_draft(publisher, "attention.txt", text);
    if (attention->counts[MOVED])
        write_draft(publisher, MOVES_FILE, moves);
    for (Urgency urgency = 0; urgency < URGENCIES; urgency++)
        publisher->totals->notes[urgency] = attention->counts[urgency];
}

static bool write_for_site(const Publisher *publisher, GError **error)
{
    const Gradebook *book = publisher->cohort->gradebook;
    g_autoptr(GBytes) zip = bundle_finish(publisher->returns, error);
    publisher->totals->filled = book ? book->filled : 0;
    publisher->totals->kept = book ? book->kept : 0;
    return zip &&
           (!publisher->totals->returned ||
            write_bytes_in(publisher->draft, RETURNS_FILE, zip, error)) &&
           (!book || ledger_save(book->ledger, book->table, publisher->draft, error));
}

/* The last run's grades count too, since release 1 kept no history. */
static bool write_history(const Publisher *publisher, GError **error)
{
    g_autoptr(json_t) history = history_load(publisher->store->folder, error);
    if (!history)
        return false;
    for (const char *const *folder = WORDS(publisher->store->folder, publisher->draft); *folder;
         folder++) {
        g_autofree char *path = g_build_filename(*folder, json_format.name, NULL);
        g_autoptr(json_t) students = earlier_load(path);
        history_add(history, students);
    }
    return history_save(history, publisher->draft, error);
}

bool publish(const Store *store, Cohort *cohort, GradeVisitor visit, Totals *totals, GError **error)
{
    g_autofree char *draft = draft_begin(store, error);
    if (!draft)
        return false;
    g_autoptr(Bundle) returns = bundle_new(BUNDLE_ZIP, "");
    Publisher publisher = {
        .store = store, .draft = draft, .cohort = cohort, .returns = returns, .totals = totals};
    for (size_t i = 0; i < FORMATS; i++)
        publisher.reports[i] =
            (Report){.out = open_draft(&publisher, formats[i]->name), .store = store};
    if (!publisher.error)
        write_class(&publisher, visit);
    for (size_t i = 0; i < FORMATS; i++) {
        close_draft(&publisher, publisher.reports[i].out, formats[i]->name);
        g_autofree char *path = g_build_filename(draft, formats[i]->name, NULL);
        if (formats[i]->is_wanted && !formats[i]->is_wanted(store->assignment))
            remove(path);
    }
    write_attention(&publisher);

    g_autofree char *grades = g_build_filename(draft, json_format.name, NULL);
    g_autofree char *copy = g_build_filename(draft, GRADES_AS_WRITTEN, NULL);
    bool succeeded = !publisher.error && write_for_site(&publisher, error) &&
                     files_copy(grades, copy, error) && write_history(&publisher, error) &&
                     draft_commit(store, error);
    if (publisher.error)
        g_propagate_error(error, publisher.error);
    files_remove_tree(draft);
    return succeeded;
}
