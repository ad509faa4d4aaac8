#include "sim/finding.h"

#include <string.h>

const char *finding_kind_name(FindingKind kind)
{
    static const char *const names[FINDING_KINDS] = {
        [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
        [FINDING_MISALIGNED] = "misaligned",
        [FINDING_RACE] = "race",
        [FINDING_UNINITIALIZED] = "uninitialized",
        [FINDING_BARRIER] = "barrier",
        [FINDING_WARP_MASK] = "warp-mask",
        [FINDING_INVALID_POINTER] = "invalid-pointer",
        [FINDING_USE_AFTER_FREE] = "use-after-free",
        [FINDING_LAUNCH_CONFIG] = "launch-config",
        [FINDING_API_MISUSE] = "api-misuse",
        [FINDING_HANG] = "hang",
        [FINDING_STREAM_ORDER] = "stream-order",
        [FINDING_STACK_OVERFLOW] = "stack-overflow",
        [FINDING_ALIASING] = "aliasing",
        [FINDING_LEAK] = "leak",
        [FINDING_LOST_OUTPUT] = "lost-output",
        [FINDING_UNSUPPORTED] = "unsupported",
    };
    return names[kind];
}

Finding *finding_new(FindingKind kind, SourceLine at, const char *fix, const char *format, ...)
{
    Finding *finding = g_new0(Finding, 1);
    va_list arguments;
    va_start(arguments, format);
    *finding = (Finding){
        .kind = kind, .at = at, .fix = fix, .message = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return finding;
}

Finding *finding_copy(const Finding *finding)
{
    Finding *copy = g_memdup2(finding, sizeof *finding);
    copy->message = g_strdup(finding->message);
    copy->threads = g_strdup(finding->threads);
    copy->note = g_strdup(finding->note);
    return copy;
}

void finding_free(Finding *finding)
{
    if (!finding)
        return;
    g_free(finding->message);
    g_free(finding->threads);
    g_free(finding->note);
    g_free(finding);
}

char *finding_read_line(SourceLine line, void *unused)
{
    (void)unused;
    g_autofree char *text = NULL;
    if (!line.file || !line.line || !g_file_test(line.file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(line.file, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (line.line > g_strv_length(lines))
        return NULL;
    return g_utf8_make_valid(g_strchomp(lines[line.line - 1]), -1);
}

static void append_place(GString *out, SourceLine at)
{
    if (at.file)
        g_string_append_printf(out, "%s:%u: ", at.file, at.line);
    else
        g_string_append(out, "warpschool: ");
}

static void append_source(GString *out, SourceLine at, SourceReader read_line, void *data)
{
    g_autofree char *source = at.file && read_line ? read_line(at, data) : NULL;
    if (source)
        g_string_append_printf(out, "%5u | %s\n", at.line, source);
}

static void append_wrapped(GString *out, const char *label, const char *text)
{
    enum { WIDTH = 79, INDENT = 8 };
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_string_append_printf(out, "%*s", INDENT - 1, label);
    glong column = INDENT - 1;
    for (char **word = words; *word; word++) {
        glong width = 1 + g_utf8_strlen(*word, -1);
        if (column >= INDENT && column + width > WIDTH) {
            g_string_append_printf(out, "\n%*s", INDENT - 1, "");
            column = INDENT - 1;
        }
        g_string_append_printf(out, " %s", *word);
        column += width;
    }
    g_string_append_c(out, '\n');
}

char *finding_format(const Finding *finding, SourceReader read_line, void *data)
{
    GString *out = g_string_new(NULL);
    append_place(out, finding->at);
    g_string_append_printf(out, "%s: %s: %s\n", finding->is_warning ? "warning" : "error",
                           finding_kind_name(finding->kind), finding->message);
    append_source(out, finding->at, read_line, data);
    if (finding->threads)
        append_wrapped(out, "by:", finding->threads);
    if (finding->note) {
        append_place(out, finding->other.file ? finding->other : finding->at);
        g_string_append_printf(out, "note: %s\n", finding->note);
        if (!source_line_equal(finding->at, finding->other))
            append_source(out, finding->other, read_line, data);
    }
    if (finding->fix)
        append_wrapped(out, "fix:", finding->fix);
    return g_string_free(out, FALSE);
}

Findings *findings_new(void)
{
    Findings *findings = g_new(Findings, 1);
    findings->items = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    findings->warnings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    return findings;
}

void findings_free(Findings *findings)
{
    if (!findings)
        return;
    g_ptr_array_unref(findings->items);
    g_ptr_array_unref(findings->warnings);
    g_free(findings);
}

static bool repeats(const Finding *later, const Finding *earlier)
{
    if (later->kind != earlier->kind)
        return false;
    return source_line_equal(later->at, earlier->at) ||
           (later->subject && later->subject == earlier->subject) ||
           (later->kind == FINDING_RACE && source_line_equal(later->at, earlier->other));
}

/* A read that overtakes its write also finds the memory unwritten, and a broken barrier also
 * leaves accesses unordered. The cause is the one to report, but only within its own kernel. */
static bool explains(const Finding *cause, const Finding *effect)
{
    if (cause->kernel && effect->kernel && cause->kernel != effect->kernel)
        return false;
    if (effect->kind == FINDING_UNINITIALIZED && effect->subject)
        return cause->kind == FINDING_RACE || cause->kind == FINDING_BARRIER ||
               cause->kind == FINDING_STREAM_ORDER;
    return effect->kind == FINDING_RACE && cause->kind == FINDING_BARRIER;
}

void findings_add(Findings *findings, Finding *finding)
{
    GPtrArray *items = finding->is_warning ? findings->warnings : findings->items;
    for (guint i = 0; i < items->len; i++) {
        const Finding *earlier = items->pdata[i];
        if (repeats(finding, earlier) || explains(earlier, finding) ||
            earlier->effects >> finding->kind & 1) {
            finding_free(finding);
            return;
        }
    }
    GPtrArray *others = finding->is_warning ? findings->items : findings->warnings;
    for (guint i = others->len; i-- > 0;) {
        if (!repeats(finding, others->pdata[i]))
            continue;
        /* An error says all that a warning of the same mistake would. */
        if (finding->is_warning) {
            finding_free(finding);
            return;
        }
        g_ptr_array_remove_index(others, i);
    }
    for (guint i = items->len; i-- > 0;)
        if (explains(finding, items->pdata[i]))
            g_ptr_array_remove_index(items, i);
    g_ptr_array_add(items, finding);
}

bool findings_has(const Findings *findings, FindingKind kind)
{
    for (guint i = 0; i < findings->items->len; i++)
        if (((const Finding *)findings->items->pdata[i])->kind == kind)
            return true;
    return false;
}
