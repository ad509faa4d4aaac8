#include "judge/output.h"

#include "base/process.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TIMING_LINE = 300, MOST_DECIMALS = 30, SHOWN_BYTES = 60 };

/* ---- Words and numbers ---- */

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_INTEGER, TOKEN_REAL, TOKEN_ANY } TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t length;
    double value;
    size_t decimals; /* of a real with no exponent */
} Token;

static bool is_number(const Token *token)
{
    return token->kind == TOKEN_INTEGER || token->kind == TOKEN_REAL;
}

static size_t word_length(const char *at)
{
    return strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

static bool read_number(Token *token)
{
    const char *digits = token->start + (*token->start == '-' || *token->start == '+');
    const char *point = digits + strspn(digits, G_CSET_DIGITS);
    size_t decimals = *point == '.' ? strspn(point + 1, G_CSET_DIGITS) : 0;
    if (point == digits && !decimals)
        return false;
    char *end;
    token->value = g_ascii_strtod(token->start, &end);
    /* A checksum may begin like a number, and hexadecimal is never near enough. */
    if (g_ascii_tolower(*point) == 'x' ? end > point
                                       : !decimals && end > point + 1 && word_length(end) > 0)
        return false;
    token->length = (size_t)(end - token->start);
    token->kind = end == point ? TOKEN_INTEGER : TOKEN_REAL;
    token->decimals = end == point + 1 + decimals ? decimals : 0;
    return true;
}

static Token next_token(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, " \t\r\f\v");
    Token token = {*at ? TOKEN_WORD : TOKEN_END, at, .length = 0};
    if (*at == *ANY_NUMBER && g_str_has_prefix(at, ANY_NUMBER))
        token = (Token){TOKEN_ANY, at, .length = strlen(ANY_NUMBER)};
    else if (*at && !read_number(&token))
        token.length = MAX(word_length(at), 1);
    *cursor = at + token.length;
    return token;
}

/* ---- Lines ---- */

typedef struct {
    char *text;
    size_t number;
} Line;

typedef struct {
    char *bytes;
    GArray *lines; /* of Line: those that count */
} Text;

static void text_clear(Text *text)
{
    g_free(text->bytes);
    g_array_unref(text->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Text, text_clear)

static const Line *line_at(const Text *text, guint index)
{
    return index < text->lines->len ? &g_array_index(text->lines, Line, index) : NULL;
}

static int compare_tokens(const Token *a, const Token *b)
{
    if (is_number(a) != is_number(b))
        return is_number(a) - is_number(b);
    if (is_number(a))
        return (a->value > b->value) - (a->value < b->value);
    int order = strncmp(a->start, b->start, MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int compare_by_tokens(const void *left, const void *right)
{
    for (const char *a = ((const Line *)left)->text, *b = ((const Line *)right)->text;;) {
        Token first = next_token(&a), second = next_token(&b);
        int order = compare_tokens(&first, &second);
        if (order || first.kind == TOKEN_END)
            return order;
    }
}

static bool counts(const char *line, const OutputRules *rules)
{
    return *line && !(rules->ignored && g_regex_match(rules->ignored, line, 0, NULL)) &&
           (!rules->kept || g_regex_match(rules->kept, line, 0, NULL));
}

static Text split(GBytes *bytes, const OutputRules *rules)
{
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    Text text = {g_malloc0(size + 1), g_array_new(false, false, sizeof(Line))};
    const char *data = size ? g_bytes_get_data(bytes, NULL) : "";
    for (size_t i = 0; i < size; i++)
        text.bytes[i] = (char)(data[i] ? data[i] : '?');
    Line line = {0};
    for (char *rest = (char *)files_skip_bom(text.bytes); (line.text = strsep(&rest, "\n"));) {
        line.number++;
        if (counts(g_strchomp(line.text), rules))
            g_array_append_val(text.lines, line);
    }
    if (rules->in_any_order)
        g_array_sort(text.lines, compare_by_tokens);
    return text;
}

/* ---- Timings ---- */

#define NUMBER "(?<![\\w.+-])\\d+(?:\\.\\d+)?(?:e[-+]?\\d+)?"
#define UNIT                                                                        \
    "(?:(?:[mun]|\\xC2\\xB5|milli|micro|nano)?s(?:ec(?:ond)?s?)?|cycles|[kmgt]i?b/" \
    "s(?:ec)?|[mgt]flop(?:s|/s)?)"
#define LABEL                                                                                     \
    "\\b(?:(?:run)?time|timing|elapsed|took|duration|latency|speed-?up|bandwidth|throughput|[gt]" \
    "flops)\\b"

static char *without_timings(const char *line)
{
    static GRegex *timing;
    if (!timing)
        timing = g_regex_new("(" LABEL "[^\\d,;<]{0,30}?)" NUMBER "(?=\\s*(?:" UNIT
                             "\\b|x\\b|[)\\]]*$))|" NUMBER "(?=\\s*(?:" UNIT
                             "\\b(?!\\s*=)|x (?:faster|slower|speed)))",
                             G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    char *masked = strlen(line) <= LONGEST_TIMING_LINE
                       ? g_regex_replace(timing, line, -1, 0, "\\1" ANY_NUMBER, 0, NULL)
                       : NULL;
    return masked ? masked : g_strdup(line);
}

/* It tells how long something took, and gives no verdict of the program's own. */
static bool is_timing(const char *line)
{
    g_autofree char *masked = without_timings(line);
    return !g_str_equal(masked, line) &&
           !g_regex_match_simple("pass|fail|correct|wrong|match|success|error|\\bok\\b", line,
                                 G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* ---- How near is near enough ---- */

typedef struct {
    double tolerance, typical;
    bool is_fixed[MOST_DECIMALS]; /* a trailing 0 shows that so many decimals are always printed */
} Nearness;

static Nearness nearness_of(const Text *expected, const OutputRules *rules)
{
    Nearness nearness = {.tolerance = rules->tolerance};
    g_autoptr(GArray) reals = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < expected->lines->len; i++) {
        const char *at = line_at(expected, i)->text;
        for (Token token; (token = next_token(&at)).kind != TOKEN_END;) {
            if (token.kind == TOKEN_REAL)
                g_array_append_val(reals, token.value);
            if (token.decimals > 1 && token.decimals < MOST_DECIMALS && at[-1] == '0')
                nearness.is_fixed[token.decimals] = true;
        }
    }
    nearness.typical = typical_size(reals);
    return nearness;
}

/* Two values that are near enough may still be rounded apart when they are printed. */
static double printing_error(const Token *expected, const Nearness *nearness)
{
    double unit = pow(10, -(double)expected->decimals);
    bool is_rounded =
        expected->decimals > 0 && expected->decimals < MOST_DECIMALS &&
        (nearness->is_fixed[expected->decimals] || fabs(expected->value) >= 100 * unit);
    return is_rounded && nearness->tolerance > 0 ? 1.001 * unit : 0;
}

static bool tokens_agree(const Token *expected, const Token *got, const Nearness *nearness)
{
    if (expected->kind == TOKEN_ANY)
        return got->kind == TOKEN_ANY || is_number(got) || g_str_has_prefix(got->start, "0x") ||
               g_str_has_prefix(got->start, "inf") || g_str_has_prefix(got->start, "nan");
    if (expected->length == got->length && memcmp(expected->start, got->start, got->length) == 0)
        return true;
    if (!is_number(expected) || !is_number(got) || !isfinite(expected->value))
        return false;
    if (expected->kind == TOKEN_INTEGER && got->kind == TOKEN_INTEGER)
        return expected->value == got->value && fabs(got->value) < 0x1p53;
    return fabs(expected->value - got->value) <=
           nearness->tolerance * MAX(fabs(expected->value), nearness->typical) +
               printing_error(expected, nearness);
}

/* Moves both to where they part, if they do. */
static bool lines_agree(const char **expected, const char **got, const Nearness *nearness)
{
    for (;;) {
        Token wanted = next_token(expected), token = next_token(got);
        if (!tokens_agree(&wanted, &token, nearness)) {
            *expected = wanted.start;
            *got = token.start;
            return false;
        }
        if (wanted.kind == TOKEN_END)
            return true;
    }
}

/* ---- Comparing ---- */

static char *excerpt(const char *line, const char *at)
{
    const char *start = at - line > SHOWN_BYTES * 2 / 3 ? at - SHOWN_BYTES / 3 : line;
    return g_strdup_printf("\"%s%.*s%s\"", start > line ? "..." : "", SHOWN_BYTES, start,
                           strlen(start) > SHOWN_BYTES ? "..." : "");
}

/* Either line may be NULL. Returns NULL if they agree. */
static char *line_difference(const Line *expected, const Line *got, const Nearness *nearness)
{
    const char *wanted = expected ? expected->text : "", *text = got ? got->text : "";
    if (g_str_equal(wanted, text) || lines_agree(&wanted, &text, nearness))
        return NULL;
    g_autofree char *theirs = got ? excerpt(got->text, text) : NULL;
    g_autofree char *ours = expected ? excerpt(expected->text, wanted) : NULL;
    if (!got)
        return g_strdup_printf("it ends without the line %s", ours);
    return g_strdup_printf("line %zu is %s, but should %s%s", got->number, theirs,
                           ours ? "be " : "not be there", ours ? ours : "");
}

static char *text_difference(const Text *expected, const Text *got, const OutputRules *rules)
{
    Nearness nearness = nearness_of(expected, rules);
    g_autofree char *skipped = NULL; /* how a line that was passed over as a timing differs */
    for (guint i = 0, j = 0; line_at(expected, i) || line_at(got, j); j++) {
        const Line *wanted = line_at(expected, i), *line = line_at(got, j);
        g_autofree char *difference = line_difference(wanted, line, &nearness);
        if (!difference) {
            g_clear_pointer(&skipped, g_free);
            i++;
        } else if (!line || !is_timing(line->text)) {
            return skipped ? g_steal_pointer(&skipped) : g_steal_pointer(&difference);
        } else if (wanted && strstr(wanted->text, ANY_NUMBER) && !skipped) {
            skipped = g_steal_pointer(&difference);
        }
    }
    return NULL;
}

static bool is_text(GBytes *bytes)
{
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    bool has_controls = false;
    for (size_t i = 0; i < size; i++)
        has_controls |= g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]) && text[i] != '\033';
    return size == 0 ||
           (!has_controls && !is_netpbm(bytes) && g_utf8_validate_len(text, size, NULL));
}

char *output_difference(GBytes *expected, GBytes *got, const OutputRules *rules)
{
    if (g_bytes_equal(expected, got))
        return NULL;
    if (!is_text(expected))
        return binary_difference(expected, got, rules->tolerance);
    g_auto(Text) wanted = split(expected, rules), text = split(got, rules);
    return text_difference(&wanted, &text, rules);
}

/* ---- Learning what to expect ---- */

/* With ANY_NUMBER for each address, and each number that the other line has otherwise. */
static char *without_unsteady(const char *line, const char *other, const Nearness *nearness)
{
    GString *text = g_string_new(NULL);
    for (const char *at = line; *at;) {
        const char *before = at;
        Token token = next_token(&at), second = next_token(&other);
        bool is_address =
            g_str_has_prefix(token.start, "0x") && g_str_has_prefix(second.start, "0x");
        bool is_unsteady = (is_address || (is_number(&token) && is_number(&second))) &&
                           !tokens_agree(&token, &second, nearness);
        g_string_append_len(text, before, (is_unsteady ? token.start : at) - before);
        g_string_append(text, is_unsteady ? ANY_NUMBER : "");
    }
    return g_string_free(text, false);
}

static bool has_number(const char *line)
{
    for (Token token; (token = next_token(&line)).kind != TOKEN_END;)
        if (is_number(&token))
            return true;
    return false;
}

static GHashTable *timing_lines(const Text *text)
{
    GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < text->lines->len; i++)
        if (is_timing(line_at(text, i)->text))
            g_hash_table_add(lines, without_timings(line_at(text, i)->text));
    return lines;
}

GBytes *output_expectation(GBytes *first, GBytes *second, GBytes *idle, const OutputRules *rules)
{
    /* More than a few unsteady lines are results that need a wider tolerance. */
    enum { MOST_UNSTEADY = 5 };
    if (!is_text(first))
        return g_bytes_ref(first);
    g_auto(Text) text = split(first, rules), other = split(second, rules),
                 idly = split(idle, rules);
    g_autoptr(GHashTable) always_printed = timing_lines(&idly);
    Nearness nearness = nearness_of(&text, rules);
    GString *expected = g_string_new(NULL);
    unsigned unsteady = 0;
    for (guint i = 0; i < text.lines->len; i++) {
        g_autofree char *line = without_timings(line_at(&text, i)->text);
        if (g_hash_table_contains(always_printed, line) && !has_number(line))
            continue;
        bool has_pair = other.lines->len == text.lines->len && unsteady < MOST_UNSTEADY &&
                        strlen(line) <= LONGEST_TIMING_LINE;
        g_autofree char *again = has_pair ? without_timings(line_at(&other, i)->text) : NULL;
        g_autofree char *steady = again ? without_unsteady(line, again, &nearness) : g_strdup(line);
        unsteady += !g_str_equal(steady, line);
        /* What looked like a timing may have been part of a word. */
        const char *original = line_at(&text, i)->text, *at = original, *masked = steady;
        g_string_append_printf(expected, "%s\n",
                               lines_agree(&masked, &at, &nearness) ? steady : original);
    }
    g_autoptr(GBytes) tidied = g_string_free_to_bytes(expected);
    return g_bytes_ref(is_text(tidied) ? tidied : first);
}
