/* What the files of the PTX reader share. It is a recursive-descent parser that reads one token
 * ahead. The first error jumps back to ptx_parse, so everything allocated on the way belongs to the
 * module's arena or to the Parser, and no rule has anything to clean up. */
#ifndef WARPSCHOOL_PTX_PARSER_H
#define WARPSCHOOL_PTX_PARSER_H

#include "ptx/ptx.h"

#include <setjmp.h>
#include <string.h>

/* ---- arena.c: memory that is freed all at once ---- */

typedef struct {
    GPtrArray *blocks;
    char *next;
    size_t room;
} Arena;

void arena_init(Arena *arena);
void arena_clear(Arena *arena);
void *arena_alloc(Arena *arena, size_t size); /* zeroed */
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_take_string(Arena *arena, char *text); /* frees text */

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))

/* ---- tokenize.c ---- */

typedef enum {
    TOKEN_END,
    TOKEN_NAME,   /* add, %r1, $L__BB0_2, _ */
    TOKEN_DOTTED, /* .reg, .f32, .shared::cta, .2d */
    TOKEN_INTEGER,
    TOKEN_FLOAT32,
    TOKEN_FLOAT64,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t length;
    uint64_t bits;    /* of a number */
    bool is_unsigned; /* an integer with a U, or too large to be signed */
    bool inline_asm;
    uint32_t line;
} Token;

typedef struct Parser Parser;

Token ptx_advance(Parser *p); /* returns the token that it passes */
Token ptx_peek(Parser *p);    /* the one after p->token */
Token ptx_expect_kind(Parser *p, TokenKind kind, const char *what);
void ptx_expect(Parser *p, const char *text);
const char *ptx_token_text(Parser *p, const Token *token); /* valid until the next call */
const char *ptx_keep_text(Parser *p, const Token *token);
G_NORETURN void ptx_fail(Parser *p, const Token *at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Rules that recurse stand between these, so that no input can overflow the stack. */
void ptx_descend(Parser *p);
void ptx_ascend(Parser *p);

/* ---- scope.c ---- */

typedef struct Scope Scope;

typedef struct {
    PtxType type;
    uint32_t parts; /* 1, or the 2 or 4 of a vector */
} RegisterShape;

void ptx_open_scope(Parser *p);
void ptx_close_scope(Parser *p);
void ptx_free_scopes(Parser *p);
void ptx_declare(Parser *p, const Token *name, PtxOperand meaning);
void ptx_declare_function(Parser *p, const Token *name,
                          const PtxFunction *function); /* at module scope */
void ptx_declare_register(Parser *p, const Token *name, RegisterShape shape);
void ptx_declare_register_range(Parser *p, const Token *prefix, RegisterShape shape,
                                uint64_t count);

/* What a name stands for. Labels may come after their uses, so any name but a register's, a
 * variable's or a function's is a PTX_LABEL, which must be passed to ptx_resolve_later. */
PtxOperand ptx_look_up(Parser *p, const Token *name);
void ptx_resolve_later(Parser *p, PtxOperand *label);

/* ---- expression.c ---- */

bool ptx_at_expression(const Parser *p);
PtxOperand ptx_expression(Parser *p); /* a literal */
int64_t ptx_optional_offset(Parser *p);
uint64_t ptx_count(Parser *p, uint64_t limit);

/* ---- variable.c, instruction.c ---- */

typedef struct {
    bool is_extern, is_visible;
} Linkage;

bool ptx_at_variables(const Parser *p);
void ptx_variables(Parser *p, Linkage linkage);
PtxVariable *ptx_parameter(Parser *p);
void ptx_registers(Parser *p);
void ptx_skip_attribute(Parser *p, bool *is_managed);

void ptx_instruction(Parser *p);
PtxOperand ptx_target_list(Parser *p);

/* ---- location.c ---- */

GHashTable *ptx_new_position_table(void);
void ptx_file_directive(Parser *p);
void ptx_loc_directive(Parser *p);
void ptx_name_locations(Parser *p, const char *const *library_dirs);

/* ---- section.c, debug_names.c ---- */

typedef enum { SECTION_INFO, SECTION_ABBREV, SECTION_LOC, SECTION_COUNT } SectionKind;

/* Where the data names a symbol, the bytes hold what is added to it. */
typedef struct {
    GByteArray *bytes;
    GHashTable *symbols; /* offset -> name */
} Section;

void ptx_section(Parser *p);
void ptx_apply_debug_names(Parser *p);

/* ---- demangle.c, types.c ---- */

const char *ptx_function_source_name(Arena *arena, const char *name);
const char *ptx_variable_source_name(Arena *arena, const char *name);
PtxType ptx_type_named(const char *name); /* "f32"; PTX_NO_TYPE if it names none */

struct Parser {
    Arena *arena;
    jmp_buf on_error;
    GError *error;
    uint32_t depth;

    /* The tokenizer. */
    const char *text, *cursor;
    uint32_t line;
    bool inline_asm;
    Token token;
    GString *scratch;
    GString *transcript; /* the tokens of the instruction being read */
    bool transcribing;

    /* The module. */
    GPtrArray *functions, *variables;
    GHashTable *function_named; /* name -> PtxFunction */
    GHashTable *function_at;    /* a function's first label -> PtxFunction */
    GHashTable *mnemonics;      /* "ld.global.f32" -> a PtxInstruction with only that filled in */
    GHashTable *files;          /* number -> path */
    GHashTable *latest_at;      /* the latest Location at each position */
    GPtrArray *locations;
    Section sections[SECTION_COUNT];
    size_t initialised_bytes;
    Scope *scope;

    /* The function being read. */
    PtxFunction *function;
    GArray *instructions, *registers;
    GPtrArray *locals;
    const PtxLocation *location;

    /* Lists being read; those inside others lie on top of them. */
    GArray *operands, *relocations;
    GPtrArray *pointers;
    GByteArray *initial;
};

static inline bool token_is(const Token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->start, text, token->length) == 0;
}

static inline bool ptx_at(const Parser *p, const char *text)
{
    return token_is(&p->token, text);
}

static inline bool ptx_accept(Parser *p, const char *text)
{
    if (!ptx_at(p, text))
        return false;
    ptx_advance(p);
    return true;
}

#endif
