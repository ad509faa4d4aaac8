/* The sources in a Jupyter or Colab notebook. */
#ifndef WARPSCHOOL_JUDGE_NOTEBOOK_H
#define WARPSCHOOL_JUDGE_NOTEBOOK_H

#include "judge/course.h"

enum { LARGEST_NOTEBOOK = 32 << 20 }; /* most of it is pictures and output */

typedef struct {
    char *name; /* of the file that it writes, or "cell N" */
    char *text; /* with the line of magic, so that lines have the numbers that the notebook shows */
} Cell;

bool is_notebook_name(const char *name);

/* Of Cell: the files that running every cell in order would leave, and the other cells that hold
 * CUDA. NULL if the text is no notebook. */
GPtrArray *notebook_cells(const char *text, GError **error);

/* Whether a source defines one of the functions that the exercise calls. */
bool defines_entry(const char *text, const Exercise *exercise);

#endif
