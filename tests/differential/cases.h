/* Differential tests: small kernels whose results on a GPU are recorded once, and then compared
 * with the simulator's. Everything here is a function of the case's name alone. */
#ifndef WARPSCHOOL_DIFFERENTIAL_CASES_H
#define WARPSCHOOL_DIFFERENTIAL_CASES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MODULE_HEAD ".version 8.7\n.target sm_90\n.address_size 64\n"

enum { BLOCK_THREADS = 64, TABLE_SLOTS = 1024 };

typedef enum { INTEGER, PREDICATE, SMALL, FLOATING } ValueKind;

typedef struct {
    const char *name;
    ValueKind kind;
    uint32_t bits;          /* of the register */
    uint32_t fields;        /* 2 for f16x2 */
    uint32_t exponent_bits; /* FLOATING only */
    uint32_t limit;         /* SMALL only: values lie below it */
} ValueType;

/* A kernel takes two arrays of 64-bit slots, in and out, and 16 bytes of scratch for each thread.
 * Value i of thread t has the slot i * threads + t. Any table follows the values in both. */
typedef struct {
    char *name;
    GString *body;
    GPtrArray *inputs, *outputs; /* of ValueType */
    uint32_t threads;
    bool has_table;
    bool is_approximate;
    double relative_error, absolute_error;
} Case;

/* The expansions of a forms file, and then the random kernels. */
GPtrArray *cases_load(const char *forms_path);

Case *case_new(const char *name);
/* Each declares a register and gives its number: %in3, %out0. */
uint32_t case_add_input(Case *test, const char *type);
uint32_t case_add_output(Case *test, const char *type);
void case_append_kernel(const Case *test, const char *kernel_name, GString *ptx);
Case *random_kernel(uint32_t seed);

size_t case_slots(const Case *test, const GPtrArray *values);
uint64_t *case_make_inputs(const Case *test);
const ValueType *value_type(const char *name);
double value_as_double(const ValueType *type, uint64_t bits, uint32_t field);

/* The output slots, or NULL and the reason. */
uint64_t *case_simulate(const Case *test, const uint64_t *in, bool checks, char **problem);

/* What a recording keeps: a digest, or for an approximation the values themselves, in base64. */
char *case_summarise(const Case *test, const uint64_t *out);

#endif
