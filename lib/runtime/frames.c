/* Where the program is in its own code, for the device to find the line. */
#include "runtime/standin.h"

#include <execinfo.h>
#include <link.h>
#include <string.h>

static uintptr_t load_bias, program_begin = UINTPTR_MAX, program_end;

uint32_t frame_at(uintptr_t address)
{
    return address >= program_begin && address < program_end ? (uint32_t)(address - load_bias) : 0;
}

/* A return address is one past its call, and may belong to the next line. */
uint32_t frame_of_return(const void *return_address)
{
    return frame_at(WORD(return_address) - 1);
}

void capture_frames(uint32_t frames[MAX_FRAMES], uintptr_t interrupted_at)
{
    void *stack[MAX_FRAMES + 16];
    channel_enter();
    int depth = backtrace(stack, MAX_FRAMES + 16), count = 0;
    channel_leave();
    memset(frames, 0, MAX_FRAMES * sizeof *frames);
    for (int i = 0; i < depth && count < MAX_FRAMES; i++) {
        uint32_t frame =
            WORD(stack[i]) == interrupted_at ? frame_at(interrupted_at) : frame_of_return(stack[i]);
        if (frame)
            frames[count++] = frame;
    }
}

/* With no address, takes the executable, which the loader lists first. */
static int adopt_if_it_holds(struct dl_phdr_info *info, size_t size UNUSED, void *address)
{
    uintptr_t begin = UINTPTR_MAX, end = 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            begin = end ? begin : info->dlpi_addr + segment->p_vaddr;
            end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    if (address && (WORD(address) < begin || WORD(address) >= end))
        return false;
    load_bias = info->dlpi_addr;
    program_begin = begin;
    program_end = end;
    return true;
}

void find_program(const void *address_in_it)
{
    dl_iterate_phdr(adopt_if_it_holds, (void *)address_in_it);
}
