/* The table of the .fnl format's extensions. An extension is a kind of data with its own block
 * type. A reader skips block types that it does not know. */

#pragma once

#include "fnl-export-native-private.h"
#include "fnl-native-private.h"

/* The callbacks of one extension. All but `read` may be NULL. */
typedef struct
{
  FnlWireBlockType block;
  FnlNativeRecordFunc read;
  void (*write) (FnlNativeWriter *writer);

  /* The size of the extension's state in each reader. The state starts zeroed. */
  gsize state_size;
  void (*clear_state) (gpointer state);

  /* Marks in @usage the ids that later records may still refer to, so that the flight recorder does
   * not free them. */
  void (*hold) (gconstpointer state, FnlUsage *usage);
} FnlNativeExtension;

/* The extension that reads blocks of the type @block, or NULL. */
const FnlNativeExtension *fnl_native_find_extension (FnlWireBlockType block);

gpointer fnl_native_get_state (const FnlNativeReader *self, const FnlNativeExtension *extension);

void fnl_native_init_extensions (FnlNativeReader *self);
void fnl_native_clear_extensions (FnlNativeReader *self);
void fnl_native_add_extension_usage (const FnlNativeReader *self, FnlUsage *usage);
void fnl_native_write_extensions (FnlNativeWriter *writer);
