/* cuFFT's plans, and the layouts of the arrays that they transform. */
#include "device/libraries/fourier.h"

#include <string.h>

enum { MAJOR = CUDART_VERSION / 1000 - 1, VERSION = MAJOR * 1000 };

enum {
    CUFFT_INVALID_PLAN = 1,
    CUFFT_INVALID_TYPE = 3,
    CUFFT_INVALID_VALUE = 4,
    CUFFT_EXEC_FAILED = 6,
    CUFFT_INVALID_SIZE = 8,
};

enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };

static const char *status_name(int status)
{
    static const char *const names[] = {
        [CUFFT_INVALID_PLAN] = "CUFFT_INVALID_PLAN",   [CUFFT_INVALID_TYPE] = "CUFFT_INVALID_TYPE",
        [CUFFT_INVALID_VALUE] = "CUFFT_INVALID_VALUE", [CUFFT_EXEC_FAILED] = "CUFFT_EXEC_FAILED",
        [CUFFT_INVALID_SIZE] = "CUFFT_INVALID_SIZE",
    };
    return names[status];
}

typedef enum { C2C, R2C, C2R, Z2Z, D2Z, Z2D, TRANSFORMS, AS_PLANNED } Transform;
enum { INPUT, OUTPUT, ENDS };

static const struct {
    const char *name;
    int code; /* its cufftType */
    ElementType types[ENDS];
} transforms[TRANSFORMS] = {
    [C2C] = {"C2C", 0x29, {TYPE_COMPLEX, TYPE_COMPLEX}},
    [R2C] = {"R2C", 0x2a, {TYPE_FLOAT, TYPE_COMPLEX}},
    [C2R] = {"C2R", 0x2c, {TYPE_COMPLEX, TYPE_FLOAT}},
    [Z2Z] = {"Z2Z", 0x69, {TYPE_DOUBLE_COMPLEX, TYPE_DOUBLE_COMPLEX}},
    [D2Z] = {"D2Z", 0x6a, {TYPE_DOUBLE, TYPE_DOUBLE_COMPLEX}},
    [Z2D] = {"Z2D", 0x6c, {TYPE_DOUBLE_COMPLEX, TYPE_DOUBLE}},
};

/* cuFFT's "advanced layout". Here, as in a Geometry, the innermost dimension comes first. */
typedef struct {
    int64_t room[MAX_RANK], stride, distance;
} Embedding;

typedef struct {
    Transform transform;
    int64_t rank, lengths[MAX_RANK], batch;
    bool is_embedded;
    Embedding embeddings[ENDS];
} Geometry;

typedef struct {
    LibraryHandle base;
    Geometry geometry; /* its rank is 0 until the plan is made */
} Plan;

/* ---- Planning ---- */

/* A function's variant: what it does with a geometry, and how it takes one. */
enum {
    RANK_BITS = 3,      /* 0 for the functions of many transforms */
    CREATES = 1 << 2,   /* (&plan, geometry) */
    MAKES = 1 << 3,     /* (plan, geometry, &size) */
    ESTIMATES = 1 << 4, /* (geometry, &size); with none of the three, (plan, geometry, &size) */
    IS_WIDE = 1 << 5,   /* sizes have 64 bits */
    HAS_TYPES = 1 << 6, /* a cudaDataType for each array, in place of a cufftType */
};

typedef struct {
    Call *call;
    size_t next;
    bool is_wide;
} Cursor;

static int64_t take_integer(Cursor *cursor)
{
    return call_integer(cursor->call, cursor->next++, cursor->is_wide);
}

static Transform take_transform(Cursor *cursor)
{
    int code = (int)call_word(cursor->call, cursor->next++);
    Transform found = 0;
    while (found < TRANSFORMS && transforms[found].code != code)
        found++;
    return found;
}

/* The program gives the outermost first. */
static cudaError_t read_sizes(const Cursor *cursor, const char *what, uint64_t address,
                              int64_t rank, int64_t *sizes)
{
    union {
        int32_t narrow[MAX_RANK];
        int64_t wide[MAX_RANK];
    } given = {0};
    size_t size = cursor->is_wide ? sizeof *given.wide : sizeof *given.narrow;
    cudaError_t error = call_read(cursor->call, what, address, &given, (size_t)rank * size);
    for (int i = 0; i < rank; i++)
        sizes[rank - 1 - i] = cursor->is_wide ? given.wide[i] : given.narrow[i];
    return error;
}

static cudaError_t take_many(Cursor *cursor, Geometry *geometry, bool has_types)
{
    Call *call = cursor->call;
    geometry->rank = call_integer(call, cursor->next++, false);
    if (geometry->rank < 1 || geometry->rank > MAX_RANK)
        return reject(call, CUFFT_INVALID_VALUE, "a transform has 1, 2 or 3 dimensions",
                      "the rank is %d", (int)geometry->rank);
    cudaError_t error =
        read_sizes(cursor, "n", call_word(call, cursor->next++), geometry->rank, geometry->lengths);
    uint64_t rooms[ENDS];
    ElementType types[ENDS] = {0};
    for (int end = 0; end < ENDS; end++) {
        rooms[end] = call_word(call, cursor->next++);
        geometry->embeddings[end].stride = take_integer(cursor);
        geometry->embeddings[end].distance = take_integer(cursor);
        if (has_types)
            types[end] = type_from_cuda((int)call_word(call, cursor->next++));
    }
    geometry->is_embedded = rooms[INPUT] && rooms[OUTPUT];
    for (int end = 0; end < ENDS && geometry->is_embedded && !error; end++)
        error = read_sizes(cursor, end == INPUT ? "inembed" : "onembed", rooms[end], geometry->rank,
                           geometry->embeddings[end].room);
    if (!has_types)
        geometry->transform = take_transform(cursor);
    while (has_types && memcmp(transforms[geometry->transform].types, types, sizeof types) != 0)
        if (++geometry->transform == TRANSFORMS)
            return stop_unsupported(call, "%s with these types", call->name);
    geometry->batch = take_integer(cursor);
    return error;
}

static void take_simple(Cursor *cursor, Geometry *geometry)
{
    for (int64_t i = geometry->rank; i-- > 0;)
        geometry->lengths[i] = take_integer(cursor);
    geometry->transform = take_transform(cursor);
    geometry->batch = geometry->rank == 1 ? take_integer(cursor) : 1;
}

/* The complex side of a real transform has only half of each row. */
static int64_t length_at(const Geometry *geometry, int end, int dimension)
{
    const ElementType *types = transforms[geometry->transform].types;
    bool is_half = dimension == 0 && type_is_complex(types[end]) && !type_is_complex(types[!end]);
    return is_half ? geometry->lengths[0] / 2 + 1 : geometry->lengths[dimension];
}

static cudaError_t check_geometry(Call *call, const Geometry *geometry)
{
    if (geometry->transform == TRANSFORMS)
        return reject(call, CUFFT_INVALID_TYPE,
                      "pass a constant such as CUFFT_C2C, after the sizes",
                      "the type is not valid");
    bool is_empty = false, is_cramped = false, is_stuck = false;
    double reach = (double)geometry->batch;
    for (int i = 0; i < geometry->rank; i++) {
        is_empty |= geometry->lengths[i] < 1;
        reach *= (double)geometry->lengths[i];
    }
    for (int end = 0; end < ENDS && geometry->is_embedded; end++) {
        const Embedding *embedding = &geometry->embeddings[end];
        double step = (double)embedding->stride;
        is_stuck |= embedding->stride < 1 || embedding->distance < 0;
        for (int i = 0; i + 1 < geometry->rank; i++) {
            is_stuck |= embedding->room[i] < 1;
            is_cramped |= end == OUTPUT && embedding->room[i] < length_at(geometry, end, i);
            step *= (double)embedding->room[i];
        }
        reach = MAX(reach, step);
    }
    const char *advanced = "element [b][y][x] is at b * dist + (y * embed[1] + x) * stride";
    cudaError_t error = OBEYS(
        call,
        {is_empty, CUFFT_INVALID_SIZE, "a size is less than 1", "check the order of the arguments"},
        {geometry->batch < 1, CUFFT_INVALID_SIZE, "the batch is less than 1",
         "pass 1 for a single transform"},
        {is_stuck, CUFFT_INVALID_VALUE,
         "a stride or an embedding is less than 1, or a distance is negative", advanced});
    if (!error && is_cramped)
        misuse(call, cudaSuccess, advanced,
               "onembed is smaller than the transform, so its rows overlap");
    return error || reach <= INT32_MAX
               ? error
               : stop_unsupported(call, "%s on 2^31 elements or more", call->name);
}

static cudaError_t give_new_plan(Call *call, Geometry geometry)
{
    Plan *plan = library_handle_new(call, sizeof *plan, NULL);
    plan->geometry = geometry;
    uint32_t number = library_handle_number(call, plan);
    return call_write(call, "plan", call_word(call, 0), &number, sizeof number);
}

static cudaError_t create(Call *call)
{
    return give_new_plan(call, (Geometry){0});
}

/* No transform needs a work area here. */
static cudaError_t give_work_size(Call *call, size_t index)
{
    return call_write(call, "workSize", call_word(call, index), &(size_t){0}, sizeof(size_t));
}

static cudaError_t plan_transform(Call *call)
{
    int variant = call_variant(call);
    Plan *plan = NULL;
    if (!(variant & (CREATES | ESTIMATES)) && !(plan = library_handle_find(call)))
        return BAD_HANDLE;
    Cursor cursor = {call, variant & ESTIMATES ? 0 : 1, variant & IS_WIDE};
    Geometry geometry = {.rank = variant & RANK_BITS, .lengths = {1, 1, 1}};
    cudaError_t error = cudaSuccess;
    if (geometry.rank)
        take_simple(&cursor, &geometry);
    else
        error = take_many(&cursor, &geometry, variant & HAS_TYPES);
    if (error || (error = check_geometry(call, &geometry)))
        return error;
    if (variant & CREATES)
        return give_new_plan(call, geometry);
    if (plan && variant & MAKES)
        plan->geometry = geometry;
    return give_work_size(call, cursor.next);
}

static cudaError_t get_size(Call *call)
{
    return library_handle_find(call) ? give_work_size(call, 1) : BAD_HANDLE;
}

/* ---- Executing ---- */

static Operand operand_at(const Geometry *geometry, int end, uint64_t address, bool is_in_place)
{
    const ElementType *types = transforms[geometry->transform].types;
    const Embedding *embedding = &geometry->embeddings[end];
    Operand operand = operand_new(end == INPUT ? "idata" : "odata", address, types[end]);
    int64_t step = geometry->is_embedded ? embedding->stride : 1;
    for (int i = 0; i < geometry->rank; i++) {
        operand.extents[i] = length_at(geometry, end, i);
        operand.steps[i] = step;
        /* In place, a real row is padded to the size of its spectrum. */
        if (geometry->is_embedded)
            step *= i + 1 < geometry->rank ? embedding->room[i] : 1;
        else if (i == 0 && is_in_place && !type_is_complex(types[end]))
            step *= 2 * length_at(geometry, !end, 0);
        else
            step *= operand.extents[i];
    }
    operand.batch_step = geometry->is_embedded ? embedding->distance : step;
    operand.is_read = end == INPUT;
    operand.is_written = end == OUTPUT;
    operand.may_overlap = is_in_place;
    operand.is_spoilt = end == INPUT && !is_in_place && !type_is_complex(types[OUTPUT]);
    if (types[INPUT] != types[OUTPUT])
        operand.extent_fix = "a real row of n has n / 2 + 1 complex numbers as its spectrum, and "
                             "in place it needs room for them";
    return operand;
}

static cudaError_t execute(Call *call)
{
    call->log->kind = CALL_LIBRARY;
    const Plan *plan = library_handle_use(call);
    if (!plan)
        return BAD_HANDLE;
    const Geometry *geometry = &plan->geometry;
    const ElementType *types = transforms[geometry->transform].types;
    Transform asked = (Transform)call_variant(call);
    uint64_t in = call_word(call, 1), out = call_word(call, 2);
    int64_t direction = types[INPUT] == types[OUTPUT]    ? call_integer(call, 3, false)
                        : type_is_complex(types[OUTPUT]) ? CUFFT_FORWARD
                                                         : CUFFT_INVERSE;
    /* cuFFT does not notice, and does what was planned. */
    if (geometry->rank && asked != AS_PLANNED && asked != geometry->transform)
        misuse(call, cudaSuccess, "make a plan for each type of transform",
               "the plan is for CUFFT_%s", transforms[geometry->transform].name);
    size_t complex_size = MAX(type_size(types[INPUT]), type_size(types[OUTPUT]));
    cudaError_t error =
        OBEYS(call,
              {!geometry->rank, CUFFT_INVALID_PLAN, "the plan is empty",
               "after cufftCreate, call cufftMakePlan1d or one of its kin"},
              {(in | out) % complex_size != 0, CUFFT_INVALID_VALUE,
               "idata or odata is not aligned as a complex number is",
               "start real data at an even element"},
              {direction != CUFFT_FORWARD && direction != CUFFT_INVERSE, CUFFT_INVALID_VALUE,
               "the direction is not valid", "pass CUFFT_FORWARD or CUFFT_INVERSE"});
    if (error)
        return error;

    FourierJob fourier = {.job = {.operands = {operand_at(geometry, INPUT, in, in == out),
                                               operand_at(geometry, OUTPUT, out, in == out)},
                                  .operand_count = ENDS,
                                  .batch = geometry->batch},
                          .is_inverse = direction == CUFFT_INVERSE};
    memcpy(fourier.lengths, geometry->lengths, sizeof fourier.lengths);
    fourier_prepare(&fourier);
    return fourier_load(call->device)
               ? job_submit(call, plan->base.stream, &fourier.job, sizeof fourier)
               : stop_without(call, "KISS FFT");
}

#define PLANNERS(name, variant)                                                             \
    {name "1d", plan_transform, (variant) | 1}, {name "2d", plan_transform, (variant) | 2}, \
        {name "3d", plan_transform, (variant) | 3},                                         \
    {                                                                                       \
        name "Many", plan_transform, variant                                                \
    }

static const LibraryFunction functions[] = {
    {"Create", create, 0},
    {"Destroy", serve_library_destroy, 0},
    {"SetStream", serve_library_set_stream, 0},
    {"GetVersion", serve_library_version, VERSION},
    {"GetProperty", serve_library_property, MAJOR},
    PLANNERS("Plan", CREATES),
    PLANNERS("MakePlan", MAKES),
    PLANNERS("Estimate", ESTIMATES),
    PLANNERS("GetSize", 0),
    {"MakePlanMany64", plan_transform, MAKES | IS_WIDE},
    {"GetSizeMany64", plan_transform, IS_WIDE},
    {"XtMakePlanMany", plan_transform, MAKES | IS_WIDE | HAS_TYPES},
    {"XtGetSizeMany", plan_transform, IS_WIDE | HAS_TYPES},
    {"GetSize", get_size, 0},
    {"SetAutoAllocation", serve_library_hint, 0},
    {"SetWorkArea", serve_library_hint, 0},
    {"ExecC2C", execute, C2C},
    {"ExecR2C", execute, R2C},
    {"ExecC2R", execute, C2R},
    {"ExecZ2Z", execute, Z2Z},
    {"ExecD2Z", execute, D2Z},
    {"ExecZ2D", execute, Z2D},
    {"XtExec", execute, AS_PLANNED},
    {0},
};

const Library cufft_library = {
    .prefix = "cufft",
    .handle_noun = "plan",
    .handle_fix = "make it first, with cufftPlan1d or one of its kin, and check the result",
    .functions = functions,
    .status_name = status_name,
    .bad_handle = CUFFT_INVALID_PLAN,
    .bad_value = CUFFT_INVALID_VALUE,
    .failed = CUFFT_EXEC_FAILED,
};
