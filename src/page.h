/* A screenful for `watch`. On a terminal, what is printed to stdout between page_begin and page_end
 * is kept, and shown from its top, so that the first thing to fix never scrolls away. Elsewhere it
 * is simply printed. */
#ifndef WARPSCHOOL_PAGE_H
#define WARPSCHOOL_PAGE_H

void page_begin(void);
void page_continue(void); /* adds to the last page, which is then shown down to its end */
void page_end(const char *keys);

/* A screenful forwards for 1, or back for -1. */
void page_turn(int direction);

#endif
