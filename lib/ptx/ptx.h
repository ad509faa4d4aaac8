/* PTX text, parsed into a module. Names are resolved and constants folded here, but nothing is
 * known of what an instruction does: an unknown opcode parses like any other. */
#ifndef WARPSCHOOL_PTX_H
#define WARPSCHOOL_PTX_H

#include "ptx/types.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_SHARED, PTX_CONST, PTX_LOCAL, PTX_PARAM } PtxSpace;

typedef struct PtxFunction PtxFunction;
typedef struct PtxVariable PtxVariable;

/* A .loc directive. */
typedef struct PtxLocation {
    const char *file; /* interned, so equal paths are equal pointers */
    uint32_t line;    /* 0 where the optimiser merged several lines */
    uint32_t column;
    bool in_library; /* the file lies under one of ptx_parse's library_dirs */
    const struct PtxLocation *inlined_at;
} PtxLocation;

typedef enum {
    PTX_REGISTER, /* index: into the function's registers */
    PTX_SPECIAL,  /* name: "%tid.x" */
    PTX_INTEGER,  /* bits; WARP_SZ is one too */
    PTX_FLOAT32,  /* bits: a 0f literal */
    PTX_FLOAT64,  /* bits: a 0d or decimal literal */
    PTX_VARIABLE, /* variable, offset */
    PTX_FUNCTION, /* name */
    PTX_LABEL,    /* index: the instruction that it marks, which may be instruction_count */
    PTX_SINK,     /* _ */
    PTX_VECTOR,   /* items: {a, b}, or the parts of a register declared with .v2 or .v4 */
    PTX_PAIR,     /* items: a|b */
    PTX_LIST,    /* items: (a, b) in a call; the labels of a .branchtargets; none for a prototype */
    PTX_ADDRESS, /* items, offset: [base+offset], or a texture's [handle, {x, y}] */
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated; /* !p */
    uint32_t index;
    uint64_t bits;
    int64_t offset;
    const char *name; /* a register's holds its selector too, as in "a.b0" */
    const PtxVariable *variable;
    const PtxFunction *function; /* of a PTX_FUNCTION, perhaps only its declaration */
    const struct PtxOperand *items;
    uint32_t item_count;
} PtxOperand;

enum { PTX_MAX_TYPES = 4 };

typedef struct {
    const char *opcode;           /* "ld" */
    const char *const *modifiers; /* {"global", "nc", "v4", NULL}: in order, without the types */
    PtxType types[PTX_MAX_TYPES]; /* in order, then PTX_NO_TYPE */
    const PtxOperand *guard;      /* the p of @p, or NULL */
    const PtxOperand *operands;
    uint32_t operand_count;
    const char *mnemonic;        /* "ld.global.nc.v4.f32" */
    const char *text;            /* the whole instruction on one line */
    uint32_t ptx_line;           /* in the module's text */
    const PtxLocation *location; /* the innermost, or NULL */
    bool inline_asm;             /* stands between nvcc's inline-asm markers */
} PtxInstruction;

/* An initialiser's 8-byte slot that holds the address of a variable or a function. */
typedef struct {
    size_t at;
    PtxOperand target; /* PTX_VARIABLE or PTX_FUNCTION */
    int byte;          /* -1, or the one byte of the address that a mask() initialiser stores */
} PtxRelocation;

struct PtxVariable {
    const char *name;
    const char *source_name; /* as the programmer wrote it: "tile" */
    PtxSpace space;
    PtxType type;
    size_t size; /* in bytes; 0 for name[] */
    uint32_t align;
    bool is_array, is_extern, is_visible, is_managed; /* .weak and .common count as visible */
    const uint8_t *initial;                           /* size bytes, or NULL */
    const PtxRelocation *relocations;
    uint32_t relocation_count;
};

typedef struct {
    const char *name;
    const char *source_name; /* from -G's debug sections, or NULL */
    PtxType type;
} PtxRegister;

/* A source variable inside a function's __local_depot, from -G's debug sections. */
typedef struct {
    const char *source_name;
    const PtxVariable *depot;
    size_t offset, size;
} PtxStackVariable;

struct PtxFunction {
    const char *name;
    const char *source_name; /* without its parameter list: "scale<float>" */
    bool is_kernel, is_defined, is_visible;
    const PtxVariable *const *params, *const *results;
    uint32_t param_count, result_count;
    const PtxVariable *const *variables; /* declared in the body, in any of its scopes */
    uint32_t variable_count;
    const PtxRegister *registers; /* those that an instruction uses; each scope's are distinct */
    uint32_t register_count;
    const PtxInstruction *instructions;
    uint32_t instruction_count;
    const PtxStackVariable *stack_variables;
    uint32_t stack_variable_count;
    uint32_t max_threads;         /* the product of .maxntid, or 0 */
    uint32_t required_threads[3]; /* .reqntid, or zeros */
    uint32_t required_cluster[3]; /* .reqnctapercluster, or zeros */
};

typedef struct {
    const char *text;
    uint32_t target;                     /* 80 for sm_80 */
    bool is_debug;                       /* built with -G */
    const PtxFunction *const *functions; /* one per name: the definition where there is one */
    uint32_t function_count;
    const PtxVariable *const *variables; /* at module scope */
    uint32_t variable_count;
} PtxModule;

#define PTX_ERROR (ptx_error_quark())
GQuark ptx_error_quark(void);

/* library_dirs is NULL-terminated, or NULL. An error names the PTX line and shows it. */
PtxModule *ptx_parse(const char *text, size_t length, const char *const *library_dirs,
                     GError **error);
void ptx_module_free(PtxModule *module);

/* Whether a source file lies under one of the folders, once links are followed. */
bool ptx_is_library_file(const char *path, const char *const *library_dirs);

bool ptx_has_modifier(const PtxInstruction *instruction, const char *modifier);
const char *ptx_space_name(PtxSpace space); /* "global", "constant" */

#endif
