#include "grade/returns.h"

#include "grade/text.h"
#include "grade/upload.h"

#include <string.h>

/* Fixed, so that two runs write the same bytes: a day of 1980, where a zip's calendar starts. */
enum { MODIFIED = 315705600 };

static void add_text(Bundle *zip, const char *name, const char *text)
{
    bundle_add(zip, name, text, strlen(text), MODE_DATA, MODIFIED);
}

/* Canvas shows a returned file under the name of the upload that it answers, so the feedback must
 * open as that kind of file. Those are, from the worst: anything, an archive, and text. */
static int how_fit(const Upload *upload)
{
    if (text_matches("^(text|link)\\.html$", upload->name))
        return 0;
    return text_matches("\\.(cuh?|c|cc|cpp|h|txt|md)$", upload->name) ? 3
           : text_matches("\\.(zip|t?gz)$", upload->name)             ? 2
                                                                      : 1;
}

static bool add_for_canvas(Bundle *zip, const Student *student, const char *feedback)
{
    const Upload *best = NULL;
    for (guint i = 0; i < student->uploads->len; i++)
        if (how_fit(student->uploads->pdata[i]) > (best ? how_fit(best) : 0))
            best = student->uploads->pdata[i];
    if (!best)
        return false;
    g_autofree char *name = g_path_get_basename(best->path);
    if (how_fit(best) != 2) {
        add_text(zip, name, feedback);
        return true;
    }
    g_autoptr(Bundle) inner =
        bundle_new(text_matches("zip$", name) ? BUNDLE_ZIP : BUNDLE_TAR_GZ, "");
    add_text(inner, "feedback.txt", feedback);
    g_autoptr(GBytes) bytes = bundle_finish(inner, NULL);
    if (bytes)
        bundle_add(zip, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), MODE_DATA,
                   MODIFIED);
    return bytes;
}

bool returns_add(Bundle *zip, const Student *student, const char *feedback)
{
    if (student->site == SITE_CANVAS)
        return add_for_canvas(zip, student, feedback);
    if (student->site != SITE_MOODLE || !*student->id)
        return false;
    /* Moodle splits this at underscores, and goes by the number alone. */
    g_autofree char *ascii = g_str_to_ascii(student->name, "C");
    g_autofree char *name = g_strdup_printf(
        "%s_%s_assignsubmission_file_feedback.txt",
        g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-'), student->id);
    add_text(zip, name, feedback);
    return true;
}
