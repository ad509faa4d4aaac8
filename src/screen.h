/* How the learner's commands look. Colour needs a terminal, and NO_COLOR turns it off. */
#ifndef WARPSCHOOL_SCREEN_H
#define WARPSCHOOL_SCREEN_H

#include "judge/judge.h"

#include <stdio.h>

typedef enum { PLAIN, BOLD, DIM, RED, GREEN, YELLOW } Style;

bool is_terminal(FILE *stream);

void print_styled(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* One paragraph on stdout, folded to 80 columns. */
void print_wrapped(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_markdown(const char *text);
void print_json(json_t *json); /* takes it */

/* A passing line on stderr, if that is a terminal. NULL removes it. */
void show_activity(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* "PASS: vector_add". Where the exercise was asked for, not having started it is a failure. */
void print_verdict_line(const Verdict *verdict, bool is_asked_for);

enum { ALL_PROBLEMS = 100 };

/* The first problems, then the compiler's warnings and what the code printed. */
void print_problems(FILE *stream, const Verdict *verdict, unsigned most);

/* A TAP result, and the text as comments, in one string. The text and the skip may be NULL. */
char *tap_result(bool is_ok, const char *title, const char *skip, const char *text);

/* All of a verdict's problems and its note. */
char *verdict_text(const Verdict *verdict);

#endif
