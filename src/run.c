/* warpschool run: compiles any CUDA program, and runs it on the simulator. */
#include "program.h"

#include "inspect/profile.h"

#include <stdio.h>

int command_run(int argc, char **argv)
{
    gboolean wants_profile = false;
    Program *program = program_new();
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_NONE, &wants_profile,
         "Show each kernel's time, what bounds it, and what each line costs", NULL},
        {"time-only", 0, 0, G_OPTION_ARG_NONE, &program->time_only,
         "Estimate the kernels' times at any size, and do not run them", NULL},
        G_OPTION_ENTRY_NULL,
    };
    program->wants_dry_runs = true;
    int status = STATUS_USAGE;
    if (program_parse(program, argc, argv, entries,
                      "Other options, such as -I, -D, -arch and -rdc, go to nvcc. Findings go to\n"
                      "stderr. With none, the exit status is the program's.\n")) {
        program->no_checks |= program->time_only;
        status = program_build(program);
    }
    if (status == STATUS_GOOD)
        status = program_start(program, NULL, 0);

    Counters *counters = status == STATUS_GOOD && wants_profile ? counters_new(true) : NULL;
    if (counters)
        sim_observe(device_sim(program->device), counters_observer(counters));
    if (status == STATUS_GOOD)
        status = program_finish(program);
    if (counters) {
        g_autofree char *profile =
            profile_format(counters, program->usages, device_model(program->device));
        fputs(profile, stderr);
    }
    program_free(program);
    g_clear_pointer(&counters, counters_free);
    return status;
}
