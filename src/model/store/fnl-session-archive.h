/* Saves a whole session to an FnlStore, and restores it. Only the same build of Fenceline can
 * restore it. */

#pragma once

#include "fnl-session.h"

/* Writes all of @self that is not in @store yet, and finishes the store. @self must not have
 * dropped any data. */
gboolean fnl_session_save (const FnlSession *self, FnlStore *store, guint64 key);

/* Restores a session, or returns NULL if the store is damaged. Unless @verifies_chunks is set, each
 * full chunk is verified only when it is first read. */
FnlSession *fnl_session_restore (FnlStore *store, const FnlBlob *root, gboolean verifies_chunks);
