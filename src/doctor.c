/* warpschool doctor: what this machine has, whether it works together, and how to mend it. */
#include "base/text.h"
#include "judge/gpu.h"
#include "judge/places.h"
#include "learner.h"
#include "screen.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FINE, NOTABLE, BROKEN } Health;

static Health say(Health health, const char *subject, const char *format, ...) G_GNUC_PRINTF(3, 4);
static Health say(Health health, const char *subject, const char *format, ...)
{
    enum { MARK_WIDTH = 5, INDENT = 20 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *lead =
        g_strdup_printf("%*s%-*s", MARK_WIDTH, "", INDENT - MARK_WIDTH, subject);
    g_autoptr(GString) text = g_string_new(NULL);
    text_wrap(text, lead, INDENT, words);

    static const char *const marks[] = {"ok", "note", "BAD"};
    static const Style styles[] = {GREEN, YELLOW, RED};
    print_styled(stdout, styles[health], "%-*s", MARK_WIDTH, marks[health]);
    fputs(text->str + MARK_WIDTH, stdout);
    return health;
}

static char *version_text(const char *program, const Context *context)
{
    bool succeeded = false;
    g_autofree char *text =
        process_run(WORDS(program, "--version"), NULL, context, &succeeded, NULL);
    return succeeded ? g_steal_pointer(&text) : NULL;
}

static Health examine_toolkit(const Context *context)
{
    const Places *at = places();
    g_autofree char *text = version_text(at->nvcc, context);
    g_autofree char *release = g_strconcat("release ", at->cuda_version, ",", NULL);
    if (!text)
        return say(BROKEN, "toolkit",
                   "%s does not run. Run ./bootstrap again, or configure "
                   "with --with-cuda=DIR and rebuild.",
                   at->nvcc);
    if (!strstr(text, release))
        return say(BROKEN, "toolkit",
                   "%s is no longer the CUDA %s that warpschool was built for. "
                   "Run ./configure and make again.",
                   at->nvcc, at->cuda_version);
    g_autofree char *archs = text_replace(at->cuda_archs, "(sm_)?(\\d+)", "sm_\\2");
    return say(FINE, "toolkit", "CUDA %s, %s. It compiles for %s.", at->cuda_version, at->nvcc,
               archs);
}

static Health examine_host_compiler(const Context *context)
{
    const char *compiler = places()->host_compiler;
    g_autofree char *text = version_text(compiler, context);
    if (!text)
        return say(BROKEN, "host compiler",
                   "%s does not run. Install it, or configure with "
                   "--with-cuda-host-compiler=PATH and rebuild.",
                   compiler);
    return say(FINE, "host compiler", "%s: %.*s", compiler, (int)strcspn(text, "\n"), text);
}

static void examine_gpu(void)
{
    const RealGpu *gpu = gpu_probe();
    int major = gpu->driver_version / 1000, minor = gpu->driver_version % 1000 / 10;
    if (!gpu->driver_version) {
        say(FINE, "GPU",
            "No NVIDIA driver is installed. The course needs none: exercises run on "
            "the simulator.");
        return;
    }
    say(FINE, "driver", "It runs CUDA up to %d.%d.", major, minor);
    if (!gpu->arch)
        say(NOTABLE, "GPU",
            "The driver finds none, so only the simulator runs. If there is one, "
            "check nvidia-smi and CUDA_VISIBLE_DEVICES; a new driver needs a reboot.");
    else if (gpu->target && gpu->refuses_ptx)
        say(NOTABLE, "GPU",
            "%s (sm_%d). What passes on the simulator runs there too, but the driver is older than "
            "the toolkit and refuses its PTX, so a failure there does not count.",
            gpu->name, gpu->arch);
    else if (gpu->target)
        say(FINE, "GPU", "%s (sm_%d). What passes on the simulator runs there too.", gpu->name,
            gpu->arch);
    else if (major < strtol(places()->cuda_version, NULL, 10))
        say(NOTABLE, "GPU",
            "The %s is not used: %s. Update the driver, or configure with "
            "--with-cuda=DIR for a CUDA %d toolkit.",
            gpu->name, gpu->trouble, MAX(major, 12));
    else
        say(NOTABLE, "GPU",
            "It is not used: %s. Configure with --with-cuda=DIR for a toolkit that "
            "can; CUDA 12 goes back to sm_50.",
            gpu->trouble);
}

/* A stub fails, but only after everything that a verdict needs has worked. */
static Health examine_judge(const Learner *learner)
{
    if (learner->course->exercises->len == 0)
        return say(BROKEN, "simulator", "There are no exercises in %s.", places()->course);
    const Exercise *exercise = learner->course->exercises->pdata[0];
    JudgeOptions options = learner->options;
    options.backend = BACKEND_SIM;
    options.judges_untouched = options.context.forgets_builds = true;
    show_activity("Trying a build...");
    g_autoptr(Verdict) verdict = judge_file(exercise, exercise->pristine, &options);
    show_activity(NULL);
    if (verdict->cases && verdict->state != VERDICT_ERROR)
        return say(FINE, "simulator", "A trial build compiled and ran. Builds are kept in %s.",
                   places()->cache);

    g_autofree char *text = verdict_text(verdict);
    if (strstr(text, "unsupported GNU version") || strstr(text, "unsupported clang version"))
        say(BROKEN, "simulator",
            "This nvcc refuses so new a host compiler. Install an older g++, "
            "and configure with --with-cuda-host-compiler=PATH.");
    else
        say(BROKEN, "simulator", "A trial build failed:");
    fputs(text, stdout);
    return BROKEN;
}

int command_doctor(int argc, char **argv)
{
    if (!command_parse(&argc, &argv, NULL, "The status is 2 if exercises cannot be judged.", 0, 0))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(false);
    if (!learner)
        return STATUS_USAGE;

    bool is_broken = examine_toolkit(&learner->options.context) == BROKEN;
    is_broken |= examine_host_compiler(&learner->options.context) == BROKEN;
    examine_gpu();
    is_broken = is_broken || examine_judge(learner) == BROKEN;
    if (learner->course->workspace)
        say(FINE, "workspace", "%s", learner->course->workspace);
    else
        say(NOTABLE, "workspace", "This folder is in none. Make one with `warpschool init DIR`.");
    return is_broken ? STATUS_USAGE : STATUS_GOOD;
}
