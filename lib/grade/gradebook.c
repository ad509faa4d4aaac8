#include "grade/gradebook.h"

#include "grade/formats.h"
#include "grade/text.h"

#include <string.h>

static bool is_untouched_by_people(const Gradebook *book)
{
    const Sheet *sheet = book->sheet;
    for (guint i = 0; i < sheet->students->len; i++)
        if (ledger_is_theirs(book->ledger, sheet->table,
                             &g_array_index(sheet->students, Enrolled, i), sheet->grade_column))
            return false;
    return true;
}

Gradebook *gradebook_open(const Sheet *sheet, const char *folder, Attention *attention,
                          GError **error)
{
    g_autoptr(Gradebook) book = g_new(Gradebook, 1);
    *book = (Gradebook){.sheet = sheet,
                        .ledger = ledger_open(sheet, folder, error),
                        .table = table_copy(sheet->table)};
    if (!book->ledger)
        return NULL;
    if (sheet->is_only_choice && !ledger_has_filled(book->ledger) &&
        !is_untouched_by_people(book)) {
        setup_error(error,
                    "the sheet's only assignment, '%s', has marks already and may be another one; "
                    "if it is meant, name it with --column",
                    table_cell(sheet->table, 0, sheet->grade_column));
        return NULL;
    }
    ledger_restore_typed(book->ledger, book->table, attention);
    return g_steal_pointer(&book);
}

void gradebook_free(Gradebook *book)
{
    g_clear_pointer(&book->ledger, ledger_free);
    table_free(book->table);
    g_free(book);
}

/* Moodle and Blackboard show a comment as HTML. */
static char *comment_on(const Grade *grade, const Assignment *assignment)
{
    g_autoptr(GPtrArray) lines = words_new(NULL, NULL);
    g_ptr_array_add(lines, feedback_total(grade, assignment));
    for (size_t i = 0; i < grade->count; i++)
        g_ptr_array_add(lines, mark_line(&grade->marks[i]));
    words_append(lines, words_argv(grade->remarks));
    GString *comment = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *escaped = g_markup_escape_text(lines->pdata[i], -1);
        g_string_append_printf(comment, "%s%s", i ? "<br>" : "", escaped);
    }
    return g_string_free(comment, false);
}

static void write_cell(Gradebook *book, const Enrolled *student, int column, const char *text)
{
    table_set(book->table, student->row, column, text);
    ledger_note_ours(book->ledger, student, column, text);
}

static void fill_comment(Gradebook *book, const Enrolled *student, Grade *grade,
                         const Assignment *assignment)
{
    const Sheet *sheet = book->sheet;
    if (sheet->comment_column == NO_COLUMN)
        return;
    g_autofree char *comment = comment_on(grade, assignment);
    if (ledger_is_theirs(book->ledger, book->table, student, sheet->comment_column)) {
        g_autofree char *total = feedback_total(grade, assignment);
        g_autofree char *cell = table_text(book->table, student->row, sheet->comment_column);
        if (ledger_refresh_comment(book->ledger, book->table, student, comment))
            grade_note(grade, TO_KNOW,
                       "kept a marker's comment in " GRADEBOOK_FILE ", beside ours");
        else if (strstr(cell, "Score: ") && !strstr(cell, total))
            grade_note(grade, TO_CHECK,
                       "a marker's comment in " GRADEBOOK_FILE
                       " does not say '%s'; mend it, or clear it to take ours",
                       total);
        else
            grade_note(grade, TO_KNOW,
                       "kept a marker's comment in " GRADEBOOK_FILE ", in place of ours");
        return;
    }
    write_cell(book, student, sheet->comment_column, comment);
    int format = table_column(book->table, WORDS("Feedback Format"));
    if (format != NO_COLUMN)
        table_set(book->table, student->row, format, "HTML");
}

/* NULL if there is none that the site would take. */
static char *mark_for(const Sheet *sheet, const Grade *grade, const Assignment *assignment)
{
    if (!has_score(grade->worst))
        return grade->is_excused && sheet->site == SITE_CANVAS ? g_strdup("EX") : NULL;
    char *mark = g_strdup_printf(
        POINTS, round_points(grade->score * sheet->maximum / assignment_total(assignment)));
    return sheet->has_decimal_comma ? g_strdelimit(mark, ".", ',') : mark;
}

static const Enrolled *enrolled_in(const Sheet *sheet, guint row)
{
    for (guint i = 0; i < sheet->students->len; i++)
        if (g_array_index(sheet->students, Enrolled, i).row == row)
            return &g_array_index(sheet->students, Enrolled, i);
    return NULL;
}

void gradebook_check_absent(const Gradebook *book, const GPtrArray *absent, Attention *attention)
{
    int column = book->sheet->grade_column;
    for (guint i = 0; i < absent->len; i++) {
        const Student *student = absent->pdata[i];
        const char *cell = table_cell(book->table, student->row, column);
        if (!cells_agree(cell, "") &&
            !ledger_is_theirs(book->ledger, book->table, enrolled_in(book->sheet, student->row),
                              column))
            attend(attention, TO_CHECK, student->name,
                   GRADEBOOK_FILE " keeps %s from an earlier run, but no work was found", cell);
    }
}

void gradebook_fill(Gradebook *book, Grade *grade, const Assignment *assignment)
{
    const Sheet *sheet = book->sheet;
    const Enrolled *student = enrolled_in(sheet, grade->student->row);
    if (!student && !grade->student->doubt)
        grade_note(grade, TO_CHECK,
                   "not in " GRADEBOOK_FILE
                   ": no row is this student's; say whose work it is with --roster");
    if (!student)
        return;

    g_autofree char *mark = mark_for(sheet, grade, assignment);
    g_autofree char *cell = table_text(book->table, student->row, sheet->grade_column);
    bool is_theirs = ledger_is_theirs(book->ledger, book->table, student, sheet->grade_column);
    if (!mark) {
        if (grade->is_excused)
            grade_note(grade, TO_CHECK,
                       "excused, which this site's import cannot say: do it on the site");
        else if (!cells_agree(cell, ""))
            grade_note(grade, is_theirs ? TO_KNOW : TO_CHECK, GRADEBOOK_FILE " keeps %s, %s", cell,
                       is_theirs ? "entered by hand" : "from an earlier run");
    } else if (is_theirs && !cells_agree(cell, mark)) {
        grade_note(grade, TO_CHECK, GRADEBOOK_FILE " keeps %s, entered by hand; we would give %s",
                   cell, mark);
        book->kept++;
    } else {
        if (!is_theirs)
            write_cell(book, student, sheet->grade_column, mark);
        fill_comment(book, student, grade, assignment);
        book->filled++;
    }
}
