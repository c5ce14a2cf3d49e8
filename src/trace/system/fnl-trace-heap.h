/* An allocator that does not use malloc(), since a game that crashes may hold malloc()'s lock or
 * have corrupted its heap. Freed blocks are kept for reuse. A heap has no lock of its own. */

#pragma once

#include "fnl-wire-writer.h"

/* A heap. All zeros is an empty one. */
typedef struct
{
  struct FnlTraceHeapBlock *unused[32]; /* free lists, by the logarithm of the block size */
} FnlTraceHeap;

/* Returns zeroed memory, or NULL. */
void *fnl_trace_heap_alloc (FnlTraceHeap *self, size_t size);
void fnl_trace_heap_free (FnlTraceHeap *self, void *memory);

/* A FnlWireResizeFunc on the heap that only the sender uses. */
void *fnl_trace_sender_heap_resize (void *memory, size_t size);

/* Empties the sender's heap in the child of a fork, which may have copied it in mid-change. */
void fnl_trace_sender_heap_forget (void);
