/* What the subcommands share. Each is a file with one function, listed in commands.def. */
#ifndef WARPSCHOOL_COMMAND_H
#define WARPSCHOOL_COMMAND_H

#include "base/process.h"
#include "judge/course.h"

typedef enum {
    STATUS_GOOD,
    STATUS_FAILED, /* a failed verdict, or a finding */
    STATUS_USAGE,  /* a usage or set-up error */
    STATUS_UNSUPPORTED,
} Status;

/* argv[0] is the subcommand's name. */
#define COMMAND(name, arguments, summary) int command_##name(int argc, char **argv);
#define HEADING(text)
#include "commands.def"
#undef COMMAND
#undef HEADING

/* Takes the options out of argv, leaving the name and the other arguments, of which there must be
 * from least to most (-1 for any number). Answers --help and exits, or says what is wrong and
 * returns false. The entries and the details, which end the help, may be NULL. */
bool command_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *details,
                   int least, int most);

/* Print "warpschool: ..." and return STATUS_USAGE. */
int command_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
int command_fail(const GError *error);

/* From now on Ctrl-C, SIGTERM and SIGHUP only set a flag, for a Context's cancelled, so that the
 * command can tidy up. main raises the signal again once the command returns. */
Context command_context(void);
bool command_interrupted(void *unused);

#endif
