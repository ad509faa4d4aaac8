/* The table of cuBLAS's routines. */
#include "device/libraries/blas.h"

// clang-format off
const ParameterTraits blas_parameters[BLAS_PARAMETERS] = {
    [TRANSA] = {"transa", IS_CHOICE, NONE, "NTC"},
    [TRANSB] = {"transb", IS_CHOICE, NONE, "NTC"},
    [TRANS]  = {"trans",  IS_CHOICE, NONE, "NTC"},
    [SIDE]   = {"side",   IS_CHOICE, NONE, "LR"},
    [UPLO]   = {"uplo",   IS_CHOICE, NONE, "LU"},
    [DIAG]   = {"diag",   IS_CHOICE, NONE, "NU"},

#define PLAIN(parameter, name, is) [parameter] = {name, .kind = (is)}
    PLAIN(M, "m", IS_SIZE),           PLAIN(N, "n", IS_SIZE),         PLAIN(K, "k", IS_SIZE),
    PLAIN(KL, "kl", IS_SIZE),         PLAIN(KU, "ku", IS_SIZE),       PLAIN(NRHS, "nrhs", IS_SIZE),
    PLAIN(ALPHA, "alpha", IS_SCALAR), PLAIN(BETA, "beta", IS_SCALAR),
    PLAIN(COSINE, "c", IS_SCALAR),    PLAIN(SINE, "s", IS_SCALAR),
    PLAIN(FIRST, "a", IS_SCALAR),     PLAIN(SECOND, "b", IS_SCALAR),
    PLAIN(PARAM, "param", IS_SCALAR), PLAIN(RESULT, "result", IS_SCALAR),
    PLAIN(LDA, "lda", IS_STEP),       PLAIN(LDB, "ldb", IS_STEP),     PLAIN(LDC, "ldc", IS_STEP),
    PLAIN(INCX, "incx", IS_STEP),     PLAIN(INCY, "incy", IS_STEP),   PLAIN(AP, "AP", IS_VECTOR),
    PLAIN(PIVOTS, "the array of pivots", IS_INTEGERS),
    PLAIN(INFO, "info", IS_INTEGERS), PLAIN(HOST_INFO, "info", IS_INTEGERS),

    [A] = {"A", IS_MATRIX, .step = LDA},
    [B] = {"B", IS_MATRIX, .step = LDB},
    [C] = {"C", IS_MATRIX, .step = LDC},
    [X] = {"x", IS_VECTOR, .step = INCX},
    [Y] = {"y", IS_VECTOR, .step = INCY},
};

/* Shapes: the array, its rows, and then perhaps its columns and what transposes it. */
#define READS(...)       {__VA_ARGS__, .is_read = true, .factor = ALPHA}
#define ADDS(...)        {__VA_ARGS__, .is_read = true, .factor = BETA}
#define WRITES(...)      {__VA_ARGS__, .is_written = true}
#define UPDATES(...)     {__VA_ARGS__, .is_read = true, .is_written = true}
#define SCALES(...)      {__VA_ARGS__, .is_read = true, .is_written = true, .factor = ALPHA}
#define ACCUMULATES(...) {__VA_ARGS__, .is_read = true, .is_written = true, .factor = BETA}
#define TRIANGLE(array, order) array, order, order, .is_triangle = true

/* Families: parameters and shapes. */
#define REDUCTION  {N, X, INCX, RESULT}, {READS(X, N), WRITES(RESULT, ONE)}
#define DOT        {N, X, INCX, Y, INCY, RESULT}, {READS(X, N), READS(Y, N), WRITES(RESULT, ONE)}
#define SCAL       {N, ALPHA, X, INCX}, {SCALES(X, N)}
#define ROT        {N, X, INCX, Y, INCY, COSINE, SINE}, {UPDATES(X, N), UPDATES(Y, N)}
#define X_INTO_Y   READS(X, N), ACCUMULATES(Y, N)
#define SYMV       {UPLO, N, ALPHA, A, LDA, X, INCX, BETA, Y, INCY}, {READS(TRIANGLE(A, N)), X_INTO_Y}
#define SBMV       {UPLO, N, K, ALPHA, A, LDA, X, INCX, BETA, Y, INCY}, {READS(A, HALF_BAND, N), X_INTO_Y}
#define SPMV       {UPLO, N, ALPHA, AP, X, INCX, BETA, Y, INCY}, {READS(AP, PACKED), X_INTO_Y}
#define TRMV       {UPLO, TRANS, DIAG, N, A, LDA, X, INCX}, {READS(TRIANGLE(A, N)), UPDATES(X, N)}
#define TBMV       {UPLO, TRANS, DIAG, N, K, A, LDA, X, INCX}, {READS(A, HALF_BAND, N), UPDATES(X, N)}
#define TPMV       {UPLO, TRANS, DIAG, N, AP, X, INCX}, {READS(AP, PACKED), UPDATES(X, N)}
#define GER        {M, N, ALPHA, X, INCX, Y, INCY, A, LDA}, {READS(X, M), READS(Y, N), UPDATES(A, M, N)}
#define SYR        {UPLO, N, ALPHA, X, INCX, A, LDA}, {READS(X, N), UPDATES(TRIANGLE(A, N))}
#define SPR        {UPLO, N, ALPHA, X, INCX, AP}, {READS(X, N), UPDATES(AP, PACKED)}
#define SYR2       {UPLO, N, ALPHA, X, INCX, Y, INCY, A, LDA}, \
                   {READS(X, N), READS(Y, N), UPDATES(TRIANGLE(A, N))}
#define SPR2       {UPLO, N, ALPHA, X, INCX, Y, INCY, AP}, {READS(X, N), READS(Y, N), UPDATES(AP, PACKED)}
#define GEMM       {TRANSA, TRANSB, M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC},        \
                   {READS(A, M, K, TRANSA), READS(B, K, N, TRANSB), ACCUMULATES(C, M, N)}, \
                   .flops = {2, {M, N, K}}
#define SYMM       {SIDE, UPLO, M, N, ALPHA, A, LDA, B, LDB, BETA, C, LDC},           \
                   {READS(TRIANGLE(A, ORDER)), READS(B, M, N), ACCUMULATES(C, M, N)}, \
                   .flops = {2, {M, N, ORDER}}
#define SYRK       {UPLO, TRANS, N, K, ALPHA, A, LDA, BETA, C, LDC}, \
                   {READS(A, N, K, TRANS), ACCUMULATES(TRIANGLE(C, N))}, .flops = {1, {N, N, K}}
#define SYR2K      {UPLO, TRANS, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC},                    \
                   {READS(A, N, K, TRANS), READS(B, N, K, TRANS), ACCUMULATES(TRIANGLE(C, N))}, \
                   .flops = {2, {N, N, K}}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
const BlasRoutine blas_routines[] = {
    /* ---- Level 1 ---- */
    {"I?amax", "sdcz", REDUCTION, LEVEL_1 | FORWARDS | GIVES_INDEX},
    {"I?amin", "sdcz", REDUCTION, LEVEL_1 | FORWARDS | GIVES_INDEX},
    {"?asum",  "SD",   REDUCTION, LEVEL_1 | FORWARDS},
    {"S?asum", "c",    REDUCTION, LEVEL_1 | FORWARDS | GIVES_REAL, .fortran = "dzasum"},
    {"D?asum", "z",    REDUCTION, LEVEL_1 | FORWARDS | GIVES_REAL},
    {"?nrm2",  "SD",   REDUCTION, LEVEL_1 | FORWARDS | MIXES_TYPES},
    {"S?nrm2", "c",    REDUCTION, LEVEL_1 | FORWARDS | GIVES_REAL, .fortran = "dznrm2"},
    {"D?nrm2", "z",    REDUCTION, LEVEL_1 | FORWARDS | GIVES_REAL},
    {"?dot",   "SD",   DOT,       LEVEL_1 | MIXES_TYPES},
    {"?dotu",  "CZ",   DOT,       LEVEL_1},
    {"?dotc",  "CZ",   DOT,       LEVEL_1},
    {"?scal",  "SDCZ", SCAL,      LEVEL_1 | FORWARDS | MIXES_TYPES},
    {"?sscal", "C",    SCAL,      LEVEL_1 | FORWARDS | REAL_ALPHA, .fortran = "zdscal"},
    {"?dscal", "Z",    SCAL,      LEVEL_1 | FORWARDS | REAL_ALPHA},
    {"?rot",   "SDCZ", ROT,       LEVEL_1},
    {"?srot",  "C",    ROT,       LEVEL_1 | REAL_BETA, .fortran = "zdrot"},
    {"?drot",  "Z",    ROT,       LEVEL_1 | REAL_BETA},
    {"?axpy",  "SDCZ", {N, ALPHA, X, INCX, Y, INCY}, {READS(X, N), UPDATES(Y, N)},
                       LEVEL_1 | IN_PLACE | MIXES_TYPES},
    {"?copy",  "SDCZ", {N, X, INCX, Y, INCY}, {READS(X, N), WRITES(Y, N)}, LEVEL_1 | IN_PLACE},
    {"?swap",  "SDCZ", {N, X, INCX, Y, INCY}, {UPDATES(X, N), UPDATES(Y, N)}, LEVEL_1},
    {"?rotm",  "SD",   {N, X, INCX, Y, INCY, PARAM},
                       {READS(PARAM, FIVE), UPDATES(X, N), UPDATES(Y, N)}, LEVEL_1},
    {"?rotg",  "SD",   {FIRST, SECOND, COSINE, SINE},
                       {UPDATES(FIRST, ONE), UPDATES(SECOND, ONE), WRITES(COSINE, ONE), WRITES(SINE, ONE)},
                       LEVEL_1},

    /* ---- Level 2 ---- */
    {"?gemv",  "SDCZ", {TRANS, M, N, ALPHA, A, LDA, X, INCX, BETA, Y, INCY},
                       {READS(A, M, N), READS(X, N, M, TRANS), ACCUMULATES(Y, M, N, TRANS)},
                       BATCHES | LENIENT},
    {"?gbmv",  "SDCZ", {TRANS, M, N, KL, KU, ALPHA, A, LDA, X, INCX, BETA, Y, INCY},
                       {READS(A, BAND, N), READS(X, N, M, TRANS), ACCUMULATES(Y, M, N, TRANS)}},
    {"?symv",  "SDCZ", SYMV}, {"?hemv", "CZ", SYMV},
    {"?sbmv",  "SD",   SBMV}, {"?hbmv", "CZ", SBMV},
    {"?spmv",  "SD",   SPMV}, {"?hpmv", "CZ", SPMV},
    {"?trmv",  "SDCZ", TRMV}, {"?trsv", "SDCZ", TRMV},
    {"?tbmv",  "SDCZ", TBMV}, {"?tbsv", "SDCZ", TBMV},
    {"?tpmv",  "SDCZ", TPMV}, {"?tpsv", "SDCZ", TPMV},
    {"?ger",   "SD",   GER},  {"?geru", "CZ", GER}, {"?gerc", "CZ", GER},
    {"?syr",   "SDCZ", SYR},  {"?her",  "CZ", SYR, REAL_ALPHA},
    {"?spr",   "SD",   SPR},  {"?hpr",  "CZ", SPR, REAL_ALPHA},
    {"?syr2",  "SD",   SYR2}, {"?her2", "CZ", SYR2},
    {"?spr2",  "SD",   SPR2}, {"?hpr2", "CZ", SPR2},

    /* ---- Level 3 ---- */
    {"?gemm",   "HSDCZ", GEMM, .traits = BATCHES | MIXES_TYPES},
    {"?gemm3m", "CZ",    GEMM, .traits = BATCHES | EXTENSION, .fortran = "zgemm"},
    {"?symm",   "SDCZ",  SYMM},
    {"?hemm",   "CZ",    SYMM},
    {"?syrk",   "SDCZ",  SYRK,  .transposes_by = 'T'},
    {"?herk",   "CZ",    SYRK,  .transposes_by = 'C', .traits = REAL_ALPHA | REAL_BETA},
    {"?syr2k",  "SDCZ",  SYR2K, .transposes_by = 'T'},
    {"?her2k",  "CZ",    SYR2K, .transposes_by = 'C', .traits = REAL_BETA},
    {"?trsm",   "SDCZ",  {SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, LDA, B, LDB},
                         {READS(TRIANGLE(A, ORDER)), SCALES(B, M, N)}, BATCHES, {1, {M, N, ORDER}}},
    {"?trmm",   "SDCZ",  {SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, LDA, B, LDB, C, LDC},
                         {READS(TRIANGLE(A, ORDER)), READS(B, M, N), WRITES(C, M, N)},
                         IN_PLACE, {1, {M, N, ORDER}}, .compute = compute_trmm},

    /* ---- Extensions ---- */
    {"?geam",   "SDCZ", {TRANSA, TRANSB, M, N, ALPHA, A, LDA, BETA, B, LDB, C, LDC},
                        {READS(A, M, N, TRANSA), ADDS(B, M, N, TRANSB), WRITES(C, M, N)},
                        EXTENSION | IN_PLACE, .compute = compute_geam},
    {"?dgmm",   "SDCZ", {SIDE, M, N, A, LDA, X, INCX, C, LDC},
                        {READS(A, M, N), READS(X, ORDER), WRITES(C, M, N)},
                        EXTENSION | IN_PLACE, .compute = compute_dgmm},
    {"?getrf",  "SDCZ", {N, A, LDA, PIVOTS, INFO},
                        {UPDATES(A, N, N), WRITES(PIVOTS, N), WRITES(INFO, ONE)},
                        EXTENSION | BATCHES, {2.0 / 3, {N, N, N}}, .compute = compute_getrf},
    {"?getrs",  "SDCZ", {TRANS, N, NRHS, A, LDA, PIVOTS, B, LDB, HOST_INFO},
                        {READS(A, N, N), READS(PIVOTS, N), UPDATES(B, N, NRHS)},
                        EXTENSION | BATCHES, {2, {N, N, NRHS}}, .compute = compute_getrs},
    {"?getri",  "SDCZ", {N, A, LDA, PIVOTS, C, LDC, INFO},
                        {READS(A, N, N), READS(PIVOTS, N), WRITES(C, N, N), WRITES(INFO, ONE)},
                        EXTENSION | BATCHES, {4.0 / 3, {N, N, N}}, .compute = compute_getri},
    {"?matinv", "SDCZ", {N, A, LDA, C, LDC, INFO}, {READS(A, N, N), WRITES(C, N, N), WRITES(INFO, ONE)},
                        EXTENSION | BATCHES, {2, {N, N, N}}, .compute = compute_matinv},
    {0},
};
// clang-format on
