#include "sim/bet/mark_table.h"

#include "sim/pages.h"

#include <string.h>

enum { PAGE_ROWS = (1 << MARK_PAGE_SHIFT) / HALF };

static size_t page_count(const MarkTable *table)
{
    return table->row_count / PAGE_ROWS + 1;
}

/* A spare row lies at each end, for idle lanes. */
static size_t cell_bytes(const MarkTable *table)
{
    return (table->row_count + 2) * HALF * sizeof(Mark);
}

void mark_table_free(Object *object)
{
    MarkTable *table = g_steal_pointer(&object->marks);
    if (!table)
        return;
    pages_free(table->cells - HALF, cell_bytes(table));
    pages_free(table->rows, table->row_count * sizeof(Mark));
    g_free(table->is_touched);
    g_free(table);
}

void mark_table_open(Object *object, uint32_t size)
{
    uint32_t shift = (uint32_t)__builtin_ctz(size);
    MarkTable *table = object->marks;
    if (!table) {
        table = g_new0(MarkTable, 1);
    } else if (table->shift != shift) {
        /* Other threads may be looking at the table itself. */
        pages_free(g_steal_pointer(&table->cells) - HALF, cell_bytes(table));
        pages_free(table->rows, table->row_count * sizeof(Mark));
        g_free(table->is_touched);
    }
    if (!table->cells) {
        table->shift = shift;
        table->row_count = (MIN(object->base.size, REACHABLE_BYTES) >> shift) / HALF + 1;
        table->cells = (Mark *)pages_new(cell_bytes(table)) + HALF;
        table->rows = pages_new(table->row_count * sizeof(Mark));
        table->is_touched = g_new(bool, page_count(table));
    }
    memset(table->is_touched, 0, page_count(table));
    table->uses = 0;
    __atomic_store_n(&object->marks, table, __ATOMIC_RELEASE);
}

Mark mark_table_split_row(MarkTable *table, Mark floor, size_t row)
{
    Mark whole = table->rows[row];
    if (whole == floor + SPLIT_ROW)
        return 0;
    table->rows[row] = floor + SPLIT_ROW;
    table->is_touched[row / PAGE_ROWS] = true;
    if (whole < floor)
        return 0;
    Mark added = -whole;
    for (uint32_t k = 0; k < HALF; k++)
        added += table->cells[row * HALF + k] =
            whole + (whole - floor < RESERVED_MARKS ? 0 : k * TICKET);
    return added;
}

Mark mark_table_weigh(MarkTable *table, Mark floor)
{
    Mark weight = 0;
    for (size_t page = 0; page < page_count(table); page++) {
        size_t end = table->is_touched[page] ? MIN((page + 1) * PAGE_ROWS, table->row_count) : 0;
        for (size_t row = page * PAGE_ROWS; row < end; row++) {
            if (table->rows[row] != floor + SPLIT_ROW)
                weight += mark_weight(floor, table->rows[row]);
            else
                for (uint32_t k = 0; k < HALF; k++)
                    weight += mark_weight(floor, table->cells[row * HALF + k]);
        }
    }
    return weight;
}
