/* Tells the device of crashes, of interruptions, and of touches of guarded memory. Where an
 * innocent access shares a page with guarded bytes, the page is opened for that one instruction. */
#include "runtime/instruction.h"
#include "runtime/standin.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_OPEN_PAGES = 16, SIGNAL_STACK_SIZE = 256 * 1024 };

static _Thread_local volatile sig_atomic_t postponed;
static _Thread_local void *open_pages[MAX_OPEN_PAGES];
static _Thread_local int open_page_count;
static size_t page_size;
static struct sigaction former[NSIG];

static void tell_device(int number, uint64_t address, ucontext_t *context)
{
    uint32_t frames[MAX_FRAMES];
    capture_frames(frames, program_counter(context));
    if (is_cuda_address(POINTER(address)) && !channel_is_busy())
        add_python_frame(frames);
    bool can_step = CAN_STEP && open_page_count < MAX_OPEN_PAGES;
    Forwarded *call =
        CALL(REQUEST_SIGNAL, .signal = {number, address, fault_is_write(context), can_step});
    call->frames = frames;
    forward(call);
    if (call->results[0]) {
        void *page = POINTER(address & ~(page_size - 1));
        mprotect(page, page_size, PROT_READ | PROT_WRITE);
        open_pages[open_page_count++] = page;
        set_stepping(context, true);
    }
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Whatever has nothing to do with CUDA goes to the handler that the program had before. */
static void pass_on(int number, siginfo_t *info, uint64_t address, ucontext_t *context)
{
    const struct sigaction *before = &former[number];
    if (!is_handler(before) || is_cuda_address(POINTER(address)) || (address && channel_is_busy()))
        tell_device(number, address, context);
    else if (before->sa_flags & SA_SIGINFO)
        before->sa_sigaction(number, info, context);
    else
        before->sa_handler(number);
}

static void on_signal(int number, siginfo_t *info, void *interrupted)
{
    ucontext_t *context = interrupted;
    int saved_errno = errno;
    uint64_t address = number == SIGSEGV && info->si_code > 0 ? WORD(info->si_addr) : 0;
    if (number == SIGTRAP && info->si_code == TRAP_TRACE) {
        while (open_page_count > 0)
            mprotect(open_pages[--open_page_count], page_size, PROT_NONE);
        set_stepping(context, watch_step(context));
    } else if ((number == SIGXCPU || number == SIGINT) && channel_is_busy()) {
        postponed = postponed == SIGINT ? SIGINT : number;
    } else if (!address || !watch_takes_fault(context, address)) {
        pass_on(number, info, address, context);
    }
    errno = saved_errno;
}

void signals_deliver_postponed(void)
{
    int number = postponed;
    if (number && !channel_is_busy()) {
        postponed = 0;
        raise(number);
    }
}

static bool is_ours(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

bool signals_can_step(const sigset_t *blocked)
{
    return !sigismember(blocked, SIGTRAP) && is_ours(SIGTRAP);
}

bool signals_are_ours(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return signals_can_step(&blocked) && is_ours(SIGSEGV);
}

static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU};

void signals_let_through(sigset_t *blocked)
{
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigdelset(blocked, numbers[i]);
}

bool signals_have_an_owner(void)
{
    struct sigaction action;
    return sigaction(SIGSEGV, NULL, &action) == 0 && is_handler(&action) && !is_ours(SIGSEGV);
}

void signals_die_of(int number)
{
    sigset_t just_it;
    sigemptyset(&just_it);
    sigaddset(&just_it, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &just_it, NULL);
    raise(number);
    _exit(1);
}

/* Of the signals that a program handles itself, only faults on CUDA's memory are our business. */
void signals_install(void)
{
    static char stack[SIGNAL_STACK_SIZE]; /* so that runaway recursion has a line too */
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaddset(&action.sa_mask, SIGXCPU);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        int number = numbers[i];
        if (!is_ours(number) && sigaction(number, NULL, &former[number]) == 0 &&
            (number == SIGSEGV || number == SIGTRAP || !is_handler(&former[number])))
            sigaction(number, &action, NULL);
    }
    /* So that Ctrl-C can say where the program was, unless it has plans of its own. */
    struct sigaction before;
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGINT, &action, NULL);
}
