#include "grade/download.h"

#include "base/files.h"
#include "grade/text.h"

#include <string.h>

/* In these three the groups are: the name, the mark of lateness, the id, the student's file. */
#define MOODLE "^(.*?)()(?:_(\\d+))?_assignsubmission_(?:file|onlinetext|[a-z]+)_?(.*)$"
#define CANVAS_ANONYMOUS "^(?=(?:LATE_)?(anon))(LATE_)?anon_([a-z0-9]+)_(?:\\d+_)?(.+)$"
#define CANVAS "^(.*?)_(LATE_)?(\\d+)_(?:\\d+_|(?=(?:text|link)\\.html$))(.+)$"

/* Homework 2_jdoe_attempt_2027-03-14-23-05-09_x.cu, where "attempt" is translated. */
#define BLACKBOARD "^((.+?_([^_]+))_[^_\\d]+_(\\d{4}(?:-\\d\\d){5}))(?:_(.+)|\\.txt)$"
/* 13394-80551 - Jane Doe - Mar 14, 2027 1105 PM - x.cu, or a folder without the last part. */
#define BRIGHTSPACE "^(\\d+)-\\d+ - (.+?) ?- ([^-]*\\d{4}[^-]* \\d{3,4}[^-]*?)(?: - (.+))?$"

static int number(const char *digits)
{
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

static gint64 seconds_at(int year, int month, int day, int hour, int minute, int second)
{
    g_autoptr(GDateTime) time = g_date_time_new_utc(year, month, day, hour, minute, second);
    return time ? g_date_time_to_unix(time) : 0;
}

static gint64 blackboard_time(const char *stamp)
{
    g_auto(GStrv) parts = g_strsplit(stamp, "-", -1);
    return seconds_at(number(parts[0]), number(parts[1]), number(parts[2]), number(parts[3]),
                      number(parts[4]), number(parts[5]));
}

static gint64 brightspace_time(const char *stamp)
{
    static const char months[] = "jan feb mar apr may jun jul aug sep oct nov dec ";
    g_autofree char *lower = g_ascii_strdown(stamp, -1);
    g_auto(GStrv) parts =
        text_match("^(?:(\\d\\d?) )?([a-z]{3})[a-z]*\\.?(?: (\\d\\d?))?,? (\\d{4}) "
                   "(\\d\\d?)(\\d\\d)(?:(?: |\\xe2\\x80\\xaf)?([ap])\\.?m\\.?)?$",
                   lower);
    const char *month = parts ? strstr(months, parts[2]) : NULL;
    if (!month)
        return 0;
    int hour = number(parts[5]);
    if (*parts[7])
        hour = hour % 12 + (*parts[7] == 'p' ? 12 : 0);
    return seconds_at(number(parts[4]), (int)(month - months) / 4 + 1,
                      number(*parts[1] ? parts[1] : parts[3]), hour, number(parts[6]), 0);
}

/* Only the receipt, which starts "Name: Jane Doe (j_doe)", tells where a username begins. */
static Entry read_blackboard(const char *folder, GStrv parts)
{
    g_autofree char *name = g_strconcat(parts[1], ".txt", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *receipt =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? files_read_in(folder, name) : NULL;
    g_auto(GStrv) person =
        receipt ? text_match("^[^:\\n]{1,40}: ([^\\n]{1,200}) \\(([^\\n()]+)\\)\\r?\\n", receipt)
                : NULL;
    bool is_named = person && g_str_has_suffix(parts[2], person[2]);
    return (Entry){.site = SITE_BLACKBOARD,
                   .owner = g_strdup(is_named ? person[1] : parts[3]),
                   .id = g_strdup(is_named ? person[2] : parts[3]),
                   .file = *parts[5] ? g_strdup(parts[5]) : NULL,
                   .stamp = g_strdup(parts[4]),
                   .time = blackboard_time(parts[4])};
}

static Entry read_brightspace(G_GNUC_UNUSED const char *folder, GStrv parts)
{
    return (Entry){.site = SITE_BRIGHTSPACE,
                   .owner = g_strdup(parts[2]),
                   .id = g_strdup(parts[1]),
                   .file = g_strdup(parts[4]),
                   .stamp = g_strdup(parts[3]),
                   .time = brightspace_time(parts[3])};
}

static Entry read_canvas(G_GNUC_UNUSED const char *folder, GStrv parts)
{
    return (Entry){.site = SITE_CANVAS,
                   .owner = g_strdup(parts[1]),
                   .id = g_strdup(parts[3]),
                   .file = g_strdup(parts[4]),
                   .is_late = *parts[2] != '\0'};
}

static Entry read_moodle(const char *folder, GStrv parts)
{
    Entry entry = read_canvas(folder, parts);
    entry.site = SITE_MOODLE;
    return entry;
}

Entry *entry_read(const char *folder, const char *name)
{
    static const struct {
        const char *pattern;
        Entry (*read)(const char *folder, GStrv parts);
        bool may_be_folder;
    } forms[] = {
        {MOODLE, read_moodle, true},          {BRIGHTSPACE, read_brightspace, true},
        {BLACKBOARD, read_blackboard, false}, {CANVAS_ANONYMOUS, read_canvas, false},
        {CANVAS, read_canvas, false},
    };
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) parts = text_match(forms[i].pattern, name);
        if (parts && (forms[i].may_be_folder || !is_folder)) {
            Entry entry = forms[i].read(folder, parts);
            return g_memdup2(&entry, sizeof entry);
        }
    }
    return NULL;
}

void entry_free(Entry *entry)
{
    g_free(entry->stamp);
    g_free(entry->file);
    g_free(entry->id);
    g_free(entry->owner);
    g_free(entry);
}
