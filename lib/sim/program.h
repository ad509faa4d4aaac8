/* A kernel, decoded: one array of operations on numbered values. Calls are inlined unless they
 * recurse or go through a pointer, so nearly every operation has one fixed source line. */
#ifndef WARPSCHOOL_SIM_PROGRAM_H
#define WARPSCHOOL_SIM_PROGRAM_H

#include "sim/module.h"
#include "sim/op_kinds.h"

typedef enum {
    OP_GUARDED = 1 << 0, /* its last operand is a predicate */
    OP_GUARD_NEGATED = 1 << 1,
    OP_BITWISE = 1 << 2,   /* see ISA_BITWISE */
    OP_STEPS = 1 << 3,     /* observers hear of its site once it has run */
    OP_ALL_LANES = 1 << 4, /* waits until the whole warp is here */
    OP_POLLS = 1 << 5,     /* a loop waits for what it reads to change */
    OP_AGGREGATE = 1 << 6, /* stores a part of a struct */
    OP_TAGS = 1 << 7,
    OP_LOOPS = 1 << 8,            /* a branch that closes a loop... */
    OP_LOOPS_BLIND = 1 << 9,      /* ...whose course depends on nothing from outside the warp */
    OP_WRITES = 1 << 10,          /* may write global memory at its first source */
    OP_SURVEYS = 1 << 11,         /* takes its survey afresh */
    OP_TO_JOIN = 1 << 12,         /* its target is an OP_JOIN, which most lanes have no need of */
    OP_UNTAGS = 1 << 13,          /* with OP_TAGS: its results are clean instead */
    OP_ANNOUNCES_TAKEN = 1 << 14, /* its flow is that of the lanes that take it */
    OP_LOOPS_BY_MEMORY = 1 << 15, /* with OP_LOOPS: only registers and memory steer the kernel */
    OP_INVARIANT = 1 << 16,       /* a branch that each thread takes the same way in every block */
    OP_SYNCTHREADS = 1 << 17,     /* a barrier for the whole block that does nothing else */
    OP_CANNOT_RACE = 1 << 30,     /* a load from shared memory: see phases.c */
} OpFlags;

typedef uint32_t ValueId;
typedef uint32_t Label;

typedef struct Op Op;
struct Op {
    Handler run;
    Operands operands;
    int64_t offset;
    uint32_t survey; /* of a load or store: where its Survey is in the register file */
    OpFlags flags;
    const Op *target; /* of a branch */
    const Op *join;   /* where its lanes meet again, or NULL */
    SimSite *site;
    OpKind kind;
    SimFlowKind flow; /* what observers are told of the lanes that pass */
    PtxSpace space;
    uint8_t element;      /* bytes of memory per register */
    uint8_t destinations; /* the operands are destinations, then sources */
    uint8_t strict;       /* leading sources that must be defined: addresses, conditions, masks */
    uint16_t count;
    ValueId *values; /* one per operand */
    uint8_t *bits;   /* each operand's width */
    Handler inner;   /* what run calls once it has dealt with the guard or gathered lanes */
    Label label;     /* target, until the program is laid out */
    const void *data;
    const char *expression; /* of a lanewise operation, as isa/expression.h names it; or NULL */
};

#define OP_OF(operands_) ((const Op *)((const char *)(operands_)-offsetof(Op, operands)))

/* Whether it has any of these effects. */
static inline bool op_has(const Op *op, OpEffects effects)
{
    return op_kind_effects(op->kind) & effects;
}

/* Without the guard. */
static inline uint32_t op_operand_count(const Op *op)
{
    return op->count - (op->flags & OP_GUARDED ? 1U : 0U);
}

/* The bytes of memory that a load, a store or an atomic takes in each lane. */
static inline uint32_t access_size(const Op *op)
{
    return op->element * (op->kind == OP_ATOMIC ? 1 : op_operand_count(op) - 1);
}

typedef enum {
    VALUE_REGISTER,
    VALUE_TEMPORARY, /* lives within one instruction */
    /* These are set before a warp starts, and never written. */
    VALUE_LITERAL,
    VALUE_ADDRESS, /* a literal that points to a variable */
    VALUE_PARAM,   /* bits is its offset among the kernel's parameters */
    VALUE_SPECIAL, /* bits is a Special */
    VALUE_HOISTED, /* the same in every block, so the prologue computes it once */
} ValueKind;

typedef struct {
    ValueKind kind;
    bool wide;
    PtxType type; /* of a parameter */
    uint64_t bits;
    const PtxRegister *source;
    const PtxVariable *dynamic_array; /* of an address: the extern __shared__ name that gave it */
    bool controls;                    /* some branch depends on it */
    uint32_t at;                      /* its offset in the register file, or 0 if it is unused */
} Value;

/* A function that is really called. */
typedef struct {
    SimKernel *function;
    Label label;
    const Op *entry;
    uint32_t stack_bytes; /* that a call of it takes on a GPU, at the least */
} Routine;

typedef struct {
    uint32_t count;
    ValueId ids[];
} ValueList; /* the data of an OP_LOOPS branch: the live values that control anything */

/* The data of an OP_CALL. */
typedef struct {
    const Routine *routine; /* NULL if the first source holds its address */
    uint32_t frame_size;    /* the caller's */
    const ValueList *saved; /* live across the call */
} CallSite;

/* The data of an OP_SWITCH. */
typedef struct {
    uint32_t count;
    Label *labels;
    const Op **targets;
} Switch;

enum { DYNAMIC_SHARED_SLOT = 1, PARAM_SLOTS = 61, PASSING_SURVEYS = 8 };
#define FROM_THREAD (UINT64_C(1) << 61)
#define FROM_VARIABLE (UINT64_C(1) << 62)
#define FROM_ANYWHERE (UINT64_C(1) << 63)

struct Program {
    SimKernel *kernel;
    Op *ops;
    uint32_t op_count;
    GArray *prologue;           /* of Op */
    GArray *values;             /* of Value */
    GArray *per_launch;         /* of ValueId: what a launch sets */
    GArray *per_block;          /* of ValueId: what each block sets */
    GPtrArray *sites;           /* of SimSite */
    GPtrArray *routines;        /* of Routine */
    GPtrArray *shared;          /* of Object, by slot; slot 0 is empty, the dynamic one unsized */
    GPtrArray *locals;          /* of Object */
    GPtrArray *owned;           /* blocks of memory that go with the program */
    GPtrArray *lasting_surveys; /* of Op: the first to use each survey that a launch takes once */
    size_t static_shared;
    uint32_t loop_count;
    bool reads_clock;
    uint32_t register_bytes, frame_size;
    uint32_t passing_surveys[PASSING_SURVEYS]; /* where they are, up to the first 0 */
    uint32_t spare_survey;                     /* for an access that its usual one does not admit */
    uint64_t written_params; /* a bit for each 8-byte parameter that a store's address comes from */
    uint64_t read_params;    /* likewise, for whatever may read global memory */
    uint32_t shared_store_sizes; /* all of them, ORed */
    bool meets_host;             /* it has system-wide atomics, which could not be undone */
    bool has_global_atomics, has_raceless_loads;
    SimOrderFlags order;                /* of all its sites together */
    bool has_loops, polls, needs_order; /* needs_order: a block may see how many ran before it */
    uint32_t scope_count;               /* of local objects */
    bool has_detours;                   /* threads may go round a barrier or an exchange */
    bool has_alloca, calls_runtime;
    bool has_aliases; /* it has several names for dynamic shared memory */
    bool
        is_self_contained; /* nothing from outside a block can change its course, short of a race */
};

static inline Value *program_value(const Program *program, ValueId id)
{
    return &g_array_index(program->values, Value, id);
}

static inline bool value_is_preset(const Value *value)
{
    return value->kind >= VALUE_LITERAL;
}

static inline size_t align_up(size_t offset, size_t alignment)
{
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

static inline uint64_t extend_bits(uint64_t value, uint32_t count, bool is_signed)
{
    value &= low_bits(count);
    return is_signed && value >> (count - 1) ? value | ~low_bits(count) : value;
}

#endif
