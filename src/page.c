#include "page.h"

#include "base/text.h"
#include "screen.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FOOTER_ROWS = 3, USUAL_ROWS = 24 };

static struct {
    int terminal; /* the real stdout, while a page is being printed; otherwise 0 */
    GPtrArray *lines;
    guint top;
    bool shows_end;
    const char *keys;
} page;

/* How many lines fit on the screen, going forwards from one or back from just before it. */
static guint lines_that_fit(guint from, int direction)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    glong room = (size.ws_row ? size.ws_row : USUAL_ROWS) - FOOTER_ROWS;
    glong columns = size.ws_col ? size.ws_col : TEXT_WIDTH;
    guint count = 0;
    for (; count < (direction > 0 ? page.lines->len - from : from); count++) {
        const char *line = page.lines->pdata[direction > 0 ? from + count : from - 1 - count];
        g_autofree char *plain = text_replace(line, "\\e\\[[\\d;]*m", "");
        room -= MAX(g_utf8_strlen(plain, -1) - 1, 0) / columns + 1;
        if (room < 0 && count > 0)
            break;
    }
    return count;
}

static void draw(void)
{
    guint end = page.top + lines_that_fit(page.top, 1);
    fputs("\033[H\033[2J", stdout);
    for (guint i = page.top; i < end; i++)
        puts(page.lines->pdata[i]);
    if (end < page.lines->len)
        print_styled(stdout, YELLOW, "space more   ");
    if (page.top > 0)
        print_styled(stdout, YELLOW, "b back");
    print_styled(stdout, DIM, "\n%s\n", page.keys);
    fflush(stdout);
}

static void capture(void)
{
    fflush(stdout);
    int file = is_terminal(stdout) ? memfd_create("page", MFD_CLOEXEC) : -1;
    if (file < 0) {
        putchar('\n');
        return;
    }
    page.terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(file, STDOUT_FILENO);
    close(file);
}

void page_begin(void)
{
    g_clear_pointer(&page.lines, g_ptr_array_unref);
    page.shows_end = false;
    capture();
}

void page_continue(void)
{
    page.shows_end = true;
    capture();
    if (page.terminal)
        putchar('\n');
}

void page_end(const char *keys)
{
    page.keys = keys;
    if (!page.terminal) {
        printf("\n%s\n", keys);
        fflush(stdout);
        return;
    }
    fflush(stdout);
    size_t size = (size_t)MAX(lseek(STDOUT_FILENO, 0, SEEK_CUR), 0);
    g_autofree char *text = g_malloc0(size + 1);
    bool is_read = pread(STDOUT_FILENO, text, size, 0) >= 0;
    dup2(page.terminal, STDOUT_FILENO);
    close(page.terminal);
    page.terminal = 0;

    g_auto(GStrv) lines = g_strsplit(is_read ? g_strchomp(text) : "", "\n", -1);
    if (!page.lines)
        page.lines = words_new(NULL, NULL);
    words_append(page.lines, (const char *const *)lines);
    page.top = page.shows_end ? page.lines->len - lines_that_fit(page.lines->len, -1) : 0;
    draw();
}

void page_turn(int direction)
{
    if (!page.lines)
        return;
    guint count = lines_that_fit(page.top, direction);
    if (direction < 0)
        page.top -= count;
    else if (page.top + count < page.lines->len)
        page.top += count;
    draw();
}
