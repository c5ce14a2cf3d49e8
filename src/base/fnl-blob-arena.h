/* Append-only storage for data of any length, such as log lines and arguments. Like a paged array,
 * it is copied in constant time, and can drop its oldest entries. */

#pragma once

#include "fnl-paged-array.h"

/* Refers to an entry of an arena. 0 is the empty entry. */
typedef guint64 FnlBlobRef;

typedef struct
{
  /* private */
  FnlPagedArray blocks;
  gsize used;
} FnlBlobArena;

void fnl_blob_arena_init (FnlBlobArena *heap);
void fnl_blob_arena_init_copy (FnlBlobArena *heap, const FnlBlobArena *source);
void fnl_blob_arena_clear (FnlBlobArena *heap);

/* Keeps a copy of @data, with a NUL after it, at least until @time is dropped. */
FnlBlobRef fnl_blob_arena_add (FnlBlobArena *heap, FnlTime time, gconstpointer data, guint32 size);

/* Returns the entry's data, or an empty string if @ref is 0 or was dropped. @size may be NULL. */
const char *fnl_blob_arena_get (const FnlBlobArena *heap, FnlBlobRef ref, gsize *size);

/* Block access, for saving an arena that has dropped nothing. An empty arena that takes the saved
 * blocks in order resolves the same references. */
guint64 fnl_blob_arena_get_n_blocks (const FnlBlobArena *heap);
GBytes *fnl_blob_arena_get_block (const FnlBlobArena *heap, guint64 index);
void fnl_blob_arena_take_block (FnlBlobArena *heap, GBytes *bytes);

void fnl_blob_arena_drop_before (FnlBlobArena *heap, FnlTime time);
gsize fnl_blob_arena_get_memory_size (const FnlBlobArena *heap);
