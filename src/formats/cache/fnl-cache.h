/* The folder that holds the indexes of big traces, and its size limits.
 *
 * Files in it are only ever added and unlinked, never changed, so eviction cannot harm a process
 * that has one mapped. */

#pragma once

#include <glib.h>

#define FNL_CACHE_INDEX_SUFFIX ".index"

typedef struct
{
  guint n_indexes;
  guint64 size;
} FnlCacheUsage;

char *fnl_cache_dup_folder (void);

/* The smallest trace that is cached (by its decompressed size) and the cache's maximum size, in
 * bytes. A maximum of 0 turns the cache off. */
guint64 fnl_cache_get_min_trace_size (void);
guint64 fnl_cache_get_max_size (void);

FnlCacheUsage fnl_cache_get_usage (void);

/* Creates a temporary file (a draft) in which to write the index for @index_path, and returns its
 * descriptor or -1. Once the descriptor is closed, fnl_cache_trim() may remove the draft. */
int fnl_cache_create_draft (const char *index_path, char **draft_path);

/* Removes abandoned temporary files, and then the least recently used indexes until the cache is
 * within its size limit. */
void fnl_cache_trim (void);

gboolean fnl_cache_clear (GError **error);
