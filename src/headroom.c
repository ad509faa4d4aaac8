#include "headroom.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MICROSECONDS_BETWEEN_LOOKS = 20000 };

static size_t limit_in(const char *group, const char *name)
{
    g_autofree char *path = g_build_filename("/sys/fs/cgroup", group, name, NULL), *text = NULL;
    bool is_set = g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text);
    return is_set ? g_ascii_strtoull(text, NULL, 10) : SIZE_MAX;
}

/* In version 2 each enclosing group has a limit too. Of version 1, only a container's is seen. */
static size_t control_group_limit(void)
{
    size_t limit = limit_in("memory", "memory.limit_in_bytes");
    g_autofree char *groups = NULL;
    char *own = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL)
                    ? strstr(groups, "::/")
                    : NULL;
    for (char *end = own ? own + strcspn(own, "\n") : NULL; end; end = strrchr(own, '/')) {
        *end = '\0';
        size_t groups_limit = limit_in(own + strlen("::"), "memory.max");
        limit = MIN(limit, groups_limit);
    }
    return limit;
}

size_t headroom_total(void)
{
    static size_t total;
    if (!total) {
        struct rlimit resident = {RLIM_INFINITY, RLIM_INFINITY};
        getrlimit(RLIMIT_RSS, &resident);
        size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
        size_t allowed = control_group_limit();
        total = MIN(MIN(physical, allowed), resident.rlim_cur);
    }
    return total;
}

/* The last third is left to the program's host code and to the system. */
bool headroom_is_spent(void)
{
    static _Thread_local gint64 next_look;
    static _Atomic bool is_spent;
    struct rusage usage;
    gint64 now = g_get_monotonic_time();
    if (now >= next_look && getrusage(RUSAGE_SELF, &usage) == 0) {
        next_look = now + MICROSECONDS_BETWEEN_LOOKS;
        is_spent = (size_t)usage.ru_maxrss * 1024 > headroom_total() / 3 * 2;
    }
    return is_spent;
}
