/* warpschool trace: one thread's source lines, instructions and values. */
#include "inspect/trace_text.h"
#include "subject.h"

#include <stdio.h>

enum { DEFAULT_LIMIT = 2000, MAX_LIMIT = 1000000 };

typedef struct {
    const Subject *subject;
    TraceOptions options;
    bool wants_debug, shows_ptx;
    GPtrArray *tracers;
    const Device *traced; /* the last tracer's, until its run has ended */
    char *text;
    GError *error;
} Tracing;

static bool parse_index(const char *option, const char *text, TraceIndex *index, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "0", ",", -1);
    guint count = g_strv_length(parts);
    guint64 at[3] = {0};
    bool is_valid = count >= 1 && count <= G_N_ELEMENTS(at);
    for (guint i = 0; i < count && is_valid; i++)
        is_valid = g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, UINT32_MAX, &at[i], NULL);
    *index = (TraceIndex){{(uint32_t)at[0], (uint32_t)at[1], (uint32_t)at[2]}, count == 1};
    return is_valid || setup_error(error, "%s takes N, X,Y or X,Y,Z, not '%s'", option, text);
}

static void began(const JudgedRun *run, void *data)
{
    Tracing *tracing = data;
    if (run->is_debug != tracing->wants_debug || tracing->text || tracing->error)
        return;
    Tracer *tracer = tracer_new(&tracing->options);
    g_ptr_array_add(tracing->tracers, tracer);
    sim_observe(device_sim(run->device), tracer_observer(tracer));
    tracing->traced = run->device;
}

static void ended(const JudgedRun *run, void *data)
{
    Tracing *tracing = data;
    if (run->device != tracing->traced)
        return;
    tracing->traced = NULL;
    Naming naming = {run, tracing->subject->exercise, tracing->subject->file};
    const Tracer *tracer = tracing->tracers->pdata[tracing->tracers->len - 1];
    g_autofree char *text = trace_format(tracer, &naming, tracing->shows_ptx, &tracing->error);
    if (text && run->case_name)
        tracing->text = g_strdup_printf("%s, case %s\n%s", naming.exercise->name, run->case_name, text);
    else
        tracing->text = g_steal_pointer(&text);
}

static int run_traced(Tracing *tracing, Subject *subject)
{
    if (subject->exercise && !subject->only_case)
        subject->only_case = g_strdup("1");
    g_autoptr(GPtrArray) tracers = g_ptr_array_new_with_free_func((GDestroyNotify)tracer_free);
    tracing->subject = subject;
    tracing->tracers = tracers;
    int status = subject_run(subject, (Inspector){began, ended, tracing}, tracing->wants_debug);

    g_autofree char *text = tracing->text;
    g_autoptr(GError) error = tracing->error;
    if (text)
        fputs(text, stdout);
    subject_print_problems(subject);
    if (error && status == STATUS_GOOD)
        return command_fail(error);
    if (error)
        command_fail(error);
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
        {"kernel", 0, 0, G_OPTION_ARG_STRING, &kernel, "Only kernels with TEXT in their name", "TEXT"},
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

    Tracing tracing = {.options = {.launch = (uint32_t)launch, .kernel = kernel, .limit = (uint64_t)limit},
                       .wants_debug = debug || no_ptx,
                       .shows_ptx = !no_ptx};
    g_autoptr(GError) error = NULL;
    if (!parse_index("--block", block, &tracing.options.block, &error) ||
        !parse_index("--thread", thread, &tracing.options.thread, &error))
        return command_fail(error);
    return run_traced(&tracing, &subject);
}
