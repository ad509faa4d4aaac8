/* Feeds any bytes to what reads a model for `generate`. A ~ parts the prompt, the configuration,
 * the vocabulary, the merges and the weights' header. */
#include "../../src/checkpoint.h"
#include "../../src/tokenizer.h"

#include <string.h>
#include <unistd.h>

#define FOLDER "model"
enum { WEIGHTS_SIZE = 1 << 20 };

static void write_files(char **texts)
{
    const char *const *paths =
        WORDS(FOLDER "/config.json", FOLDER "/vocab.json", FOLDER "/merges.txt");
    files_make_folder(FOLDER, NULL);
    for (; *paths; paths++, texts++)
        g_file_set_contents_full(*paths, *texts, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);

    uint64_t length = strlen(*texts);
    g_autoptr(GString) weights = g_string_new_len((const char *)&length, sizeof length);
    g_string_append(weights, *texts);
    g_file_set_contents_full(FOLDER "/model.safetensors", weights->str, (gssize)weights->len,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_assert(truncate(FOLDER "/model.safetensors", WEIGHTS_SIZE) == 0);
}

static void read_checkpoint(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Checkpoint) model = checkpoint_open(FOLDER, &error);
    g_assert(!model != !error);
    for (guint i = 0; model && i < model->tensors->len; i++) {
        Tensor tensor = g_array_index(model->tensors, Tensor, i);
        g_assert(tensor.offset > 0 && tensor.offset + 4 * tensor.floats <= WEIGHTS_SIZE);
    }
}

static void read_tokens(const char *prompt)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Tokenizer) tokenizer = tokenizer_load(FOLDER, &error);
    g_autoptr(GArray) tokens = tokenizer ? tokenizer_encode(tokenizer, prompt, &error) : NULL;
    g_assert(!tokens != !error);
    for (guint i = 0; tokens && i < tokens->len; i++)
        g_byte_array_unref(tokenizer_spell(tokenizer, g_array_index(tokens, int, i)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) parts = g_strsplit(text, "~", 5);
    if (g_strv_length(parts) == 5 && g_utf8_validate(parts[0], -1, NULL)) {
        write_files(parts + 1);
        read_checkpoint();
        read_tokens(parts[0]);
    }
    return 0;
}
