/* Text into tokens, one at a time. The text ends in a NUL, so no loop needs to count. */
#include "ptx/parser.h"

enum { MAX_DEPTH = 200, EXCERPT_RADIUS = 60 };

/* ---- Errors ---- */

/* The text around a token, with a caret under it. */
static void append_excerpt(GString *message, const char *text, const char *at)
{
    const char *start = at;
    while (start > text && start[-1] != '\n' && at - start < EXCERPT_RADIUS)
        start--;
    while (start < at && g_ascii_isspace(*start))
        start++;
    g_string_append(message, "\n    ");
    for (const char *c = start; *c && *c != '\n' && *c != '\r' && c - at < EXCERPT_RADIUS; c++) {
        char blank = g_ascii_isspace(*c) ? ' ' : '?';
        g_string_append_c(message, g_ascii_isprint(*c) ? *c : blank);
    }
    g_string_append_printf(message, "\n    %*s^", (int)(at - start), "");
}

void ptx_fail(Parser *p, const Token *at, const char *format, ...)
{
    GString *message = p->transcript;
    g_string_printf(message, "PTX line %u: ", at->line);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    if (at->kind == TOKEN_END)
        g_string_append(message, ", but the text ends");
    else
        append_excerpt(message, p->text, at->start);
    p->error = g_error_new_literal(PTX_ERROR, 0, message->str);
    longjmp(p->on_error, 1);
}

void ptx_descend(Parser *p)
{
    if (++p->depth > MAX_DEPTH)
        ptx_fail(p, &p->token, "nested more than %d deep", MAX_DEPTH);
}

void ptx_ascend(Parser *p)
{
    p->depth--;
}

/* ---- Scanning ---- */

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static const char *skip_name_characters(const char *c)
{
    while (is_name_character(*c))
        c++;
    return c;
}

static const char *skip_line_comment(Parser *p, const char *c)
{
    Token comment = {.start = c, .length = strcspn(c, "\r\n")};
    if (token_is(&comment, "// begin inline asm"))
        p->inline_asm = true;
    else if (token_is(&comment, "// end inline asm"))
        p->inline_asm = false;
    return c + comment.length;
}

static const char *skip_block_comment(Parser *p, const char *c)
{
    Token opening = {.kind = TOKEN_PUNCTUATOR, .start = c, .line = p->line};
    for (c += 2; c[0] != '*' || c[1] != '/'; c++) {
        if (!*c)
            ptx_fail(p, &opening, "this comment is never closed");
        p->line += *c == '\n';
    }
    return c + 2;
}

static const char *skip_blanks(Parser *p, const char *c)
{
    for (;;) {
        if (g_ascii_isspace(*c))
            p->line += *c++ == '\n';
        else if ((c[0] == '/' && c[1] == '/') || c[0] == '#') /* a preprocessor's line mark */
            c = skip_line_comment(p, c);
        else if (c[0] == '/' && c[1] == '*')
            c = skip_block_comment(p, c);
        else
            return c;
    }
}

static const char *scan_digits(Parser *p, Token *token, const char *c, unsigned base)
{
    const char *first = c;
    for (; g_ascii_isxdigit(*c); c++) {
        unsigned digit = *c <= '9' ? (unsigned)(*c - '0') : (unsigned)g_ascii_xdigit_value(*c);
        if (digit >= base)
            break;
        if (__builtin_mul_overflow(token->bits, base, &token->bits) ||
            __builtin_add_overflow(token->bits, digit, &token->bits))
            ptx_fail(p, token, "this number does not fit in 64 bits");
    }
    if (c == first)
        ptx_fail(p, token, "malformed number");
    return c;
}

/* 0f3F800000 and 0d3FF0000000000000 spell out a float's bits. */
static const char *scan_float_bits(Parser *p, Token *token, TokenKind kind, int digits)
{
    token->kind = kind;
    const char *end = scan_digits(p, token, token->start + 2, 16);
    if (end - token->start != 2 + digits)
        ptx_fail(p, token, "expected %d hexadecimal digits", digits);
    return end;
}

static const char *scan_decimal_float(Token *token)
{
    char *end = NULL;
    double value = g_ascii_strtod(token->start, &end);
    token->kind = TOKEN_FLOAT64;
    memcpy(&token->bits, &value, sizeof value);
    return end;
}

static const char *scan_number(Parser *p, Token *token)
{
    const char *c = token->start;
    int prefix = c[0] == '0' ? c[1] | ' ' : 0; /* in lower case */
    if (prefix == 'f')
        return scan_float_bits(p, token, TOKEN_FLOAT32, 8);
    if (prefix == 'd')
        return scan_float_bits(p, token, TOKEN_FLOAT64, 16);

    const char *after = c;
    while (g_ascii_isdigit(*after))
        after++;
    if (*after == '.' || *after == 'e' || *after == 'E')
        return scan_decimal_float(token);

    if (prefix == 'x' || prefix == 'b')
        c = scan_digits(p, token, c + 2, prefix == 'x' ? 16 : 2);
    else
        c = scan_digits(p, token, c, c[0] == '0' ? 8 : 10);
    token->is_unsigned = *c == 'U' || token->bits > INT64_MAX;
    return c + (*c == 'U');
}

/* .5 is a number, but .2d and .16x64b are modifiers. */
static bool starts_fraction(const char *c)
{
    char *end = NULL;
    return g_ascii_isdigit(c[1]) && (g_ascii_strtod(c, &end), !is_name_character(*end));
}

static const char *scan_dotted(const char *c)
{
    c = skip_name_characters(c + 1);
    while (c[0] == ':' && c[1] == ':')
        c = skip_name_characters(c + 2);
    return c;
}

static const char *scan_string(Parser *p, const Token *token)
{
    const char *c = token->start + 1;
    for (; *c != '"'; c++) {
        c += *c == '\\';
        if (!*c || *c == '\n')
            ptx_fail(p, token, "this string is never closed");
    }
    return c + 1;
}

static const char *scan_punctuator(Parser *p, const Token *token)
{
    const char *c = token->start;
    switch (*c) {
    case '<':
    case '>':
        return c + 1 + (c[1] == c[0] || c[1] == '=');
    case '&':
    case '|':
        return c + 1 + (c[1] == c[0]);
    case '=':
    case '!':
        return c + 1 + (c[1] == '=');
    default:
        if (!strchr(",;[]+{}()@-:*/%~^?", *c))
            ptx_fail(p, token, "stray character");
        return c + 1;
    }
}

static Token scan(Parser *p)
{
    const char *c = skip_blanks(p, p->cursor);
    Token token = {.start = c, .line = p->line, .inline_asm = p->inline_asm};
    if (g_ascii_isdigit(*c) || (*c == '.' && starts_fraction(c))) {
        token.kind = TOKEN_INTEGER;
        c = scan_number(p, &token);
        if (is_name_character(*c))
            ptx_fail(p, &token, "malformed number");
    } else if (is_name_character(*c) || (*c == '%' && is_name_character(c[1]))) {
        token.kind = TOKEN_NAME;
        c = skip_name_characters(c + 1);
    } else if (*c == '.' && is_name_character(c[1])) {
        token.kind = TOKEN_DOTTED;
        c = scan_dotted(c);
    } else if (*c == '"') {
        token.kind = TOKEN_STRING;
        c = scan_string(p, &token);
    } else if (*c) {
        token.kind = TOKEN_PUNCTUATOR;
        c = scan_punctuator(p, &token);
    }
    token.length = (size_t)(c - token.start);
    p->cursor = c;
    return token;
}

/* ---- What the parser calls ---- */

/* Whatever lay between two tokens becomes one space, or none inside brackets. */
static void transcribe(Parser *p, const Token *token)
{
    GString *text = p->transcript;
    if (text->len && !g_ascii_isgraph(token->start[-1]) && text->str[text->len - 1] != '(' &&
        !strchr("),;", *token->start))
        g_string_append_c(text, ' ');
    g_string_append_len(text, token->start, (gssize)token->length);
}

Token ptx_advance(Parser *p)
{
    Token passed = p->token;
    if (p->transcribing)
        transcribe(p, &passed);
    p->token = scan(p);
    return passed;
}

Token ptx_peek(Parser *p)
{
    const char *cursor = p->cursor;
    uint32_t line = p->line;
    bool inline_asm = p->inline_asm;
    Token next = scan(p);
    p->cursor = cursor;
    p->line = line;
    p->inline_asm = inline_asm;
    return next;
}

Token ptx_expect_kind(Parser *p, TokenKind kind, const char *what)
{
    if (p->token.kind != kind)
        ptx_fail(p, &p->token, "expected %s", what);
    return ptx_advance(p);
}

void ptx_expect(Parser *p, const char *text)
{
    if (!ptx_accept(p, text))
        ptx_fail(p, &p->token, "expected '%s'", text);
}

const char *ptx_token_text(Parser *p, const Token *token)
{
    g_string_truncate(p->scratch, 0);
    return g_string_append_len(p->scratch, token->start, (gssize)token->length)->str;
}

const char *ptx_keep_text(Parser *p, const Token *token)
{
    return arena_string(p->arena, token->start, token->length);
}
