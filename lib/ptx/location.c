/* Source positions. A .loc names its file by number, and nvcc lists the files last, so locations
 * get their paths once the whole text is read. */
#include "ptx/parser.h"

#include <stdlib.h>

typedef struct {
    PtxLocation public;
    uint32_t file_number;
} Location;

static guint hash_position(gconstpointer key)
{
    const Location *location = key;
    return (location->file_number * 8191 + location->public.line) * 127 + location->public.column;
}

static gboolean same_position(gconstpointer first, gconstpointer second)
{
    const Location *a = first;
    const Location *b = second;
    return a->file_number == b->file_number && a->public.line == b->public.line &&
           a->public.column == b->public.column;
}

GHashTable *ptx_new_position_table(void)
{
    return g_hash_table_new(hash_position, same_position);
}

static char *string(Parser *p)
{
    Token token = ptx_expect_kind(p, TOKEN_STRING, "a file's name");
    token.start++;
    token.length -= 2;
    return arena_take_string(p->arena, g_strcompress(ptx_token_text(p, &token)));
}

/* file = number directory? name ("," timestamp "," size)?, after .file */
void ptx_file_directive(Parser *p)
{
    uint64_t number = ptx_count(p, UINT32_MAX);
    char *path = string(p);
    if (p->token.kind == TOKEN_STRING)
        path = arena_take_string(p->arena, g_build_filename(path, string(p), NULL));
    while (ptx_accept(p, ","))
        ptx_count(p, UINT64_MAX);
    g_hash_table_insert(p->files, GUINT_TO_POINTER(number), path);
}

/* position = file line column */
static Location position(Parser *p)
{
    Location location = {.file_number = (uint32_t)ptx_count(p, UINT32_MAX)};
    location.public.line = (uint32_t)ptx_count(p, UINT32_MAX);
    location.public.column = (uint32_t)ptx_count(p, UINT32_MAX);
    return location;
}

static const PtxLocation *keep(Parser *p, const Location *location)
{
    Location *kept = arena_copy(p->arena, location, sizeof *location);
    g_ptr_array_add(p->locations, kept);
    g_hash_table_add(p->latest_at, kept);
    return &kept->public;
}

/* inlined_at gives only the caller's position. The caller's own callers are those of the latest
 * .loc at that position. */
static const PtxLocation *caller(Parser *p)
{
    Location wanted = position(p);
    const Location *latest = g_hash_table_lookup(p->latest_at, &wanted);
    return latest ? &latest->public : keep(p, &wanted);
}

/* loc = position ("," "function_name" label offset "," "inlined_at" position)?, after .loc */
void ptx_loc_directive(Parser *p)
{
    Location location = position(p);
    if (ptx_accept(p, ",")) {
        ptx_expect(p, "function_name");
        ptx_advance(p);
        ptx_optional_offset(p);
        ptx_expect(p, ",");
        ptx_expect(p, "inlined_at");
        location.public.inlined_at = caller(p);
    }
    const Location *latest = g_hash_table_lookup(p->latest_at, &location);
    bool repeats = latest && latest->public.inlined_at == location.public.inlined_at;
    p->location = repeats ? &latest->public : keep(p, &location);
}

/* nvcc's paths go through "bin/..", and often through a link such as /usr/local/cuda. */
static char *resolve_path(const char *path)
{
    char *real = realpath(path, NULL);
    char *resolved = g_canonicalize_filename(real ? real : path, NULL);
    free(real);
    return resolved;
}

bool ptx_is_library_file(const char *path, const char *const *library_dirs)
{
    g_autofree char *resolved = resolve_path(path);
    for (; library_dirs && *library_dirs; library_dirs++) {
        if (**library_dirs == '*' && g_pattern_match_simple(*library_dirs, resolved))
            return true;
        g_autofree char *directory = resolve_path(*library_dirs);
        if (g_str_has_prefix(resolved, directory) && resolved[strlen(directory)] == '/')
            return true;
    }
    return false;
}

void ptx_name_locations(Parser *p, const char *const *library_dirs)
{
    g_autoptr(GHashTable) first_in_file = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < p->locations->len; i++) {
        Location *location = p->locations->pdata[i];
        gpointer number = GUINT_TO_POINTER(location->file_number);
        const Location *first = g_hash_table_lookup(first_in_file, number);
        if (first) {
            location->public.file = first->public.file;
            location->public.in_library = first->public.in_library;
            continue;
        }
        const char *path = g_hash_table_lookup(p->files, number);
        location->public.file = g_intern_string(path ? path : "<unknown>");
        location->public.in_library = !path || ptx_is_library_file(path, library_dirs);
        g_hash_table_insert(first_in_file, number, location);
    }
}
