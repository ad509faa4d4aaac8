#include "grade/attention.h"

#include "grade/text.h"

static const char *const headings[] = {
    [TO_DECIDE] = "No score until you decide: mend the submission, or add a row to overrides.csv",
    [TO_CHECK] = "Check before you release the marks",
    [MOVED] = "Marks that moved since the last run",
    [TO_KNOW] = "For your information",
};

Attention *attention_new(void)
{
    Attention *attention = g_new0(Attention, 1);
    for (Urgency urgency = 0; urgency < URGENCIES; urgency++)
        attention->lines[urgency] = g_string_new(NULL);
    return attention;
}

void attention_free(Attention *attention)
{
    for (Urgency urgency = 0; urgency < URGENCIES; urgency++)
        g_string_free(attention->lines[urgency], true);
    g_free(attention);
}

void attend(Attention *attention, Urgency urgency, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strdup_printf("%s: %s", subject, note), *line = text_line(whole);
    g_string_append_printf(attention->lines[urgency], "%s\n", line);
    attention->counts[urgency]++;
}

char *attention_text(const Attention *attention)
{
    GString *text = g_string_new(NULL);
    for (Urgency urgency = 0; urgency < URGENCIES; urgency++)
        if (attention->counts[urgency])
            g_string_append_printf(text, "%s# %s\n%s", text->len ? "\n" : "", headings[urgency],
                                   attention->lines[urgency]->str);
    return g_string_free(text, false);
}
