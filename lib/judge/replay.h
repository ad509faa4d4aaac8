/* Turns the steps that nvcc would take into a shell script that takes them sooner. */
#ifndef WARPSCHOOL_JUDGE_REPLAY_H
#define WARPSCHOOL_JUDGE_REPLAY_H

#include "base/process.h"

/* A script that does what nvcc would with these arguments and the target's flags, keeping its
 * intermediate files in the working folder. For each variant it also leaves UNIT.VARIANT.ptx:
 * "debug" is the target with -G, and any other variant is another target. They are compiled
 * alongside the target, unless the shell variable in_turn is set. */
char *replay_script(const char *const *arguments, const char *arch, const char *const *variants,
                    const Context *context, GError **error);

#endif
