/* jail compile|run|program|gpu UID FOLDER COMMAND...
 *
 * The last step before a command that sees a student's code. It becomes UID, unless that is 0,
 * sets limits that the command cannot raise, and filters system calls. A running program cannot
 * fork, so one process's limits are the whole program's.
 *
 * It is a program of its own, on libc alone, because it starts for every build and run. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined __x86_64__
#define THIS_ARCH AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define THIS_ARCH AUDIT_ARCH_AARCH64
#else
#error "the jail knows the system calls of x86-64 and AArch64 only"
#endif

enum { CANNOT_START = 125 };
#define MIB(count) ((rlim_t)(count) << 20)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* ---- The filter: a chain of rules, each of which decides one call or passes it on ---- */

static struct sock_filter rules[512];
static unsigned short rule_count;

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))

static void emit(unsigned short code, unsigned operand, unsigned char skip_if_false)
{
    rules[rule_count++] = (struct sock_filter){code, 0, skip_if_false, operand};
}

static void load(size_t offset)
{
    emit(BPF_LD | BPF_W | BPF_ABS, (unsigned)offset, 0);
}

static void decide_if(unsigned short test, unsigned operand, unsigned action)
{
    emit(BPF_JMP | test | BPF_K, operand, 1);
    emit(BPF_RET | BPF_K, action, 0);
}

static void decide(unsigned call, unsigned action)
{
    load(offsetof(struct seccomp_data, nr));
    decide_if(BPF_JEQ, call, action);
}

/* The same, if the argument's bits under the mask have this value. */
static void decide_on_flags(unsigned call, int argument, unsigned mask, unsigned value,
                            unsigned action)
{
    load(offsetof(struct seccomp_data, nr));
    emit(BPF_JMP | BPF_JEQ | BPF_K, call, 4);
    load(offsetof(struct seccomp_data, args) + (size_t)argument * sizeof(__u64));
    emit(BPF_ALU | BPF_AND | BPF_K, mask, 0);
    decide_if(BPF_JEQ, value, action);
}

/* Another architecture's numbers, x32's among them, would slip past every rule. */
static void refuse_foreign_calls(void)
{
    load(offsetof(struct seccomp_data, arch));
    rules[rule_count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, THIS_ARCH, 1, 0);
    emit(BPF_RET | BPF_K, FAIL(ENOSYS), 0);
    load(offsetof(struct seccomp_data, nr));
    decide_if(BPF_JGE, 0x40000000, FAIL(ENOSYS));
}

static void allow_threads_but_no_processes(void)
{
    decide_on_flags(SYS_clone, 0, CLONE_THREAD, CLONE_THREAD, ALLOW);
    decide(SYS_clone, FAIL(EPERM));
    decide(SYS_clone3, FAIL(ENOSYS)); /* its flags are out of a filter's reach; libc falls back */
#ifdef SYS_fork
    decide(SYS_fork, FAIL(EPERM));
    decide(SYS_vfork, FAIL(EPERM));
#endif
}

/* What the loader, libc and the stand-in runtime need. */
static void allow_computing(void)
{
    // clang-format off
    static const unsigned calls[] = {
        SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_lseek, SYS_close, SYS_fcntl,
        SYS_fstat, SYS_newfstatat, SYS_faccessat, SYS_readlinkat, SYS_getcwd, SYS_dup, SYS_dup3,
        SYS_sendmsg, SYS_recvmsg, SYS_sendto, SYS_recvfrom, SYS_ppoll,
        SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_tgkill,
        SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_sched_yield, SYS_restart_syscall,
        SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep,
        SYS_setitimer, SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
        SYS_getrandom, SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo, SYS_sched_getaffinity,
        SYS_execve, SYS_exit, SYS_exit_group,
#ifdef __x86_64__
        SYS_arch_prctl, SYS_access, SYS_stat, SYS_readlink, SYS_dup2, SYS_poll, SYS_time,
#endif
    };
    // clang-format on

    decide_on_flags(SYS_openat, 2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY, ALLOW);
    decide(SYS_openat, FAIL(EROFS));
    decide_on_flags(SYS_prlimit64, 0, ~0u, 0, ALLOW);
    for (size_t i = 0; i < COUNT(calls); i++)
        decide(calls[i], ALLOW);
}

/* Links are left out: the judge reads what the program leaves. */
static void allow_writing_files(void)
{
    // clang-format off
    static const unsigned calls[] = {
        SYS_openat, SYS_pwrite64, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_statx, SYS_getdents64,
        SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_chdir, SYS_umask,
#ifdef __x86_64__
        SYS_creat, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_lstat,
#endif
    };
    // clang-format on

    for (size_t i = 0; i < COUNT(calls); i++)
        decide(calls[i], ALLOW);
}

static void install_filter(unsigned otherwise)
{
    emit(BPF_RET | BPF_K, otherwise, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){rule_count, rules}) != 0)
        err(CANNOT_START, "cannot filter system calls");
}

/* ---- The phases ---- */

static void limit(int resource, rlim_t most)
{
    struct rlimit now;
    if (getrlimit(resource, &now) == 0 && now.rlim_max < most)
        most = now.rlim_max;
    if (setrlimit(resource, &(struct rlimit){most, most}) != 0)
        err(CANNOT_START, "cannot set limit %d", resource);
}

/* The compilers are ours; only their input is the student's. */
static void confine_compiler(void)
{
    limit(RLIMIT_AS, MIB(2048));
    /* The soft limit's SIGXCPU tells a source that takes too long from a kill by the machine. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){60, 70});
    limit(RLIMIT_FSIZE, MIB(64));
    decide(SYS_socket, FAIL(EPERM));
    install_filter(ALLOW);
}

/* The judge sets the limit on CPU time, since passing it is a finding. */
static void confine_program(bool may_write)
{
    limit(RLIMIT_AS, MIB(768));
    limit(RLIMIT_STACK, MIB(8));
    limit(RLIMIT_NPROC, 64);
    limit(RLIMIT_FSIZE, may_write ? MIB(64) : 0);
    if (may_write)
        allow_writing_files();
    allow_threads_but_no_processes();
    allow_computing();
    install_filter(FAIL(ENOSYS));
}

/* NVIDIA's driver makes calls that it does not document, so these are not listed. */
static void confine_gpu_program(void)
{
    limit(RLIMIT_DATA, MIB(8192));
    limit(RLIMIT_NPROC, 4096);
    limit(RLIMIT_FSIZE, MIB(64));
    allow_threads_but_no_processes();
    decide_on_flags(SYS_socket, 0, ~0u, AF_UNIX, ALLOW);
    decide(SYS_socket, FAIL(EPERM));
    install_filter(ALLOW);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(CANNOT_START, "usage: jail compile|run|program|gpu UID FOLDER COMMAND...");
    uid_t uid = (uid_t)strtoul(argv[2], NULL, 10);
    if (uid && (setgroups(0, NULL) != 0 || setgid(uid) != 0 || setuid(uid) != 0))
        err(CANNOT_START, "cannot become user %u", uid);
    if (chdir(argv[3]) != 0)
        err(CANNOT_START, "cannot enter %s", argv[3]);
    /* Changing user cancels the request to die with the parent. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        err(CANNOT_START, "cannot give up privileges");

    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 256);
    refuse_foreign_calls();
    if (strcmp(argv[1], "compile") == 0)
        confine_compiler();
    else if (strcmp(argv[1], "gpu") == 0)
        confine_gpu_program();
    else
        confine_program(strcmp(argv[1], "program") == 0);
    execv(argv[4], argv + 4);
    err(CANNOT_START, "cannot run %s", argv[4]);
}
