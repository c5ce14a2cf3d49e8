/* A whole session in a store. Only the build that saved one can restore it. */

#pragma once

#include "fnl-session.h"

/* Adds all that is not in @store yet, and finishes it. @self must not have dropped anything. */
gboolean fnl_session_save (const FnlSession *self, FnlStore *store, guint64 key);

/* Restores a session, or returns NULL if the store is damaged. Unless @verifies_chunks is set, each
 * sealed chunk is verified only when it is first read. */
FnlSession *fnl_session_restore (FnlStore *store, const FnlBlob *root, gboolean verifies_chunks);
