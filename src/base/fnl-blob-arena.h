/* Append-only storage for data of any length, such as log lines and arguments. Like a paged array
 * it is copied in constant time, and lets go of what is old. */

#pragma once

#include "fnl-paged-array.h"

G_BEGIN_DECLS

/* 0 stands for nothing. */
typedef guint64 FnlHeapRef;

typedef struct
{
  /* private */
  FnlPagedArray blocks;
  gsize used;
} FnlHeap;

void fnl_heap_init (FnlHeap *heap);
void fnl_heap_init_copy (FnlHeap *heap, const FnlHeap *source);
void fnl_heap_clear (FnlHeap *heap);

/* Keeps a copy of @data, with a NUL after it, at least until @time is dropped. */
FnlHeapRef fnl_heap_add (FnlHeap *heap, FnlTime time, gconstpointer data, guint32 size);

/* An empty string for 0 and for what was dropped. @size may be NULL. */
const char *fnl_heap_get (const FnlHeap *heap, FnlHeapRef ref, gsize *size);

/* For saving a heap that has dropped nothing. One that takes its blocks, in order, has the same
 * references. */
guint64 fnl_heap_get_n_blocks (const FnlHeap *heap);
GBytes *fnl_heap_get_block (const FnlHeap *heap, guint64 index);
void fnl_heap_take_block (FnlHeap *heap, GBytes *bytes);

void fnl_heap_drop_before (FnlHeap *heap, FnlTime time);
gsize fnl_heap_get_memory_size (const FnlHeap *heap);

G_END_DECLS
