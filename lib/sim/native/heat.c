/* Decides when to compile a kernel. It is profiled once it is warm, and a build from the cache is
 * used at once; the compiler itself runs only if that will pay. A kernel that still spends long in
 * the interpreter, in code or on addresses that the profile missed, goes round again. */
#include "sim/native/native.h"

typedef enum { WARMING, PROFILING, PLANNED, COMPILING, GIVEN_UP } Step;

/* In warp instructions, of which the interpreter runs about a hundred in a microsecond. */
typedef struct {
    uint64_t warm, still_slow, profiled, worth_compiling, worth_a_stretch;
    uint32_t most_plans;
} Thresholds;

static const Thresholds usual = {1 << 16, 1 << 21, 1 << 17, 1 << 23, 1 << 18, 8};
static const Thresholds eager = {0, 1 << 10, 1, 0, 0, 2};

struct Native {
    Step step;
    uint64_t ran, interpreted; /* in this step */
    uint32_t plans;
    OpProfile *profiles;
    NativeCode *planned;
    const NativeCode *newest; /* that is loaded; other threads read this */
    GPtrArray *loaded;        /* of NativeCode: other threads may still be running an older one */
};

static void code_free(void *data)
{
    NativeCode *code = data;
    compilation_free(code->compilation);
    g_ptr_array_unref(code->stretches);
    g_free(code->starting_at);
    g_free(code);
}

void native_free(Native *native)
{
    if (!native)
        return;
    g_clear_pointer(&native->planned, code_free);
    g_ptr_array_unref(native->loaded);
    g_free(native->profiles);
    g_free(native);
}

static void enter(Native *native, Step step)
{
    native->step = step;
    native->ran = native->interpreted = 0;
}

static bool load(Native *native)
{
    NativeCode *code = native->planned;
    code->parts = compilation_load(code->compilation);
    if (!code->parts)
        return false;
    g_ptr_array_add(native->loaded, g_steal_pointer(&native->planned));
    __atomic_store_n(&native->newest, code, __ATOMIC_RELEASE);
    enter(native, WARMING);
    return true;
}

static void plan(Native *native, const Worker *worker)
{
    NativeCode *code = native->planned = g_new0(NativeCode, 1);
    code->stretches = stretches_find(worker->program, native->profiles);
    const Program *program = worker->program;
    code->starting_at = g_new(uint32_t, program->op_count);
    for (uint32_t i = 0; i < program->op_count; i++)
        code->starting_at[i] = NO_STRETCH;
    for (guint i = 0; i < code->stretches->len; i++)
        code->starting_at[((const Stretch *)code->stretches->pdata[i])->first - program->ops] = i;
    g_autofree char *source = stretches_emit(program, code->stretches, code->starting_at);
    code->compilation = compilation_new(&worker->sim->options, worker->sim->level, source);
    native->plans++;

    if (native->newest && compilations_equal(code->compilation, native->newest->compilation)) {
        g_clear_pointer(&native->planned, code_free);
        enter(native, WARMING);
    } else if (!load(native)) {
        enter(native, PLANNED);
    }
}

/* What the rest of the launch would add. */
static double forecast(const Native *native, const Worker *worker)
{
    double rest = (double)worker->executed * (1 / MAX(worker->fraction_started, 1e-9) - 1);
    return rest * (double)native->interpreted / (double)MAX(native->ran, 1);
}

static void advance(Native *native, const Worker *worker)
{
    enum { SLOW_SHARE = 16 };
    bool is_eager = worker->sim->engine == ENGINE_EAGER;
    const Thresholds *limits = is_eager ? &eager : &usual;
    uint64_t enough = native->plans ? limits->still_slow << 2 * (native->plans - 1) : limits->warm;
    if (native->step == WARMING && native->plans < limits->most_plans &&
        native->interpreted >= enough && native->interpreted * SLOW_SHARE >= native->ran)
        enter(native, PROFILING);
    if (native->step == PROFILING && native->ran >= limits->profiled)
        plan(native, worker);
    if (native->step == PLANNED &&
        (double)native->interpreted + forecast(native, worker) >=
            (double)(limits->worth_compiling +
                     limits->worth_a_stretch * native->planned->stretches->len)) {
        compilation_start(native->planned->compilation);
        enter(native, COMPILING);
    }
    if (native->step == COMPILING &&
        compilation_has_ended(native->planned->compilation, is_eager) && !load(native)) {
        if (is_eager)
            g_error("%s could not compile a kernel", worker->sim->options.compiler);
        enter(native, GIVEN_UP);
    }
}

static Native *native_of(const Worker *worker)
{
    SimKernel *kernel = worker->launch->kernel;
    if (!kernel->native) {
        Native *native = g_new0(Native, 1);
        native->loaded = g_ptr_array_new_with_free_func(code_free);
        kernel->native = native;
    }
    return kernel->native;
}

void native_review(Worker *worker)
{
    if (worker->careful || !worker->sim->options.compiler || worker->sim->engine == ENGINE_PLAIN)
        return;
    Native *native = native_of(worker);
    if (worker->is_calling_thread) {
        native->ran += worker->executed - worker->reviewed;
        native->interpreted += worker->executed - worker->reviewed - worker->ran_compiled;
        worker->reviewed = worker->executed;
        worker->ran_compiled = 0;
        advance(native, worker);
        if (native->step == PROFILING && !native->profiles)
            native->profiles = g_new0(OpProfile, worker->program->op_count);
        worker->profiles = native->step == PROFILING ? native->profiles : NULL;
    }
    worker->code = __atomic_load_n(&native->newest, __ATOMIC_ACQUIRE);
}
