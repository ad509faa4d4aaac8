/* cuRAND's host API. The toolkit's own libcurand can generate on the host, with no GPU, and
 * promises the same sequences there. So each of the program's generators is one of those. */
#include "device/libraries/job.h"

#include "configured.h"
#include "device/stream.h"

#include <dlfcn.h>
#include <string.h>

enum { MAJOR = 10, VERSION = MAJOR * 1000 };

enum {
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_ALLOCATION_FAILED = 102,
    CURAND_STATUS_TYPE_ERROR = 103,
    CURAND_STATUS_OUT_OF_RANGE = 104,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
};

static const struct {
    int status;
    const char *name, *why, *fix;
} failures[] = {
#define FAILURE(status, why, fix) \
    {                             \
        status, #status, why, fix \
    }
    FAILURE(CURAND_STATUS_TYPE_ERROR, "this type of generator has no such thing",
            "a seed is for pseudorandom generators, dimensions are for quasirandom ones, and only "
            "64-bit Sobol generators give long longs"),
    FAILURE(CURAND_STATUS_OUT_OF_RANGE, "an argument is out of range",
            "compare the arguments with the call's documentation"),
    FAILURE(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "the count is not a multiple of what it must be",
            "normal numbers come in pairs, so ask for an even count; a quasirandom generator "
            "needs a multiple of its dimensions"),
    FAILURE(CURAND_STATUS_NOT_INITIALIZED, "the generator is not ready", "create it first"),
    FAILURE(CURAND_STATUS_ALLOCATION_FAILED, "there is no memory for it", "ask for fewer numbers"),
    FAILURE(CURAND_STATUS_LAUNCH_FAILURE, "the generator cannot do this",
            "compare the arguments with the call's documentation"),
};

/* The last stands for all others. */
static size_t failure_index(int status)
{
    size_t index = 0;
    while (index + 1 < G_N_ELEMENTS(failures) && failures[index].status != status)
        index++;
    return index;
}

static const char *status_name(int status)
{
    return failures[failure_index(status)].name;
}

static cudaError_t pass_on(Call *call, int status)
{
    size_t index = failure_index(status);
    return status ? reject(call, status, failures[index].fix, "%s", failures[index].why)
                  : cudaSuccess;
}

/* ---- The real library ---- */

static void *libcurand;

static bool curand_load(void)
{
    if (!libcurand)
        libcurand = dlopen(WS_CUDA_LIBDIR "/libcurand.so.10", RTLD_LAZY);
    return libcurand;
}

/* Calls its function of this name, whose parameters have these types. */
#define REAL(name, types, ...) ((int(*) types)dlsym(libcurand, name))(__VA_ARGS__)

/* A real generator, shared by the program's handle and by the jobs in its graphs. */
typedef struct {
    void *real;
} Source;

static void source_clear(void *data)
{
    REAL("curandDestroyGenerator", (void *), ((Source *)data)->real);
}

/* ---- Generators ---- */

typedef struct {
    LibraryHandle base;
    Source *source;
    bool is_on_host;
    int type;
    bool is_seeded; /* it has drawn numbers since its options last changed */
} Generator;

static void generator_clear(void *data)
{
    g_rc_box_release_full(((Generator *)data)->source, source_clear);
}

static cudaError_t create(Call *call)
{
    if (!curand_load())
        return stop_without(call, "the toolkit's libcurand");
    Source source;
    if (REAL("curandCreateGeneratorHost", (void **, int), &source.real, (int)call_word(call, 1)))
        return reject(call, CURAND_STATUS_TYPE_ERROR, "pass CURAND_RNG_PSEUDO_DEFAULT",
                      "there is no such type of generator");
    Generator *generator = library_handle_new(call, sizeof *generator, generator_clear);
    generator->source = g_rc_box_dup(sizeof source, &source);
    generator->is_on_host = call_variant(call);
    generator->type = (int)call_word(call, 1);
    uint64_t number = library_handle_number(call, generator);
    return call_write(call, "generator", call_word(call, 0), &number, sizeof number);
}

/* Each of these takes the generator and one integer. */
static cudaError_t set_option(Call *call)
{
    Generator *generator = library_handle_find(call);
    if (!generator)
        return BAD_HANDLE;
    generator->is_seeded = false;
    return pass_on(call, REAL(call_request(call)->name, (void *, uint64_t), generator->source->real,
                              call_word(call, 1)));
}

/* ---- Generating ---- */

typedef enum { BITS, LONG_BITS, UNIFORM, UNIFORM_DOUBLE, NORMAL, NORMAL_DOUBLE, POISSON } Drawing;

typedef struct {
    Job job;
    Source *source;
    const char *function;
    Drawing drawing;
    size_t count;
    double reals[LIBRARY_REALS];
    void **drawn; /* at the call, for the first run; a graph's later runs draw their own */
} RandomJob;

/* NULL, with a status, on failure. */
static void *draw(const RandomJob *random, int *status)
{
    const Operand *output = random->job.operands;
    void *real = random->source->real;
    void *bytes = g_try_malloc0((size_t)output->extents[0] * type_size(output->type) + 1);
    float mean, deviation;
    memcpy(&mean, &random->reals[0], sizeof mean);
    memcpy(&deviation, &random->reals[1], sizeof deviation);
    if (!bytes)
        *status = CURAND_STATUS_ALLOCATION_FAILED;
    else if (random->drawing == NORMAL)
        *status = REAL(random->function, (void *, void *, size_t, float, float), real, bytes,
                       random->count, mean, deviation);
    else /* the others take two doubles at most */
        *status = REAL(random->function, (void *, void *, size_t, double, double), real, bytes,
                       random->count, random->reals[0], random->reals[1]);
    if (*status)
        g_clear_pointer(&bytes, g_free);
    return bytes;
}

static void compute(const Job *job, double *const *numbers)
{
    const RandomJob *random = (const RandomJob *)job;
    g_autofree void *bytes =
        *random->drawn ? g_steal_pointer(random->drawn) : draw(random, &(int){0});
    if (bytes)
        elements_load(job->operands->type, bytes, numbers[0], (size_t)job->operands->extents[0]);
}

static void random_job_clear(Job *job)
{
    RandomJob *random = (RandomJob *)job;
    g_rc_box_release_full(random->source, source_clear);
    g_free(*random->drawn);
    g_free(random->drawn);
}

static Operand output_of(const Call *call, const Generator *generator, size_t count)
{
    static const ElementType types[] = {
        [BITS] = TYPE_UINT32,          [LONG_BITS] = TYPE_UINT32, /* two each: a double holds no
                                                                     more */
        [UNIFORM] = TYPE_FLOAT,        [UNIFORM_DOUBLE] = TYPE_DOUBLE, [NORMAL] = TYPE_FLOAT,
        [NORMAL_DOUBLE] = TYPE_DOUBLE, [POISSON] = TYPE_UINT32,
    };
    Drawing drawing = (Drawing)call_variant(call);
    Operand output = operand_new("outputPtr", call_word(call, 1), types[drawing]);
    output.extents[0] = (int64_t)MIN(count, UINT64_C(1) << 60) * (drawing == LONG_BITS ? 2 : 1);
    output.is_written = true;
    output.is_on_host = generator->is_on_host;
    output.extent_fix = "the count is of numbers, not of bytes";
    output.place_fix =
        "give it device memory, or make the generator with curandCreateGeneratorHost";
    return output;
}

/* As for Job.effort. The first draw seeds thousands of streams, which a GPU does side by side. */
static double effort_of(const Generator *generator, size_t count)
{
    enum { CURAND_RNG_PSEUDO_MRG32K3A = 121, CURAND_RNG_PSEUDO_MT19937 = 142, PER_NUMBER = 64 };
    double seeding = generator->type == CURAND_RNG_PSEUDO_MT19937    ? 1e10
                     : generator->type == CURAND_RNG_PSEUDO_MRG32K3A ? 2e9
                                                                     : 3e7;
    return PER_NUMBER * (double)count + (generator->is_seeded ? 0 : seeding);
}

/* The numbers are drawn now, which tells whether the call fails, and are stored in their turn. */
static cudaError_t generate(Call *call)
{
    call->log->kind = CALL_LIBRARY;
    Generator *generator = library_handle_find(call);
    if (!generator)
        return BAD_HANDLE;
    size_t count = call_word(call, 2);
    RandomJob random = {{.operands = {output_of(call, generator, count)},
                         .operand_count = 1,
                         .batch = 1,
                         .compute = compute,
                         .clear = random_job_clear,
                         .effort = effort_of(generator, count)},
                        .source = generator->source,
                        .function = g_intern_string(call_request(call)->name),
                        .drawing = (Drawing)call_variant(call),
                        .count = count};
    memcpy(random.reals, call_request(call)->reals, sizeof random.reals);
    if (count == 0 || !job_is_feasible(call, &random.job))
        return cudaSuccess;
    int status = 0;
    double began = thread_cpu_seconds();
    void *drawn =
        call->device->options.kernels == KERNELS_ONLY_TIMED ? NULL : draw(&random, &status);
    job_excuse_time(call->device, began);
    if (status)
        return pass_on(call, status);
    generator->is_seeded = true;
    random.drawn = g_memdup2(&drawn, sizeof drawn);
    g_rc_box_acquire(random.source);
    return job_submit(call, generator->base.stream, &random.job, sizeof random);
}

/* ---- Tables for the device API's Sobol generators. The variant is an entry's size. ---- */

static cudaError_t get_table(Call *call)
{
    enum { DIMENSIONS = 20000 };
    if (!curand_load())
        return stop_without(call, "the toolkit's libcurand");
    void *table = NULL;
    uint64_t address = 0;
    cudaError_t error = pass_on(
        call, REAL(call_request(call)->name, (void **, int), &table, (int)call_word(call, 1)));
    if (!error)
        error = call_give(call, table, DIMENSIONS * (size_t)call_variant(call), &address);
    return error || !address
               ? error
               : call_write(call, "the result", call_word(call, 0), &address, sizeof address);
}

static const LibraryFunction functions[] = {
    {"CreateGenerator", create, false},
    {"CreateGeneratorHost", create, true},
    {"DestroyGenerator", serve_library_destroy, 0},
    {"SetStream", serve_library_set_stream, 0},
    {"GetVersion", serve_library_version, VERSION},
    {"GetProperty", serve_library_property, MAJOR},
    {"SetPseudoRandomGeneratorSeed", set_option, 0},
    {"SetGeneratorOffset", set_option, 0},
    {"SetGeneratorOrdering", set_option, 0},
    {"SetQuasiRandomGeneratorDimensions", set_option, 0},
    {"GenerateSeeds", serve_library_hint, 0},
    {"Generate", generate, BITS},
    {"GenerateLongLong", generate, LONG_BITS},
    {"GenerateUniform", generate, UNIFORM},
    {"GenerateUniformDouble", generate, UNIFORM_DOUBLE},
    {"GenerateNormal", generate, NORMAL},
    {"GenerateNormalDouble", generate, NORMAL_DOUBLE},
    {"GenerateLogNormal", generate, NORMAL},
    {"GenerateLogNormalDouble", generate, NORMAL_DOUBLE},
    {"GeneratePoisson", generate, POISSON},
    {"GetDirectionVectors32", get_table, 32 * sizeof(uint32_t)},
    {"GetDirectionVectors64", get_table, 64 * sizeof(uint64_t)},
    {"GetScrambleConstants32", get_table, sizeof(uint32_t)},
    {"GetScrambleConstants64", get_table, sizeof(uint64_t)},
    {0},
};

const Library curand_library = {
    .prefix = "curand",
    .handle_noun = "generator",
    .handle_fix = "call curandCreateGenerator first: declaring the variable is not enough",
    .functions = functions,
    .status_name = status_name,
    .bad_handle = CURAND_STATUS_NOT_INITIALIZED,
    .bad_value = CURAND_STATUS_OUT_OF_RANGE,
    .failed = CURAND_STATUS_LAUNCH_FAILURE,
};
