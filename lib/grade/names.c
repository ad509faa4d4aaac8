#include "grade/names.h"

#include "base/process.h"
#include "base/text.h"
#include "grade/text.h"

enum { MOST_WORDS = 12 };

static GPtrArray *words_of(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *folded = g_utf8_casefold(valid, -1);
    g_autofree char *apart = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    g_autoptr(GString) word = g_string_new(NULL);
    GPtrArray *words = words_new(NULL, NULL);
    for (const char *at = apart; *at || word->len; at = *at ? g_utf8_next_char(at) : at) {
        gunichar c = g_utf8_get_char(at);
        if (g_unichar_isalnum(c)) {
            g_string_append_unichar(word, g_unichar_tolower(c));
        } else if (word->len && !g_unichar_ismark(c)) {
            words_append(words, WORDS(word->str));
            g_string_truncate(word, 0);
        }
    }
    return words;
}

char *name_key(const char *text)
{
    g_autoptr(GPtrArray) words = words_of(text);
    return g_strjoinv("", (char **)words_argv(words));
}

static guint count_shared(const GPtrArray *a, GPtrArray *b)
{
    guint count = 0;
    for (guint i = 0; i < a->len; i++)
        count += words_have(b, a->pdata[i]);
    return count;
}

Identity *identity_new(void)
{
    Identity *identity = g_new(Identity, 1);
    *identity = (Identity){words_new(NULL, NULL), words_new(NULL, NULL)};
    return identity;
}

Identity *identity_of(const char *text)
{
    Identity *identity = identity_new();
    identity_add_name(identity, text);
    identity_add_handle(identity, text);
    return identity;
}

void identity_free(Identity *identity)
{
    g_ptr_array_unref(identity->spellings);
    g_ptr_array_unref(identity->handles);
    g_free(identity);
}

/* The family name may come first or last, and may be several words. */
void identity_add_name(Identity *identity, const char *name)
{
    g_autoptr(GPtrArray) words = words_of(name);
    for (guint turn = 0; turn < MIN(words->len, MOST_WORDS); turn++) {
        g_ptr_array_add(identity->spellings, g_strjoinv("", (char **)words_argv(words)));
        g_ptr_array_add(words, g_ptr_array_steal_index(words, 0));
    }
}

void identity_add_handle(Identity *identity, const char *handle)
{
    g_autofree char *clean = id_clean(handle), *folded = text_folded(clean);
    /* Brightspace puts # before an id, and spreadsheets drop leading zeros. */
    g_auto(GStrv) parts = text_match("^#?(?:0+(?=\\d+$))?(([^@]+).*)$", folded);
    if (parts)
        words_append(identity->handles, WORDS(parts[1]));
}

void identity_add_all(Identity *identity, const Identity *other)
{
    words_append(identity->spellings, words_argv(other->spellings));
    words_append(identity->handles, words_argv(other->handles));
}

Likeness identity_likeness(const Identity *a, const Identity *b)
{
    return count_shared(a->handles, b->handles)       ? ALIKE_BY_HANDLE
           : count_shared(a->spellings, b->spellings) ? ALIKE_BY_NAME
                                                      : UNLIKE;
}

/* Some sites, and some zip programs, drop every letter that is not ASCII. */
static Identity *loosely(const char *name)
{
    g_autofree char *line = text_line(name), *ascii = text_replace(line, "[\\x80-\\xff]", "");
    Identity *identity = identity_new();
    identity_add_name(identity, line);
    identity_add_name(identity, ascii);
    return identity;
}

bool names_agree(const char *a, const char *b)
{
    g_autoptr(Identity) first = loosely(a), second = loosely(b);
    g_autoptr(GPtrArray) words_a = words_of(a), words_b = words_of(b);
    return identity_likeness(first, second) != UNLIKE ||
           (MIN(words_a->len, words_b->len) > 0 &&
            (count_shared(words_a, words_b) == words_a->len ||
             count_shared(words_b, words_a) == words_b->len));
}

char *id_clean(const char *text)
{
    g_autofree char *line = text_line(text), *plain = g_utf8_normalize(line, -1, G_NORMALIZE_NFKC);
    g_auto(GStrv) whole = text_match("^(\\d+)[.,]0+$", g_strstrip(plain));
    double number;
    /* 4.82E+04 may have been rounded, and then disagrees with the name. */
    if (text_matches("^\\d[.,]\\d+e\\+\\d\\d?$", plain) && text_to_number(plain, &number))
        return g_strdup_printf("%.0f", number);
    return g_strdup(whole ? whole[1] : plain);
}
