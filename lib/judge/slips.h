/* Mends what a notebook, a web page or a word processor does to a source on its way here. Nothing
 * that compiles is changed in meaning, and every line keeps its number. */
#ifndef WARPSCHOOL_JUDGE_SLIPS_H
#define WARPSCHOOL_JUDGE_SLIPS_H

#include <stdbool.h>

char *without_slips(const char *source);

/* For telling whether two sources differ in anything that matters. */
char *without_space_and_comments(const char *source);
bool have_same_code(const char *a, const char *b);

#endif
