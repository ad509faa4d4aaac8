/* Builds, kept by content. An entry is a folder, which is filled in private and then renamed into
 * place, so that it is whole or absent whatever runs at the same time or is killed. */
#ifndef WARPSCHOOL_JUDGE_CACHE_H
#define WARPSCHOOL_JUDGE_CACHE_H

#include "base/process.h"

/* Starts a key with what identifies the compilers. */
GChecksum *cache_key_new(const char *purpose);

/* The entry's folder, if it is undamaged and the headers that it was built from still stand. */
char *cache_find(const Context *context, GChecksum *key);

/* A new, empty folder, for cache_store or files_remove_tree. */
char *cache_scratch(const Context *context, GError **error);

/* Turns a scratch folder into an entry, and returns its new name. The headers are from
 * headers_record, or "". Only files with one of the suffixes are kept. */
char *cache_store(GChecksum *key, const char *scratch, const char *headers,
                  const char *const *suffixes, GError **error);

#endif
