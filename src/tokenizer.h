/* GPT-2's tokens: text is cut into words, and each word's bytes are merged pair by pair. */
#ifndef WARPSCHOOL_TOKENIZER_H
#define WARPSCHOOL_TOKENIZER_H

#include "base/files.h"

typedef struct Tokenizer Tokenizer;

/* From a model's vocab.json and merges.txt. */
Tokenizer *tokenizer_load(const char *folder, GError **error);
void tokenizer_free(Tokenizer *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokenizer, tokenizer_free)

/* An array of int. The text must be UTF-8. */
GArray *tokenizer_encode(const Tokenizer *tokenizer, const char *text, GError **error);

/* The bytes that a token stands for, which need not be whole characters. Empty if it is unknown. */
GByteArray *tokenizer_spell(const Tokenizer *tokenizer, int token);

#endif
