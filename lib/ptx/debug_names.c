/* Gives registers, parameters and stack slots the names of the source variables that -G's debug
 * sections place in them. Debug information is a courtesy: what makes no sense is passed over. */
#include "ptx/debug_info.h"

enum { MAX_LOCATIONS = 1000 };

typedef struct {
    Arena *arena;
    const GArray *entries;
    PtxFunction *function;
    GHashTable *registers, *variables; /* the function's, by name */
    GArray *stack;                     /* of PtxStackVariable */
} Namer;

static void begin_function(Namer *namer, PtxFunction *function)
{
    namer->function = function;
    if (!function)
        return;
    for (uint32_t i = 0; i < function->register_count; i++)
        g_hash_table_insert(namer->registers, (char *)function->registers[i].name,
                            (PtxRegister *)&function->registers[i]);
    for (uint32_t i = 0; i < function->variable_count; i++)
        g_hash_table_insert(namer->variables, (char *)function->variables[i]->name,
                            (PtxVariable *)function->variables[i]);
    for (uint32_t i = 0; i < function->param_count; i++)
        g_hash_table_insert(namer->variables, (char *)function->params[i]->name,
                            (PtxVariable *)function->params[i]);
}

/* By offset, and the larger first. */
static gint compare_slots(gconstpointer first, gconstpointer second)
{
    const PtxStackVariable *a = first;
    const PtxStackVariable *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

/* Variables that overlap, as those of a function inlined twice may, become one. */
static void end_function(Namer *namer)
{
    if (!namer->function)
        return;
    g_array_sort(namer->stack, compare_slots);
    PtxStackVariable *slots = arena_alloc(namer->arena, namer->stack->len * sizeof *slots);
    uint32_t count = 0;
    for (guint i = 0; i < namer->stack->len; i++) {
        const PtxStackVariable *slot = &g_array_index(namer->stack, PtxStackVariable, i);
        PtxStackVariable *last = count ? &slots[count - 1] : NULL;
        if (last && last->depot == slot->depot && slot->offset < last->offset + last->size)
            last->size = MAX(last->size, slot->offset + slot->size - last->offset);
        else
            slots[count++] = *slot;
    }
    namer->function->stack_variables = slots;
    namer->function->stack_variable_count = count;

    g_array_set_size(namer->stack, 0);
    g_hash_table_remove_all(namer->registers);
    g_hash_table_remove_all(namer->variables);
}

/* A register's number is its name, with a character in each byte. */
static void name_register(Namer *namer, const char *name, uint64_t number)
{
    char spelling[sizeof number + 1] = {0};
    char *first = spelling + sizeof number;
    for (; number; number >>= 8)
        *--first = (char)(number & 0xff);
    PtxRegister *reg = g_hash_table_lookup(namer->registers, first);
    if (reg && !reg->source_name)
        reg->source_name = name;
}

static void name_memory(Namer *namer, const DwarfEntry *entry, const char *name, DwarfReader place)
{
    const char *symbol = dwarf_symbol(&place);
    PtxVariable *variable = symbol ? g_hash_table_lookup(namer->variables, symbol) : NULL;
    uint64_t offset = dwarf_fixed(&place, sizeof(uint64_t));
    while (place.at < place.end) {
        if (dwarf_fixed(&place, 1) != DW_OP_plus_uconst)
            return;
        offset += dwarf_varying(&place);
    }
    if (!variable || place.failed)
        return;
    if (variable->space == PTX_PARAM)
        variable->source_name = name;
    PtxStackVariable slot = {name, variable, offset, dwarf_size(namer->entries, entry)};
    if (variable->space == PTX_LOCAL && slot.size && offset < variable->size &&
        slot.size <= variable->size - offset)
        g_array_append_val(namer->stack, slot);
}

static void name_place(Namer *namer, const DwarfEntry *entry, const char *name, DwarfReader place)
{
    uint64_t operation = dwarf_fixed(&place, 1);
    if (operation == DW_OP_regx)
        name_register(namer, name, dwarf_varying(&place));
    else if (operation == DW_OP_addr)
        name_memory(namer, entry, name, place);
}

/* A variable that moves has a list of places, each after the two labels between which it holds. */
static void name_places(Namer *namer, const DwarfEntry *entry, const char *name)
{
    DwarfReader list = entry->location;
    for (int i = 0; i < MAX_LOCATIONS && !list.failed && dwarf_symbol(&list); i++) {
        dwarf_block(&list, 2 * sizeof(uint64_t));
        name_place(namer, entry, name, dwarf_block(&list, dwarf_fixed(&list, 2)));
    }
}

static void name_variable(Namer *namer, const DwarfEntry *entry, const Section *lists)
{
    const char *name = dwarf_name(namer->entries, entry);
    if (!name || !entry->location.section)
        return;
    name = arena_take_string(namer->arena, g_utf8_make_valid(name, (gssize)strnlen(name, 256)));
    if (entry->location.section == lists)
        name_places(namer, entry, name);
    else
        name_place(namer, entry, name, entry->location);
}

void ptx_apply_debug_names(Parser *p)
{
    g_autoptr(GArray) entries = dwarf_read_entries(p->sections);
    g_autoptr(GHashTable) registers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(PtxStackVariable));
    Namer namer = {p->arena, entries, NULL, registers, variables, stack};

    for (guint i = 0; i < entries->len; i++) {
        const DwarfEntry *entry = &g_array_index(entries, DwarfEntry, i);
        if (entry->tag == DW_TAG_subprogram && entry->first_label) {
            end_function(&namer);
            begin_function(&namer, g_hash_table_lookup(p->function_at, entry->first_label));
            g_hash_table_remove(p->function_at, entry->first_label);
        } else if (namer.function &&
                   (entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter)) {
            name_variable(&namer, entry, &p->sections[SECTION_LOC]);
        }
    }
    end_function(&namer);
}
