/* Times a call on the modelled H100 without running its kernels, so any size takes a moment. */
#include "clock/explain.h"
#include "judge/trial.h"

enum { MOST_KERNELS_SHOWN = 3, MOST_LINES_SHOWN = 3 };

/* A GPU that is idle for less of the time than this is not worth a word. */
static const double MUCH_IDLENESS = 0.2;

/* If the call ends well, its session becomes the trial's counted one. */
static Session *open_and_time(Trial *trial)
{
    session_close(trial->other);
    g_clear_pointer(&trial->operations, g_array_unref);
    trial->counted = trial->other = NULL;
    Session *session = session_open(trial->judging, trial, (SessionKind){.only_times = true});
    g_autoptr(GBytes) reply = session ? session_try(session, trial) : NULL;
    if (reply && session_findings(session)->len == 0)
        trial->counted = session;
    return trial->other = session;
}

bool run_for_times(Trial *trial)
{
    open_and_time(trial);
    return false;
}

double session_elapsed_ns(const Session *session)
{
    const GPtrArray *log = device_log(session->device);
    uint64_t end = session->began_ns;
    for (guint i = session->first_call; i < session->end_call; i++)
        end = MAX(end, ((const DeviceCall *)log->pdata[i])->end);
    return (double)(end - session->began_ns);
}

/* ---- Where the time went ---- */

static void append_kernel(GString *text, const Judging *judging, const Gpu *gpu,
                          const KernelTime *time)
{
    g_autofree char *total = time_in_words(time->ns), *bound = explain_bound(gpu, time);
    g_autofree char *occupancy = explain_occupancy(gpu, time);
    g_autofree char *roofline = explain_roofline(kernel_roofline(gpu, time));
    g_string_append_printf(text, "kernel %s: %s in %" G_GUINT64_FORMAT " launch%s\n",
                           sim_kernel_function(time->kernel)->source_name, total, time->launches,
                           time->launches == 1 ? "" : "es");
    g_string_append_printf(text, "- bound by %s\n- occupancy %s\n- roofline: %s\n", bound,
                           occupancy, roofline);
    g_autoptr(GArray) lines = costliest_lines(time, MOST_LINES_SHOWN);
    for (guint i = 0; i < lines->len; i++) {
        const CostlyLine *line = &g_array_index(lines, CostlyLine, i);
        SourceLine at = shown_line(judging, line->line);
        g_autofree char *file = g_filename_display_basename(at.file ? at.file : "?");
        g_string_append_printf(text, "- %.0f%% at %s:%u: %s\n", 100 * line->share, file, at.line,
                               line->why);
    }
}

static int longest_first(const void *first, const void *second)
{
    double a = (*(const KernelTime *const *)first)->ns,
           b = (*(const KernelTime *const *)second)->ns;
    return (a < b) - (a > b);
}

static char *describe_time(const Session *session)
{
    Model *model = device_model(session->device);
    const GPtrArray *kernels = model_kernels(model);
    g_autoptr(GPtrArray) times = g_ptr_array_new();
    for (guint i = 0; i < kernels->len; i++)
        g_ptr_array_add(times, (void *)model_kernel_time(model, kernels->pdata[i]));
    g_ptr_array_sort(times, longest_first);

    GString *text = g_string_new(NULL);
    double idle = 1 - model_total_ns(model) / session_elapsed_ns(session);
    if (idle > MUCH_IDLENESS)
        g_string_append_printf(text, "The GPU waits for the host's calls for %.0f%% of the time.\n",
                               100 * idle);
    for (guint i = 0; i < MIN(times->len, MOST_KERNELS_SHOWN); i++)
        append_kernel(text, session->judging, model_gpu(model), times->pdata[i]);
    return g_string_free(text, false);
}

void time_at_most(double microseconds, const char *advice)
{
    Trial *trial = current_trial();
    if (!trial->has_called || trial->scale == CASE_SMALL || !case_has("timed"))
        trial_abuse("time_at_most comes after CALL, in a large or sampled case marked \"timed\"");
    if (trial->has_problem)
        trial_leave(trial);
    Session *session = open_and_time(trial);
    if (!trial->counted) {
        if (session && session_findings(session)->len > 0)
            session_report_findings(session, trial);
        else if (session)
            session_explain(session, trial);
        trial_leave(trial);
    }
    Measure time = {round(session_elapsed_ns(session) / 1000), .what = "microseconds on an H100"};
    hold_to(time, microseconds, true, trial_keep(describe_time(session)), advice);
}
