/* As much about a host instruction that is about to run as a watch needs (watch.c). Only x86-64 can
 * be stepped from inside a process; elsewhere nothing is known. */
#ifndef WARPSCHOOL_RUNTIME_INSTRUCTION_H
#define WARPSCHOOL_RUNTIME_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#ifdef __x86_64__
enum { CAN_STEP = true };
#else
enum { CAN_STEP = false };
#endif

enum { MOST_INPUTS = 5, NO_REGISTER = -1 };

typedef struct {
    uint64_t bits;
    uint32_t size;
    int reg; /* the general register that holds it, or NO_REGISTER */
} Input;

typedef struct {
    uint64_t address; /* that it reads or writes, or 0 */
    bool stores;
    int widens_into; /* the register that it loads one or two bytes into, or NO_REGISTER */
    bool is_risky;   /* a system call after which stepping could go wrong */

    /* The values that it computes with. A move has none, apart from its address's. */
    uint32_t input_count;
    Input inputs[MOST_INPUTS];
    uint32_t memory_input_size; /* or 0 */
} Instruction;

Instruction instruction_at(const ucontext_t *context);

uintptr_t program_counter(const ucontext_t *context);
bool fault_is_write(const ucontext_t *context);

/* A SIGTRAP follows each instruction: of the interrupted code, or of the caller's from now on. */
void set_stepping(ucontext_t *context, bool is_on);
void start_stepping(void);

#endif
