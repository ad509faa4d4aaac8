/* Any CUDA program, on the simulator: what run, trace and report share. */
#ifndef WARPSCHOOL_PROGRAM_H
#define WARPSCHOOL_PROGRAM_H

#include "bulletin.h"
#include "command.h"
#include "device/device.h"
#include "judge/nvcc.h"
#include "observers/counters.h"

typedef struct {
    GPtrArray *sources, *flags, *arguments; /* of strings: for nvcc, and after "--" */
    bool takes_command; /* its arguments are a command, and there are no sources */
    gboolean wants_profile;
    const Gpu *gpu;
    int gpu_count;
    gboolean no_checks, time_only;
    int threads;             /* 0 for every core */
    double timeout;          /* seconds of processor time; 0 for none */
    bool wants_dry_runs;     /* to find what the optimiser hides; it takes a second build */
    bool shows_own_progress; /* so it is not said to be still running */
    bool keeps_log;          /* of the device */

    /* From program_build. */
    GStrv debug_ptx; /* or NULL */
    Context context;
    Built *built;
    GHashTable *usages; /* from ptxas_read_usage */

    /* From program_start. */
    Device *device;
    SimObserver *races;
    Counters *counters; /* or NULL */
    Bulletin bulletin;
} Program;

Program *program_new(void);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* command_parse for a command that takes programs. It adds --gpu, --gpus, --no-checks, --threads
 * and
 * --timeout to the entries, which may be NULL. Other options are nvcc's, and other words are
 * sources. */
bool program_parse(Program *program, int argc, char **argv, const GOptionEntry *entries,
                   const char *details);

/* Prints the compiler's warnings, or what went wrong. */
Status program_build(Program *program);

/* Makes the device and starts the program. The caller may add observers before program_finish.
 * Both arguments are as in DeviceOptions, and may be 0. */
Status program_start(Program *program, const char *const *substitute_ptx, size_t capture_limit);

/* In place of program_build and program_start, for a guest (runtime/guest.h). */
void program_adopt(Program *program, GPid guest, int door);

/* Serves the program to its end, prints the findings, and returns the status for run. */
int program_finish(Program *program);

/* What the findings alone come to. */
Status program_judge_findings(const Program *program);

#endif
