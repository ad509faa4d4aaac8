/* The kinds of operation, and what each may do. A pass asks op_has about an effect, and so needs no
 * change for a new kind. */
#ifndef WARPSCHOOL_SIM_OP_KINDS_H
#define WARPSCHOOL_SIM_OP_KINDS_H

typedef enum {
    LANEWISE = 1 << 0,      /* each lane's results follow from its own sources, and that is all */
    COMPUTES = 1 << 1,      /* it touches nothing but the warp's registers */
    KEEPS_POINTER = 1 << 2, /* a result points where its sources do */
    READS_MEMORY = 1 << 3,  /* at its first source, and nowhere else */
    WRITES_MEMORY = 1 << 4, /* likewise */
    SYNCHRONISES = 1 << 5,  /* lanes may stop in it until others come */
    IS_WAITED_ON = 1 << 6,  /* a loop that has it waits for other warps */
    USES_SOURCES = 1 << 7,  /* all of them must be defined */
    OWN_TAINTS = 1 << 8,    /* its handler says which results are undefined, perhaps only later */
    ENDS_BLOCK = 1 << 9,
    NEVER_FALLS_THROUGH = 1 << 10,

    ARITHMETIC = LANEWISE | COMPUTES | KEEPS_POINTER,
    LEAVES = ENDS_BLOCK | NEVER_FALLS_THROUGH,
} OpEffects;

// clang-format off
#define OP_KINDS(X)                                                                                \
    X(OP_NOTHING, COMPUTES)                                                                        \
    X(OP_MOVE, ARITHMETIC)                    /* d = a */                                          \
    X(OP_PURE, ARITHMETIC)                    /* d... = f(a...) */                                 \
    X(OP_WARP_WIDE, COMPUTES)                 /* likewise, but across all 32 lanes */              \
    X(OP_LOAD, READS_MEMORY)                  /* d... = [a + offset] */                            \
    X(OP_STORE, WRITES_MEMORY)                /* [a + offset] = b... */                            \
    X(OP_ATOMIC, READS_MEMORY | WRITES_MEMORY | OWN_TAINTS) /* d = [a + offset], changed by b, c */ \
    X(OP_EXCHANGE, SYNCHRONISES | OWN_TAINTS) /* among the lanes of the member mask a */           \
    X(OP_BARRIER, SYNCHRONISES | OWN_TAINTS | USES_SOURCES)                                        \
    X(OP_MBARRIER, IS_WAITED_ON | USES_SOURCES)                                                    \
    X(OP_WARPGROUP, SYNCHRONISES | OWN_TAINTS) /* the last of four warps works for all */          \
    X(OP_FRAME_ADDRESS, KEEPS_POINTER)        /* d = a, in this call's frame */                    \
    X(OP_EFFECT, USES_SOURCES)                /* anything else that falls through */               \
    X(OP_UNDEFINE, 0)                         /* its destinations hold nothing yet */              \
    X(OP_CHOICE, COMPUTES | USES_SOURCES)     /* what is left of a branch that has become guards */ \
    X(OP_JOIN, 0)                             /* divergent paths meet here */                      \
    X(OP_CALL, 0)                                                                                  \
    X(OP_BRANCH, ENDS_BLOCK)                  /* to target if a != mode */                         \
    X(OP_JUMP, LEAVES)                                                                             \
    X(OP_SWITCH, LEAVES | USES_SOURCES)       /* to targets[a] */                                  \
    X(OP_RETURN, LEAVES)                                                                           \
    X(OP_EXIT, LEAVES)
// clang-format on

#define AS_OP_KIND(kind, effects) kind,
#define AS_OP_EFFECTS(kind, effects) effects,

typedef enum { OP_KINDS(AS_OP_KIND) } OpKind;

static inline OpEffects op_kind_effects(OpKind kind)
{
    static const OpEffects effects[] = {OP_KINDS(AS_OP_EFFECTS)};
    return effects[kind];
}

#endif
