#include "grade/sheet.h"

#include "grade/formats.h"
#include "grade/text.h"

#include <csv.h>
#include <string.h>

enum { NONE = -1, MOODLE_IDENTIFIER = 0, FEWEST_COLUMNS = 3 };
#define CANVAS_ASSIGNMENT "^(.*?) *\\(\\d+\\)$"
#define CANVAS_USER "^ *(\\d+) *$"
#define MOODLE_PARTICIPANT "^\\D+(\\d+) *$"

struct Sheet {
    const Assignment *assignment;
    GPtrArray *rows; /* of arrays of strings; the first is the header */
    char separator;
    bool has_bom, has_crlf, has_decimal_comma, is_moodle;
    int id_column, grade_column, feedback_column;
    double maximum;
    GHashTable *by_id, *by_name; /* to a row, or to NULL if several rows match */
    GHashTable *taken;           /* the rows that a student has matched */
    unsigned scores;
};

/* ---- The table ---- */

static const char *cell(const Sheet *sheet, guint row, int column)
{
    const GPtrArray *cells = sheet->rows->pdata[row];
    return column >= 0 && (guint)column < cells->len ? cells->pdata[column] : "";
}

static int column_count(const Sheet *sheet)
{
    return (int)((const GPtrArray *)sheet->rows->pdata[0])->len;
}

static void set_cell(GPtrArray *cells, int column, const char *text)
{
    while (cells->len <= (guint)column)
        g_ptr_array_add(cells, g_strdup(""));
    g_free(cells->pdata[column]);
    cells->pdata[column] = g_strdup(text);
}

static void end_field(void *text, size_t length, void *rows)
{
    GPtrArray *row = g_ptr_array_index((GPtrArray *)rows, ((GPtrArray *)rows)->len - 1);
    g_ptr_array_add(row, g_strndup(length ? text : "", length));
}

static void start_row(G_GNUC_UNUSED int terminator, void *rows)
{
    g_ptr_array_add(rows, words_new(NULL, NULL));
}

static int is_never_space(G_GNUC_UNUSED unsigned char c)
{
    return false;
}

static bool parse(Sheet *sheet, const char *whole, size_t size, GError **error)
{
    if (strlen(whole) != size)
        return setup_error(error, "it is not a text file; save it as CSV, in UTF-8");
    const char *text = files_skip_bom(whole);
    sheet->has_bom = text != whole;
    sheet->has_crlf = strstr(text, "\r\n");
    sheet->separator = text[strcspn(text, ",;\t")];

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_space_func(&parser, is_never_space);
    start_row(0, sheet->rows);
    bool is_valid =
        csv_parse(&parser, text, strlen(text), end_field, start_row, sheet->rows) == strlen(text) &&
        csv_fini(&parser, end_field, start_row, sheet->rows) == 0;
    csv_free(&parser);
    if (!is_valid)
        return setup_error(error, "row %u is not valid CSV", sheet->rows->len);
    g_ptr_array_set_size(sheet->rows, (int)sheet->rows->len - 1);
    return sheet->rows->len > 1 || setup_error(error, "it is not a CSV file with rows of students");
}

void sheet_print(const Sheet *sheet, FILE *out)
{
    fputs(sheet->has_bom ? "\xef\xbb\xbf" : "", out);
    for (guint row = 0; row < sheet->rows->len; row++) {
        const GPtrArray *cells = sheet->rows->pdata[row];
        for (guint i = 0; i < cells->len; i++) {
            if (i)
                fputc(sheet->separator, out);
            print_csv(out, cells->pdata[i], sheet->separator);
        }
        fputs(sheet->has_crlf ? "\r\n" : "\n", out);
    }
}

/* ---- Finding the columns ---- */

static bool matches(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = text_match(pattern, text);
    return parts;
}

/* The one column with this header, apart from Canvas's number; else the one that contains it. */
static int column_named(const Sheet *sheet, const char *name, bool may_be_part)
{
    g_autofree char *wanted = text_folded(name);
    int equal = NONE, partial = NONE, equals = 0, partials = 0;
    for (int column = 0; column < column_count(sheet); column++) {
        g_autofree char *header = text_folded(cell(sheet, 0, column));
        g_auto(GStrv) parts = text_match(CANVAS_ASSIGNMENT, header);
        if (g_str_equal(parts ? parts[1] : header, wanted)) {
            equal = column;
            equals++;
        } else if (may_be_part && strstr(header, wanted)) {
            partial = column;
            partials++;
        }
    }
    return equals == 1 ? equal : equals == 0 && partials == 1 ? partial : NONE;
}

/* NULL if the row is no student's. */
static char *id_in(const Sheet *sheet, guint row)
{
    g_auto(GStrv) parts = text_match(sheet->is_moodle ? MOODLE_PARTICIPANT : CANVAS_USER,
                                     cell(sheet, row, sheet->id_column));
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
    for (guint row = 1; row < sheet->rows->len; row++)
        if (is_student(sheet, row))
            return row;
    return 0;
}

/* Whether a column's cell matches for every student. */
static bool all_match(const Sheet *sheet, int column, const char *pattern)
{
    for (guint row = 1; row < sheet->rows->len; row++)
        if (is_student(sheet, row) && !matches(pattern, cell(sheet, row, column)))
            return false;
    return true;
}

static bool take_maximum(Sheet *sheet, const char *text)
{
    double maximum;
    if (!text_to_number(text, &maximum) || maximum == 0)
        return false;
    sheet->maximum = maximum;
    sheet->has_decimal_comma = strchr(text, ',');
    return true;
}

/* In any language the grade comes just before the maximum, the last column that is all numbers
 * with decimals; and the last column of all is empty only if it is for feedback. */
static bool find_moodle_columns(Sheet *sheet, GError **error)
{
    int last = column_count(sheet) - 1;
    if (sheet->grade_column == NONE)
        sheet->grade_column = column_named(sheet, "Grade", false);
    for (int column = last; column > 1 && sheet->grade_column == NONE; column--)
        if (all_match(sheet, column, "^\\d+[.,]\\d+$"))
            sheet->grade_column = column - 1;
    if (sheet->grade_column == NONE)
        return setup_error(error, "cannot tell which column is the grade; name it with --column");
    const char *maximum = cell(sheet, first_student(sheet), sheet->grade_column + 1);
    if (!take_maximum(sheet, maximum))
        return setup_error(error, "the maximum grade, '%s', is not a number of points", maximum);

    sheet->feedback_column = column_named(sheet, "Feedback comments", false);
    if (sheet->feedback_column == NONE && last > sheet->grade_column + 2 &&
        all_match(sheet, last, "^$"))
        sheet->feedback_column = last;
    return true;
}

static bool find_canvas_column(Sheet *sheet, GError **error)
{
    g_autoptr(GString) assignments = g_string_new(NULL);
    int count = 0, only = NONE;
    for (int column = sheet->id_column + 1; column < column_count(sheet); column++) {
        if (matches(CANVAS_ASSIGNMENT, cell(sheet, 0, column))) {
            g_string_append_printf(assignments, "\n  %s", cell(sheet, 0, column));
            only = column;
            count++;
        }
    }
    if (sheet->grade_column == NONE)
        sheet->grade_column =
            count == 1 ? only : column_named(sheet, sheet->assignment->title, false);
    if (sheet->grade_column == NONE && count == 0)
        return setup_error(error,
                           "it has no column like 'Homework (123)'; create the assignment in "
                           "Canvas and export again, or name a column with --column");
    if (sheet->grade_column == NONE)
        return setup_error(error, "say with --column which of these to fill in:%s",
                           assignments->str);

    /* "Points Possible" is the row without an id that has a number. */
    for (guint row = 1; row < first_student(sheet); row++)
        take_maximum(sheet, cell(sheet, row, sheet->grade_column));
    return true;
}

/* ---- Finding the students ---- */

static void index_as(GHashTable *index, const char *text, GPtrArray *row)
{
    char *key = text_folded(text);
    void *earlier;
    bool is_shared = g_hash_table_lookup_extended(index, key, NULL, &earlier) && earlier != row;
    g_hash_table_insert(index, key, is_shared ? NULL : row);
}

static void index_rows(Sheet *sheet)
{
    enum { NAMING_COLUMNS = 5 };
    for (guint row = 1; row < sheet->rows->len; row++) {
        g_autofree char *id = id_in(sheet, row);
        if (!id)
            continue;
        index_as(sheet->by_id, id, sheet->rows->pdata[row]);
        for (int column = 0; column < MIN(sheet->grade_column, NAMING_COLUMNS); column++) {
            g_auto(GStrv) email = text_match("^(.+)@", cell(sheet, row, column));
            index_as(sheet->by_name, cell(sheet, row, column), sheet->rows->pdata[row]);
            if (email)
                index_as(sheet->by_name, email[1], sheet->rows->pdata[row]);
        }
    }
}

/* Canvas's ids follow the name, which may be split in two. Moodle's come first. */
static bool find_ids(Sheet *sheet, GError **error)
{
    int named = column_named(sheet, "ID", false);
    sheet->is_moodle = named <= MOODLE_IDENTIFIER;
    sheet->id_column = MAX(named, MOODLE_IDENTIFIER);
    return (first_student(sheet) && column_count(sheet) >= FEWEST_COLUMNS) ||
           setup_error(error, "it must start with its headers, and have Canvas's column ID or "
                              "Moodle's Identifier. Use the file just as it was exported");
}

static bool understand(Sheet *sheet, const char *column, GError **error)
{
    if (!find_ids(sheet, error))
        return false;
    if (column && (sheet->grade_column = column_named(sheet, column, true)) == NONE)
        return setup_error(error, "'%s' does not name exactly one of its columns", column);
    if (!(sheet->is_moodle ? find_moodle_columns : find_canvas_column)(sheet, error))
        return false;
    index_rows(sheet);
    return true;
}

Sheet *sheet_load(const char *path, const char *column, const Assignment *assignment,
                  GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    *sheet = (Sheet){
        .assignment = assignment,
        .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .grade_column = NONE,
        .feedback_column = NONE,
        .maximum = assignment->points,
        .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .taken = g_hash_table_new(NULL, NULL),
    };
    if (parse(sheet, text, size, error) && understand(sheet, column, error))
        return g_steal_pointer(&sheet);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void sheet_free(Sheet *sheet)
{
    g_hash_table_unref(sheet->taken);
    g_hash_table_unref(sheet->by_name);
    g_hash_table_unref(sheet->by_id);
    g_ptr_array_unref(sheet->rows);
    g_free(sheet);
}

double sheet_maximum(const Sheet *sheet)
{
    return sheet->maximum;
}

unsigned sheet_scores(const Sheet *sheet)
{
    return sheet->scores;
}

/* Moodle shows a comment as HTML. */
static char *moodle_comment(const Grade *grade, const Assignment *assignment)
{
    g_autofree char *total = feedback_total(grade, assignment);
    GString *comment = g_string_new(total);
    for (size_t i = 0; i < grade->count; i++) {
        g_autofree char *line = mark_line(&grade->marks[i]);
        g_autofree char *escaped = g_markup_escape_text(line, -1);
        g_string_append_printf(comment, "<br>%s", escaped);
    }
    return g_string_free(comment, false);
}

bool sheet_fill(Sheet *sheet, const Grade *grade)
{
    const Student *student = grade->student;
    g_autofree char *key = text_folded(*student->id ? student->id : student->name);
    GPtrArray *row = g_hash_table_lookup(*student->id ? sheet->by_id : sheet->by_name, key);
    if (!row || !g_hash_table_add(sheet->taken, row))
        return false;
    if (!has_score(grade->worst))
        return true;

    g_autofree char *score = g_strdup_printf(
        POINTS, round_points(grade->score * sheet->maximum / sheet->assignment->points));
    set_cell(row, sheet->grade_column,
             sheet->has_decimal_comma ? g_strdelimit(score, ".", ',') : score);
    sheet->scores++;
    if (sheet->feedback_column != NONE) {
        g_autofree char *comment = moodle_comment(grade, sheet->assignment);
        set_cell(row, sheet->feedback_column, comment);
    }
    return true;
}
