/* Constant expressions, folded as they are read. They have C's operators over three types:
 * signed and unsigned 64-bit integers, and doubles. */
#include "ptx/parser.h"

enum { WARP_SIZE = 32 };

typedef struct {
    PtxOperandKind kind;
    bool is_unsigned;
    uint64_t bits;
} Value;

// clang-format off
typedef enum {
    OR_ELSE, AND_THEN, OR, XOR, AND, EQUAL, UNEQUAL, LESS, GREATER, AT_MOST, AT_LEAST,
    SHIFT_LEFT, SHIFT_RIGHT, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NO_OPERATOR,
} Operator;

static const struct {
    const char *text;
    int precedence;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6},
    {"<", 7}, {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8},
    {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}, {"", 0},
};
// clang-format on

static Value conditional(Parser *p);

static Value integer(uint64_t bits, bool is_unsigned)
{
    return (Value){PTX_INTEGER, is_unsigned, bits};
}

static Value real(double number)
{
    Value value = {.kind = PTX_FLOAT64};
    memcpy(&value.bits, &number, sizeof number);
    return value;
}

static double as_double(Value value)
{
    union {
        uint64_t bits;
        double f64;
    } wide = {value.bits};
    union {
        uint32_t bits;
        float f32;
    } narrow = {(uint32_t)value.bits};
    if (value.kind == PTX_INTEGER)
        return value.is_unsigned ? (double)value.bits : (double)(int64_t)value.bits;
    return value.kind == PTX_FLOAT32 ? narrow.f32 : wide.f64;
}

static uint64_t integer_bits(Parser *p, const Token *at, Value value)
{
    if (value.kind != PTX_INTEGER)
        ptx_fail(p, at, "expected an integer");
    return value.bits;
}

static Value compare(Operator op, bool less, bool equal, bool greater)
{
    const bool results[] = {
        [EQUAL] = equal,     [UNEQUAL] = !equal,        [LESS] = less,
        [GREATER] = greater, [AT_MOST] = less || equal, [AT_LEAST] = greater || equal};
    return integer(results[op], false);
}

static Value apply_to_reals(Parser *p, const Token *at, Operator op, double a, double b)
{
    if (op >= EQUAL && op <= AT_LEAST)
        return compare(op, a < b, a == b, b < a);
    switch (op) {
    case ADD:
        return real(a + b);
    case SUBTRACT:
        return real(a - b);
    case MULTIPLY:
        return real(a * b);
    case DIVIDE:
        return real(a / b);
    default:
        ptx_fail(p, at, "this operator needs integers");
    }
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static Value apply_to_integers(Parser *p, const Token *at, Operator op, Value left, Value right)
{
    uint64_t a = left.bits;
    uint64_t b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    if ((op == DIVIDE || op == REMAINDER) && b == 0)
        ptx_fail(p, at, "division by zero");
    switch (op) {
    case OR_ELSE:
        return integer(a || b, false);
    case AND_THEN:
        return integer(a && b, false);
    case OR:
        return integer(a | b, is_unsigned);
    case XOR:
        return integer(a ^ b, is_unsigned);
    case AND:
        return integer(a & b, is_unsigned);
    case SHIFT_LEFT:
        return integer(a << b % 64, left.is_unsigned);
    case SHIFT_RIGHT:
        return integer(left.is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64),
                       left.is_unsigned);
    case ADD:
        return integer(a + b, is_unsigned);
    case SUBTRACT:
        return integer(a - b, is_unsigned);
    case MULTIPLY:
        return integer(a * b, is_unsigned);
    case DIVIDE:
        return integer(divide(a, b, is_unsigned), is_unsigned);
    case REMAINDER: /* unlike C's, it takes both sides as unsigned */
        return integer(a % b, true);
    default: {
        bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
        return compare(op, less, a == b, !less && a != b);
    }
    }
}

static Value negate(Value value)
{
    if (value.kind == PTX_INTEGER)
        value.bits = -value.bits;
    else
        value.bits ^= UINT64_C(1) << (value.kind == PTX_FLOAT32 ? 31 : 63);
    return value;
}

static Value literal(Parser *p)
{
    Token token = ptx_advance(p);
    if (token.kind == TOKEN_INTEGER)
        return integer(token.bits, token.is_unsigned);
    if (token.kind == TOKEN_FLOAT32 || token.kind == TOKEN_FLOAT64)
        return (Value){token.kind == TOKEN_FLOAT32 ? PTX_FLOAT32 : PTX_FLOAT64, false, token.bits};
    if (!token_is(&token, "WARP_SZ"))
        ptx_fail(p, &token, "expected a number");
    return integer(WARP_SIZE, false);
}

/* unary = ("+" | "-" | "!" | "~" | "(.s64)" | "(.u64)") unary | "(" conditional ")" | literal */
static Value unary(Parser *p)
{
    if (p->token.kind != TOKEN_PUNCTUATOR)
        return literal(p);
    ptx_descend(p);
    Token op = ptx_advance(p);
    Value value;
    if (token_is(&op, "+")) {
        value = unary(p);
    } else if (token_is(&op, "-")) {
        value = negate(unary(p));
    } else if (token_is(&op, "!")) {
        value = integer(!integer_bits(p, &op, unary(p)), false);
    } else if (token_is(&op, "~")) {
        value = integer(~integer_bits(p, &op, unary(p)), true);
    } else if (!token_is(&op, "(")) {
        ptx_fail(p, &op, "expected a number");
    } else if (ptx_at(p, ".s64") || ptx_at(p, ".u64")) {
        Token type = ptx_advance(p);
        ptx_expect(p, ")");
        value = integer(integer_bits(p, &op, unary(p)), token_is(&type, ".u64"));
    } else {
        value = conditional(p);
        ptx_expect(p, ")");
    }
    ptx_ascend(p);
    return value;
}

static Operator next_operator(const Parser *p)
{
    char first = *p->token.start;
    if (p->token.kind != TOKEN_PUNCTUATOR || first == ',' || first == ';')
        return NO_OPERATOR;
    Operator op = OR_ELSE;
    while (op != NO_OPERATOR && !ptx_at(p, operators[op].text))
        op++;
    return op;
}

/* binary = unary (operator unary)*, for operators that bind tighter than precedence */
static Value binary(Parser *p, int precedence)
{
    Value left = unary(p);
    for (Operator op; op = next_operator(p), operators[op].precedence > precedence;) {
        Token at = ptx_advance(p);
        Value right = binary(p, operators[op].precedence);
        if (left.kind == PTX_INTEGER && right.kind == PTX_INTEGER)
            left = apply_to_integers(p, &at, op, left, right);
        else
            left = apply_to_reals(p, &at, op, as_double(left), as_double(right));
    }
    return left;
}

/* conditional = binary ("?" conditional ":" conditional)? */
static Value conditional(Parser *p)
{
    Value condition = binary(p, 0);
    if (!ptx_at(p, "?"))
        return condition;
    ptx_descend(p);
    Token at = ptx_advance(p);
    Value if_true = conditional(p);
    ptx_expect(p, ":");
    Value if_false = conditional(p);
    ptx_ascend(p);
    Value chosen = integer_bits(p, &at, condition) ? if_true : if_false;
    chosen.is_unsigned = if_true.is_unsigned || if_false.is_unsigned;
    return chosen;
}

bool ptx_at_expression(const Parser *p)
{
    if (p->token.kind == TOKEN_PUNCTUATOR)
        return strchr("+-!~(", *p->token.start) != NULL;
    return p->token.kind == TOKEN_INTEGER || p->token.kind == TOKEN_FLOAT32 ||
           p->token.kind == TOKEN_FLOAT64 || ptx_at(p, "WARP_SZ");
}

PtxOperand ptx_expression(Parser *p)
{
    Value value = conditional(p);
    return (PtxOperand){.kind = value.kind, .bits = value.bits};
}

/* offset = (("+" | "-") ...)?, where the sign is the start of the expression */
int64_t ptx_optional_offset(Parser *p)
{
    Token at = p->token;
    if (!ptx_at(p, "+") && !ptx_at(p, "-"))
        return 0;
    return (int64_t)integer_bits(p, &at, conditional(p));
}

uint64_t ptx_count(Parser *p, uint64_t limit)
{
    Token token = ptx_expect_kind(p, TOKEN_INTEGER, "an integer");
    if (token.bits > limit)
        ptx_fail(p, &token, "this may be at most %" G_GUINT64_FORMAT, limit);
    return token.bits;
}
