/* A prologue collects the definitions of a .fnl stream. Put before any later part of the stream, it
 * makes that part readable by itself. */

#pragma once

#include "fnl-framer.h"
#include "fnl-wire-writer.h"

typedef struct _FnlPrologue FnlPrologue;

FnlPrologue *fnl_prologue_new (void);
void fnl_prologue_free (FnlPrologue *self);

/* Adds a block of definitions. Each replaces an earlier definition of the same thing. */
void fnl_prologue_add_block (FnlPrologue *self, const FnlFramedBlock *block);

/* Removes the definitions that @reader, the .fnl reader of the same stream, no longer needs. If the
 * prologue is empty, @reader is not used, so it may be another format's reader. */
void fnl_prologue_prune (FnlPrologue *self, gconstpointer reader);

gsize fnl_prologue_get_memory_size (const FnlPrologue *self);

/* The mask of the kinds of data that the game is recording, from its last FNL_WIRE_KINDS record. */
guint32 fnl_prologue_get_kinds (const FnlPrologue *self);

/* Returns the start of a new stream: the header and the definitions. */
GByteArray *fnl_prologue_dup_bytes (const FnlPrologue *self);

/* An output that appends to @bytes. */
FnlWireOutput fnl_wire_output_for_bytes (GByteArray *bytes);
