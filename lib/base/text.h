/* Lays out words for a terminal. */
#ifndef WARPSCHOOL_BASE_TEXT_H
#define WARPSCHOOL_BASE_TEXT_H

#include <glib.h>

enum { TEXT_WIDTH = 79 };

/* Appends lead and then the words, folded to the width, with later lines indented. */
void text_wrap(GString *out, const char *lead, int indent, const char *words);

/* A copy with each match of a regular expression replaced. */
char *text_replace(const char *text, const char *pattern, const char *replacement);

/* A counter or a ratio, to four figures or whole. */
char *text_figure(double value);

/* Valid UTF-8 without the control characters that could drive a terminal. */
char *text_printable(const char *text);

#endif
