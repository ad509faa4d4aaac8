#include "grade/sheet.h"

#include "grade/text.h"

#include <string.h>

#define MOODLE_PARTICIPANT "^\\D*[^\\d\\s.,:#/-] ?(\\d+)$"

/* The header of an assignment's column: its title, and its full marks if it has them. */
static const char *const assignment_headers[] = {
    [SITE_CANVAS] = "^(.*?) *\\(\\d+\\)()$",
    [SITE_MOODLE] = "(?!)",
    [SITE_BLACKBOARD] = "^(.*?)(?: *\\[[^][:]*: *([^][]*)\\])? *\\|\\d+$",
    [SITE_BRIGHTSPACE] = "^(.*?) Points Grade(?: *<[^<>]*?MaxPoints:([\\d.,]+)[^<>]*>)?$",
};

static GStrv assignment_in(const Table *table, Site site, guint row, int column)
{
    g_autofree char *header = id_clean(table_cell(table, row, column));
    return text_match(assignment_headers[site], header);
}

static bool is_assignment(const Sheet *sheet, int column)
{
    g_auto(GStrv) parts = assignment_in(sheet->table, sheet->site, 0, column);
    return parts;
}

bool sheet_is_for_markers(const Sheet *sheet, int column)
{
    return column == sheet->grade_column || column == sheet->comment_column ||
           is_assignment(sheet, column) ||
           text_matches("^ *(grading )?notes *$", table_cell(sheet->table, 0, column));
}

/* ---- Which site's it is ---- */

/* NULL if the row is no student's. */
static char *id_in(const Sheet *sheet, guint row)
{
    g_autofree char *text = id_clean(table_cell(sheet->table, row, sheet->id_column));
    g_auto(GStrv) parts = text_match(sheet->site == SITE_MOODLE   ? MOODLE_PARTICIPANT
                                     : sheet->site == SITE_CANVAS ? "^(\\d+)$"
                                                                  : "^#?([^#].*)$",
                                     text);
    return parts ? g_strdup(parts[1]) : NULL;
}

static bool is_student(const Sheet *sheet, guint row)
{
    g_autofree char *id = id_in(sheet, row);
    return id;
}

/* 0 if there is none. */
static guint first_student(const Sheet *sheet)
{
    for (guint row = 1; row < sheet->table->rows->len; row++)
        if (is_student(sheet, row))
            return row;
    return 0;
}

static bool is_from(Sheet *sheet, Site site, int id_column)
{
    sheet->site = site;
    sheet->id_column = id_column;
    return first_student(sheet);
}

static bool start_at_blackboard_header(Table *table)
{
    for (guint row = 0; row < table->rows->len; row++) {
        for (guint i = 0; i < ((GPtrArray *)table->rows->pdata[row])->len; i++) {
            if (text_matches("\\] *\\|\\d+ *$", table_cell(table, row, (int)i))) {
                table_start_at(table, row);
                return true;
            }
        }
    }
    return false;
}

/* In any language its participants come first, in rows as wide as the header. */
static bool is_from_translated_moodle(Sheet *sheet)
{
    enum { FEWEST_COLUMNS = 4 };
    is_from(sheet, SITE_MOODLE, 0);
    for (guint row = 1; row < sheet->table->rows->len; row++) {
        if (is_student(sheet, row) && *table_cell(sheet->table, row - 1, FEWEST_COLUMNS - 1)) {
            table_start_at(sheet->table, row - 1);
            return true;
        }
    }
    return false;
}

static bool recognise(Sheet *sheet)
{
    enum { BLACKBOARD_USERNAME = 2 };
    Table *table = sheet->table;
    if (table_start_at_header(table, WORDS("End-of-Line Indicator", "OrgDefinedId")))
        return is_from(sheet, SITE_BRIGHTSPACE,
                       table_column(table, WORDS("Username", "OrgDefinedId")));
    if (start_at_blackboard_header(table)) {
        int named = table_column(table, WORDS("Username"));
        return is_from(sheet, SITE_BLACKBOARD, named == NO_COLUMN ? BLACKBOARD_USERNAME : named);
    }
    if (table_start_at_header(table, WORDS("Identifier", "ID"))) {
        int column = table_column(table, WORDS("Identifier", "ID"));
        return is_from(sheet, SITE_CANVAS, column) || is_from(sheet, SITE_MOODLE, column);
    }
    return is_from_translated_moodle(sheet);
}

/* Canvas's import goes by position, and Brightspace's wants its indicator last. */
static void restore_order(Sheet *sheet)
{
    Table *table = sheet->table;
    int end = table_column(table, WORDS("End-of-Line Indicator")), next = 0;
    g_autofree char *id_header = table_text(table, 0, sheet->id_column);
    if (end != NO_COLUMN)
        table_move_column(table, end, table_width(table) - 1);
    for (const char *const *header =
             WORDS("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID",
                   "Integration ID", "Root Account", "Section");
         *header && sheet->site == SITE_CANVAS; header++) {
        int column = table_column(table, WORDS(*header));
        /* Where it is translated, the name's column stays first. */
        if (g_str_equal(*header, "ID") && next == 0)
            break;
        if (column != NO_COLUMN)
            table_move_column(table, column, next++);
    }
    if (end != NO_COLUMN || next > 0)
        sheet->id_column = table_column(table, WORDS(id_header));
}

/* ---- Which column is meant ---- */

static bool contains_words(const char *header, const char *words)
{
    g_autofree char *folded = text_folded(header), *wanted = text_folded(words);
    for (const char *at = folded; *wanted && (at = strstr(at, wanted)); at++)
        if ((at == folded || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(wanted)]))
            return true;
    return false;
}

/* 3 for the whole header, 2 for an assignment's title, 1 for a part. */
static int how_well(const Sheet *sheet, int column, const char *name)
{
    const char *header = table_cell(sheet->table, 0, column);
    g_auto(GStrv) parts = assignment_in(sheet->table, sheet->site, 0, column);
    g_autofree char *folded = text_folded(header), *wanted = text_folded(name);
    if (g_str_equal(folded, wanted))
        return 3;
    if (parts && contains_words(parts[1], name) && contains_words(name, parts[1]))
        return 2;
    return (parts || sheet->site == SITE_MOODLE) && contains_words(header, name);
}

static int column_named(const Sheet *sheet, const char *name, bool may_be_part)
{
    int found = NO_COLUMN, best = may_be_part ? 1 : 2, count = 0;
    for (int column = 0; column < table_width(sheet->table); column++) {
        int fit = column == sheet->id_column ? 0 : how_well(sheet, column, name);
        if (fit < best)
            continue;
        count = fit > best ? 1 : count + 1;
        best = fit;
        found = column;
    }
    return count == 1 ? found : NO_COLUMN;
}

static bool choose_assignment(Sheet *sheet, const char *name, const Assignment *assignment,
                              GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    int count = 0, only = NO_COLUMN;
    for (int column = 0; column < table_width(sheet->table); column++) {
        if (is_assignment(sheet, column)) {
            g_autofree char *header = table_text(sheet->table, 0, column);
            g_string_append_printf(choices, "\n  %s", header);
            only = column;
            count++;
        }
    }
    sheet->is_only_choice = !name && !assignment->has_title && count == 1;
    sheet->grade_column =
        sheet->is_only_choice ? only : column_named(sheet, name ? name : assignment->title, name);
    if (sheet->grade_column != NO_COLUMN)
        return true;
    if (count == 0)
        return setup_error(error,
                           "it has no assignment's column; create the assignment on the site "
                           "and export its points again, or name a column with --column");
    if (!name && !assignment->has_title)
        return setup_error(error, "say with --column which of these to fill in:%s", choices->str);
    return setup_error(error,
                       "'%s' does not name exactly one of its columns; say with --column which of "
                       "these to fill in:%s",
                       name ? name : assignment->title, choices->str);
}

static bool take_maximum(Sheet *sheet, const char *cell, GError **error)
{
    g_autofree char *text = id_clean(cell);
    double maximum;
    /* 1,000 is one or a thousand. */
    if (!text_to_number(text, &maximum) || text_matches("^ *\\d+,\\d{3} *$", cell))
        return setup_error(error, "the maximum grade, '%s', is not a number of points", cell);
    /* Extra credit is out of 0, and takes the points as they are. */
    sheet->maximum = maximum > 0 ? maximum : sheet->maximum;
    sheet->has_decimal_comma = text_matches(",\\d+ *$", cell);
    return true;
}

/* "Points Possible" is translated, but is the row above the students that has a number. */
static bool take_canvas_maximum(Sheet *sheet, GError **error)
{
    const char *text = "";
    guint first = first_student(sheet);
    for (guint row = 1; row < sheet->table->rows->len; row++) {
        const char *cell = table_cell(sheet->table, row, sheet->grade_column);
        if (text_matches("^\\s*Points.{1,2}Possible\\s*$", table_cell(sheet->table, row, 0))) {
            text = cell;
            break;
        }
        text = row < first && text_matches("\\d", cell) ? cell : text;
    }
    return text_matches("^\\s*$", text) || take_maximum(sheet, text, error);
}

/* Blackboard's "100 Score" takes points, and its "100 Percentage" a percentage. */
static bool take_header_maximum(Sheet *sheet, GError **error)
{
    g_auto(GStrv) parts = assignment_in(sheet->table, sheet->site, 0, sheet->grade_column);
    if (!parts || !*parts[2])
        return true;
    g_auto(GStrv) words = g_strsplit(parts[2], " ", 2);
    if (words[1] && text_matches("^(Percentage|Letter|Text|Complete)", words[1]))
        return setup_error(error, "'%s' is shown as %s; have the site show it as a score", parts[1],
                           words[1]);
    return take_maximum(sheet, words[0], error);
}

static bool all_match(const Sheet *sheet, int column, const char *pattern)
{
    for (guint row = 1; row < sheet->table->rows->len; row++)
        if (is_student(sheet, row) && !text_matches(pattern, table_cell(sheet->table, row, column)))
            return false;
    return true;
}

/* In any language the grade comes just before the maximum, the last column that is all numbers
 * with decimals. Comments come last, after the time of the grade, which is a date or a dash. */
static bool find_moodle_columns(Sheet *sheet, const char *name, GError **error)
{
    const Table *table = sheet->table;
    int last = table_width(table) - 1, maximum = table_column(table, WORDS("Maximum grade"));
    bool is_english = maximum != NO_COLUMN;
    sheet->grade_column = column_named(sheet, name ? name : "Grade", name);
    for (int column = last; !name && column > 1 && sheet->grade_column == NO_COLUMN; column--)
        if (all_match(sheet, column, "^ *\\d+[.,]\\d+ *$"))
            sheet->grade_column = column - 1;
    if (sheet->grade_column == NO_COLUMN)
        return setup_error(error, "cannot tell which column is the grade; name it with --column");

    sheet->comment_column = table_column(table, WORDS("Feedback comments"));
    if (!is_english && sheet->comment_column == NO_COLUMN && last > sheet->grade_column + 2 &&
        *table_cell(table, 0, last) && all_match(sheet, last, "^(?! *- *$)") &&
        !all_match(sheet, last, "\\d{4}.*\\d[:.h]\\d\\d.{0,4}$"))
        sheet->comment_column = last;
    return take_maximum(
        sheet,
        table_cell(table, first_student(sheet), is_english ? maximum : sheet->grade_column + 1),
        error);
}

static bool find_columns(Sheet *sheet, const char *name, const Assignment *assignment,
                         GError **error)
{
    if (sheet->site == SITE_MOODLE)
        return find_moodle_columns(sheet, name, error);
    if (!choose_assignment(sheet, name, assignment, error))
        return false;
    /* Blackboard has these only in the export of a single column. */
    if (sheet->site == SITE_BLACKBOARD)
        sheet->comment_column =
            table_column(sheet->table, WORDS("Feedback to Learner", "Feedback to User"));
    return (sheet->site == SITE_CANVAS ? take_canvas_maximum : take_header_maximum)(sheet, error);
}

/* ---- Who is in it ---- */

typedef struct {
    int given, family; /* or one column with both, and NO_COLUMN */
} NameColumns;

static NameColumns find_names(const Sheet *sheet)
{
    const Table *table = sheet->table;
    NameColumns split = {table_column(table, WORDS("First Name")),
                         table_column(table, WORDS("Last Name"))};
    int whole = table_column(table, WORDS("Student", "Full name"));
    if (whole != NO_COLUMN)
        return (NameColumns){whole, NO_COLUMN};
    if (split.family != NO_COLUMN || sheet->site == SITE_BRIGHTSPACE)
        return split;
    /* The headers are translated. */
    if (sheet->site == SITE_MOODLE)
        return (NameColumns){sheet->id_column + 1, NO_COLUMN};
    return (NameColumns){sheet->id_column - 1, sheet->id_column - 2};
}

/* Where the headers are translated, logins are among the first columns. */
static bool holds_handles(const Sheet *sheet, int column, NameColumns names)
{
    enum { NAMING_COLUMNS = 5 };
    const char *header = table_cell(sheet->table, 0, column);
    if (column == sheet->id_column || column == names.given || column == names.family ||
        sheet_is_for_markers(sheet, column))
        return false;
    return text_matches("\\bid\\b|definedid|login|user|mail", header) ||
           (column < MIN(sheet->grade_column, NAMING_COLUMNS) &&
            !text_matches("section|status|gr[ou]+p|marker", header));
}

static void enrolled_clear(void *data)
{
    Enrolled *student = data;
    identity_free(student->identity);
    g_free(student->name);
    g_free(student->id);
}

static void add_handle(Identity *identity, const char *text)
{
    g_auto(GStrv) email = text_match("^(.+)@", text);
    identity_add_handle(identity, text);
    identity_add_handle(identity, email ? email[1] : "");
}

static void read_students(Sheet *sheet)
{
    Table *table = sheet->table;
    NameColumns names = find_names(sheet);
    for (guint row = 1; row < table->rows->len; row++) {
        Enrolled student = {.row = row, .id = id_in(sheet, row)};
        if (!student.id)
            continue;
        g_autofree char *given = table_text(table, row, names.given);
        g_autofree char *family = table_text(table, row, names.family);
        student.name = g_strstrip(g_strjoin(" ", given, family, NULL));
        student.identity = identity_new();
        identity_add_name(student.identity, student.name);
        add_handle(student.identity, student.id);
        g_array_append_val(sheet->students, student);
        if (sheet->site == SITE_CANVAS)
            table_set(table, row, sheet->id_column, student.id);
    }
    for (int column = 0; column < table_width(table); column++) {
        bool are_handles = holds_handles(sheet, column, names);
        for (guint i = 0; i < sheet->students->len; i++) {
            Enrolled *student = &g_array_index(sheet->students, Enrolled, i);
            const char *cell = table_cell(table, student->row, column);
            if (are_handles ||
                (column < sheet->grade_column && text_matches("^ *\\S+@\\S+ *$", cell)))
                add_handle(student->identity, cell);
        }
    }
}

Sheet *sheet_new(Table *table, const char *column, const Assignment *assignment, GError **error)
{
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    *sheet = (Sheet){
        .table = table,
        .comment_column = NO_COLUMN,
        .maximum = assignment_total(assignment),
        .students = g_array_new(false, false, sizeof(Enrolled)),
    };
    g_array_set_clear_func(sheet->students, enrolled_clear);
    if (!recognise(sheet)) {
        setup_error(error, "it has no students under Canvas's ID, Moodle's Identifier, or "
                           "Blackboard's or Brightspace's Username. Export it again");
        return NULL;
    }
    restore_order(sheet);
    if (!find_columns(sheet, column, assignment, error))
        return NULL;
    read_students(sheet);
    return g_steal_pointer(&sheet);
}

Sheet *sheet_load(const char *path, const char *column, const Assignment *assignment,
                  GError **error)
{
    Table *table = table_load(path, error);
    Sheet *sheet = table ? sheet_new(table, column, assignment, error) : NULL;
    if (table && !sheet)
        g_prefix_error(error, "%s: ", path);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    g_array_unref(sheet->students);
    table_free(sheet->table);
    g_free(sheet);
}
