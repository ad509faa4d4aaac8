/* Students' words and instructors' numbers, made safe and regular for output. */
#ifndef WARPSCHOOL_GRADE_TEXT_H
#define WARPSCHOOL_GRADE_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Fit for a terminal, and for XML, which also bars U+FFFE and U+FFFF. */
char *text_plain(const char *text);

/* The same on one line, with accents composed, as macOS does not store them. */
char *text_line(const char *text);

/* For comparing names regardless of case and of how accents are stored. */
char *text_folded(const char *text);

/* The groups of a case-insensitive match, from 1; a group that took no part is empty. NULL if the
 * text does not match. */
GStrv text_match(const char *pattern, const char *text);

bool text_matches(const char *pattern, const char *text);

/* Fails, naming the line, unless the bytes are UTF-8 text. */
bool text_check_utf8(const char *bytes, size_t size, GError **error);

/* A finite number that is not negative, with a decimal point or comma. */
bool text_to_number(const char *text, double *number);

/* printf, with every argument escaped for XML and HTML. */
void print_markup(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One CSV field, quoted if it has to be. */
char *text_csv(const char *field, char separator);

/* A spreadsheet would run a cell that starts like a formula, unless an apostrophe guards it. */
char *text_guarded(const char *text);
const char *text_without_guard(const char *text);

bool write_bytes_in(const char *folder, const char *name, GBytes *bytes, GError **error);

/* For scores, which are rounded to hundredths. */
#define POINTS "%.10g"

#endif
