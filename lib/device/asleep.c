#include "device/asleep.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

static bool thread_is_asleep(const char *folder, uint64_t *wakings)
{
    static const char label[] = "\nvoluntary_ctxt_switches:";
    g_autofree char *status = files_read_in(folder, "status"),
                    *children = files_read_in(folder, "children");
    const char *count = status ? strstr(status, label) : NULL;
    if (!count || !children || !strstr(status, "\nState:\tS"))
        return false;
    *wakings += strtoull(count + strlen(label), NULL, 10);
    char *rest = children;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        if (!process_is_asleep((GPid)child, wakings))
            return false;
    return true;
}

bool process_is_asleep(GPid pid, uint64_t *wakings)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GPtrArray) threads = files_list(tasks);
    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *folder = g_build_filename(tasks, threads->pdata[i], NULL);
        if (!thread_is_asleep(folder, wakings))
            return false;
    }
    return threads->len > 0;
}
