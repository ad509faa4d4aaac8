/* The two halves of `warpschool exec`. */
#ifndef WARPSCHOOL_EXEC_H
#define WARPSCHOOL_EXEC_H

#include "program.h"

#include <signal.h>

/* Tells a device that the command has ended, and that its guest must too. */
#define DISMISSAL SIGRTMIN

/* Makes this process the device of a guest, until that ends, and frees the program. Signals are
 * blocked until it is ready for them. Returns what the findings come to. */
Status exec_serve(Program *program, int door, GPid guest);

#endif
