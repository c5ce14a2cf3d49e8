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
  /* Hash table of the string offsets in the last block, for back-references; NULL in a copy. */
  guint16 *recent_strings;
} FnlBlobArena;

void fnl_blob_arena_init (FnlBlobArena *heap);
void fnl_blob_arena_init_copy (FnlBlobArena *heap, const FnlBlobArena *source);
void fnl_blob_arena_clear (FnlBlobArena *heap);

/* Stores a copy of @data with a NUL after it. fnl_blob_arena_drop_before() keeps the entry until it
 * is called with a time after @time. */
FnlBlobRef fnl_blob_arena_add (FnlBlobArena *heap, FnlTime time, gconstpointer data, guint32 size);

/* Returns the entry's data, or an empty string if @ref is 0 or was dropped. @size may be NULL. */
const char *fnl_blob_arena_get (const FnlBlobArena *heap, FnlBlobRef ref, gsize *size);

/* Whether the entry @ref was added to @heap or, for a copy, to its source before the copying. */
gboolean fnl_blob_arena_has (const FnlBlobArena *heap, FnlBlobRef ref);

/* Writes an entry piece by piece. A string that a nearby entry also has takes only two bytes, which
 * point back to it. So the entry's bytes must be read where they are, and never copied. */
typedef struct
{
  /* private */
  FnlBlobArena *heap;
  guint8 *block;
  gsize start;
} FnlBlobWriter;

/* Begins an entry whose pieces have at most @max_size bytes, counting strings with their NUL. */
void fnl_blob_writer_begin (FnlBlobWriter *self,
                            FnlBlobArena *heap,
                            FnlTime time,
                            guint32 max_size);

/* Like fnl_blob_writer_begin(), but appends to the existing entry @ref, which must not be part of
 * any copy of the arena. Returns FALSE unless it is the last entry and has room. */
gboolean fnl_blob_writer_resume (FnlBlobWriter *self,
                                 FnlBlobArena *heap,
                                 FnlBlobRef ref,
                                 FnlTime time,
                                 gsize max_size);

void fnl_blob_writer_add_data (FnlBlobWriter *self, gconstpointer data, gsize size);

/* @text must be UTF-8. */
void fnl_blob_writer_add_string (FnlBlobWriter *self, const char *text);
FnlBlobRef fnl_blob_writer_end (FnlBlobWriter *self);

/* Reads the string that fnl_blob_writer_add_string() wrote at @data, following a back-reference if
 * there is one. Sets @n_read to the bytes consumed. Returns NULL if it does not end within @size
 * bytes. */
const char *fnl_blob_read_string (const guint8 *data, gsize size, gsize *n_read);

/* Block access, for saving an arena that has dropped nothing. To restore it, pass the blocks in
 * order to fnl_blob_arena_take_block() on an empty arena; every FnlBlobRef then stays valid. */
guint64 fnl_blob_arena_get_n_blocks (const FnlBlobArena *heap);
GBytes *fnl_blob_arena_get_block (const FnlBlobArena *heap, guint64 index);
void fnl_blob_arena_take_block (FnlBlobArena *heap, GBytes *bytes);

void fnl_blob_arena_drop_before (FnlBlobArena *heap, FnlTime time);
gsize fnl_blob_arena_get_memory_size (const FnlBlobArena *heap);
