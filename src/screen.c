#include "screen.h"

#include "base/text.h"
#include "clock/explain.h"
#include "judge/speed.h"

#include <string.h>
#include <unistd.h>

bool is_terminal(FILE *stream)
{
    /* Once a terminal, always one: a page borrows stdout while it is being printed. */
    static bool has_screen;
    bool is_one = isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return stream == stdout ? has_screen |= is_one : is_one;
}

void print_styled(FILE *stream, Style style, const char *format, ...)
{
    static const char *const codes[] = {"0", "1", "2", "1;31", "1;32", "1;33"};
    const char *refusal = g_getenv("NO_COLOR");
    bool has_colour = style != PLAIN && is_terminal(stream) && !(refusal && *refusal);
    if (has_colour)
        fprintf(stream, "\033[%sm", codes[style]);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    if (has_colour)
        fputs("\033[0m", stream);
}

void print_wrapped(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) text = g_string_new(NULL);
    text_wrap(text, "", 0, words);
    fputs(text->str, stdout);
}

void print_markdown(const char *text)
{
    g_autofree char *printable = text_printable(files_skip_bom(text));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    for (char **line = lines; *line; line++) {
        size_t marks = strspn(*line, "#");
        if (marks && (*line)[marks] == ' ') {
            print_styled(stdout, BOLD, "%s", *line + marks + 1);
        } else if (g_str_has_prefix(*line, "    ")) {
            fputs(*line, stdout);
        } else {
            g_auto(GStrv) parts = g_strsplit(*line, "**", -1);
            for (size_t i = 0; parts[i]; i++)
                print_styled(stdout, i % 2 ? BOLD : PLAIN, "%s", parts[i]);
        }
        putchar('\n');
    }
}

void print_json(json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(json);
}

void show_activity(const char *format, ...)
{
    if (!is_terminal(stderr))
        return;
    fflush(stdout);
    fputs("\r\033[K", stderr);
    if (!format)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

/* ---- Verdicts ---- */

static void print_credit(const Verdict *verdict)
{
    const char *reason = ((const Problem *)verdict->problems->pdata[0])->reason;
    printf(" (%s", reason);
    if (verdict->credit[ASPECT_VALUE] > 0)
        printf("; %.3g of %g points", verdict_score(verdict) * verdict->exercise->points,
               verdict->exercise->points);
    putchar(')');
}

static void print_speed(const Verdict *verdict)
{
    g_autofree char *time = time_in_words(verdict->modelled_ns);
    g_autofree char *speed = speed_in_words(verdict->speed);
    print_wrapped("speed: %s (about %s on an %s, at %s)", speed, time, GPU_DEFAULT->title,
                  verdict->timed_sizes);
}

void print_verdict_line(const Verdict *verdict, bool is_asked_for)
{
    VerdictState state = verdict->state;
    if (state == VERDICT_PASSED)
        print_styled(stdout, GREEN, "PASS");
    else if (state == VERDICT_FAILED || (state == VERDICT_NOT_STARTED && is_asked_for))
        print_styled(stdout, RED, "FAIL");
    else if (state == VERDICT_NOT_STARTED || state == VERDICT_SKIPPED)
        print_styled(stdout, YELLOW, "SKIP");
    else
        print_styled(stdout, RED, "ERROR");
    printf(": %s", verdict->exercise->name);

    if (state == VERDICT_PASSED && verdict->gpu)
        printf(" (%s%s)", verdict->exercise->needs_real_gpu ? "" : "simulator and ", verdict->gpu);
    else if (state == VERDICT_FAILED)
        print_credit(verdict);
    else if (state == VERDICT_NOT_STARTED)
        fputs(" (not started)", stdout);
    else if (state == VERDICT_UNSUPPORTED)
        fputs(" (the simulator lacks something that it uses)", stdout);
    putchar('\n');
    if (verdict->speed > 0)
        print_speed(verdict);
    if (verdict->note && state != VERDICT_ERROR)
        print_wrapped("note: %s", verdict->note);
    fflush(stdout);
}

/* Editors parse a diagnostic's first line whole, so it is folded only on a terminal. */
static void print_diagnostic_line(FILE *stream, const char *line)
{
    const char *error = strstr(line, " error: "), *warning = strstr(line, " warning");
    if (!is_terminal(stream) || line[0] == ' ' || !(error || warning || strstr(line, " note: "))) {
        fprintf(stream, "%s\n", line);
        return;
    }
    const char *label = error ? error : warning ? warning : strstr(line, " note: ");
    g_autoptr(GString) folded = g_string_new(NULL);
    text_wrap(folded, "", 8, line);
    int place = (int)(label - line);
    print_styled(stream, BOLD, "%.*s", place, folded->str);
    int width = (int)strcspn(folded->str + place, ":");
    print_styled(stream, error ? RED : YELLOW, "%.*s", width, folded->str + place);
    fputs(folded->str + place + width, stream);
}

static void print_lines(FILE *stream, const char *text, const char *margin, unsigned most)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    unsigned count = g_strv_length(lines) - (g_str_has_suffix(text, "\n") ? 1 : 0), left_out = 0;
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *line = g_strconcat(margin, lines[i], NULL);
        if (i < most || g_str_has_prefix(line, "   fix: "))
            print_diagnostic_line(stream, line);
        else
            left_out++;
    }
    if (left_out)
        print_styled(stream, DIM, "%s... and %u more lines\n", margin, left_out);
}

void print_problems(FILE *stream, const Verdict *verdict, unsigned most)
{
    enum { LINES_PER_PROBLEM = 12, PRINTED_LINES = 8 };
    fflush(stdout);
    if (verdict->state == VERDICT_ERROR) {
        fprintf(stream, "warpschool: %s\n", verdict->note);
        return;
    }
    /* Budgets mean little while the code is wrong. */
    const GPtrArray *problems = verdict->problems;
    guint shown = 0;
    for (; shown < MIN(problems->len, most); shown++) {
        const Problem *problem = problems->pdata[shown], *first = problems->pdata[0];
        if (problem->aspect == ASPECT_TECHNIQUE && first->aspect != ASPECT_TECHNIQUE &&
            most != ALL_PROBLEMS)
            break;
        print_lines(stream, problem->text, "", LINES_PER_PROBLEM * most);
    }
    if (shown < problems->len)
        print_styled(stream, DIM, "And %u more: warpschool check -v %s\n", problems->len - shown,
                     verdict->exercise->name);
    if (verdict->warnings)
        print_lines(stream, verdict->warnings, "", LINES_PER_PROBLEM / 2 * most);
    if (verdict->printed) {
        print_styled(stream, BOLD, "Your code printed:\n");
        print_lines(stream, verdict->printed, "  | ", PRINTED_LINES * most);
    }
    fflush(stream);
}

char *verdict_text(const Verdict *verdict)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < verdict->problems->len; i++)
        g_string_append(text, ((const Problem *)verdict->problems->pdata[i])->text);
    if (verdict->note)
        g_string_append_printf(text, "%s\n", verdict->note);
    return g_string_free(text, false);
}

char *tap_result(bool is_ok, const char *title, const char *skip, const char *text)
{
    g_autofree char *safe_title = text_replace(title, "[#\\n]", "_");
    g_autofree char *comments = text_replace(text ? text : "", "^(?=[\\s\\S])", "# ");
    return g_strdup_printf("%s - %s%s%s\n%s", is_ok ? "ok" : "not ok", safe_title,
                           skip ? " # SKIP " : "", skip ? skip : "", comments);
}
