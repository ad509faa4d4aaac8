/* A CSV file as sites export it and spreadsheets save it. */
#ifndef WARPSCHOOL_GRADE_TABLE_H
#define WARPSCHOOL_GRADE_TABLE_H

#include <glib.h>
#include <stdbool.h>

enum { NO_COLUMN = -1 };

typedef struct {
    GPtrArray *rows; /* of arrays of strings; none is blank */
    char separator;
    bool has_bom, has_crlf;
    bool is_utf16; /* as Blackboard exports by default */
} Table;

Table *table_parse(const char *bytes, size_t size, GError **error);
Table *table_load(const char *path, GError **error); /* whose errors name the file */
Table *table_copy(const Table *table);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* With the separator, line ends and encoding that it came with. */
GBytes *table_bytes(const Table *table);

/* "" for a cell that does not exist. Row 0 is the header. */
const char *table_cell(const Table *table, guint row, int column);
char *table_text(const Table *table, guint row, int column); /* on one line, and trimmed */
void table_set(Table *table, guint row, int column, const char *text); /* the row may be the next */
int table_width(const Table *table);

/* The column with the first of these headers that there is, whatever its case and spacing. */
int table_column(const Table *table, const char *const *headers);
int table_column_made(Table *table, const char *header); /* added if there is none */

/* Drop the titles above the header. The first finds it by one of its cells, or returns false. */
bool table_start_at_header(Table *table, const char *const *headers);
void table_start_at(Table *table, guint row);

void table_move_column(Table *table, int from, int to);

#endif
