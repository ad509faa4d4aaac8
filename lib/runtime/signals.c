/* Tells the device of crashes, of the CPU-time limit, and of touches of guarded memory. Where an
 * innocent access shares a page with guarded bytes, the page is opened for that one instruction. */
#include "runtime/standin.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_OPEN_PAGES = 16, SIGNAL_STACK_SIZE = 256 * 1024 };

static _Thread_local volatile sig_atomic_t is_out_of_time;
static _Thread_local void *open_pages[MAX_OPEN_PAGES];
static _Thread_local int open_page_count;
static size_t page_size;

#ifdef __x86_64__
enum { CAN_STEP = true, TRAP_FLAG = 1 << 8, FAULT_IS_WRITE = 1 << 1 };
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RIP])
#define IS_WRITE(context) (((context)->uc_mcontext.gregs[REG_ERR] & FAULT_IS_WRITE) != 0)

static void set_stepping(ucontext_t *context, bool is_on)
{
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}
#else
enum { CAN_STEP = false };
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.pc)
#define IS_WRITE(context) false

static void set_stepping(ucontext_t *context UNUSED, bool is_on UNUSED)
{
}
#endif

static void on_signal(int number, siginfo_t *info, void *interrupted)
{
    ucontext_t *context = interrupted;
    if (number == SIGTRAP && open_page_count > 0) {
        while (open_page_count > 0)
            mprotect(open_pages[--open_page_count], page_size, PROT_NONE);
        set_stepping(context, false);
        return;
    }
    if (number == SIGXCPU && channel_is_busy()) {
        is_out_of_time = true;
        return;
    }

    uint32_t frames[MAX_FRAMES];
    capture_frames(frames, PROGRAM_COUNTER(context));
    uint64_t address = number == SIGSEGV && info->si_code > 0 ? WORD(info->si_addr) : 0;
    bool can_step = CAN_STEP && open_page_count < MAX_OPEN_PAGES;
    Forwarded *call =
        CALL(REQUEST_SIGNAL, .signal = {number, address, IS_WRITE(context), can_step});
    call->frames = frames;
    forward(call);
    if (call->results[0]) {
        void *page = POINTER(address & ~(page_size - 1));
        mprotect(page, page_size, PROT_READ | PROT_WRITE);
        open_pages[open_page_count++] = page;
        set_stepping(context, true);
    }
}

void signals_deliver_postponed(void)
{
    if (is_out_of_time) {
        is_out_of_time = false;
        raise(SIGXCPU);
    }
}

static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU};

void signals_let_through(sigset_t *blocked)
{
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigdelset(blocked, numbers[i]);
}

void signals_install(void)
{
    static char stack[SIGNAL_STACK_SIZE]; /* so that runaway recursion has a line too */
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaddset(&action.sa_mask, SIGXCPU);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}
