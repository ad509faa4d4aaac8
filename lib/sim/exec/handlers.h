/* The executor's handlers, as the decoder chooses them. Each comment gives the operands in order.
 */
#ifndef WARPSCHOOL_SIM_EXEC_HANDLERS_H
#define WARPSCHOOL_SIM_EXEC_HANDLERS_H

#include "sim/isa/isa.h"
#include "sim/program.h"

/* ---- plumbing.c: what the decoder adds between instructions ---- */

/* Each gives an operation its handler and its expression, for the widths in op->bits. */
void bind_move(Op *op, VectorLevel level);                 /* d, a */
void bind_extract(Op *op, VectorLevel level);              /* d, a: the field of field_mode */
void bind_add(Op *op, VectorLevel level);                  /* d, a: d = a + mode */
void bind_not(Op *op, VectorLevel level);                  /* p, q */
void run_insert(Lanes *lanes, const Operands *operands);   /* d, a, b: b replaces a field of a */
void run_in_space(Lanes *lanes, const Operands *operands); /* p, a: mode is a PtxSpace */
void run_nothing(Lanes *lanes, const Operands *operands);
void run_unsupported(Lanes *lanes, const Operands *operands); /* data says what */
void run_trap(Lanes *lanes, const Operands *operands);

static inline uint64_t field_mode(uint32_t position, uint32_t width, bool is_signed)
{
    return position | width << 8 | (uint32_t)is_signed << 16;
}

/* ---- specials.c ---- */

typedef uint32_t Special;
bool special_find(const char *name, Special *special);
const char *special_name(Special special);
bool special_is_wide(Special special);
bool special_is_per_block(Special special);
bool special_is_uniform(Special special); /* the same in every lane of a warp */

static inline bool value_lasts_a_launch(const Value *value)
{
    return value_is_preset(value) &&
           !(value->kind == VALUE_SPECIAL && special_is_per_block((Special)value->bits));
}

bool special_is_clock(Special special);
void run_clock(Lanes *lanes, const Operands *operands); /* d */
void run_set_registers(Lanes *lanes, const Operands *operands);
void run_sleep(Lanes *lanes, const Operands *operands); /* nanoseconds */

/* ---- paths.c ---- */

Handler branch_handler(VectorLevel level);                          /* p */
Handler guarded_handler(VectorLevel level);                         /* runs op->inner */
void run_announcing_branch(Lanes *lanes, const Operands *operands); /* p: one with a flow */
/* For a predicate that lasts a launch: run_hoist_condition makes d an InvariantCondition. */
void run_hoist_condition(Lanes *lanes, const Operands *operands);  /* d, p */
void run_invariant_branch(Lanes *lanes, const Operands *operands); /* d */
void run_jump(Lanes *lanes, const Operands *operands);
void run_switch(Lanes *lanes, const Operands *operands); /* index */
void run_join(Lanes *lanes, const Operands *operands);
void run_exit(Lanes *lanes, const Operands *operands);
void run_all_lanes(Lanes *lanes, const Operands *operands); /* runs op->inner */

/* ---- flow.c ---- */

void run_announce(Lanes *lanes,
                  const Operands *operands); /* [the address of a store]; mode: scope */

/* ---- calls.c ---- */

void run_call(Lanes *lanes, const Operands *operands);    /* [function,] arguments... */
void run_return(Lanes *lanes, const Operands *operands);  /* results... */
void run_receive(Lanes *lanes, const Operands *operands); /* d...: those arguments or results */
void run_enter(Lanes *lanes,
               const Operands *operands); /* mode bytes of the frame, from offset, are new */
void run_alloca(Lanes *lanes,
                const Operands *operands); /* d, taken, size, taken; mode: alignment */
void run_frame_address(Lanes *lanes, const Operands *operands); /* d, a: in this call's frame */

/* ---- barrier.c ---- */

typedef enum {
    BARRIER_SYNC,
    BARRIER_ARRIVE,
    BARRIER_POPC,
    BARRIER_AND,
    BARRIER_OR,
    BARRIER_ACTION = 7,
    BARRIER_ALIGNED = 8, /* the whole block must reach this very one */
} BarrierMode;
void run_barrier(Lanes *lanes, const Operands *operands); /* [d,] id, count or 0[, p] */
void run_syncthreads(Lanes *lanes, const Operands *operands);
void run_fence(Lanes *lanes, const Operands *operands);

/* ---- exchange.c ---- */

// clang-format off
typedef enum {
    EXCHANGE_SYNC,
    SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BFLY, SHUFFLE_IDX,
    VOTE_ALL, VOTE_ANY, VOTE_UNI, VOTE_BALLOT,
    MATCH_ANY, MATCH_ALL, ELECT,
    REDUX_ADD, REDUX_AND, REDUX_OR, REDUX_XOR, REDUX_MIN, REDUX_MAX, REDUX_SMIN, REDUX_SMAX,
} ExchangeMode;
// clang-format on
Handler exchange_handler(ExchangeMode mode, VectorLevel level); /* d, p, mask, a, b, c */
void run_active_mask(Lanes *lanes, const Operands *operands);   /* d */

/* ---- atomic.c ---- */

typedef struct {
    const IsaAtomic *in_global, *in_shared;
    bool replaces; /* exch; or and, with which cooperative groups clear a word, a bit a warp */
    bool compares; /* cas */
    bool is_system_wide;
} Atomic;
void run_atomic(Lanes *lanes, const Operands *operands); /* d, a, b, c */

/* ---- async_copy.c ---- */

void run_async_copy(Lanes *lanes, const Operands *operands); /* to, from + mode, bytes to read */
/* The offset of these is a SimQueue. */
void run_async_commit(Lanes *lanes, const Operands *operands);
void run_async_wait(Lanes *lanes, const Operands *operands); /* mode: groups left pending */

/* ---- bulk.c, tensor_copy.c: see bulk.h ---- */

void run_bulk_copy(Lanes *lanes, const Operands *operands);
void run_async_store(Lanes *lanes, const Operands *operands);
void run_tensor_copy(Lanes *lanes, const Operands *operands);
void run_tensor_map_copy(Lanes *lanes, const Operands *operands); /* to, from */

/* ---- cluster.c ---- */

void run_cluster_arrive(Lanes *lanes, const Operands *operands);
void run_cluster_test(Lanes *lanes, const Operands *operands);  /* p: the phase has ended */
void run_map_rank(Lanes *lanes, const Operands *operands);      /* d, a, rank */
void run_rank_of(Lanes *lanes, const Operands *operands);       /* d, a */
void run_is_own_shared(Lanes *lanes, const Operands *operands); /* p, a */

/* ---- mbarrier.c ---- */

typedef enum {
    MBARRIER_INIT,
    MBARRIER_INVAL,
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_TEST,
    MBARRIER_TEST_PARITY,
    MBARRIER_EXPECT,
    MBARRIER_COMPLETE,
    MBARRIER_TRACK_COPIES,
    MBARRIER_ARRIVE_AFTER_COPIES,
    MBARRIER_ACTION = 15,
    MBARRIER_EXPECTS = 16, /* an arrival whose argument is a number of bytes to expect */
} MbarrierMode;
void run_mbarrier(Lanes *lanes, const Operands *operands); /* d, a, count, bytes or state */
enum { MBARRIER_COUNT_BITS = 20 }; /* the low bits of a state hold its pending count */

/* ---- builtins.c ---- */

/* A function that the driver supplies: [result,] arguments... NULL if there is no such. */
Handler builtin_handler(const char *name, uint32_t results, uint32_t arguments);

#endif
