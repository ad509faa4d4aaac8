/* Reads .debug_info into a flat list of entries. Each entry starts with the code of an
 * abbreviation, which lists its attributes and the form that each is stored in. */
#include "ptx/debug_info.h"

#include <stdlib.h>

enum { MAX_REFERENCES = 64, MAX_ATTRIBUTES = 64, MAX_DIMENSIONS = 32, ADDRESS_SIZE = 8 };

/* The size of the number that a form starts with; a block's is its length. */
enum { VARYING = -1 };
static const int form_sizes[] = {
    [DW_FORM_addr] = 8,
    [DW_FORM_block2] = 2,
    [DW_FORM_block4] = 4,
    [DW_FORM_data2] = 2,
    [DW_FORM_data4] = 4,
    [DW_FORM_data8] = 8,
    [DW_FORM_block] = VARYING,
    [DW_FORM_block1] = 1,
    [DW_FORM_data1] = 1,
    [DW_FORM_flag] = 1,
    [DW_FORM_sdata] = VARYING,
    [DW_FORM_strp] = 4,
    [DW_FORM_udata] = VARYING,
    [DW_FORM_ref_addr] = 4,
    [DW_FORM_ref1] = 1,
    [DW_FORM_ref2] = 2,
    [DW_FORM_ref4] = 4,
    [DW_FORM_ref8] = 8,
    [DW_FORM_ref_udata] = VARYING,
    [DW_FORM_sec_offset] = 4,
    [DW_FORM_exprloc] = VARYING,
};

typedef struct {
    const Section *sections;
    GArray *abbreviations; /* of DwarfReader; nvcc numbers them from 1 */
    uint64_t start, version;
} Unit;

typedef struct {
    uint64_t number;
    const char *text, *symbol;
    DwarfReader block;
} Value;

/* ---- Numbers ---- */

DwarfReader dwarf_reader(const Section *section, uint64_t at)
{
    size_t end = section->bytes->len;
    return (DwarfReader){section, MIN(at, end), end, at > end};
}

DwarfReader dwarf_block(DwarfReader *reader, uint64_t size)
{
    DwarfReader block = *reader;
    if (size > reader->end - reader->at) {
        reader->failed = block.failed = true;
        size = 0;
    }
    block.end = block.at + size;
    reader->at = reader->failed ? reader->end : block.end;
    return block;
}

uint64_t dwarf_fixed(DwarfReader *reader, size_t size)
{
    DwarfReader block = dwarf_block(reader, size);
    uint64_t number = 0;
    while (block.end > block.at)
        number = number << 8 | block.section->bytes->data[--block.end];
    return number;
}

/* LEB128: seven bits a byte, lowest first. */
uint64_t dwarf_varying(DwarfReader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 70; shift += 7) {
        uint64_t byte = dwarf_fixed(reader, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

const char *dwarf_symbol(const DwarfReader *reader)
{
    return g_hash_table_lookup(reader->section->symbols, GSIZE_TO_POINTER(reader->at));
}

/* ---- Entries ---- */

static GArray *read_abbreviations(const Section *section)
{
    GArray *abbreviations = g_array_new(false, false, sizeof(DwarfReader));
    DwarfReader reader = dwarf_reader(section, 0);
    while (dwarf_varying(&reader) == abbreviations->len + 1) {
        g_array_append_val(abbreviations, reader);
        dwarf_varying(&reader);
        dwarf_fixed(&reader, 1);
        while (dwarf_varying(&reader))
            dwarf_varying(&reader);
        dwarf_varying(&reader);
    }
    return abbreviations;
}

static const char *read_string(DwarfReader *reader)
{
    size_t start = reader->at;
    while (dwarf_fixed(reader, 1))
        continue;
    return reader->failed ? NULL : (const char *)reader->section->bytes->data + start;
}

static Value read_value(DwarfReader *reader, const Unit *unit, uint64_t form)
{
    if (form == DW_FORM_string)
        return (Value){.text = read_string(reader)};
    int size = form < G_N_ELEMENTS(form_sizes) ? form_sizes[form] : 0;
    if (form == DW_FORM_ref_addr && unit->version == 2)
        size = ADDRESS_SIZE;
    reader->failed |= size == 0 && form != DW_FORM_flag_present;

    Value value = {.symbol = size >= 4 ? dwarf_symbol(reader) : NULL};
    value.number = size == VARYING ? dwarf_varying(reader) : dwarf_fixed(reader, (size_t)size);
    if (form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata)
        value.number += unit->start;
    else if (form == DW_FORM_block || form == DW_FORM_block1 || form == DW_FORM_block2 ||
             form == DW_FORM_block4 || form == DW_FORM_exprloc)
        value.block = dwarf_block(reader, value.number);
    return value;
}

static void set_attribute(DwarfEntry *entry, const Unit *unit, uint64_t attribute, Value value)
{
    switch (attribute) {
    case DW_AT_location:
        entry->location =
            value.symbol ? dwarf_reader(&unit->sections[SECTION_LOC], value.number) : value.block;
        break;
    case DW_AT_name:
        entry->name = value.text;
        break;
    case DW_AT_byte_size:
        entry->byte_size = value.number;
        break;
    case DW_AT_low_pc:
        entry->first_label = value.symbol;
        break;
    case DW_AT_upper_bound:
    case DW_AT_count:
        entry->count = value.number + (attribute == DW_AT_upper_bound);
        break;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        entry->origin = value.number;
        break;
    case DW_AT_type:
        entry->type = value.number;
        break;
    default:
        break;
    }
}

static void read_unit_entries(DwarfReader *reader, const Unit *unit, GArray *entries)
{
    uint64_t depth = 0;
    while (reader->at < reader->end) {
        DwarfEntry entry = {.offset = reader->at, .depth = depth};
        uint64_t code = dwarf_varying(reader);
        if (code == 0) { /* the end of a list of children */
            depth -= depth > 0;
            continue;
        }
        if (code > unit->abbreviations->len)
            return;
        DwarfReader layout = g_array_index(unit->abbreviations, DwarfReader, code - 1);
        entry.tag = dwarf_varying(&layout);
        depth += dwarf_fixed(&layout, 1) != 0;
        uint64_t attribute = 0;
        for (int i = 0; i < MAX_ATTRIBUTES && (attribute = dwarf_varying(&layout)); i++)
            set_attribute(&entry, unit, attribute,
                          read_value(reader, unit, dwarf_varying(&layout)));
        if (reader->failed || attribute)
            return;
        g_array_append_val(entries, entry);
    }
}

GArray *dwarf_read_entries(const Section sections[SECTION_COUNT])
{
    GArray *entries = g_array_new(false, false, sizeof(DwarfEntry));
    g_autoptr(GArray) abbreviations = read_abbreviations(&sections[SECTION_ABBREV]);
    DwarfReader all = dwarf_reader(&sections[SECTION_INFO], 0);
    while (all.at < all.end) {
        Unit unit = {sections, abbreviations, all.at, 0};
        DwarfReader reader = dwarf_block(&all, dwarf_fixed(&all, 4));
        unit.version = dwarf_fixed(&reader, 2);
        uint64_t abbreviations_at = dwarf_fixed(&reader, 4);
        uint64_t address_size = dwarf_fixed(&reader, 1);
        if (unit.version <= 4 && abbreviations_at == 0 && address_size == ADDRESS_SIZE)
            read_unit_entries(&reader, &unit, entries);
    }
    return entries;
}

/* ---- References ---- */

static int compare_offset(const void *key, const void *element)
{
    uint64_t offset = *(const uint64_t *)key;
    const DwarfEntry *entry = element;
    return (offset > entry->offset) - (offset < entry->offset);
}

static const DwarfEntry *entry_at(const GArray *entries, uint64_t offset)
{
    return bsearch(&offset, entries->data, entries->len, sizeof(DwarfEntry), compare_offset);
}

const char *dwarf_name(const GArray *entries, const DwarfEntry *entry)
{
    for (int i = 0; entry && i < MAX_REFERENCES; i++, entry = entry_at(entries, entry->origin))
        if (entry->name)
            return entry->name;
    return NULL;
}

static uint64_t multiply(uint64_t a, uint64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? 0 : a;
}

/* An array's children are its dimensions. */
static uint64_t element_count(const GArray *entries, const DwarfEntry *array)
{
    const DwarfEntry *end = &g_array_index(entries, DwarfEntry, entries->len);
    uint64_t count = 1;
    for (const DwarfEntry *child = array + 1; child < end && child->depth > array->depth; child++) {
        if (child->tag != DW_TAG_subrange_type || child - array > MAX_DIMENSIONS)
            return 0;
        count = multiply(count, child->count);
    }
    return count;
}

uint64_t dwarf_size(const GArray *entries, const DwarfEntry *entry)
{
    uint64_t count = 1;
    for (int i = 0; entry && i < MAX_REFERENCES; i++) {
        if (entry->byte_size)
            return multiply(count, entry->byte_size);
        if (entry->tag == DW_TAG_pointer_type || entry->tag == DW_TAG_reference_type ||
            entry->tag == DW_TAG_rvalue_reference_type)
            return multiply(count, ADDRESS_SIZE);
        if (entry->tag == DW_TAG_ptr_to_member_type)
            return 0;
        if (entry->tag == DW_TAG_array_type)
            count = multiply(count, element_count(entries, entry));
        entry = entry_at(entries, entry->type ? entry->type : entry->origin);
    }
    return 0;
}
