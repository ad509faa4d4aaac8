#include "tokenizer.h"

#include "checkpoint.h"

/* An ending such as 's, or a run of one kind of character with the space before it. */
#define WORD_PATTERN \
    "'(?:[stmd]|re|ve|ll)| ?(?:\\p{L}+|\\p{N}+|[^\\s\\p{L}\\p{N}]+)|\\s+(?!\\S)|\\s+"

enum { BYTES = 256 };

/* The model's files write each byte as one visible character, and a token as a string of them. */
struct Tokenizer {
    json_t *numbers;         /* of each such string */
    GHashTable *strings;     /* of each number */
    GHashTable *ranks;       /* of each "left right" that merges; the lowest goes first, from 1 */
    gunichar visible[BYTES]; /* for each byte */
    guint8 byte_of[2 * BYTES];
};

/* A byte that is visible in Latin-1 stands for itself, and the rest are numbered on from 256. */
static void assign_characters(Tokenizer *tokenizer)
{
    gunichar spare = BYTES;
    for (gunichar byte = 0; byte < BYTES; byte++) {
        bool is_visible = (byte >= '!' && byte <= '~') || (byte >= 0xa1 && byte != 0xad);
        tokenizer->visible[byte] = is_visible ? byte : spare++;
        tokenizer->byte_of[tokenizer->visible[byte]] = (guint8)byte;
    }
}

Tokenizer *tokenizer_load(const char *folder, GError **error)
{
    g_autoptr(Tokenizer) tokenizer = g_new0(Tokenizer, 1);
    tokenizer->strings = g_hash_table_new(NULL, NULL);
    tokenizer->ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    assign_characters(tokenizer);

    g_autofree char *merges_path = g_build_filename(folder, "merges.txt", NULL), *merges = NULL;
    if (!(tokenizer->numbers = checkpoint_read_json(folder, "vocab.json", error)) ||
        !g_file_get_contents(merges_path, &merges, NULL, error))
        return NULL;

    const char *string;
    json_t *number;
    json_object_foreach (tokenizer->numbers, string, number)
        g_hash_table_insert(tokenizer->strings, GINT_TO_POINTER(json_integer_value(number)),
                            (char *)string);
    g_auto(GStrv) lines = g_strsplit_set(files_skip_bom(merges), "\r\n", -1);
    for (guint i = 0; lines[i]; i++)
        g_hash_table_insert(tokenizer->ranks, g_strdup(lines[i]), GUINT_TO_POINTER(i + 1));
    return g_steal_pointer(&tokenizer);
}

void tokenizer_free(Tokenizer *tokenizer)
{
    json_decref(tokenizer->numbers);
    g_hash_table_unref(tokenizer->strings);
    g_hash_table_unref(tokenizer->ranks);
    g_free(tokenizer);
}

/* Merges the first pair of the lowest rank, if any has a rank. */
static bool merge_best_pair(const Tokenizer *tokenizer, GPtrArray *pieces)
{
    guint best = 0, best_rank = G_MAXUINT;
    for (guint i = 1; i < pieces->len; i++) {
        g_autofree char *pair = g_strjoin(" ", pieces->pdata[i - 1], pieces->pdata[i], NULL);
        guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(tokenizer->ranks, pair));
        if (rank && rank < best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    if (best) {
        g_autofree char *left = pieces->pdata[best - 1];
        pieces->pdata[best - 1] = g_strconcat(left, pieces->pdata[best], NULL);
        g_ptr_array_remove_index(pieces, best);
    }
    return best;
}

static bool encode_word(const Tokenizer *tokenizer, const char *word, GArray *tokens,
                        GError **error)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    for (const char *byte = word; *byte; byte++)
        g_ptr_array_add(pieces,
                        g_ucs4_to_utf8(&tokenizer->visible[(guint8)*byte], 1, NULL, NULL, NULL));
    while (merge_best_pair(tokenizer, pieces))
        continue;
    for (guint i = 0; i < pieces->len; i++) {
        const json_t *number = json_object_get(tokenizer->numbers, pieces->pdata[i]);
        if (!json_is_integer(number))
            return setup_error(error, "the model's vocab.json has no token for part of '%s'", word);
        g_array_append_val(tokens, (int){(int)json_integer_value(number)});
    }
    return true;
}

GArray *tokenizer_encode(const Tokenizer *tokenizer, const char *text, GError **error)
{
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(int));
    g_autoptr(GRegex) words = g_regex_new(WORD_PATTERN, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(words, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        if (!encode_word(tokenizer, word, tokens, error))
            return NULL;
    }
    return g_steal_pointer(&tokens);
}

GByteArray *tokenizer_spell(const Tokenizer *tokenizer, int token)
{
    GByteArray *bytes = g_byte_array_new();
    const char *string = g_hash_table_lookup(tokenizer->strings, GINT_TO_POINTER(token));
    for (; string && *string; string = g_utf8_next_char(string))
        if (g_utf8_get_char(string) < G_N_ELEMENTS(tokenizer->byte_of))
            g_byte_array_append(bytes, &tokenizer->byte_of[g_utf8_get_char(string)], 1);
    return bytes;
}
