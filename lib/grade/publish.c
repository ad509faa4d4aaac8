/* Everything is written in a hidden folder and then moved into place, so a full disk or a kill
 * leaves the last run's files as they were. */
#include "grade/publish.h"

#include "grade/formats.h"
#include "grade/text.h"

#include <errno.h>
#include <string.h>

#define PUBLISHED                                                                        \
    WORDS("feedback", "sources", "stubs", "attention.txt", "gradebook.csv", "junit.xml", \
          "overview.html", "grades.json", "grades.csv")

static const Format *const formats[] = {&csv_format, &json_format, &junit_format, &overview_format};
enum { FORMATS = G_N_ELEMENTS(formats) };

typedef struct {
    const Store *store;
    char *draft;
    Report reports[FORMATS];
    FILE *attention;
    GHashTable *late_keys_used;
    Totals *totals;
    GError *error; /* the first */
} Publisher;

bool publish_is_safe(const char *folder, const char *submissions, GError **error)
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

static void attend(Publisher *publisher, const char *subject, const char *note)
{
    fprintf(publisher->attention, "%s: %s\n", subject, note);
    publisher->totals->notes++;
}

/* A folder for each student under each exercise, with the stub apart as base code, is what JPlag
 * and MOSS read. */
static void write_source(Publisher *publisher, const char *student, const Mark *mark)
{
    const char *exercise = mark->item->exercise->name;
    g_autofree char *name = g_strdup_printf("sources/%s/%s/%s.cu", exercise, student, exercise);
    write_draft(publisher, name, g_bytes_get_data(mark->choice.file->source, NULL));
}

static void write_stubs(Publisher *publisher)
{
    const Assignment *assignment = publisher->store->assignment;
    for (size_t i = 0; i < assignment->count && !publisher->error; i++) {
        const Exercise *exercise = assignment->items[i].exercise;
        g_autofree char *path =
            g_strdup_printf("%s/stubs/%s/%s.cu", publisher->draft, exercise->name, exercise->name);
        files_copy(exercise->pristine, path, &publisher->error);
    }
}

static void add_student(Publisher *publisher, const Grade *grade)
{
    const char *student = grade->student->name;
    for (size_t i = 0; i < FORMATS; i++) {
        formats[i]->add(&publisher->reports[i], grade);
        publisher->reports[i].students++;
    }
    g_autofree char *name = g_strdup_printf("feedback/%s.txt", student);
    g_autofree char *feedback = feedback_text(grade, publisher->store->assignment);
    write_draft(publisher, name, feedback);
    for (guint i = 0; i < grade->notes->len; i++)
        attend(publisher, student, grade->notes->pdata[i]);
    if (grade->late_key)
        g_hash_table_add(publisher->late_keys_used, (void *)grade->late_key);

    Totals *totals = publisher->totals;
    for (const Mark *mark = grade->marks; mark < grade->marks + grade->count; mark++) {
        if (mark->key)
            write_source(publisher, student, mark);
        totals->nvcc_differs |= *mark->nvcc && !g_str_equal(mark->nvcc, publisher->store->nvcc);
    }
    totals->students++;
    totals->in_review += grade->worst == MARK_REVIEW;
    totals->in_error += grade->worst == MARK_ERROR;
    totals->with_failures += grade->worst != MARK_PASSED;
}

static void attend_to_leftovers(Publisher *publisher, const Roster *roster)
{
    for (guint i = 0; i < roster->strays->len; i++)
        attend(publisher, roster->strays->pdata[i], "ignored: it is in no student's folder");

    GHashTable *late_days = publisher->store->assignment->late_days;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(late_days), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        if (!g_hash_table_contains(publisher->late_keys_used, name->data))
            attend(publisher, name->data, "is under [late], but is no student's name or id");
}

static void write_class(Publisher *publisher, const Roster *roster, Sheet *sheet,
                        GradeVisitor visit)
{
    for (size_t i = 0; i < FORMATS; i++)
        formats[i]->begin(&publisher->reports[i]);
    for (guint i = 0; i < roster->students->len && !publisher->error; i++) {
        g_autoptr(Grade) grade = grade_student(publisher->store, roster->students->pdata[i]);
        if (sheet && !sheet_fill(sheet, grade))
            words_append(grade->notes, WORDS("not in gradebook.csv: no one row is this student's"));
        add_student(publisher, grade);
        visit(grade, publisher->store->assignment);
    }
    for (size_t i = 0; i < FORMATS; i++)
        if (formats[i]->end)
            formats[i]->end(&publisher->reports[i]);
    attend_to_leftovers(publisher, roster);
    write_stubs(publisher);

    FILE *gradebook = sheet ? open_draft(publisher, "gradebook.csv") : NULL;
    if (gradebook)
        sheet_print(sheet, gradebook);
    close_draft(publisher, gradebook, "gradebook.csv");
}

/* What this run did not make goes too: an old gradebook would hold old grades. */
static void move_into_place(Publisher *publisher)
{
    for (const char *const *name = PUBLISHED; *name; name++) {
        g_autofree char *from = g_build_filename(publisher->draft, *name, NULL);
        g_autofree char *to = g_build_filename(publisher->store->folder, *name, NULL);
        if (!g_file_test(from, G_FILE_TEST_IS_REGULAR))
            files_remove_tree(to);
        if (rename(from, to) != 0 && errno != ENOENT)
            note_failure(publisher, *name);
    }
}

bool publish(const Store *store, const Roster *roster, Sheet *sheet, GradeVisitor visit,
             Totals *totals, GError **error)
{
    g_autofree char *draft = g_build_filename(store->state, "draft", NULL);
    g_autoptr(GHashTable) late_keys_used = g_hash_table_new(NULL, NULL);
    Publisher publisher = {
        .store = store, .draft = draft, .late_keys_used = late_keys_used, .totals = totals};
    files_remove_tree(draft);
    files_make_folder(draft, &publisher.error);
    publisher.attention = open_draft(&publisher, "attention.txt");
    for (size_t i = 0; i < FORMATS; i++)
        publisher.reports[i] =
            (Report){.out = open_draft(&publisher, formats[i]->name), .store = store};

    if (!publisher.error)
        write_class(&publisher, roster, sheet, visit);

    for (size_t i = 0; i < FORMATS; i++)
        close_draft(&publisher, publisher.reports[i].out, formats[i]->name);
    close_draft(&publisher, publisher.attention, "attention.txt");
    if (!publisher.error)
        move_into_place(&publisher);
    files_remove_tree(draft);
    if (publisher.error)
        g_propagate_error(error, publisher.error);
    return !publisher.error;
}
