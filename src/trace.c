/* warpschool trace: one thread's source lines, instructions and values. */
#include "inspect/trace_text.h"
#include "subject.h"

#include <stdio.h>

enum { DEFAULT_LIMIT = 2000, MAX_LIMIT = 1000000 };

/* The first run of one build. */
typedef struct {
    Tracer *tracer;
    const Device *device; /* until the run has ended */
    char *text;
    GError *error;
} Build;

typedef struct {
    const Subject *subject;
    TraceOptions options;
    bool wants_debug, shows_ptx;
    Build optimised, debug;
} Tracing;

static bool parse_index(const char *option, const char *text, TraceIndex *index, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "0", ",", -1);
    guint count = g_strv_length(parts);
    guint64 at[3] = {0};
    bool is_valid = count >= 1 && count <= G_N_ELEMENTS(at);
    for (guint i = 0; i < count && is_valid; i++)
        is_valid =
            g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, UINT32_MAX, &at[i], NULL);
    *index = (TraceIndex){{(uint32_t)at[0], (uint32_t)at[1], (uint32_t)at[2]}, count == 1};
    return is_valid || setup_error(error, "%s takes N, X,Y or X,Y,Z, not '%s'", option, text);
}

static void began(const JudgedRun *run, void *data)
{
    Tracing *tracing = data;
    Build *build = run->is_debug ? &tracing->debug : &tracing->optimised;
    if (build->tracer)
        return;
    build->tracer = tracer_new(&tracing->options);
    build->device = run->device;
    sim_observe(device_sim(run->device), tracer_observer(build->tracer));
}

static void ended(const JudgedRun *run, void *data)
{
    Tracing *tracing = data;
    Build *build = run->is_debug ? &tracing->debug : &tracing->optimised;
    if (build->device != run->device)
        return;
    build->device = NULL;
    Naming naming = {run, tracing->subject->exercise, tracing->subject->file, NULL};
    g_autofree char *text = trace_format(build->tracer, &naming, tracing->shows_ptx, &build->error);
    if (text)
        build->text =
            g_strdup_printf("%s%s%s, %s\n%s", tracing->subject->title,
                            run->case_name ? ", case " : "", run->case_name ? run->case_name : "",
                            run->is_debug ? "unoptimised" : "optimised", text);
}

static void clear_build(Build *build)
{
    g_clear_pointer(&build->tracer, tracer_free);
    g_clear_error(&build->error);
    g_free(build->text);
}

/* An exercise whose -G build crashes has no optimised run, so either stands in for the other. */
static int run_traced(Tracing *tracing, Subject *subject)
{
    if (subject->exercise && !subject->only_case)
        subject->only_case = g_strdup("1");
    tracing->subject = subject;
    int status = subject_run(subject, (Inspector){began, ended, tracing}, tracing->wants_debug);

    bool shows_debug =
        tracing->debug.tracer && (tracing->wants_debug || !tracing->optimised.tracer);
    const Build *build = shows_debug ? &tracing->debug : &tracing->optimised;
    if (build->text)
        fputs(build->text, stdout);
    subject_print_problems(subject);
    if (build->error) {
        int usage = command_fail(build->error);
        status = status == STATUS_GOOD ? usage : status;
    }
    clear_build(&tracing->debug);
    clear_build(&tracing->optimised);
    return status;
}

int command_trace(int argc, char **argv)
{
    g_autofree char *block = NULL;
    g_autofree char *thread = NULL;
    g_autofree char *kernel = NULL;
    int launch = 0;
    int limit = DEFAULT_LIMIT;
    gboolean debug = false;
    gboolean no_ptx = false;
    const GOptionEntry entries[] = {
        {"block", 'b', 0, G_OPTION_ARG_STRING, &block, "The block (default 0)", "B"},
        {"thread", 't', 0, G_OPTION_ARG_STRING, &thread, "The thread in it (default 0)", "T"},
        {"launch", 0, 0, G_OPTION_ARG_INT, &launch, "Only the Nth launch, from 1", "N"},
        {"kernel", 0, 0, G_OPTION_ARG_STRING, &kernel, "Only kernels with TEXT in their name",
         "TEXT"},
        {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "Show N instructions (default 2000)", "N"},
        {"debug", 'G', 0, G_OPTION_ARG_NONE, &debug, "Trace unoptimised code, with names", NULL},
        {"no-ptx", 0, 0, G_OPTION_ARG_NONE, &no_ptx, "Show only lines, variables and memory", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(Subject) subject = {0};
    if (!subject_parse(&subject, argc, argv, entries,
                       "B and T are coordinates, X,Y or X,Y,Z, or one number that counts with x\n"
                       "fastest. Instructions from your own asm() are marked \"asm\"."))
        return STATUS_USAGE;
    if (launch < 0)
        return command_error("--launch counts from 1");
    if (limit < 1 || limit > MAX_LIMIT)
        return command_error("--limit must be from 1 to %d", MAX_LIMIT);

    Tracing tracing = {
        .options = {.launch = (uint32_t)launch, .kernel = kernel, .limit = (uint64_t)limit},
        .wants_debug = debug || no_ptx,
        .shows_ptx = !no_ptx};
    g_autoptr(GError) error = NULL;
    if (!parse_index("--block", block, &tracing.options.block, &error) ||
        !parse_index("--thread", thread, &tracing.options.thread, &error))
        return command_fail(error);
    return run_traced(&tracing, &subject);
}
