/* warpschool watch: judges each save, and moves on when an exercise passes.
 *
 * Files are polled, not subscribed to: that alone works for editors that save by renaming, and on
 * WSL and network mounts, which send no events. */
#include "hints.h"
#include "page.h"
#include "screen.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 40, POLLS_PER_SWEEP = 10, BAR_WIDTH = 30, CONTROL_D = 4 };

#define KEYS "l lesson   h hint   v verdict   n next   a all exercises   q quit"

typedef struct {
    Learner *learner;
    const Exercise *current; /* NULL when all are finished */
    GHashTable *seen;        /* Exercise to its fingerprint */
    const Exercise *saved;   /* and not yet judged */
    Verdict *passed;         /* the verdict that led here, or NULL */
    gint64 next_poll;
    unsigned polls;
    char key; /* pressed, and not yet acted on */
    bool has_keys;
    struct termios before;
    bool is_terminal;
} Watch;

/* ---- Noticing ---- */

/* The current exercise goes by its files' content, since some file systems keep only seconds. */
static char *fingerprint(const Watch *watch, const Exercise *exercise)
{
    if (exercise == watch->current) {
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
        g_autofree char *folder = g_path_get_dirname(exercise->file);
        checksum_folder(sum, folder,
                        WORDS(".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp", ".inc", ".inl"));
        return g_strdup(g_checksum_get_string(sum));
    }
    struct stat status = {0};
    stat(exercise->file, &status);
    return g_strdup_printf("%lld.%ld %lld", (long long)status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec, (long long)status.st_size);
}

static bool has_changed(Watch *watch, const Exercise *exercise)
{
    /* For a moment during a save there may be no file, or an empty one. */
    struct stat status;
    bool is_known = g_hash_table_contains(watch->seen, exercise);
    if (is_known && (stat(exercise->file, &status) != 0 || status.st_size == 0))
        return false;
    char *now = fingerprint(watch, exercise);
    bool differs = g_strcmp0(now, g_hash_table_lookup(watch->seen, exercise)) != 0;
    g_hash_table_insert(watch->seen, (void *)exercise, now);
    return differs;
}

static void make_current(Watch *watch, const Exercise *exercise)
{
    const Exercise *before = watch->current;
    watch->current = exercise;
    if (before)
        has_changed(watch, before);
    if (exercise)
        has_changed(watch, exercise);
}

/* A shell may have taken the terminal back meanwhile, after Ctrl-Z. */
static void take_keyboard(const Watch *watch)
{
    struct termios mode = watch->before;
    mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    if (watch->is_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void look_around(Watch *watch, int wait_milliseconds)
{
    struct pollfd keyboard = {watch->has_keys && !watch->key ? STDIN_FILENO : -1, POLLIN, 0};
    if (poll(&keyboard, 1, wait_milliseconds) > 0 && read(STDIN_FILENO, &watch->key, 1) != 1)
        watch->has_keys = false;
    if (watch->key == CONTROL_D)
        watch->key = 'q';
    /* An arrow key sends this and then letters, which are no commands. */
    if (watch->key == '\033' && watch->is_terminal)
        tcflush(STDIN_FILENO, TCIFLUSH);

    bool sweeps = ++watch->polls % POLLS_PER_SWEEP == 0;
    const GPtrArray *all = watch->learner->course->exercises;
    for (guint i = 0; i < all->len; i++)
        if ((sweeps || all->pdata[i] == watch->current) && has_changed(watch, all->pdata[i]))
            watch->saved = all->pdata[i];
    if (sweeps)
        take_keyboard(watch);
}

static bool is_outdated(void *data)
{
    Watch *watch = data;
    gint64 now = g_get_monotonic_time();
    if (now >= watch->next_poll) {
        watch->next_poll = now + POLL_MILLISECONDS * 1000;
        look_around(watch, 0);
    }
    return watch->saved || watch->key == 'q' || command_interrupted(NULL);
}

/* ---- Showing ---- */

static void print_heading(const Watch *watch)
{
    Score score = learner_score(watch->learner);
    page_begin();
    int filled = score.count ? (int)(BAR_WIDTH * score.passed / score.count) : 0;
    putchar('[');
    for (int i = 0; i < BAR_WIDTH; i++)
        print_styled(stdout, i < filled ? GREEN : DIM, i < filled ? "#" : "-");
    printf("] %u of %u passed\n\n", score.passed, score.count);
    if (watch->passed) {
        print_verdict_line(watch->passed, false);
        print_problems(stdout, watch->passed, 1);
        printf("Compare yours with the reference: warpschool solution %s\n\n",
               watch->passed->exercise->name);
    }
    if (watch->current)
        print_exercise(watch->current);
    else
        puts("Every exercise is finished. Save any of them to have it judged again.");
}

static void print_verdict(const Watch *watch, const Verdict *verdict)
{
    print_heading(watch);
    putchar('\n');
    if (verdict->state == VERDICT_NOT_STARTED) {
        if (g_file_test(watch->current->file, G_FILE_TEST_EXISTS))
            puts("Press l for the lesson. Then edit that file; each save is judged here.");
        else
            printf("That file is missing: `warpschool reset %s` brings it back.\n",
                   watch->current->name);
        print_starting_problem(watch->learner, watch->current, stdout, 1);
    } else {
        print_verdict_line(verdict, true);
        print_problems(stdout, verdict, 1);
    }
    page_end(KEYS);
}

static void judge_current(Watch *watch)
{
    Learner *learner = watch->learner;
    while (watch->current) {
        show_activity("Judging %s...", watch->current->name);
        g_autoptr(Verdict) verdict =
            progress_judge(learner->course, watch->current, &learner->options);
        show_activity(NULL);
        if (verdict->state == VERDICT_CANCELLED)
            return;
        const Exercise *next = verdict->state == VERDICT_PASSED
                                   ? learner_next(learner, watch->current)
                                   : watch->current;
        if (next == watch->current) {
            print_verdict(watch, verdict);
            return;
        }
        verdict_free(watch->passed);
        watch->passed = g_steal_pointer(&verdict);
        make_current(watch, next);
    }
    print_heading(watch);
    page_end(KEYS);
}

/* ---- Acting ---- */

static void act_on_key(Watch *watch, char key)
{
    if (key == ' ' || key == 'b')
        page_turn(key == ' ' ? 1 : -1);
    if (key == 'n') {
        g_clear_pointer(&watch->passed, verdict_free);
        make_current(watch, learner_next(watch->learner, watch->current));
    }
    if (key == 'n' || key == 'v')
        judge_current(watch);
    if (key != 'a' && !(watch->current && (key == 'l' || key == 'h')))
        return;

    /* A hint goes under the verdict that it is about. */
    if (key == 'h') {
        page_continue();
        print_next_hint(watch->learner, watch->current);
    } else if (key == 'a') {
        page_begin();
        print_exercise_list(watch->learner);
    } else {
        page_begin();
        print_lesson(watch->current);
        putchar('\n');
        print_exercise(watch->current);
    }
    page_end(KEYS);
}

static void run(Watch *watch)
{
    judge_current(watch);
    while (watch->key != 'q' && !command_interrupted(NULL) && !ferror(stdout)) {
        if (watch->saved) {
            g_clear_pointer(&watch->passed, verdict_free);
            make_current(watch, g_steal_pointer(&watch->saved));
            judge_current(watch);
        } else if (watch->key) {
            char key = watch->key;
            watch->key = 0;
            act_on_key(watch, g_ascii_tolower(key));
        } else {
            look_around(watch, POLL_MILLISECONDS);
        }
    }
}

int command_watch(int argc, char **argv)
{
    g_autofree char *backend = NULL;
    const GOptionEntry entries[] = {BACKEND_OPTION(&backend), {0}};
    const char *details = "Keys: l lesson, h hint, v verdict, n next, a all exercises, q quit.\n"
                          "Space and b go through a page that is longer than the screen.\n"
                          "Saving another exercise's file goes to that exercise.";
    if (!command_parse(&argc, &argv, entries, details, 0, 1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(true);
    if (!learner || !parse_backend(backend, &learner->options.backend))
        return STATUS_USAGE;
    const Exercise *first = argv[1] ? learner_choose(learner, argv[1]) : learner_in_hand(learner);
    if (argv[1] && !first)
        return STATUS_USAGE;

    g_autoptr(GHashTable) seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Watch watch = {learner, first, seen, .has_keys = true};
    for (guint i = 0; i < learner->course->exercises->len; i++)
        has_changed(&watch, learner->course->exercises->pdata[i]);
    learner->options.context.cancelled = is_outdated;
    learner->options.context.data = &watch;
    watch.is_terminal = tcgetattr(STDIN_FILENO, &watch.before) == 0;
    take_keyboard(&watch);
    run(&watch);
    if (watch.is_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &watch.before);
    verdict_free(watch.passed);
    return STATUS_GOOD;
}
