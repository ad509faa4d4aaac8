/* What exec has in common with run. */
#ifndef WARPSCHOOL_RUN_H
#define WARPSCHOOL_RUN_H

#include "program.h"

/* program_parse and program_finish, with run's own options. */
bool run_parse(Program *program, int argc, char **argv, const char *details);
int run_finish(Program *program);

#endif
