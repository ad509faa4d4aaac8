/* attention.txt: what the instructor should know, with what needs a decision first. */
#ifndef WARPSCHOOL_GRADE_ATTENTION_H
#define WARPSCHOOL_GRADE_ATTENTION_H

#include <glib.h>

typedef enum { TO_DECIDE, TO_CHECK, MOVED, TO_KNOW, URGENCIES } Urgency;

typedef struct {
    GString *lines[URGENCIES];
    unsigned counts[URGENCIES];
} Attention;

Attention *attention_new(void);
void attention_free(Attention *attention);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attention, attention_free)

void attend(Attention *attention, Urgency urgency, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
char *attention_text(const Attention *attention);

#endif
