/* The marks of one global object. A row is HALF cells. While only whole halves of warps have used
 * it, each lane its own cell, one mark stands for the row and its cells take no memory. */
#ifndef WARPSCHOOL_SIM_BET_MARK_TABLE_H
#define WARPSCHOOL_SIM_BET_MARK_TABLE_H

#include "sim/bet/marks.h"
#include "sim/memory.h"

enum { MARK_PAGE_SHIFT = 12 }; /* in cells */

struct MarkTable {
    uint64_t bet;   /* the last that used it */
    uint32_t uses;  /* in that one: see screen.c */
    uint32_t shift; /* a cell is as large as that one's first access */
    size_t row_count;
    Mark *cells, *rows;
    bool *is_touched; /* per page */
};

/* Makes the object's table ready for a bet, with cells of this size. */
void mark_table_open(Object *object, uint32_t size);
void mark_table_free(Object *object);

/* Gives each cell its own mark. Returns what that adds to the table's weight. */
Mark mark_table_split_row(MarkTable *table, Mark floor, size_t row);
Mark mark_table_weigh(MarkTable *table, Mark floor);

#endif
