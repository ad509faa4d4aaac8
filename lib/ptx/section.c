/* Debug sections, which PTX spells out as lists of numbers and symbols, back into bytes. */
#include "ptx/parser.h"

static const char *const section_names[SECTION_COUNT] = {[SECTION_INFO] = ".debug_info",
                                                         [SECTION_ABBREV] = ".debug_abbrev",
                                                         [SECTION_LOC] = ".debug_loc"};

static bool at_symbol(const Parser *p)
{
    return p->token.kind == TOKEN_NAME || p->token.kind == TOKEN_DOTTED;
}

/* datum = expression | symbol ("-" symbol | offset) */
static void datum(Parser *p, Section *section, guint size)
{
    uint64_t bits = 0;
    if (at_symbol(p)) {
        Token symbol = ptx_advance(p);
        if (section)
            g_hash_table_insert(section->symbols, GUINT_TO_POINTER(section->bytes->len),
                                (char *)ptx_keep_text(p, &symbol));
        if (ptx_at(p, "-") && ptx_peek(p).kind == TOKEN_NAME) {
            ptx_advance(p);
            ptx_advance(p);
        }
        bits = (uint64_t)ptx_optional_offset(p);
    } else {
        bits = ptx_expression(p).bits;
    }
    bits = GUINT64_TO_LE(bits);
    if (section)
        g_byte_array_append(section->bytes, (const guint8 *)&bits, size);
}

static guint datum_size(Parser *p)
{
    static const char *const types[] = {".b8", ".b16", ".b32", ".b64"};
    for (guint i = 0; i < G_N_ELEMENTS(types); i++)
        if (ptx_accept(p, types[i]))
            return 1U << i;
    ptx_fail(p, &p->token, "expected data or '}'");
}

/* section = name "{" (label ":" | type datum ("," datum)*)* "}", after .section */
void ptx_section(Parser *p)
{
    Section *section = NULL;
    for (int kind = 0; kind < SECTION_COUNT; kind++)
        if (ptx_at(p, section_names[kind]))
            section = &p->sections[kind];
    ptx_expect_kind(p, TOKEN_DOTTED, "a section's name");
    ptx_expect(p, "{");
    while (!ptx_accept(p, "}")) {
        if (p->token.kind == TOKEN_NAME) {
            ptx_advance(p);
            ptx_expect(p, ":");
            continue;
        }
        guint size = datum_size(p);
        do
            datum(p, section, size);
        while (ptx_accept(p, ","));
    }
}
