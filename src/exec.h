/* The two halves of `warpschool exec`. */
#ifndef WARPSCHOOL_EXEC_H
#define WARPSCHOOL_EXEC_H

#include "program.h"

/* Makes this process the device of a guest, until that ends. Returns what its findings come to. */
Status exec_serve(Program *program, int door, GPid guest);

#endif
