#include "judge/speed.h"

double reference_nanoseconds(const Verdict *verdict, const JudgeOptions *options)
{
    const Exercise *exercise = verdict->exercise;
    if (!g_file_test(exercise->solution, G_FILE_TEST_IS_REGULAR))
        return 0;
    JudgeOptions timing = {.backend = BACKEND_SIM,
                           .seed = options->seed,
                           .context = options->context,
                           .timed_case = verdict->timed_case};
    g_autoptr(Verdict) reference = judge_file(exercise, exercise->solution, &timing);
    return reference->modelled_ns;
}

char *speed_in_words(double speed)
{
    const double too_close_to_tell = 1.05;
    double factor = MAX(speed, 1 / speed);
    if (factor < too_close_to_tell)
        return g_strdup("as fast as the reference");
    return g_strdup_printf("%.*f times %s the reference",
                           factor<9.95, factor, speed> 1 ? "as fast as" : "slower than");
}
