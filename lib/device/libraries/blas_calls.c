/* A call of one of cuBLAS's routines becomes a job: its name is parsed, its arguments are read and
 * checked, and its arrays are described. */
#include "device/libraries/blas.h"

#include <inttypes.h>
#include <string.h>

enum {
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    MATH_MODE_BITS = 7,
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED = 78,
    CUBLAS_COMPUTE_64F_EMULATED = 79,
};

typedef struct {
    Call *call;
    const BlasHandle *handle;
    BlasJob blas;

    /* What the name says. */
    ElementType type; /* NO_TYPE if it has no letter */
    bool is_listed, is_strided, is_ex, is_wide;

    ElementType types[BLAS_PARAMETERS];
    int64_t strides[BLAS_PARAMETERS];
    int compute_type;       /* of cublasGemmEx */
    ElementType rounded_to; /* A and B, on their way into the tensor cores */
} Reading;

static bool takes(const BlasRoutine *routine, BlasParameter wanted)
{
    for (const BlasParameter *each = routine->parameters; *each; each++)
        if (*each == wanted)
            return true;
    return false;
}

/* ---- The name ---- */

static bool take_suffix(char *name, const char *suffix)
{
    bool has_it = g_str_has_suffix(name, suffix);
    if (has_it)
        name[strlen(name) - strlen(suffix)] = '\0';
    return has_it;
}

static ElementType type_of_letter(char letter)
{
    static const char letters[] = "HSDCZ";
    static const ElementType types[] = {TYPE_HALF, TYPE_FLOAT, TYPE_DOUBLE, TYPE_COMPLEX,
                                        TYPE_DOUBLE_COMPLEX};
    return types[strchr(letters, g_ascii_toupper(letter)) - letters];
}

static bool names_routine(Reading *reading, const char *stem, const BlasRoutine *routine)
{
    size_t at = strcspn(routine->name, "?");
    if (reading->is_ex && g_ascii_strcasecmp(stem, routine->name + 1) == 0)
        return true;
    if (strlen(stem) != strlen(routine->name) || strncmp(stem, routine->name, at) != 0 ||
        !strchr(routine->letters, stem[at]) || !g_str_equal(stem + at + 1, routine->name + at + 1))
        return false;
    reading->type = type_of_letter(stem[at]);
    return true;
}

/* As in cublasSgemm_v2_64 or cublasGemmStridedBatchedEx. NULL if we lack it. */
static const BlasRoutine *parse_name(Reading *reading, bool *is_legacy)
{
    g_autofree char *stem = g_strdup(call_function(reading->call));
    reading->is_wide = take_suffix(stem, "_64");
    bool is_v2 = take_suffix(stem, "_v2");
    reading->is_ex = take_suffix(stem, "Ex");
    reading->is_strided = take_suffix(stem, "StridedBatched");
    reading->is_listed = take_suffix(stem, "Batched");
    bool is_batched = reading->is_strided || reading->is_listed;

    const BlasRoutine *routine = blas_routines;
    while (routine->name && !names_routine(reading, stem, routine))
        routine++;
    if (!routine->name || (is_batched && !(routine->traits & BATCHES)) ||
        (reading->is_ex && !(routine->traits & MIXES_TYPES)) ||
        (reading->is_ex && reading->type && routine->traits & LEVEL_1))
        return NULL;
    *is_legacy = !is_v2 && !is_batched && !reading->is_ex && reading->type != TYPE_HALF &&
                 !(routine->traits & EXTENSION);
    return *is_legacy ? NULL : routine;
}

/* ---- The arguments ---- */

/* An Ex form has a type after each array, and a strided one has a stride after each step. */
static void read_arguments(Reading *reading)
{
    const Call *call = reading->call;
    const BlasRoutine *routine = reading->blas.routine;
    int64_t *values = reading->blas.values;
    size_t next = 1;
    for (const BlasParameter *each = routine->parameters; *each; each++) {
        ParameterKind kind = blas_parameters[*each].kind;
        bool is_int =
            kind == IS_CHOICE || (!reading->is_wide && (kind == IS_SIZE || kind == IS_STEP));
        values[*each] = call_integer(call, next++, !is_int);
        bool has_type = kind == IS_MATRIX || kind == IS_VECTOR ||
                        (kind == IS_SCALAR && routine->traits & LEVEL_1);
        reading->types[*each] = reading->is_ex && has_type
                                    ? type_from_cuda((int)call_integer(call, next++, false))
                                    : reading->type;
        if (reading->is_strided && kind == IS_STEP)
            reading->strides[*each] = call_integer(call, next++, true);
    }
    bool is_batched = reading->is_strided || reading->is_listed;
    reading->blas.job.batch = is_batched ? call_integer(call, next++, reading->is_wide) : 1;
    reading->compute_type = (int)call_integer(call, next, false);
}

static cudaError_t check_values(Reading *reading)
{
    Call *call = reading->call;
    const BlasRoutine *routine = reading->blas.routine;
    const int64_t *values = reading->blas.values;
    for (const BlasParameter *each = routine->parameters; *each; each++) {
        const ParameterTraits *traits = &blas_parameters[*each];
        int64_t value = values[*each];
        bool is_strict = !(routine->traits & LEVEL_1);
        const LibraryRule rules[] = {
            {traits->kind == IS_CHOICE &&
                 (value < 0 || !traits->letters || value >= (int64_t)strlen(traits->letters)),
             .why = "is none of its constants",
             "pass a constant such as CUBLAS_OP_N, not a letter, and check the order"},
            {traits->kind == IS_SIZE && value < 0 && is_strict, .why = "is negative",
             "check the order of the arguments"},
            {value == 0 && is_strict &&
                 (*each == INCY || (*each == INCX && !(routine->traits & (EXTENSION | LENIENT)))),
             .why = "may not be zero", "pass 1 for a vector whose elements lie side by side"},
        };
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            if (rules[i].is_broken)
                return reject(call, CUBLAS_STATUS_INVALID_VALUE, rules[i].fix,
                              "%s, which is %" PRId64 ", %s", traits->name, value, rules[i].why);
        if ((traits->kind == IS_SIZE || traits->kind == IS_STEP) &&
            (value > INT32_MAX || value < INT32_MIN))
            return stop_unsupported(call, "%s with sizes of 2^31 or more", call->name);
    }
    int64_t batch = reading->blas.job.batch;
    return OBEYS(call, {batch < 0 || batch > INT32_MAX, CUBLAS_STATUS_INVALID_VALUE,
                        "the batch's count is out of range", "check the order of the arguments"});
}

static void derive_extents(BlasJob *blas)
{
    int64_t *values = blas->values;
    if (values[N] < 0 || (blas->routine->traits & FORWARDS && values[INCX] <= 0))
        values[N] = 0;
    values[ONE] = 1;
    values[FIVE] = 5;
    values[ORDER] = values[SIDE] == CUBLAS_SIDE_LEFT ? values[M] : values[N];
    values[BAND] = values[KL] + values[KU] + 1;
    values[HALF_BAND] = values[K] + 1;
    values[PACKED] = values[N] * (values[N] + 1) / 2;
}

/* ---- Types ---- */

/* What cublasGemmEx computes in, which is the type of alpha and beta too. */
static ElementType computes_in(const Reading *reading)
{
    if (reading->type)
        return type_of_parts(reading->type);
    switch (reading->compute_type) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F + 1: /* each has a pedantic twin */
        return TYPE_HALF;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F + 1:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED:
        return TYPE_FLOAT;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F + 1:
    case CUBLAS_COMPUTE_64F_EMULATED:
        return TYPE_DOUBLE;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I + 1:
        return TYPE_INT32;
    default: /* C programs may still pass a cudaDataType */
        return type_of_parts(type_from_cuda(reading->compute_type));
    }
}

static cudaError_t choose_gemm_types(Reading *reading)
{
    static const struct {
        ElementType computed, inputs, output, scalars;
    } mixtures[] = {
        {TYPE_HALF, TYPE_HALF, TYPE_HALF, TYPE_HALF},
        {TYPE_INT32, TYPE_INT8, TYPE_INT32, TYPE_INT32},
        {TYPE_FLOAT, TYPE_HALF, TYPE_HALF, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_HALF, TYPE_FLOAT, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_BFLOAT, TYPE_BFLOAT, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_BFLOAT, TYPE_FLOAT, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_INT8, TYPE_FLOAT, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_FLOAT, TYPE_FLOAT, TYPE_FLOAT},
        {TYPE_FLOAT, TYPE_COMPLEX, TYPE_COMPLEX, TYPE_COMPLEX},
        {TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE},
        {TYPE_DOUBLE, TYPE_DOUBLE_COMPLEX, TYPE_DOUBLE_COMPLEX, TYPE_DOUBLE_COMPLEX},
    };
    ElementType *types = reading->types;
    for (size_t i = 0; i < G_N_ELEMENTS(mixtures); i++) {
        if (mixtures[i].computed == computes_in(reading) && mixtures[i].inputs == types[A] &&
            types[B] == types[A] && mixtures[i].output == types[C]) {
            types[ALPHA] = types[BETA] = mixtures[i].scalars;
            return cudaSuccess;
        }
    }
    return reject(reading->call, CUBLAS_STATUS_NOT_SUPPORTED,
                  "A and B have one type; halves go with CUBLAS_COMPUTE_32F and a float or half C",
                  "cuBLAS has no product for this mixture of types");
}

/* The math mode and the compute type let tensor cores take floats, less their last bits. */
static ElementType rounding_of(const Reading *reading)
{
    if (!takes(reading->blas.routine, TRANSB) || !takes(reading->blas.routine, K) ||
        type_of_parts(reading->types[A]) != TYPE_FLOAT)
        return NO_TYPE;
    int asked = reading->type ? CUBLAS_COMPUTE_32F : reading->compute_type;
    int mode = reading->handle->settings[MATH_MODE] & MATH_MODE_BITS;
    if (asked == CUBLAS_COMPUTE_32F && mode == CUBLAS_TF32_TENSOR_OP_MATH)
        return TYPE_TF32;
    return asked == CUBLAS_COMPUTE_32F_FAST_16F    ? TYPE_HALF
           : asked == CUBLAS_COMPUTE_32F_FAST_16BF ? TYPE_BFLOAT
           : asked == CUBLAS_COMPUTE_32F_FAST_TF32 ? TYPE_TF32
                                                   : NO_TYPE;
}

static cudaError_t choose_types(Reading *reading)
{
    const BlasRoutine *routine = reading->blas.routine;
    ElementType *types = reading->types, real = type_of_parts(reading->type);
    for (const BlasParameter *each = routine->parameters; reading->is_ex && *each; each++) {
        ParameterKind kind = blas_parameters[*each].kind;
        bool is_level_1 = routine->traits & LEVEL_1;
        bool has_type = kind == IS_MATRIX || kind == IS_VECTOR || (kind == IS_SCALAR && is_level_1);
        if (has_type && (!types[*each] || (is_level_1 && type_is_complex(types[*each]))))
            return stop_unsupported(reading->call, "%s with these types", reading->call->name);
    }
    cudaError_t error = reading->is_ex && takes(routine, A) ? choose_gemm_types(reading) : 0;
    types[COSINE] = real;
    types[PIVOTS] = types[INFO] = TYPE_INT32;
    if (routine->traits & REAL_ALPHA)
        types[ALPHA] = real;
    if (routine->traits & REAL_BETA)
        types[BETA] = types[SINE] = real;
    if (routine->traits & GIVES_REAL)
        types[RESULT] = real;
    if (routine->traits & GIVES_INDEX)
        types[RESULT] = reading->is_wide ? TYPE_INT64 : TYPE_INT32;
    reading->blas.is_complex =
        type_is_complex(reading->is_ex && takes(routine, A) ? types[A] : reading->type);
    reading->rounded_to = rounding_of(reading);
    return error;
}

/* ---- Operands ---- */

static const char column_major[] =
    "a leading dimension is the distance between columns in memory, whatever the op. cuBLAS sees a "
    "row-major matrix as its transpose: swap its two sizes, and pass the distance between its rows";

static void lay_out(const Reading *reading, const Shape *shape, Operand *operand)
{
    const int64_t *values = reading->blas.values;
    const ParameterTraits *traits = &blas_parameters[shape->array];
    bool is_turned = values[shape->turned_by] != CUBLAS_OP_N;
    int64_t step = traits->step ? values[traits->step] : 1;
    operand->extents[0] = values[is_turned ? shape->columns : shape->rows];
    operand->step_name = blas_parameters[traits->step].name;
    operand->batch_step = reading->strides[traits->step];
    if (traits->kind == IS_MATRIX) {
        operand->extents[1] = values[is_turned ? shape->rows : shape->columns];
        operand->steps[1] = step;
        operand->extent_fix = column_major;
        operand->rounded_to = shape->is_written ? NO_TYPE : reading->rounded_to;
    } else if (traits->kind == IS_INTEGERS) {
        operand->batch_step = operand->extents[0];
    } else {
        operand->steps[0] = step;
        operand->start = step < 0 ? (1 - operand->extents[0]) * step : 0;
    }
    if (shape->is_triangle) {
        operand->part = values[UPLO] == CUBLAS_FILL_MODE_LOWER ? PART_LOWER : PART_UPPER;
        operand->skips_diagonal = values[DIAG] == CUBLAS_DIAG_UNIT;
    }
    operand->is_listed = reading->is_listed && traits->step;
}

static void add_operand(Reading *reading, const Shape *shape)
{
    BlasJob *blas = &reading->blas;
    const ParameterTraits *traits = &blas_parameters[shape->array];
    Operand operand = operand_new(traits->name, (uint64_t)blas->values[shape->array],
                                  reading->types[shape->array]);
    if (shape->array == PIVOTS && !operand.address)
        return;
    lay_out(reading, shape, &operand);
    operand.is_read = shape->is_read;
    operand.is_written = shape->is_written;
    operand.factor = blas->operand_of[shape->factor];
    operand.sums_up_all = shape->array == RESULT;
    if (traits->kind == IS_SCALAR) {
        operand.is_on_host = !reading->handle->settings[POINTER_MODE];
        operand.place_fix = "the handle is in CUBLAS_POINTER_MODE_DEVICE, so scalars must be on "
                            "the device too; or set CUBLAS_POINTER_MODE_HOST again";
    }
    if (shape->factor == BETA && shape->is_written)
        operand.unset_fix = "unless beta is 0, the result is added to what is there: pass 0, or "
                            "set the array first";
    blas->job.operands[blas->job.operand_count++] = operand;
    blas->operand_of[shape->array] = (uint8_t)blas->job.operand_count;
}

static bool has_shape(const BlasRoutine *routine, BlasParameter array)
{
    for (const Shape *shape = routine->shapes; shape->array; shape++)
        if (shape->array == array)
            return true;
    return false;
}

/* Scalars come first, since they decide what else is read. */
static void add_operands(Reading *reading)
{
    const BlasRoutine *routine = reading->blas.routine;
    for (const BlasParameter *each = routine->parameters; *each; each++)
        if (blas_parameters[*each].kind == IS_SCALAR && !has_shape(routine, *each))
            add_operand(reading, &(Shape){*each, ONE, .is_read = true});
    for (const Shape *shape = routine->shapes; shape->array; shape++)
        add_operand(reading, shape);
}

static Operand *operand_for(BlasJob *blas, BlasParameter array)
{
    return &blas->job.operands[blas->operand_of[array] - 1];
}

static cudaError_t check_leading_dimensions(Reading *reading)
{
    BlasJob *blas = &reading->blas;
    for (const Shape *shape = blas->routine->shapes; shape->array; shape++) {
        if (blas_parameters[shape->array].kind != IS_MATRIX)
            continue;
        const Operand *matrix = operand_for(blas, shape->array);
        bool is_turned = blas->values[shape->turned_by] != CUBLAS_OP_N;
        const char *rows = blas_parameters[is_turned ? shape->columns : shape->rows].name;
        int64_t least = MAX(matrix->extents[0], 1);
        if (matrix->steps[1] < least)
            return reject(reading->call, CUBLAS_STATUS_INVALID_VALUE, column_major,
                          "%s is %" PRId64 ", but %s is stored with %s%s%" PRId64
                          " rows, so it must be at least %" PRId64,
                          matrix->step_name, matrix->steps[1], matrix->name, rows ? rows : "",
                          rows ? " = " : "", matrix->extents[0], least);
    }
    return cudaSuccess;
}

static cudaError_t allow_in_place(Reading *reading)
{
    BlasJob *blas = &reading->blas;
    const Operand *output = &blas->job.operands[blas->job.operand_count - 1];
    for (const Shape *shape = blas->routine->shapes; shape[1].array; shape++) {
        Operand *input = operand_for(blas, shape->array);
        if (input->address != output->address || input->type != output->type)
            continue;
        input->may_overlap = blas->values[shape->turned_by] == CUBLAS_OP_N && !shape->is_triangle &&
                             memcmp(input->steps, output->steps, sizeof input->steps) == 0;
        if (!input->may_overlap && shape->turned_by)
            return reject(
                reading->call, CUBLAS_STATUS_INVALID_VALUE, "give the result memory of its own",
                "%s may be C only with CUBLAS_OP_N and the same leading dimension", input->name);
    }
    return cudaSuccess;
}

static void count_flops(Reading *reading)
{
    BlasJob *blas = &reading->blas;
    blas->job.flops = blas->routine->flops.factor * (blas->is_complex ? 4 : 1);
    for (int i = 0; i < 3; i++)
        blas->job.flops *= (double)blas->values[blas->routine->flops.sizes[i]];
    blas->job.multiplies =
        reading->rounded_to ? reading->rounded_to : type_of_parts(reading->types[A]);
}

static bool has_nothing_to_do(const BlasJob *blas)
{
    const BlasRoutine *routine = blas->routine;
    return blas->job.batch == 0 || (takes(routine, M) && blas->values[M] == 0) ||
           (takes(routine, N) && blas->values[N] == 0 && !takes(routine, RESULT));
}

cudaError_t serve_blas_routine(Call *call)
{
    Reading reading = {call, .blas.job.compute = blas_compute};
    BlasJob *blas = &reading.blas;
    bool is_legacy = false;
    if (!(blas->routine = parse_name(&reading, &is_legacy)))
        return is_legacy || g_str_equal(call_function(call), "Init")
                   ? stop_unsupported_but(call, "include cublas_v2.h, and pass a handle",
                                          "%s of the old cublas.h", call->name)
                   : serve_unsupported(call);
    call->log->kind = CALL_LIBRARY;
    if (!(reading.handle = library_handle_use(call)))
        return BAD_HANDLE;
    read_arguments(&reading);
    cudaError_t error = check_values(&reading);
    if (error || (error = choose_types(&reading)))
        return error;
    derive_extents(blas);
    if (blas->routine->traits & LENIENT && has_nothing_to_do(blas))
        return cudaSuccess;
    add_operands(&reading);
    error = check_leading_dimensions(&reading);
    if (!error && takes(blas->routine, HOST_INFO))
        error = call_write(call, "info", (uint64_t)blas->values[HOST_INFO], &(int32_t){0},
                           sizeof(int32_t));
    if (error || has_nothing_to_do(blas) ||
        (blas->routine->traits & IN_PLACE && (error = allow_in_place(&reading))))
        return error;
    count_flops(&reading);
    return openblas_load() ? job_submit(call, reading.handle->base.stream, &blas->job, sizeof *blas)
                           : stop_without(call, "OpenBLAS");
}
