/* A libFuzzer target: see readers.sh. It feeds any bytes to what reads an instructor's files and a
 * download's names, and aborts if the result breaks a promise on which the marks rely. */
#include "grade/classlist.h"
#include "grade/earlier.h"
#include "grade/gradebook.h"
#include "grade/ini.h"
#include "grade/matching.h"
#include "grade/overrides.h"
#include "grade/text.h"

#include <string.h>

static const char earlier_grades[] =
    "{\"ann\": {\"student\": \"ann\", \"id\": \"\", \"score\": 8, \"late_days\": 0, "
    "\"notes\": [\"late\"], \"exercises\": [{\"name\": \"vector_add\", \"score\": 8}]}}";

static Roster *some_class(Site site)
{
    Roster *roster = roster_new();
    const char *const *id = WORDS("11", "12", "301", "7", "jd", "", "");
    for (const char *const *name =
             WORDS("doejane", "doejane", "Ann Lee", "Team 1", "jd", "ann", "hw-ann");
         *name; name++, id++)
        g_ptr_array_add(roster->students, student_new(*name, *id, **id ? site : SITE_NONE));
    return roster;
}

static void check_roster(Roster *roster)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    roster_make_names_unique(roster);
    for (guint i = 0; i < roster->students->len; i++) {
        const Student *student = roster->students->pdata[i];
        g_assert(!student->row || g_hash_table_add(rows, GUINT_TO_POINTER(student->row)));
        g_assert(*student->name && *student->name != '.' && !strchr(student->name, '/'));
        g_assert(strlen(student->name) + strlen(".txt") <= 255);
    }
}

static void read_as_names(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 4);
    for (char **line = lines; *line; line++) {
        g_autoptr(Entry) entry = strchr(*line, '/') ? NULL : entry_read("/dev/null", *line);
        g_autoptr(Roster) roster = some_class(SITE_CANVAS);
        bool is_unclear;
        if (entry)
            g_ptr_array_add(roster->students, student_new(entry->owner, entry->id, entry->site));
        check_roster(roster);
        g_ptr_array_unref(roster_find(roster, *line, &is_unclear));
        g_assert(!(moodle_days_late(*line) < 0));
    }
}

static void read_as_sheet(const Table *table, const Assignment *assignment, const char *folder)
{
    g_autoptr(Sheet) sheet = sheet_new(table_copy(table), NULL, assignment, NULL);
    if (!sheet)
        return;
    g_assert(sheet->maximum > 0 && sheet->grade_column >= 0);
    g_autoptr(Roster) roster = some_class(sheet->site);
    g_autoptr(Attention) attention = attention_new();
    match_rows(sheet, roster);
    check_roster(roster);
    g_autoptr(Gradebook) book = gradebook_open(sheet, folder, attention, NULL);
    if (book)
        ledger_save(book->ledger, book->table, folder, NULL);
}

static void read_as_decisions(const Table *table, const Assignment *assignment)
{
    g_autoptr(Roster) roster = some_class(SITE_CANVAS);
    g_autoptr(Table) list = table_copy(table);
    g_autoptr(Attention) attention = attention_new();
    classlist_apply(list, roster, NULL);
    check_roster(roster);
    g_autoptr(GPtrArray) overrides = overrides_read(table, assignment, NULL);
    if (overrides)
        overrides_assign(overrides, assignment, roster, attention);
}

/* The bytes stand for our own output too, as somebody has edited it. */
static void read_as_edits(GBytes *bytes, const char *folder)
{
    g_autoptr(json_t) earlier = json_loads(earlier_grades, 0, NULL);
    g_autoptr(Table) overrides = overrides_table("/dev/null/absent", NULL);
    g_autoptr(Attention) attention = attention_new();
    for (const char *const *name = WORDS("grades.csv", "feedback/ann.txt", GRADEBOOK_FILE); *name;
         name++)
        g_assert(write_bytes_in(folder, *name, bytes, NULL));
    earlier_adopt_edits(earlier, folder, overrides, attention, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *folder = "graded", *data = (const char *)bytes;
    static Course course;
    static const Exercise exercise = {.name = "vector_add"};
    static Item item = {.exercise = &exercise, .points = 10};
    static Assignment assignment = {
        .title = "Homework 2", .course = &course, .items = &item, .count = 1, .points = 10};
    if (!course.exercises) {
        course.exercises = g_ptr_array_new();
        assignment.late_days = g_hash_table_new(NULL, NULL);
    }

    g_autofree char *text = g_strndup(size ? data : "", size);
    g_autoptr(GKeyFile) ini = text_check_utf8(text, size, NULL) ? ini_parse(text, NULL) : NULL;
    g_assert(!ini || strchr(text, '='));
    read_as_names(text);
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = table_parse(data, size, &error);
    g_assert(!table != !error);
    if (!table)
        return 0;
    g_autoptr(GBytes) saved = table_bytes(table);
    read_as_edits(saved, folder);
    read_as_sheet(table, &assignment, folder);
    read_as_decisions(table, &assignment);
    g_autofree char *ledger = g_build_filename(folder, LEDGER_FILE, NULL);
    if (size % 8 == 0) /* now and then, a first run */
        remove(ledger);
    return 0;
}
