/* warpschool run: compiles any CUDA program, and runs it on the simulator. */
#include "run.h"

#include "inspect/profile.h"

#include <stdio.h>

bool run_parse(Program *program, int argc, char **argv, const char *details)
{
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_NONE, &program->wants_profile,
         "Show each kernel's time, what bounds it, and what each line costs", NULL},
        {"time-only", 0, 0, G_OPTION_ARG_NONE, &program->time_only,
         "Estimate the kernels' times at any size, and do not run them", NULL},
        G_OPTION_ENTRY_NULL,
    };
    bool is_parsed = program_parse(program, argc, argv, entries, details);
    program->no_checks |= program->time_only;
    return is_parsed;
}

int run_finish(Program *program)
{
    if (program->wants_profile) {
        program->counters = counters_new(true);
        counters_estimate_large_launches(program->counters);
        sim_observe(device_sim(program->device), counters_observer(program->counters));
    }
    int status = program_finish(program);
    if (program->counters) {
        g_autofree char *profile =
            profile_format(program->counters, program->usages, device_model(program->device));
        fputs(profile, stderr);
    }
    return status;
}

int command_run(int argc, char **argv)
{
    g_autoptr(Program) program = program_new();
    program->wants_dry_runs = true;
    if (!run_parse(program, argc, argv,
                   "Other options, such as -I, -D, -arch and -rdc, go to nvcc. Findings go to\n"
                   "stderr. With none, the exit status is the program's.\n"))
        return STATUS_USAGE;
    int status = program_build(program);
    if (status == STATUS_GOOD)
        status = program_start(program, NULL, 0);
    return status == STATUS_GOOD ? run_finish(program) : status;
}
