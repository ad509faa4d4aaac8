/* A mistake in a CUDA program, at the line that made it. */
#ifndef WARPSCHOOL_SIM_FINDING_H
#define WARPSCHOOL_SIM_FINDING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_RACE,
    FINDING_UNINITIALIZED,
    FINDING_BARRIER,
    FINDING_WARP_MASK,
    FINDING_INVALID_POINTER,
    FINDING_USE_AFTER_FREE,
    FINDING_LAUNCH_CONFIG,
    FINDING_API_MISUSE,
    FINDING_HANG,
    FINDING_STREAM_ORDER,
    FINDING_STACK_OVERFLOW,
    FINDING_ALIASING,
    FINDING_LEAK,
    FINDING_LOST_OUTPUT,
    FINDING_UNSUPPORTED, /* no mistake: a feature that the simulator lacks */
    FINDING_KINDS,
} FindingKind;

typedef struct {
    const char *file; /* interned; NULL if unknown */
    uint32_t line;
} SourceLine;

static inline bool source_line_equal(SourceLine a, SourceLine b)
{
    return a.file == b.file && a.line == b.line;
}

typedef struct {
    FindingKind kind;
    SourceLine at;
    char *message;      /* one line: what happened, to which variable */
    char *threads;      /* who did it, or NULL */
    const char *kernel; /* the interned name of theirs, or NULL */
    SourceLine other;   /* the other access of a race, the free, the use of an undefined value */
    char *note;         /* what happened at other, or NULL */
    const char *fix;    /* what usually mends it; static text */
    bool is_timeout;    /* a hang that ran into a limit, and so may only be slow */
    bool is_warning;    /* legal, but surely not meant: it changes no exit status and no score */
    uint32_t effects;   /* a bit per kind: later findings that would only follow from this one */
    /* Findings of one kind about the same non-zero subject, such as an array, are one mistake. */
    uint64_t subject;
    struct {
        uint64_t block;
        uint32_t thread;
        bool writes;
    } sides[2]; /* of a race: who is at `at`, and who at `other` */
} Finding;

/* In the order found. */
typedef struct {
    GPtrArray *items;    /* of Finding: the errors */
    GPtrArray *warnings; /* of Finding */
} Findings;

const char *finding_kind_name(FindingKind kind);

/* The caller may then set the remaining fields; threads and note are freed with g_free. */
Finding *finding_new(FindingKind kind, SourceLine at, const char *fix, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
Finding *finding_copy(const Finding *finding);
void finding_free(Finding *finding);

/* "file.cu:12: error: KIND: ...", the source line, the threads and the fix. Source text comes
 * from read_line, which returns a new string or NULL; finding_read_line reads it from disk. */
typedef char *(*SourceReader)(SourceLine line, void *data);
char *finding_format(const Finding *finding, SourceReader read_line, void *data);
char *finding_read_line(SourceLine line, void *unused);

Findings *findings_new(void);
void findings_free(Findings *findings);

/* Takes the finding. One that repeats another's kind and line or subject, or that is only the
 * effect of another, is dropped. */
void findings_add(Findings *findings, Finding *finding);
bool findings_has(const Findings *findings, FindingKind kind);

#endif
