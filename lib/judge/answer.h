/* An answer is all of a learner's files for one exercise: those that the exercise asks for, and the
 * headers of their own that these include. It is gathered in one way from a folder, a notebook or
 * an upload, so `check` and `grade` build the same thing.
 *
 * It is kept as one string of bytes, which can be hashed and queued: the first file's text and
 * then, for each other file, a NUL, its name, a NUL and its text. */
#ifndef WARPSCHOOL_JUDGE_ANSWER_H
#define WARPSCHOOL_JUDGE_ANSWER_H

#include "judge/course.h"

enum { LARGEST_SOURCE = 1 << 20 };

typedef enum {
    WANTED_BY_EXERCISE,
    WANTED_IN_QUOTES,
    WANTED_IN_BRACKETS, /* so most likely the system's */
} Wanted;

/* Returns the text of the file that the one at `from` means by `name`, and sets its path; or NULL.
 */
typedef char *(*AnswerFinder)(const char *from, const char *name, Wanted how, char **path,
                              void *data);

/* Starts from the exercise's first file. One of its other files that is not found is its stub. */
GBytes *answer_gather(const Exercise *exercise, const char *path, const char *text,
                      AnswerFinder find, void *data);

/* The path is the first file's, or a folder's that holds the files, or a notebook's. A source that
 * cannot be one gives BASE_ERROR_COMPILE. */
GBytes *answer_read(const Exercise *exercise, const char *path, GError **error);

/* A name, then its text, for each file. */
GStrv answer_unpack(GBytes *answer, const char *first_name);

/* The text of one file, or NULL. */
char *answer_text(const Exercise *exercise, GBytes *answer, const char *name);

/* The files to compile: the exercise's own and its given sources, but for any that is included. */
GPtrArray *answer_units(const Exercise *exercise, GBytes *answer);

/* Where the pristine form of one of the exercise's files lies. */
char *exercise_stub_path(const Exercise *exercise, const char *name);

/* Whether a file differs from its stub only in white space and comments. */
bool file_is_untouched(const Exercise *exercise, const char *name, const char *text);

/* Whether that holds of all the exercise's files. */
bool exercise_is_untouched(const Exercise *exercise, GBytes *answer);

#endif
