/* CUB, Thrust, cuBLAS and cuFFT would do an exercise for the learner. They may hold memory and fill
 * it, as cuRAND may, and what never runs does no harm, so this looks at what a call executed. */
#include "judge/linkage.h"
#include "judge/terms.h"
#include "judge/trial.h"

#include <string.h>

/* Headers of algorithms, as against those of pointers, pairs and functors. */
#define ALGORITHM_HEADER \
    "/(include|cccl)/(thrust/system/detail/sequential|cub/(agent|block|device|thread|warp))/"

static void refuse_by_name(Judging *judging, Trial *trial, SourceLine at, const char *name)
{
    complain(judging, trial,
             (Complaint){"library", at,
                         .advice = "In real work that is the right choice. Here the point is to "
                                   "learn what it does: write it yourself."},
             "%s does the device's work", name);
    judging->has_cheated = judging->is_over = true;
}

/* Whether the text starts with the name of a library that the exercise does not allow. */
static bool is_forbidden(const Exercise *exercise, const char *text)
{
    for (const char *const *name = WORDS("cublas", "cufft"); *name; name++)
        if (g_str_has_prefix(text, *name) && !exercise_allows(exercise, *name))
            return true;
    return false;
}

static void refuse(Judging *judging, Trial *trial, SourceLine at)
{
    g_autofree char *source = at.file ? read_shown_line(shown_line(judging, at), judging) : NULL;
    g_auto(GStrv) parts = g_regex_split_simple("\\b((?:thrust|cub)(?:::\\w+)+)(?=\\s*\\()",
                                               source ? source : "", G_REGEX_RAW, 0);
    refuse_by_name(judging, trial, at, g_strv_length(parts) > 1 ? parts[1] : "CUB or Thrust");
}

void refuse_compiled_libraries(Judging *judging, const char *ptx)
{
    /* PTX names a header only if code came from it. */
    if (!exercise_allows(judging->exercise, "cub") &&
        g_regex_match_simple("\\.file\\s.*" ALGORITHM_HEADER, ptx, G_REGEX_RAW, 0))
        refuse(judging, NULL, (SourceLine){0});
    g_autoptr(GPtrArray) linked = vendor_libraries_of(judging->built->binary);
    for (guint i = 0; i < linked->len; i++)
        if (is_forbidden(judging->exercise, (const char *)linked->pdata[i] + strlen("lib")))
            refuse_by_name(judging, NULL, (SourceLine){0}, linked->pdata[i]);
}

bool kernel_is_librarys(const SimKernel *kernel)
{
    const char *name = sim_kernel_function(kernel)->name;
    return g_str_has_prefix(name, "_ZN3cub") || g_str_has_prefix(name, "_ZN6thrust");
}

/* A kernel that only fills memory reads none, and runs nothing that the learner wrote. */
static bool is_algorithm(const SimKernel *kernel)
{
    for (uint32_t i = 0; kernel_is_librarys(kernel) && i < sim_kernel_site_count(kernel); i++) {
        const SimSite *site = sim_kernel_site(kernel, i);
        const PtxLocation *location = site->instruction->location;
        if ((location && location->line && !location->in_library) ||
            pattern_matches("ld.global|cp|atom|shfl|bar", site, PTX_GENERIC))
            return true;
    }
    return false;
}

static bool launches_algorithm(const DeviceCall *call, G_GNUC_UNUSED const void *data)
{
    return call->kind == CALL_LAUNCH && !call->error && call->kernel && is_algorithm(call->kernel);
}

static bool is_from_algorithm(const SimSite *site)
{
    for (const PtxLocation *at = site->instruction->location; at; at = at->inlined_at)
        if (at->in_library && (strstr(at->file, "/cub/") || strstr(at->file, "/thrust/")) &&
            g_regex_match_simple(ALGORITHM_HEADER, at->file, G_REGEX_RAW, 0))
            return true;
    return false;
}

/* A site that ran an algorithm's code, in or below the learner's own kernels; or NULL. */
static const SimSite *find_inlined_algorithm(const Counters *counters)
{
    const GPtrArray *kernels = counters_kernels(counters);
    for (guint i = 0; i < kernels->len; i++) {
        const KernelCounts *kernel = kernels->pdata[i];
        if (is_algorithm(kernel->kernel))
            return sim_kernel_site(kernel->kernel, 0);
        for (uint32_t j = 0; j < kernel->site_count && !kernel_is_librarys(kernel->kernel); j++) {
            const SiteCounts *counts = &kernel->sites[j];
            /* The optimiser may hoist a few moves out of a branch that is never taken. */
            if (counts->site && counts->executions.threads && is_from_algorithm(counts->site) &&
                !pattern_matches("mov|cvta", counts->site, PTX_GENERIC))
                return counts->site;
        }
    }
    return NULL;
}

/* Thrust launches CUB's kernels, on iterators and functors of its own. */
static bool launches_thrust(const DeviceCall *call, const void *data)
{
    return launches_algorithm(call, data) &&
           strstr(sim_kernel_function(call->kernel)->name, "cuda_cub");
}

static bool calls_forbidden_routine(const DeviceCall *call, const void *exercise)
{
    return call->kind == CALL_LIBRARY && !call->error && is_forbidden(exercise, call->name);
}

bool libraries_kept_out(Trial *trial, const Session *session)
{
    const Exercise *exercise = trial->judging->exercise;
    const DeviceCall *routine = host_find_call(session, calls_forbidden_routine, exercise);
    if (routine) {
        refuse_by_name(trial->judging, trial, routine->at, routine->name);
        return false;
    }
    if (exercise_allows(exercise, "thrust"))
        return true;
    bool allows_cub = exercise_allows(exercise, "cub");
    const DeviceCall *launch =
        host_find_call(session, allows_cub ? launches_thrust : launches_algorithm, NULL);
    const SimSite *site =
        session->counters && !allows_cub ? find_inlined_algorithm(session->counters) : NULL;
    if (launch || site)
        refuse(trial->judging, trial, launch ? launch->at : site->line);
    return !launch && !site;
}
