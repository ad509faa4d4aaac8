/* A module is very many small things with one lifetime, so they are cut from large blocks. */
#include "ptx/parser.h"

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = 8 };

void arena_init(Arena *arena)
{
    *arena = (Arena){.blocks = g_ptr_array_new_with_free_func(g_free)};
}

void arena_clear(Arena *arena)
{
    g_ptr_array_unref(arena->blocks);
}

static void *new_block(Arena *arena, size_t size)
{
    void *block = g_malloc0(size);
    g_ptr_array_add(arena->blocks, block);
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > BLOCK_SIZE / 4)
        return new_block(arena, size);
    if (size >= arena->room) {
        arena->next = new_block(arena, BLOCK_SIZE);
        arena->room = BLOCK_SIZE;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    return size ? memcpy(arena_alloc(arena, size), data, size) : NULL;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_take_string(Arena *arena, char *text)
{
    char *copy = arena_string(arena, text, strlen(text));
    g_free(text);
    return copy;
}
