/* Builds, kept by content. An entry is a folder, which is filled in private and then renamed into
 * place, so that it is whole or absent whatever runs at the same time or is killed. */
#ifndef WARPSCHOOL_JUDGE_CACHE_H
#define WARPSCHOOL_JUDGE_CACHE_H

#include "base/process.h"

/* Starts a key with what identifies the compilers. */
GChecksum *cache_key_new(const char *purpose);

/* The entry's folder, if it exists and the headers that it was built from are unchanged. */
char *cache_find(const Context *context, GChecksum *key);

/* A new, empty folder, for cache_store or files_remove_tree. */
char *cache_scratch(const Context *context, GError **error);

/* Turns a scratch folder into an entry, and returns its new name. Headers are read from the
 * compiler's *.d files; a relative name there is under base, or is ignored if base is NULL. Only
 * files with one of the suffixes are kept. */
char *cache_store(GChecksum *key, const char *scratch, const char *base,
                  const char *const *suffixes, GError **error);

#endif
