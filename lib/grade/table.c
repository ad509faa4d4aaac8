#include "grade/table.h"

#include "base/process.h"
#include "grade/names.h"
#include "grade/text.h"

#include <csv.h>
#include <string.h>

enum { MOST_MIB = 64, MOST_COLUMNS = 16384 };
#define BOM "\xef\xbb\xbf"

static GPtrArray *rows_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

static guint row_width(const GPtrArray *rows, guint row)
{
    return row < rows->len ? ((const GPtrArray *)rows->pdata[row])->len : 0;
}

static void end_field(void *text, size_t length, void *data)
{
    GPtrArray *rows = data;
    g_ptr_array_add(rows->pdata[rows->len - 1], g_strndup(length ? text : "", length));
}

/* A blank row makes way for the next. */
static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    GPtrArray *rows = data, *last = rows->pdata[rows->len - 1];
    g_autofree char *all = g_strjoinv("", (char **)words_argv(last));
    if (*g_strstrip(all))
        g_ptr_array_add(rows, words_new(NULL, NULL));
    else
        g_ptr_array_set_size(last, 0);
}

static int is_never_space(G_GNUC_UNUSED unsigned char c)
{
    return false;
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

typedef struct {
    GPtrArray *rows; /* as far as they are valid */
    char separator;
    bool is_valid;
} Reading;

static Reading read_with(const char *text, char separator, int (*is_space)(unsigned char))
{
    GPtrArray *rows = rows_new();
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    g_ptr_array_add(rows, words_new(NULL, NULL));
    size_t size = strlen(text);
    bool is_valid = csv_parse(&parser, text, size, end_field, end_row, rows) == size &&
                    csv_fini(&parser, end_field, end_row, rows) == 0;
    csv_free(&parser);
    g_ptr_array_remove_index(rows, rows->len - 1);
    return (Reading){rows, separator, is_valid};
}

/* The right separator cuts one row after another into the same many cells. */
static guint64 regularity(Reading reading)
{
    guint64 sum = 0, widest = 0;
    for (guint row = 0; row < reading.rows->len; row++) {
        guint width = row_width(reading.rows, row);
        sum += width == row_width(reading.rows, row + 1) ? width - 1 : 0;
        widest = MAX(widest, width - 1);
    }
    return 2 * (sum * MOST_COLUMNS + MIN(widest, MOST_COLUMNS - 1)) + reading.is_valid;
}

/* Spaces round a cell are kept, unless they stand outside its quotes. */
static Reading read_best(const char *text, const char *separators)
{
    Reading best = {0};
    for (size_t i = 0; i < 2 * strlen(separators); i++) {
        Reading next = read_with(text, separators[i / 2], i % 2 ? is_blank : is_never_space);
        bool is_better = !best.rows || regularity(next) > regularity(best);
        GPtrArray *worse = is_better ? best.rows : next.rows;
        g_clear_pointer(&worse, g_ptr_array_unref);
        best = is_better ? next : best;
    }
    return best;
}

static bool parse(Table *table, const char *whole, GError **error)
{
    const char *text = files_skip_bom(whole);
    table->has_bom = text != whole;
    table->has_crlf = strstr(text, "\r\n");
    g_auto(GStrv) hint = text_match("^\"?sep=([^\"\\r\\n])\"?[,;\\t]*[\\r\\n]", text);
    Reading reading = hint ? read_best(text + strlen(hint[0]), hint[1]) : read_best(text, ",;\t");
    table->rows = reading.rows;
    table->separator = reading.separator;
    if (!reading.is_valid)
        return setup_error(error, "row %u is not valid CSV: look at its quotes",
                           table->rows->len + 1);
    for (guint row = 0; row < table->rows->len; row++)
        if (row_width(table->rows, row) > MOST_COLUMNS)
            return setup_error(error, "row %u has more than %d cells", row + 1, MOST_COLUMNS);
    return table->rows->len > 0 || setup_error(error, "it is empty");
}

static bool starts_with(const char *bytes, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

Table *table_parse(const char *bytes, size_t size, GError **error)
{
    if (size > (size_t)MOST_MIB << 20 || starts_with(bytes, size, "PK\3\4")) {
        setup_error(error, "it is a workbook, or larger than %d MiB; save it as CSV, in UTF-8",
                    MOST_MIB);
        return NULL;
    }
    g_autoptr(Table) table = g_new0(Table, 1);
    table->is_utf16 = starts_with(bytes, size, "\xff\xfe");
    g_autofree char *text =
        table->is_utf16 ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16LE", NULL, &size, error)
                        : g_strndup(size ? bytes : "", size);
    return text && text_check_utf8(text, size, error) && parse(table, text, error)
               ? g_steal_pointer(&table)
               : NULL;
}

Table *table_load(const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    Table *table = table_parse(bytes, size, error);
    if (!table)
        g_prefix_error(error, "%s: ", path);
    return table;
}

Table *table_copy(const Table *table)
{
    Table *copy = g_memdup2(table, sizeof *table);
    copy->rows = rows_new();
    for (guint row = 0; row < table->rows->len; row++) {
        g_ptr_array_add(copy->rows, words_new(NULL, NULL));
        words_append(copy->rows->pdata[row], words_argv(table->rows->pdata[row]));
    }
    return copy;
}

void table_free(Table *table)
{
    g_clear_pointer(&table->rows, g_ptr_array_unref);
    g_free(table);
}

GBytes *table_bytes(const Table *table)
{
    GString *text = g_string_new(table->has_bom ? BOM : "");
    for (guint row = 0; row < table->rows->len; row++) {
        for (int i = 0; i < MAX((int)row_width(table->rows, row), table_width(table)); i++) {
            g_autofree char *field = text_csv(table_cell(table, row, i), table->separator);
            if (i)
                g_string_append_c(text, table->separator);
            g_string_append(text, field);
        }
        g_string_append(text, table->has_crlf ? "\r\n" : "\n");
    }
    if (!table->is_utf16)
        return g_string_free_to_bytes(text);
    size_t size;
    char *wide = g_convert(text->str, (gssize)text->len, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    g_string_free(text, true);
    return g_bytes_new_take(wide, size);
}

const char *table_cell(const Table *table, guint row, int column)
{
    return column >= 0 && (guint)column < row_width(table->rows, row)
               ? ((const GPtrArray *)table->rows->pdata[row])->pdata[column]
               : "";
}

char *table_text(const Table *table, guint row, int column)
{
    return g_strstrip(text_line(table_cell(table, row, column)));
}

static GPtrArray *row_reaching(Table *table, guint row, int column)
{
    if (row == table->rows->len)
        g_ptr_array_add(table->rows, words_new(NULL, NULL));
    GPtrArray *cells = table->rows->pdata[row];
    while (cells->len <= (guint)column)
        g_ptr_array_add(cells, g_strdup(""));
    return cells;
}

void table_set(Table *table, guint row, int column, const char *text)
{
    GPtrArray *cells = row_reaching(table, row, column);
    char *copy = g_strdup(text);
    g_free(cells->pdata[column]);
    cells->pdata[column] = copy;
}

int table_width(const Table *table)
{
    return (int)row_width(table->rows, 0);
}

static int find_cell(const Table *table, guint row, const char *const *texts)
{
    for (; *texts; texts++) {
        g_autofree char *wanted = name_key(*texts);
        for (int column = 0; column < (int)row_width(table->rows, row); column++) {
            g_autofree char *key = name_key(table_cell(table, row, column));
            if (g_str_equal(key, wanted))
                return column;
        }
    }
    return NO_COLUMN;
}

int table_column(const Table *table, const char *const *headers)
{
    return find_cell(table, 0, headers);
}

int table_column_made(Table *table, const char *header)
{
    int column = table_column(table, WORDS(header));
    if (column == NO_COLUMN)
        table_set(table, 0, column = table_width(table), header);
    return column;
}

void table_start_at(Table *table, guint row)
{
    g_ptr_array_remove_range(table->rows, 0, row);
}

bool table_start_at_header(Table *table, const char *const *headers)
{
    for (guint row = 0; row < table->rows->len; row++) {
        if (find_cell(table, row, headers) != NO_COLUMN) {
            table_start_at(table, row);
            return true;
        }
    }
    return false;
}

void table_move_column(Table *table, int from, int to)
{
    for (guint row = 0; row < table->rows->len; row++) {
        GPtrArray *cells = row_reaching(table, row, MAX(from, to));
        g_ptr_array_insert(cells, to, g_ptr_array_steal_index(cells, (guint)from));
    }
}
