#include "judge/speed.h"

#include "judge/places.h"
#include "judge/trial.h"

#include <string.h>

static double product_of_sizes(const char *sizes)
{
    double product = 1;
    for (const char *at = sizes; (at = strchr(at, '=')); at++)
        product *= g_ascii_strtod(at + 1, NULL);
    return product;
}

Workload *workload_of(const Exercise *exercise)
{
    g_autofree char *path = g_build_filename(places()->course, "tests/bench/gpu/vendors.ini", NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    const char *name = exercise->bench;
    if (!name || !g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
        return NULL;
    gsize cases = 0, rates = 0, works = 0;
    g_autoptr(Workload) workload = g_new(Workload, 1);
    *workload = (Workload){g_key_file_get_string(file, name, "vendor", NULL),
                           g_key_file_get_string(file, name, "unit", NULL),
                           g_key_file_get_string_list(file, name, "cases", &cases, NULL),
                           g_key_file_get_double_list(file, name, "rates", &rates, NULL),
                           g_key_file_get_double_list(file, name, "work", &works, NULL),
                           g_key_file_get_boolean(file, name, "runs_whole", NULL)};
    if (!workload->work) {
        double factor = g_key_file_get_double(file, name, "factor", NULL);
        workload->work = g_new(double, cases);
        for (; works < cases; works++)
            workload->work[works] = factor * product_of_sizes(workload->cases[works]);
    }
    return workload->vendor && workload->unit && cases && cases == rates && cases == works
               ? g_steal_pointer(&workload)
               : NULL;
}

void workload_free(Workload *workload)
{
    g_free(workload->vendor);
    g_free(workload->unit);
    g_strfreev(workload->cases);
    g_free(workload->rates);
    g_free(workload->work);
    g_free(workload);
}

double workload_rate_at_1ns(const Workload *workload, guint case_number)
{
    double work = workload->work[case_number];
    return *workload->unit == 'T' ? work / 1000 : work;
}

static double time_case(const Exercise *exercise, const char *path, const char *text,
                        bool only_times, const JudgeOptions *options)
{
    JudgeOptions timing = {.backend = BACKEND_SIM,
                           .seed = options->seed,
                           .context = options->context,
                           .judges_untouched = options->judges_untouched,
                           .timed_case = text,
                           .only_times = only_times};
    g_autoptr(Verdict) verdict = judge_file(exercise, path, &timing);
    return verdict->modelled_ns;
}

double estimate_nanoseconds(const Exercise *exercise, const char *path, const char *sizes,
                            const JudgeOptions *options)
{
    g_autoptr(Workload) workload = workload_of(exercise);
    bool runs_whole = workload && workload->runs_whole;
    g_autofree char *text = g_strconcat(sizes, runs_whole ? LARGE("") : SAMPLED(""), NULL);
    double ns = time_case(exercise, path, text, !runs_whole, options);
    return ns > 0 && runs_whole ? ns + GPU_DEFAULT->speeds.launch_call_ns : ns;
}

void time_at_main_case(Verdict *verdict, const JudgeOptions *options)
{
    const Exercise *exercise = verdict->exercise;
    g_autoptr(Workload) workload = workload_of(exercise);
    if (!workload)
        return;
    g_clear_pointer(&verdict->timed_case, g_free);
    g_free(verdict->timed_sizes);
    verdict->timed_sizes = g_strdup(*workload->cases);
    verdict->modelled_ns =
        estimate_nanoseconds(exercise, exercise->file, *workload->cases, options);
}

double reference_nanoseconds(const Verdict *verdict, const JudgeOptions *options)
{
    const Exercise *exercise = verdict->exercise;
    if (!g_file_test(exercise->solution, G_FILE_TEST_IS_REGULAR))
        return 0;
    return verdict->timed_case
               ? time_case(exercise, exercise->solution, verdict->timed_case, false, options)
               : estimate_nanoseconds(exercise, exercise->solution, verdict->timed_sizes, options);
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
