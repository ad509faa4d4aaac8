#include "bulletin.h"

#include <stdio.h>

enum { FIRST_SECONDS = 10, LONGEST_GAP_SECONDS = 300 };

Bulletin bulletin_begin(void)
{
    gint64 now = g_get_monotonic_time(), due = now + FIRST_SECONDS * G_TIME_SPAN_SECOND;
    return (Bulletin){now, due, .next_look = due - G_TIME_SPAN_SECOND / 4};
}

static char *describe(SimProgress progress)
{
    GString *text = g_string_new(NULL);
    if (progress.kernel)
        g_string_printf(text, "in kernel %s", sim_kernel_function(progress.kernel)->source_name);
    else
        g_string_assign(text, "in the host code");
    if (progress.line.file)
        g_string_append_printf(text, ", at %s:%u", progress.line.file, progress.line.line);
    if (progress.fraction > 0 && progress.fraction < 1)
        g_string_append_printf(text, ", with %.0f%% of its blocks begun", 100 * progress.fraction);
    return g_string_free(text, false);
}

/* The host takes a moment to say where it is, so it is asked a little before. */
void bulletin_update(Bulletin *bulletin, Device *device)
{
    gint64 now = g_get_monotonic_time();
    if (now < bulletin->next_look)
        return;
    SimProgress progress = device_progress(device);
    if (bulletin->next_look < bulletin->due) {
        bulletin->next_look = bulletin->due = MAX(bulletin->due, now + G_TIME_SPAN_SECOND / 8);
        return;
    }
    gint64 elapsed = now - bulletin->began;
    g_autofree char *where = describe(progress);
    if (progress.kernel || progress.line.file)
        fprintf(stderr, "warpschool: still running after %d s, %s\n",
                (int)(elapsed / G_TIME_SPAN_SECOND), where);
    bulletin->due = now + MIN(elapsed, LONGEST_GAP_SECONDS * G_TIME_SPAN_SECOND);
    bulletin->next_look = bulletin->due - G_TIME_SPAN_SECOND / 4;
}

void bulletin_note_stop(Bulletin *bulletin, Device *device)
{
    if (!bulletin->has_stopped)
        bulletin->stopped_in = device_progress(device);
    bulletin->has_stopped = true;
}

void bulletin_print_stop(const Bulletin *bulletin, const Device *device)
{
    SimProgress progress = bulletin->stopped_in;
    if (!progress.kernel)
        progress.line = device_end(device).at;
    g_autofree char *where = describe(progress);
    g_autofree char *source = finding_read_line(progress.line, NULL);
    fprintf(stderr, "\nwarpschool: interrupted %s\n", where);
    if (source)
        fprintf(stderr, "%5u | %s\n", progress.line.line, source);
}
