/* The arithmetic of cuBLAS's routines. OpenBLAS's Fortran interface takes everything by address and
 * in cuBLAS's order, so one function can call almost all of it. */
#include "device/libraries/blas.h"

#include <dlfcn.h>
#include <string.h>

static void *openblas;

/* It is loaded only for a program that needs it. With one thread, a sum has one order. */
bool openblas_load(void)
{
    static const char variable[] = "OPENBLAS_NUM_THREADS";
    if (openblas)
        return true;
    g_autofree char *before = g_strdup(g_getenv(variable));
    g_setenv(variable, "1", true);
    openblas = dlopen("libopenblas.so.0", RTLD_LAZY);
    if (before)
        g_setenv(variable, before, true);
    else
        g_unsetenv(variable);
    void (*set_threads)(int); /* its OpenMP build ignores the variable */
    if (openblas && (*(void **)&set_threads = dlsym(openblas, "openblas_set_num_threads")))
        set_threads(1);
    return openblas;
}

/* ---- Calling ---- */

typedef const void *Word;
#define FORTRAN_PARAMETERS \
    Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word
#define SPREAD(a)                                                                            \
    (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7], (a)[8], (a)[9], (a)[10], \
        (a)[11], (a)[12], (a)[13]

/* What a function returns in registers: a double is the first half, and anything else is garbage.
 */
typedef struct {
    double parts[2];
} Returned;

/* In the pattern, ? stands for d or z. */
static void *find(const BlasJob *job, const char *pattern)
{
    char name[16];
    size_t length = 0;
    for (; *pattern; pattern++)
        name[length++] = *pattern == '?' ? "dz"[job->is_complex] : g_ascii_tolower(*pattern);
    memcpy(name + length, "_", sizeof "_");
    void *function = dlsym(openblas, name);
    if (!function)
        g_error("OpenBLAS has no %s", name);
    return function;
}

static Returned invoke(const BlasJob *job, const char *pattern,
                       const Word arguments[MAX_PARAMETERS])
{
    Returned (*function)(FORTRAN_PARAMETERS);
    *(void **)&function = find(job, pattern);
    return function(SPREAD(arguments));
}

static int invoke_for_index(const BlasJob *job, const char *pattern,
                            const Word arguments[MAX_PARAMETERS])
{
    int (*function)(FORTRAN_PARAMETERS);
    *(void **)&function = find(job, pattern);
    return function(SPREAD(arguments));
}

#define FORTRAN(job, pattern, ...) invoke(job, pattern, (Word[MAX_PARAMETERS]){__VA_ARGS__})

/* Each parameter as Fortran takes it, for the packed copies. */
typedef struct {
    Word of[BLAS_PARAMETERS];
    int integers[BLAS_PARAMETERS];
} Packed;

static void pack(Packed *packed, const BlasJob *job, double *const *numbers)
{
    const BlasRoutine *routine = job->routine;
    *packed = (Packed){0};
    for (const BlasParameter *each = routine->parameters; *each; each++) {
        const ParameterTraits *traits = &blas_parameters[*each];
        int index = job->operand_of[*each] - 1, value = (int)job->values[*each];
        if (traits->kind == IS_CHOICE) {
            bool is_fixed = *each == TRANS && value != CUBLAS_OP_N && routine->transposes_by;
            packed->of[*each] = is_fixed ? &routine->transposes_by : &traits->letters[value];
        } else if (traits->kind == IS_SIZE) {
            packed->integers[*each] = value;
            packed->of[*each] = &packed->integers[*each];
        } else if (index >= 0) {
            int rows = (int)job->job.operands[index].extents[0];
            packed->of[*each] = numbers[index];
            packed->integers[traits->step] = traits->kind == IS_MATRIX ? MAX(rows, 1) : 1;
            packed->of[traits->step] = &packed->integers[traits->step];
        }
    }
}

static double *numbers_of(const BlasJob *job, double *const *numbers, BlasParameter array)
{
    return job->operand_of[array] ? numbers[job->operand_of[array] - 1] : NULL;
}

void blas_compute(const Job *job, double *const *numbers)
{
    const BlasJob *blas = (const BlasJob *)job;
    const BlasRoutine *routine = blas->routine;
    if (routine->compute) {
        routine->compute(blas, numbers);
        return;
    }
    Packed packed;
    pack(&packed, blas, numbers);
    Word arguments[MAX_PARAMETERS] = {0};
    for (int i = 0; routine->parameters[i]; i++)
        arguments[i] = packed.of[routine->parameters[i]];
    const char *name = routine->fortran ? routine->fortran : routine->name;
    double *result = numbers_of(blas, numbers, RESULT);
    if (routine->traits & GIVES_INDEX) {
        *result = invoke_for_index(blas, name, arguments);
        return;
    }
    Returned returned = invoke(blas, name, arguments);
    if (result) {
        size_t parts = type_parts(job->operands[blas->operand_of[RESULT] - 1].type);
        memcpy(result, returned.parts, parts * sizeof *result);
    }
}

/* ---- Routines that take several calls ---- */

static const int unit = 1;
static const double one[] = {1, 0}, minus_one[] = {-1, 0};

static size_t parts_of(const BlasJob *job)
{
    return job->is_complex ? 2 : 1;
}

/* To the result, which has its shape. */
static void copy_to_c(const BlasJob *job, double *const *numbers, BlasParameter from)
{
    size_t count = (size_t)operand_count(&job->job.operands[job->operand_of[C] - 1]);
    memcpy(numbers_of(job, numbers, C), numbers_of(job, numbers, from),
           count * parts_of(job) * sizeof(double));
}

void compute_geam(const BlasJob *job, double *const *numbers)
{
    Packed packed;
    pack(&packed, job, numbers);
    const Word *of = packed.of;
    int count = (int)(job->values[M] * job->values[N]);
    g_autofree double *addend = g_new0(double, (size_t)count *parts_of(job));
    bool turns_a = job->values[TRANSA], turns_b = job->values[TRANSB];
    FORTRAN(job, "?omatcopy", "C", of[TRANSA], of[turns_a ? N : M], of[turns_a ? M : N], of[ALPHA],
            of[A], of[LDA], of[C], of[LDC]);
    FORTRAN(job, "?omatcopy", "C", of[TRANSB], of[turns_b ? N : M], of[turns_b ? M : N], of[BETA],
            of[B], of[LDB], addend, of[LDC]);
    FORTRAN(job, "?axpy", &count, one, addend, &unit, of[C], &unit);
}

void compute_dgmm(const BlasJob *job, double *const *numbers)
{
    Packed packed;
    pack(&packed, job, numbers);
    copy_to_c(job, numbers, A);
    const double *x = packed.of[X], *c = packed.of[C];
    size_t parts = parts_of(job), rows = (size_t)job->values[M];
    for (size_t i = 0; i < (size_t)job->values[ORDER]; i++) {
        if (job->values[SIDE] == CUBLAS_SIDE_LEFT)
            FORTRAN(job, "?scal", packed.of[N], x + i * parts, c + i * parts, packed.of[LDC]);
        else
            FORTRAN(job, "?scal", packed.of[M], x + i * parts, c + i * rows * parts, &unit);
    }
}

void compute_trmm(const BlasJob *job, double *const *numbers)
{
    Packed packed;
    pack(&packed, job, numbers);
    const Word *of = packed.of;
    copy_to_c(job, numbers, B);
    FORTRAN(job, "?trmm", of[SIDE], of[UPLO], of[TRANS], of[DIAG], of[M], of[N], of[ALPHA], of[A],
            of[LDA], of[C], of[LDC]);
}

/* LAPACK has no such routine. This is its unblocked one, without the search. Returns its info. */
static int factor_without_pivots(const BlasJob *job, double *a, int n)
{
    size_t parts = parts_of(job), column = (size_t)n * parts;
    for (int i = 0; i < n; i++) {
        double *corner = a + (size_t)i * (column + parts);
        int rest = n - i - 1;
        if (corner[0] == 0 && corner[parts - 1] == 0)
            return i + 1;
        if (rest == 0)
            break;
        FORTRAN(job, "?trsm", "R", "U", "N", "N", &rest, &unit, one, corner, &n, corner + parts,
                &n);
        FORTRAN(job, job->is_complex ? "zgeru" : "dger", &rest, &rest, minus_one, corner + parts,
                &unit, corner + column, &n, corner + column + parts, &n);
    }
    return 0;
}

void compute_getrf(const BlasJob *job, double *const *numbers)
{
    int n = (int)job->values[N], info = 0;
    double *a = numbers_of(job, numbers, A), *chosen = numbers_of(job, numbers, PIVOTS);
    g_autofree int *pivots = g_new0(int, n);
    if (chosen)
        FORTRAN(job, "?getrf", &n, &n, a, &n, pivots, &info);
    else
        info = factor_without_pivots(job, a, n);
    for (int i = 0; chosen && i < n; i++)
        chosen[i] = pivots[i];
    *numbers_of(job, numbers, INFO) = info;
}

/* A row that is given no pivot, or an impossible one, stays where it is. */
static int *given_pivots(const BlasJob *job, double *const *numbers)
{
    int n = (int)job->values[N], *pivots = g_new(int, n);
    const double *given = numbers_of(job, numbers, PIVOTS);
    for (int i = 0; i < n; i++)
        pivots[i] = given && given[i] >= 1 && given[i] <= n ? (int)given[i] : i + 1;
    return pivots;
}

void compute_getrs(const BlasJob *job, double *const *numbers)
{
    Packed packed;
    pack(&packed, job, numbers);
    const Word *of = packed.of;
    g_autofree int *pivots = given_pivots(job, numbers);
    FORTRAN(job, "?getrs", of[TRANS], of[N], of[NRHS], of[A], of[LDA], pivots, of[B], of[LDB],
            &(int){0});
}

/* C holds the factors, and then the inverse. */
static void invert_factors(const BlasJob *job, double *const *numbers, const int *pivots)
{
    int n = (int)job->values[N], info = 0;
    g_autofree double *room = g_new(double, (size_t)n *parts_of(job));
    FORTRAN(job, "?getri", &n, numbers_of(job, numbers, C), &n, pivots, room, &n, &info);
    *numbers_of(job, numbers, INFO) = info;
}

void compute_getri(const BlasJob *job, double *const *numbers)
{
    g_autofree int *pivots = given_pivots(job, numbers);
    copy_to_c(job, numbers, A);
    invert_factors(job, numbers, pivots);
}

void compute_matinv(const BlasJob *job, double *const *numbers)
{
    int n = (int)job->values[N];
    g_autofree int *pivots = given_pivots(job, numbers);
    copy_to_c(job, numbers, A);
    FORTRAN(job, "?getrf", &n, &n, numbers_of(job, numbers, C), &n, pivots, &(int){0});
    invert_factors(job, numbers, pivots);
}
