/* Lowering: each PTX instruction becomes one operation, with small ones around it where an operand
 * has to be widened, negated or fetched. A lowering function returns false for a form that it does
 * not know, which then stops the launch if a thread ever reaches it. */
#ifndef WARPSCHOOL_SIM_DECODE_LOWER_H
#define WARPSCHOOL_SIM_DECODE_LOWER_H

#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

enum { MAX_OPERANDS = 280 };

/* A .param variable of a call, kept in registers. */
typedef struct {
    ValueId first; /* the chunks are numbered in a row */
    uint32_t chunk_bytes, chunk_count;
    bool is_array, is_started;
} Param;

typedef struct Fusion Fusion;

/* One copy of a function's body. */
typedef struct Frame {
    const struct Frame *caller; /* that it is inlined into */
    const SimKernel *function;
    SourceLine line;     /* the programmer's latest */
    ValueId *registers;  /* 0 until first used */
    Label *labels;       /* by instruction; 0 where nothing jumps to */
    Fusion *fusions;     /* by instruction; or NULL */
    GHashTable *params;  /* PtxVariable -> Param */
    GHashTable *objects; /* PtxVariable or PtxStackVariable -> Object in local memory */
    uint32_t scope;      /* of its local objects, if their end is checked; or 0 */
    uint8_t *sum_sets;   /* by register: the set of wgmma's sums that it is in, or 0; may be NULL */
    uint64_t checked_sets; /* since the last label or wgmma */
    ValueId alloca_bytes;  /* that each thread has taken, or 0 if none can have */
    uint32_t end;          /* of its local memory, within the routine's frame */
} Frame;

typedef struct {
    Draft *draft;
    Program *program;
    VectorLevel level;
    Frame *frame;
    bool in_routine;
    SimSite *site;
    GHashTable *presets; /* Value -> ValueId */
    GHashTable *shared;  /* PtxVariable -> Object */
    size_t shared_below; /* see set_apart */
    ValueId guard;       /* for the operations of this instruction, or 0 */
    bool guard_negated;
    uint32_t sum_sets; /* numbered so far */
    bool failed;
    const char *missing; /* what was not supported, if not the instruction itself */

    /* The operation being built. */
    ValueId values[MAX_OPERANDS];
    uint8_t bits[MAX_OPERANDS];
    uint32_t count, destinations;
    GArray *afterwards; /* results that must then be moved to a register of the other class */
} Lowering;

typedef bool (*LowerFunction)(Lowering *lowering, const PtxInstruction *instruction);

/* ---- build.c: destinations first, then sources, then finish ---- */

ValueId value_new(Lowering *lowering, ValueKind kind, bool wide);
ValueId value_preset(Lowering *lowering, Value value);
ValueId value_literal(Lowering *lowering, uint64_t bits, bool wide);
bool value_is_wide(const Lowering *lowering, ValueId id);

void add_destination(Lowering *lowering, ValueId id, uint32_t bits);
void add_source(Lowering *lowering, ValueId id, uint32_t bits);

/* The operation stays valid until the next one is emitted. */
Op *finish_op(Lowering *lowering, OpKind kind, Handler handler, uint64_t mode);

/* Whole operations, which may be emitted while another is being built. */
Op *emit_op(Lowering *lowering, OpKind kind, Handler handler, ValueId destination, ValueId source);
Op *emit_move(Lowering *lowering, ValueId destination, ValueId source);
Op *emit_extract(Lowering *lowering, ValueId destination, ValueId source, uint32_t position,
                 PtxType type);
void emit_jump(Lowering *lowering, Label label);
void emit_branch(Lowering *lowering, ValueId predicate, bool negated, Label label);

Label label_new(Lowering *lowering);
void label_place(Lowering *lowering, Label label);

/* ---- operands.c: a bad operand sets lowering->failed ---- */

ValueId source_value(Lowering *lowering, const PtxOperand *operand, PtxType type);
ValueId destination_value(Lowering *lowering, const PtxOperand *operand, PtxType type);

/* Each adds one operand, or one for each item of a vector. NULL is a sink, or a zero. */
void lower_destination(Lowering *lowering, const PtxOperand *operand, PtxType type);
void lower_source(Lowering *lowering, const PtxOperand *operand, PtxType type);

/* Adds the base of [base+offset] as a source, and returns the offset. */
int64_t lower_address(Lowering *lowering, const PtxOperand *operand, PtxSpace space);
void finish_results(Lowering *lowering);

/* Operand i, or NULL. */
const PtxOperand *operand_at(const PtxInstruction *instruction, uint32_t index);

/* The position of the first modifier that is in the list, such as "up down", or -1. */
int modifier_among(const PtxInstruction *instruction, const char *list);

/* Whether every modifier is in the list, where "L2::*" stands for all that start so. */
bool modifiers_within(const PtxInstruction *instruction, const char *list);
PtxSpace space_of(const PtxInstruction *instruction);

/* ---- variables.c ---- */

void variables_begin(Lowering *lowering);
Object *local_object_new(Lowering *lowering, const void *key, uint32_t start, size_t size,
                         char *name);
void frame_place_locals(Lowering *lowering);
ValueId local_address(Lowering *lowering, const Object *object);

/* The shared memory that the driver keeps, in which cooperative groups work. */
ValueId reserved_shared_address(Lowering *lowering, const char *special);

/* In the variable's own space. */
ValueId variable_address(Lowering *lowering, const PtxVariable *variable, int64_t offset,
                         bool wide);

/* With -G, the source variable that holds this offset from %SP; NULL if base is not %SP. */
const Object *stack_variable_at(Lowering *lowering, const PtxOperand *base, int64_t offset,
                                int64_t *within);
bool kernel_param_offset(const Lowering *lowering, const PtxVariable *variable, size_t *offset);

/* ---- lower.c ---- */

SourceLine opening_line(const PtxFunction *function); /* none for a library's */
void frame_open(Lowering *lowering, Frame *frame, const SimKernel *function);
void lower_body(Lowering *lowering);
bool lower_arithmetic(Lowering *lowering, const PtxInstruction *instruction);
void frame_close(Lowering *lowering);

/* ---- contraction.c ---- */

Fusion *fusions_find(const PtxFunction *function);
void fusions_free(Fusion *fusions, const PtxFunction *function);

/* True if it is a sum, and has become a multiply-add. Products must be offered too. */
bool lower_if_fused(Lowering *lowering, const PtxInstruction *instruction);

/* ---- lower_call.c ---- */

bool lower_call(Lowering *lowering, const PtxInstruction *instruction);
bool lower_param_access(Lowering *lowering, const PtxInstruction *instruction, bool is_load);
void lower_routine(Lowering *lowering, const Routine *routine);
void spill_params(Lowering *lowering);

/* ---- lower_alloca.c ---- */

bool uses_alloca(const PtxFunction *function);
void frame_start_alloca(Lowering *lowering);
bool lower_alloca(Lowering *lowering, const PtxInstruction *instruction);
bool lower_stack_mark(Lowering *lowering, const PtxInstruction *instruction);

/* ---- lower_memory.c ---- */

bool lower_load(Lowering *lowering, const PtxInstruction *instruction);
bool lower_store(Lowering *lowering, const PtxInstruction *instruction);
bool lower_atomic(Lowering *lowering, const PtxInstruction *instruction);
bool lower_cvta(Lowering *lowering, const PtxInstruction *instruction);
bool lower_isspacep(Lowering *lowering, const PtxInstruction *instruction);
bool lower_async_copy(Lowering *lowering, const PtxInstruction *instruction);
/* commit_group, wait_group or wait_all. */
bool lower_group(Lowering *lowering, const PtxInstruction *instruction, SimQueue queue);
SimOrderFlags order_of(const PtxInstruction *instruction); /* as its modifiers say */
bool lower_hint(Lowering *lowering, const PtxInstruction *instruction);
Op *finish_access(Lowering *lowering, OpKind kind, PtxSpace space, uint32_t element,
                  int64_t offset);

/* ---- lower_matrix.c, lower_texture.c ---- */

bool lower_wmma(Lowering *lowering, const PtxInstruction *instruction);
bool lower_ldmatrix(Lowering *lowering, const PtxInstruction *instruction);
bool lower_stmatrix(Lowering *lowering, const PtxInstruction *instruction);
bool lower_texture(Lowering *lowering, const PtxInstruction *instruction);
bool lower_texture_query(Lowering *lowering, const PtxInstruction *instruction);
bool lower_surface(Lowering *lowering, const PtxInstruction *instruction);

/* ---- lower_bulk.c, lower_cluster.c, lower_wgmma.c ---- */

bool lower_bulk(Lowering *lowering, const PtxInstruction *instruction);
bool lower_async_store(Lowering *lowering, const PtxInstruction *instruction);
bool lower_tensor_map(Lowering *lowering, const PtxInstruction *instruction);
bool lower_cluster_barrier(Lowering *lowering, const PtxInstruction *instruction);
bool lower_mapa(Lowering *lowering, const PtxInstruction *instruction); /* and getctarank */
bool lower_wgmma(Lowering *lowering, const PtxInstruction *instruction);
uint8_t *sum_sets_find(Lowering *lowering, const PtxFunction *function);
void check_sums_in_flight(Lowering *lowering, const PtxInstruction *instruction);

/* ---- lower_sync.c ---- */

bool lower_barrier(Lowering *lowering, const PtxInstruction *instruction);
bool lower_fence(Lowering *lowering, const PtxInstruction *instruction);
bool lower_exchange(Lowering *lowering, const PtxInstruction *instruction);
bool lower_active_mask(Lowering *lowering, const PtxInstruction *instruction);
bool lower_mbarrier(Lowering *lowering, const PtxInstruction *instruction);
bool lower_set_registers(Lowering *lowering, const PtxInstruction *instruction);
bool lower_sleep(Lowering *lowering, const PtxInstruction *instruction);

#endif
