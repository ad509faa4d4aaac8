/* The warpschool command: finds the subcommand, and gives all of them one way to parse and fail. */
#include "command.h"
#include "config.h"
#include "runtime/guest.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name; /* NULL for a heading */
    const char *arguments, *summary;
    int (*run)(int argc, char **argv);
} Command;

static const Command commands[] = {
#define COMMAND(name, arguments, summary) {#name, arguments, summary, command_##name},
#define HEADING(text) {NULL, NULL, text, NULL},
#include "commands.def"
};

static const Command *running;
static volatile sig_atomic_t interruption;

int command_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "warpschool: %s\n", g_strchomp(message));
    return STATUS_USAGE;
}

int command_fail(const GError *error)
{
    if (g_error_matches(error, BASE_ERROR, BASE_ERROR_CANCELLED))
        return STATUS_USAGE;
    return command_error("%s", error->message);
}

bool command_parse(int *argc, char ***argv, const GOptionEntry *entries, const char *details,
                   int least, int most)
{
    g_autoptr(GOptionContext) parser = g_option_context_new(running->arguments);
    g_autofree char *summary = g_strconcat(running->summary, ".", NULL);
    g_option_context_set_summary(parser, summary);
    g_option_context_set_description(parser, details);
    if (entries)
        g_option_context_add_main_entries(parser, entries, NULL);

    /* GLib would take the next word as the value of -j8, as make's users write it. */
    for (int i = 1; i < *argc; i++) {
        if (g_regex_match_simple("^-j\\d+$", (*argv)[i], G_REGEX_RAW, 0)) {
            g_autofree char *spelled_out = g_strconcat("--jobs=", (*argv)[i] + 2, NULL);
            (*argv)[i] = (char *)g_intern_string(spelled_out);
        }
    }

    g_autoptr(GError) error = NULL;
    if (g_option_context_parse(parser, argc, argv, &error)) {
        if (*argc - 1 < least)
            setup_error(&error, "%s needs %s", running->name, running->arguments);
        else if (most >= 0 && *argc - 1 > most)
            setup_error(&error, "unexpected argument '%s'", (*argv)[most + 1]);
    }
    if (error)
        command_error("%s; see `warpschool %s --help`", error->message, running->name);
    return !error;
}

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

bool command_interrupted(G_GNUC_UNUSED void *unused)
{
    return interruption != 0;
}

Context command_context(void)
{
    /* A second signal is not caught, in case tidying up is what hangs. */
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND};
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    return (Context){.cancelled = command_interrupted};
}

static void own_up_to_crash(int signal_number)
{
    static const char words[] = "warpschool: warpschool itself has crashed. That is no verdict on "
                                "your code: please report it, with the command and your file.\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, words, sizeof words - 1);
    raise(signal_number);
}

/* A learner would take the shell's "Segmentation fault" for their own. */
static void catch_crashes(void)
{
    struct sigaction action = {.sa_handler = own_up_to_crash, .sa_flags = (int)SA_RESETHAND};
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before; /* a sanitizer's handler says more */
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}

static void print_help(FILE *stream)
{
    fputs("Usage: warpschool COMMAND [ARGUMENT...]\n\n"
          "A CUDA course that tests you. To begin, run `warpschool watch`.\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].name)
            fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
        else
            fprintf(stream, "\n%s:\n", commands[i].summary);
    }
    fputs("\n`warpschool COMMAND --help` says more. An exercise may be named by a unique\n"
          "prefix or by its path. Exit status: 0 good, 1 a failed verdict or a finding,\n"
          "2 a usage or set-up error, 3 a feature that the simulator lacks.\n",
          stream);
}

static int run_command(int argc, char **argv)
{
    g_autoptr(GPtrArray) names = words_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        words_append(names, WORDS(commands[i].name));
        if (g_strcmp0(commands[i].name, argv[0]) == 0)
            running = &commands[i];
    }
    if (running) {
        g_autofree char *program = g_strconcat("warpschool ", running->name, NULL);
        g_set_prgname(program);
        return running->run(argc, argv);
    }
    const char *nearest = nearest_word(argv[0], words_argv(names));
    if (nearest)
        return command_error("'%s' is not a command; did you mean %s?", argv[0], nearest);
    return command_error("'%s' is not a command; see `warpschool --help`", argv[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (g_str_equal(argv[0], "--version")) {
        puts(PACKAGE_STRING);
        return STATUS_GOOD;
    }
    if (!g_strv_contains(WORDS("help", "--help", "-h"), argv[0]))
        return run_command(argc, argv);
    if (argc > 1)
        return run_command(2, (char *[]){argv[1], "--help", NULL});
    print_help(stdout);
    return STATUS_GOOD;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers and messages are the same in every locale. */
    setlocale(LC_CTYPE, "");
    /* Under exec, what this program builds and runs is its own affair. */
    g_unsetenv(GUEST_FOLDER_VARIABLE);
    catch_crashes();
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = command_error("cannot write the output: %s", g_strerror(errno));
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    return status;
}
