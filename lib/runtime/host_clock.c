/* The host's clocks, as they would be beside a real GPU. The stand-in comes before the C library,
 * so these are the functions that the program gets. Time passes while its own code runs. In a CUDA
 * call it moves on to what the device says, however long the simulator takes. */
#include "runtime/standin.h"

#pragma GCC visibility push(default)
#include "runtime/exchange.h"
#pragma GCC visibility pop

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

enum {
    BILLION = 1000000000,
    /* Less than this between two calls is the noise of coming back from the simulator. */
    LEAST_WORK_NS = 150000,
};

/* A thread's place when it last left a call, or read a clock. */
typedef struct {
    int64_t time, real, effort;
    int64_t cpu; /* measured after a long gap, and in between kept up by the real clock */
    long sleeps;
    uint32_t depth;
    bool is_set;
} Mark;

static _Thread_local Mark mark;
static _Atomic int64_t latest; /* on the modelled timeline */
static _Atomic int64_t effort; /* real time spent in calls */
static _Atomic int64_t slept;
static int64_t began;
static bool is_modelled;

/* Where only a library of the program's needs CUDA, the C library comes before the stand-in. */
static void *find_in_libc(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : dlsym(RTLD_DEFAULT, name);
}

#define NEXT(name)                                          \
    __extension__({                                         \
        static __typeof__(name) *_Atomic next;              \
        if (!next)                                          \
            next = (__typeof__(name) *)find_in_libc(#name); \
        (__typeof__(name) *)next;                           \
    })

static int64_t nanoseconds_in(struct timespec time)
{
    return time.tv_sec * BILLION + time.tv_nsec;
}

static struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
}

static int64_t really(clockid_t clock)
{
    struct timespec now = {0};
    NEXT(clock_gettime)(clock, &now);
    return nanoseconds_in(now);
}

static void note_usage(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    mark.sleeps = usage.ru_nvcsw;
    mark.cpu = really(CLOCK_THREAD_CPUTIME_ID);
}

static int64_t advance_to(int64_t time)
{
    int64_t known = latest;
    while (known < time && !atomic_compare_exchange_weak(&latest, &known, time))
        continue;
    return MAX(known, time);
}

/* Of a long gap, what counts is the thread's computing and its sleeping: not its waiting for a
 * core, nor for another thread that was in the simulator. */
static int64_t work_in(int64_t gap)
{
    Mark before = mark;
    note_usage();
    int64_t computing = CLAMP(mark.cpu - before.cpu, 0, gap);
    int64_t sleeping =
        mark.sleeps != before.sleeps ? MAX(gap - computing - (effort - before.effort), 0) : 0;
    slept += sleeping;
    return computing + sleeping;
}

static void catch_up(bool counts_little)
{
    int64_t real = really(CLOCK_MONOTONIC), gap = mark.is_set ? real - mark.real : 0;
    if (!mark.is_set)
        note_usage();
    int64_t work = gap < LEAST_WORK_NS ? gap : work_in(gap);
    mark.cpu += gap < LEAST_WORK_NS ? gap : 0;
    mark.time = advance_to(mark.time + (counts_little || work >= LEAST_WORK_NS ? work : 0));
    mark.real = real;
    mark.effort = effort;
    mark.is_set = true;
}

void host_clock_skip(void)
{
    mark.real = really(CLOCK_MONOTONIC);
}

void host_clock_start(void)
{
    const char *wish = getenv("WARPSCHOOL_REAL_TIME");
    began = really(CLOCK_MONOTONIC);
    is_modelled = !wish || !*wish;
}

uint64_t host_clock_enter(void)
{
    if (mark.depth++ == 0)
        catch_up(false);
    return (uint64_t)mark.time;
}

void host_clock_leave(uint64_t time, bool has_waited)
{
    mark.time = advance_to((int64_t)time);
    if (--mark.depth > 0)
        return;
    int64_t real = really(CLOCK_MONOTONIC);
    mark.cpu += real - mark.real;
    if (has_waited || real - mark.real >= LEAST_WORK_NS)
        note_usage();
    effort += real - mark.real;
    mark.effort = effort;
    mark.real = real;
}

/* ---- What the program calls ---- */

/* What to add to a real clock. A host function runs inside a call, and its time passes as usual. */
static int64_t offset(void)
{
    if (!is_modelled)
        return 0;
    catch_up(true);
    return began + mark.time - mark.real;
}

int64_t warpschool_clock_offset(void)
{
    return offset();
}

/* A host that waits for a GPU spins, so its processor time has the waits in it. */
static int64_t cpu_time(clockid_t clock)
{
    offset();
    return mark.time - slept + really(clock) - really(CLOCK_THREAD_CPUTIME_ID);
}

EXPORT int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int64_t shift = offset();
    int result = NEXT(clock_gettime)(clock_id, tp);
    if (result != 0 || !is_modelled || clock_id < 0)
        return result;
    if (clock_id == CLOCK_PROCESS_CPUTIME_ID || clock_id == CLOCK_THREAD_CPUTIME_ID)
        *tp = timespec_of(MAX(cpu_time(clock_id), 0));
    else if (clock_id == CLOCK_MONOTONIC)
        *tp = timespec_of(began + mark.time);
    else
        *tp = timespec_of(nanoseconds_in(*tp) + shift);
    return 0;
}

static int64_t reading_of(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds_in(now);
}

EXPORT int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    int result = NEXT(gettimeofday)(tv, tz);
    struct timespec now = timespec_of(reading_of(CLOCK_REALTIME));
    *tv = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return result;
}

EXPORT int timespec_get(struct timespec *ts, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, ts) == 0 ? base : 0;
}

/* The judge fixes the date, so that srand(time(NULL)) cannot change a grade. */
EXPORT time_t time(time_t *timer)
{
    const char *date = getenv("WARPSCHOOL_START_TIME");
    time_t now = date ? strtol(date, NULL, 10) + (reading_of(CLOCK_MONOTONIC) - began) / BILLION
                      : reading_of(CLOCK_REALTIME) / BILLION;
    return timer ? *timer = now : now;
}

EXPORT clock_t clock(void)
{
    return reading_of(CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC);
}

/* ---- Deadlines, which the kernel takes in real time ---- */

static struct timespec real_deadline(const struct timespec *deadline)
{
    bool is_far = deadline->tv_sec > INT64_MAX / BILLION / 2 || deadline->tv_sec < 0 ||
                  deadline->tv_nsec < 0 || deadline->tv_nsec >= BILLION;
    return is_far ? *deadline : timespec_of(MAX(nanoseconds_in(*deadline) - offset(), 0));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WITH_DEADLINE(name, parameters, ...)            \
    EXPORT int name parameters                          \
    {                                                   \
        struct timespec real = real_deadline(deadline); \
        return NEXT(name)(__VA_ARGS__, &real);          \
    }
#define DEADLINE const struct timespec *deadline

// clang-format off
WITH_DEADLINE(pthread_cond_clockwait, (pthread_cond_t *c, pthread_mutex_t *m, clockid_t id, DEADLINE), c, m, id)
WITH_DEADLINE(pthread_cond_timedwait, (pthread_cond_t *c, pthread_mutex_t *m, DEADLINE), c, m)
WITH_DEADLINE(pthread_mutex_clocklock, (pthread_mutex_t *m, clockid_t id, DEADLINE), m, id)
WITH_DEADLINE(pthread_mutex_timedlock, (pthread_mutex_t *m, DEADLINE), m)
WITH_DEADLINE(sem_clockwait, (sem_t *s, clockid_t id, DEADLINE), s, id)
WITH_DEADLINE(sem_timedwait, (sem_t *s, DEADLINE), s)
// clang-format on

EXPORT int clock_nanosleep(clockid_t clock, int flags, DEADLINE, struct timespec *left)
{
    struct timespec real = flags & TIMER_ABSTIME ? real_deadline(deadline) : *deadline;
    return NEXT(clock_nanosleep)(clock, flags, &real, left);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
