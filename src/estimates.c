#include "estimates.h"

#include "judge/speed.h"

#include <stdio.h>

static bool is_learners(const Contender *contender)
{
    return g_str_equal(contender->role, "yours");
}

/* No kernel runs at full size, so the learner's has to be right in the suite's own cases. */
static bool gives_right_values(const Contender *contender, const JudgeOptions *options)
{
    g_autoptr(Verdict) verdict = judge_file(contender->exercise, contender->path, options);
    return verdict->cases > 0 && verdict->cases_right == verdict->cases;
}

static void print_row(const char *label, double ns, double rate_at_1ns, double vendors_rate,
                      const char *source)
{
    printf("  %-34s %9.4f %8.1f %8.1f%%  %s\n", label, ns * 1e-6, rate_at_1ns / ns,
           100 * rate_at_1ns / ns / vendors_rate, source);
    fflush(stdout);
}

Status print_estimates(const GArray *contenders, bool all_sizes)
{
    const Contender *all = (const Contender *)contenders->data;
    g_autoptr(Workload) workload = workload_of(all->exercise);
    if (!workload)
        return command_error("the workload %s has no recorded sizes, so it needs a GPU",
                             all->exercise->bench);
    JudgeOptions options = {
        .backend = BACKEND_SIM, .context = command_context(), .judges_untouched = true};
    g_autofree bool *is_wrong = g_new0(bool, contenders->len);
    for (guint i = 0; i < contenders->len; i++)
        is_wrong[i] = is_learners(&all[i]) && !gives_right_values(&all[i], &options);

    Status status = STATUS_GOOD;
    for (guint size = 0; workload->cases[size] && (all_sizes || size == 0); size++) {
        const char *sizes = workload->cases[size];
        double rate_at_1ns = workload_rate_at_1ns(workload, size), vendors = workload->rates[size];
        printf("\n%-36s %9s %8s %9s\n", sizes, "ms", workload->unit, "of vendor");
        for (guint i = 0; i < contenders->len && !command_interrupted(NULL); i++) {
            const Contender *one = &all[i];
            g_autofree char *label = g_strdup_printf("%s %s", one->exercise->name, one->role);
            double ns =
                is_wrong[i] ? 0 : estimate_nanoseconds(one->exercise, one->path, sizes, &options);
            if (ns > 0)
                print_row(label, ns, rate_at_1ns, vendors, "estimated");
            else
                printf("  %-34s %s\n", label,
                       is_wrong[i] ? "WRONG" : "no estimate: it fails at this size");
            status = ns > 0 || !is_learners(one) ? status : STATUS_FAILED;
        }
        print_row(workload->vendor, rate_at_1ns / vendors, rate_at_1ns, vendors, "measured");
    }
    return status;
}
