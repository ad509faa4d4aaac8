/* One run of a whole program, in a folder that holds a copy of a case's files. */
#ifndef WARPSCHOOL_JUDGE_PROGRAM_RUN_H
#define WARPSCHOOL_JUDGE_PROGRAM_RUN_H

#include "judge/trial.h"

/* In a case's folder. All else there is data. */
#define CASE_COMMAND "command"
#define CASE_EXPECTED "expected"

/* Among outputs, and so in CASE_EXPECTED. */
#define OUTPUT_STDOUT "stdout"

typedef struct {
    char *folder;
    GStrv arguments;
    char *input; /* the file after <, or NULL */
} ProgramCase;

/* A command is arguments as a shell would split them, and perhaps `< FILE`. */
bool program_case_parse(ProgramCase *parsed, const char *command, GError **error);
void program_case_clear(ProgramCase *parsed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramCase, program_case_clear)

typedef struct {
    Session *session;
    char *scratch, *folder; /* the second is the program's own, within the first */
    bool has_flooded;
    guint most_calls; /* or 0 */
    gint64 next_weighing;
} ProgramRun;

/* Runs it to its end, and makes no complaint. With idle_after, its kernels return at once, and it
 * is stopped after so many calls. NULL after a fault. */
ProgramRun *program_run(Trial *trial, const ProgramCase *what, SessionKind kind, guint idle_after);
void program_run_free(ProgramRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgramRun, program_run_free)

/* Its exit status, or -1 if it did not end by itself. */
int program_run_status(const ProgramRun *run);

/* OUTPUT_STDOUT, or a file that it left; NULL if there is none. */
GBytes *program_run_output(const ProgramRun *run, const char *name);

/* Its stderr, then its stdout. */
char *program_run_printed(const ProgramRun *run);

#endif
