/* cuBLAS's routines. Each is one row of a table, which gives its parameters and the shapes of its
 * arrays. The checks, the batched and mixed-type forms, and the call to OpenBLAS follow from that.
 */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_BLAS_H
#define WARPSCHOOL_DEVICE_LIBRARIES_BLAS_H

#include "device/libraries/job.h"

enum {
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
};

enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };

typedef enum { POINTER_MODE, MATH_MODE, ATOMICS_MODE, SM_COUNT_TARGET, BLAS_SETTINGS } BlasSetting;

typedef struct {
    LibraryHandle base;
    int32_t settings[BLAS_SETTINGS];
} BlasHandle;

// clang-format off
typedef enum {
    NONE,
    TRANSA, TRANSB, TRANS, SIDE, UPLO, DIAG,
    M, N, K, KL, KU, NRHS,
    ALPHA, BETA, COSINE, SINE, FIRST, SECOND, PARAM, RESULT,
    A, B, C, AP, X, Y, PIVOTS, INFO, HOST_INFO,
    LDA, LDB, LDC, INCX, INCY,
    /* Extents that follow from the others. */
    ONE, FIVE,
    ORDER,     /* m, or n if the matrix stands on the right */
    BAND,      /* kl + ku + 1 */
    HALF_BAND, /* k + 1 */
    PACKED,    /* n (n + 1) / 2 */
    BLAS_PARAMETERS
} BlasParameter;
// clang-format on

typedef enum {
    IS_CHOICE,
    IS_SIZE,
    IS_SCALAR, /* on the host or the device, as the pointer mode says */
    IS_MATRIX,
    IS_VECTOR,
    IS_INTEGERS, /* an array with no step, whose items lie end to end */
    IS_STEP,
} ParameterKind;

typedef struct {
    const char *name;
    ParameterKind kind;
    BlasParameter step;  /* of a matrix or a vector */
    const char *letters; /* of a choice: what Fortran calls each of its values */
} ParameterTraits;

extern const ParameterTraits blas_parameters[BLAS_PARAMETERS];

typedef struct {
    BlasParameter array;
    BlasParameter rows, columns; /* a vector is as long as its rows */
    BlasParameter turned_by;     /* unless that is CUBLAS_OP_N, rows and columns change places */
    bool is_triangle;            /* the one that uplo names */
    bool is_read, is_written;
    BlasParameter factor; /* if that is zero, it is not read */
} Shape;

enum {
    LEVEL_1 = 1 << 0,     /* no size or increment is wrong */
    FORWARDS = 1 << 1,    /* it does nothing unless its increment is positive */
    IN_PLACE = 1 << 2,    /* an input may be the very same array as the output */
    EXTENSION = 1 << 3,   /* no part of BLAS, so its name never ends in _v2 */
    BATCHES = 1 << 4,     /* it has batched forms */
    MIXES_TYPES = 1 << 5, /* it has an Ex form */
    REAL_ALPHA = 1 << 6,  /* even if the arrays are complex */
    REAL_BETA = 1 << 7,   /* or sine */
    GIVES_INDEX = 1 << 8,
    GIVES_REAL = 1 << 9,
    LENIENT = 1 << 10, /* incx may be 0, and nothing is checked if there is nothing to do */
};

enum { MAX_PARAMETERS = 14, MAX_SHAPES = 5 };

typedef struct BlasJob BlasJob;
typedef void BlasCompute(const BlasJob *job, double *const *numbers);

typedef struct {
    const char *name, *letters;               /* each of which may stand for the name's ? */
    BlasParameter parameters[MAX_PARAMETERS]; /* after the handle; Fortran has the same order */
    Shape shapes[MAX_SHAPES];                 /* of all but the scalars that are only read */
    unsigned traits;
    struct {
        double factor;
        BlasParameter sizes[3];
    } flops;              /* of a real routine that is not bound by memory */
    const char *fortran;  /* if its name is not that of the double-precision routine */
    char transposes_by;   /* if Fortran takes only one of T and C */
    BlasCompute *compute; /* if no one routine of OpenBLAS does it all */
} BlasRoutine;

extern const BlasRoutine blas_routines[]; /* up to one with no name */

struct BlasJob {
    Job job;
    const BlasRoutine *routine;
    bool is_complex;
    int64_t values[BLAS_PARAMETERS];
    uint8_t operand_of[BLAS_PARAMETERS]; /* from 1; 0 if it has none */
};

/* ---- blas_calls.c ---- */

Service serve_blas_routine;

/* ---- openblas.c ---- */

bool openblas_load(void);
void blas_compute(const Job *job, double *const *numbers);
BlasCompute compute_geam, compute_dgmm, compute_trmm, compute_getrf, compute_getrs, compute_getri,
    compute_matinv;

#endif
