/* The folder that holds the indexes of big traces, and its limits.
 *
 * Files in it are only ever added and unlinked, never changed, so none of this harms a process that
 * has one mapped. */

#pragma once

#include <glib.h>

#define FNL_CACHE_INDEX_SUFFIX ".index"

typedef struct
{
  guint n_indexes;
  guint64 size;
} FnlCacheUsage;

char *fnl_cache_dup_folder (void);

/* The cache's limits, in bytes. A trace counts by its decompressed size. A maximum of 0 turns the
 * cache off. */
guint64 fnl_cache_get_min_trace_size (void);
guint64 fnl_cache_get_max_size (void);

FnlCacheUsage fnl_cache_get_usage (void);

/* Creates a draft of the index at @index_path, and returns its descriptor or -1. Once that is
 * closed, fnl_cache_trim() treats the draft as left over. */
int fnl_cache_create_draft (const char *index_path, char **draft_path);

/* Removes abandoned drafts, and then the least recently used indexes until the cache is within its
 * limit. */
void fnl_cache_trim (void);

gboolean fnl_cache_clear (GError **error);
