/* The table of the .fnl format's extensions. An extension is a kind of data with a type of block of
 * its own, which readers that do not know it skip. */

#pragma once

#include "fnl-export-native-private.h"
#include "fnl-native-private.h"

/* Any of the functions but `read` may be NULL. */
typedef struct
{
  FnlWireBlockType block;
  FnlNativeRecordFunc read;
  void (*write) (FnlNativeWriter *writer);

  /* What a reader keeps for the extension starts as this many bytes of 0. */
  gsize state_size;
  void (*clear_state) (gpointer state);

  /* For a flight recorder: marks the ids that later records may still refer to. */
  void (*hold) (gconstpointer state, FnlUsage *usage);
} FnlNativeExtension;

/* The extension that reads blocks of the type @block, or NULL. */
const FnlNativeExtension *fnl_native_find_extension (FnlWireBlockType block);

gpointer fnl_native_get_state (const FnlNativeReader *self, const FnlNativeExtension *extension);

void fnl_native_init_extensions (FnlNativeReader *self);
void fnl_native_clear_extensions (FnlNativeReader *self);
void fnl_native_add_extension_usage (const FnlNativeReader *self, FnlUsage *usage);
void fnl_native_write_extensions (FnlNativeWriter *writer);
