/* Where the program is in its own code, for the device to find the line. */
#include "runtime/standin.h"

#include <execinfo.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIBRARIES = 64 };

typedef struct {
    uintptr_t bias, begin, end;
    const char *path;
} Loaded;

static Loaded program;
static Loaded libraries[MAX_LIBRARIES]; /* a guest's, that have device code */
static _Atomic int library_count;

static bool holds(const Loaded *file, uintptr_t address)
{
    return address >= file->begin && address < file->end;
}

uint32_t frame_at(uintptr_t address)
{
    return holds(&program, address) ? (uint32_t)(address - program.bias) : 0;
}

/* A return address is one past its call, and may belong to the next line. */
uint32_t frame_of_return(const void *return_address)
{
    return frame_at(WORD(return_address) - 1);
}

static uint32_t frame_in_library(uintptr_t address)
{
    for (int i = library_count - 1; i >= 0; i--)
        if (holds(&libraries[i], address))
            return frame_for_place(libraries[i].path, address - libraries[i].bias, false);
    return 0;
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
        if (!frame && !interrupted_at)
            frame = frame_in_library(WORD(stack[i]) - 1);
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
    Loaded file = {info->dlpi_addr, begin, end, NULL};
    if (address && !holds(&file, WORD(address)))
        return false;
    if (!address || !guest_is_invited()) {
        program = file;
    } else if (begin != program.begin && library_count < MAX_LIBRARIES &&
               (library_count == 0 || libraries[library_count - 1].begin != begin)) {
        file.path = realpath(info->dlpi_name, NULL);
        libraries[library_count] = file;
        library_count += file.path != NULL;
    }
    return true;
}

void find_program(const void *address_in_it)
{
    dl_iterate_phdr(adopt_if_it_holds, (void *)address_in_it);
}
