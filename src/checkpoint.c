#include "checkpoint.h"

#include "hub.h"

#include <string.h>

enum { HEAD = 64, MAX_LAYERS = 24, MAX_WIDTH = 1024, MAX_VOCABULARY = 60000 };

/* A safetensors file is the length of a header, that header in JSON, and the tensors' bytes. */
typedef struct {
    json_t *header;
    int64_t data_start, data_size;
} Safetensors;

/* Sizes are in widths, and a norm's weight is a single row. */
static const struct {
    const char *name;
    int inputs, outputs;
} layer_parts[] = {
    {"ln_1", 0, 1}, {"attn.c_attn", 1, 3}, {"attn.c_proj", 1, 1},
    {"ln_2", 0, 1}, {"mlp.c_fc", 1, 4},    {"mlp.c_proj", 4, 1},
};

json_t *checkpoint_read_json(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    json_error_t trouble;
    json_t *json = json_loads(files_skip_bom(text), 0, &trouble);
    if (!json)
        setup_error(error, "%s:%d: %s", path, trouble.line, trouble.text);
    return json;
}

static bool read_config(Checkpoint *checkpoint, GError **error)
{
    json_auto_t *config = checkpoint_read_json(checkpoint->folder, "config.json", error);
    if (!config)
        return false;
    const char *type, *activation;
    int heads;
    if (json_unpack(config, "{ss ss si si si si si}", "model_type", &type, "activation_function",
                    &activation, "n_layer", &checkpoint->layers, "n_embd", &checkpoint->width,
                    "n_head", &heads, "vocab_size", &checkpoint->vocabulary, "eos_token_id",
                    &checkpoint->end_of_text) != 0 ||
        !g_str_equal(type, "gpt2") || !g_str_equal(activation, "gelu_new") ||
        json_is_false(json_object_get(config, "scale_attn_weights")) ||
        json_is_false(json_object_get(config, "tie_word_embeddings")) ||
        json_is_true(json_object_get(config, "scale_attn_by_inverse_layer_idx")))
        return setup_error(error, "%s/config.json does not describe a plain GPT-2",
                           checkpoint->folder);
    if (checkpoint->layers < 1 || checkpoint->layers > MAX_LAYERS || checkpoint->width < HEAD ||
        checkpoint->width > MAX_WIDTH || checkpoint->width != (int64_t)heads * HEAD ||
        checkpoint->vocabulary < 1 || checkpoint->vocabulary > MAX_VOCABULARY)
        return setup_error(
            error,
            "this model has %d layers, a width of %d in %d heads, and %d tokens; "
            "gpt2 takes up to %d layers, a width of %d in heads of %d, and %d tokens",
            checkpoint->layers, checkpoint->width, heads, checkpoint->vocabulary, MAX_LAYERS,
            MAX_WIDTH, HEAD, MAX_VOCABULARY);
    return true;
}

static bool read_header(Safetensors *file, const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    if (!mapped)
        return false;
    const char *bytes = g_mapped_file_get_contents(mapped);
    size_t size = g_mapped_file_get_length(mapped);
    uint64_t length = 0;
    if (size > sizeof length)
        memcpy(&length, bytes, sizeof length);
    if (length && length <= size - sizeof length)
        file->header = json_loadb(bytes + sizeof length, length, 0, NULL);
    if (!file->header)
        return setup_error(error, "%s is not a safetensors file", path);
    file->data_start = (int64_t)(sizeof length + length);
    file->data_size = (int64_t)size - file->data_start;
    return true;
}

static bool add_tensor(Checkpoint *checkpoint, const Safetensors *file, const char *module,
                       const char *member, int64_t floats, GError **error)
{
    /* A model that was saved with its head has a prefix. */
    g_autofree char *name = g_strjoin(".", module, member, NULL);
    g_autofree char *prefixed = g_strconcat("transformer.", name, NULL);
    json_t *entry = json_object_get(file->header, name);
    const char *type;
    json_int_t start, end;
    if (json_unpack(entry ? entry : json_object_get(file->header, prefixed), "{ss s[II]}", "dtype",
                    &type, "data_offsets", &start, &end) != 0)
        return setup_error(error, "%s has no tensor %s", checkpoint->weights, name);
    if (start < 0 || end < start || end > file->data_size)
        return setup_error(error, "%s is cut short: it lacks part of %s", checkpoint->weights,
                           name);
    if (!g_str_equal(type, "F32") || end - start != floats * (int64_t)sizeof(float))
        return setup_error(error, "%s: %s should be %" G_GINT64_FORMAT " floats of type F32",
                           checkpoint->weights, name, floats);
    g_array_append_val(checkpoint->tensors, ((Tensor){file->data_start + start, floats}));
    return true;
}

static bool add_affine(Checkpoint *checkpoint, const Safetensors *file, const char *module,
                       int64_t rows, int64_t columns, GError **error)
{
    return add_tensor(checkpoint, file, module, "weight", rows * columns, error) &&
           add_tensor(checkpoint, file, module, "bias", columns, error);
}

static bool find_tensors(Checkpoint *checkpoint, const Safetensors *file, GError **error)
{
    int64_t width = checkpoint->width;
    for (int layer = 0; layer < checkpoint->layers; layer++) {
        for (size_t i = 0; i < G_N_ELEMENTS(layer_parts); i++) {
            g_autofree char *module = g_strdup_printf("h.%d.%s", layer, layer_parts[i].name);
            if (!add_affine(checkpoint, file, module, MAX(1, layer_parts[i].inputs * width),
                            layer_parts[i].outputs * width, error))
                return false;
        }
    }
    return add_affine(checkpoint, file, "ln_f", 1, width, error) &&
           add_tensor(checkpoint, file, "wpe", "weight", CHECKPOINT_CONTEXT * width, error) &&
           add_tensor(checkpoint, file, "wte", "weight", checkpoint->vocabulary * width, error);
}

Checkpoint *checkpoint_open(const char *name, GError **error)
{
    g_autoptr(Checkpoint) checkpoint = g_new0(Checkpoint, 1);
    checkpoint->tensors = g_array_new(false, false, sizeof(Tensor));
    bool is_local = g_file_test(name, G_FILE_TEST_IS_DIR);
    checkpoint->folder = is_local ? g_strdup(name) : hub_fetch(name, WORDS("config.json"), error);
    if (!checkpoint->folder || !read_config(checkpoint, error))
        return NULL;

    /* Only a model that can be used is worth its weights' download. */
    if (!is_local) {
        g_autofree char *folder =
            hub_fetch(name, WORDS("vocab.json", "merges.txt", "model.safetensors"), error);
        if (!folder)
            return NULL;
    }
    checkpoint->weights = g_build_filename(checkpoint->folder, "model.safetensors", NULL);
    Safetensors file = {0};
    bool is_whole =
        read_header(&file, checkpoint->weights, error) && find_tensors(checkpoint, &file, error);
    json_decref(file.header);
    return is_whole ? g_steal_pointer(&checkpoint) : NULL;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    g_free(checkpoint->folder);
    g_free(checkpoint->weights);
    g_array_unref(checkpoint->tensors);
    g_free(checkpoint);
}
