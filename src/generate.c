/* warpschool generate: continues a prompt with the real GPT-2, on the learner's kernels. This side
 * reads the model's files, and writes a plan for the exercise's generate.cu to carry out. */
#include "checkpoint.h"
#include "judge/cache.h"
#include "judge/gpu.h"
#include "judge/places.h"
#include "learner.h"
#include "program.h"
#include "screen.h"
#include "tokenizer.h"

#include <math.h>
#include <string.h>

#define DEFAULT_MODEL "openai-community/gpt2"
enum { DEFAULT_TOKENS = 30, MAX_PROMPT_BYTES = 8 * CHECKPOINT_CONTEXT };

typedef struct {
    const char *prompt;
    char *model, *file, *backend;
    int tokens, seed;
    double temperature;
    gboolean no_checks;
} Generation;

static void append_tokens(GString *plan, const GArray *tokens)
{
    g_string_append_printf(plan, "\n%u", tokens->len);
    for (guint i = 0; i < tokens->len; i++)
        g_string_append_printf(plan, " %d", g_array_index(tokens, int, i));
}

static void append_spelling(GString *plan, const Tokenizer *tokenizer, int token)
{
    g_autoptr(GByteArray) bytes = tokenizer_spell(tokenizer, token);
    g_string_append_printf(plan, "\n%u", bytes->len);
    for (guint i = 0; i < bytes->len; i++)
        g_string_append_printf(plan, " %u", bytes->data[i]);
}

static bool write_plan(const char *path, const Generation *generation, const Checkpoint *model,
                       GError **error)
{
    g_autoptr(Tokenizer) tokenizer = tokenizer_load(model->folder, error);
    g_autoptr(GArray) prompt =
        tokenizer ? tokenizer_encode(tokenizer, generation->prompt, error) : NULL;
    if (!prompt)
        return false;
    if (prompt->len + (guint)generation->tokens > CHECKPOINT_CONTEXT)
        return setup_error(error, "the prompt has %u tokens, and %d more would pass GPT-2's %d",
                           prompt->len, generation->tokens, CHECKPOINT_CONTEXT);
    for (guint i = 0; i < prompt->len; i++)
        if (g_array_index(prompt, guint, i) >= (guint)model->vocabulary)
            return setup_error(error, "vocab.json has more tokens than config.json allows");

    g_autoptr(GString) plan = g_string_new(NULL);
    g_string_printf(plan, "%d %d %d %d %d %d\n%u", model->layers, model->width, model->vocabulary,
                    model->end_of_text, generation->tokens, generation->seed,
                    2 * model->tensors->len);
    for (guint i = 0; i < model->tensors->len; i++) {
        Tensor tensor = g_array_index(model->tensors, Tensor, i);
        g_string_append_printf(plan, " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, tensor.offset,
                               tensor.floats);
    }
    append_tokens(plan, prompt);
    for (int token = 0; token < model->vocabulary; token++)
        append_spelling(plan, tokenizer, token);
    return files_write(path, plan->str, (gssize)plan->len, error);
}

static int run_on_gpu(Program *program)
{
    g_autoptr(GPtrArray) argv = words_new(program->built->binary, NULL);
    words_append(argv, words_argv(program->arguments));
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)words_argv(argv), NULL, 0, NULL, NULL, NULL, NULL, &status,
                      &error))
        return command_fail(error);
    return status == 0 ? STATUS_GOOD : STATUS_FAILED;
}

/* On the GPU, if the verdict came from one. */
static int run_plan(const Generation *generation, const Verdict *verdict, const char *weights,
                    const char *plan)
{
    const Exercise *exercise = verdict->exercise;
    g_autoptr(Program) program = program_new();
    g_autofree char *driver = g_build_filename(exercise->given_folder, "generate.cu", NULL);
    g_autofree char *temperature = g_strdup_printf("%g", generation->temperature);
    program->gpu = GPU_DEFAULT;
    program->no_checks = generation->no_checks;
    program->shows_own_progress = true;
    words_append(program->sources,
                 WORDS(driver, generation->file ? generation->file : exercise->file));
    words_append(program->flags, WORDS("-O2", "-I", exercise->given_folder));
    words_append(program->arguments, WORDS(weights, temperature, plan));
    if (verdict->gpu) {
        g_autofree char *arch = g_strdup_printf("-arch=sm_%d", gpu_probe()->target);
        words_append(program->flags,
                     WORDS(arch, "-Xlinker", "-rpath", "-Xlinker", places()->cuda_libdir));
    }
    int status = program_build(program);
    if (status == STATUS_GOOD && verdict->gpu)
        return run_on_gpu(program);
    if (status == STATUS_GOOD)
        status = program_start(program, NULL, 0);
    return status == STATUS_GOOD ? program_finish(program) : status;
}

static int continue_prompt(const Generation *generation, const Verdict *verdict,
                           const Context *context)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Checkpoint) model =
        checkpoint_open(generation->model ? generation->model : DEFAULT_MODEL, &error);
    g_autofree char *scratch = model ? cache_scratch(context, &error) : NULL;
    if (!scratch)
        return command_fail(error);
    g_autofree char *plan = g_build_filename(scratch, "plan", NULL);
    int status = write_plan(plan, generation, model, &error)
                     ? run_plan(generation, verdict, model->weights, plan)
                     : command_fail(error);
    files_remove_tree(scratch);
    return status;
}

static int generate(const Generation *generation)
{
    if (!*generation->prompt || !g_utf8_validate(generation->prompt, -1, NULL) ||
        strlen(generation->prompt) > MAX_PROMPT_BYTES)
        return command_error("the prompt must be 1 to %d bytes of UTF-8", MAX_PROMPT_BYTES);
    if (generation->tokens < 1 || generation->tokens >= CHECKPOINT_CONTEXT)
        return command_error("--tokens takes a number from 1 to %d", CHECKPOINT_CONTEXT - 1);
    if (!isfinite(generation->temperature) || generation->temperature < 0)
        return command_error("--temperature takes a number from 0 up");

    g_autoptr(Learner) learner = learner_open(!generation->file);
    const Exercise *exercise = learner ? learner_choose(learner, "gpt2") : NULL;
    if (!exercise || !parse_backend(generation->backend, &learner->options.backend))
        return STATUS_USAGE;
    show_activity("Judging %s...", exercise->name);
    g_autoptr(Verdict) verdict = generation->file
                                     ? judge_file(exercise, generation->file, &learner->options)
                                     : progress_judge(learner->course, exercise, &learner->options);
    show_activity(NULL);
    if (verdict->state == VERDICT_PASSED)
        return continue_prompt(generation, verdict, &learner->options.context);
    print_problems(stderr, verdict, 1);
    command_error("gpt2 must pass first: see `warpschool check gpt2`");
    return STATUS_FAILED;
}

int command_generate(int argc, char **argv)
{
    Generation generation = {.tokens = DEFAULT_TOKENS};
    const GOptionEntry entries[] = {
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &generation.model,
         "A folder, or a name on the model hub (" DEFAULT_MODEL ")", "M"},
        {"tokens", 'n', 0, G_OPTION_ARG_INT, &generation.tokens, "Write up to N tokens (30)", "N"},
        {"temperature", 0, 0, G_OPTION_ARG_DOUBLE, &generation.temperature,
         "Draw tokens at random; 0, the default, takes the likeliest", "T"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &generation.seed, "Draw other tokens", "S"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, &generation.file, "Use this answer to gpt2", "F"},
        {"no-checks", 0, 0, G_OPTION_ARG_NONE, &generation.no_checks,
         "On the simulator, look for no mistakes", NULL},
        BACKEND_OPTION(&generation.backend),
        G_OPTION_ENTRY_NULL,
    };
    int status = STATUS_USAGE;
    if (command_parse(&argc, &argv, entries,
                      "Your answer to the exercise gpt2 does the arithmetic, on a GPU if there is\n"
                      "one. A model is downloaded once, into ~/.cache/warpschool-models.",
                      1, 1)) {
        generation.prompt = argv[1];
        status = generate(&generation);
    }
    g_free(generation.model);
    g_free(generation.file);
    g_free(generation.backend);
    return status;
}
