#include "config.h"

#include "fnl-session-archive.h"

#include "parts/fnl-part.h"

static void
archive_session (FnlArchive *archive, FnlSession *session)
{
  fnl_archive_text (archive, &session->format);
  fnl_archive_value (archive, &session->is_complete);
  fnl_archive_value (archive, &session->origin);
  fnl_archive_value (archive, &session->extent);
  fnl_archive_heap (archive, &session->heap);

  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      fnl_archive_array (archive, fnl_session_get_array (session, array), array->layout);
  FNL_CALL_PARTS (archive, archive, session);
}

gboolean
fnl_session_save (const FnlSession *self, FnlStore *store, guint64 key)
{
  g_autoptr (FnlArchive) archive = NULL;

  g_return_val_if_fail (self != NULL && store != NULL, FALSE);

  archive = fnl_archive_new_for_saving (store);
  archive_session (archive, (FnlSession *) self);

  return fnl_archive_finish_saving (archive, key);
}

FnlSession *
fnl_session_restore (FnlStore *store, const FnlBlob *root, gboolean verifies_chunks)
{
  g_autoptr (FnlSession) self = fnl_session_new ();
  g_autoptr (FnlArchive) archive = fnl_archive_new_for_restoring (store, root, self->names);

  archive_session (archive, self);

  return fnl_archive_finish_restoring (archive, verifies_chunks) ? g_steal_pointer (&self) : NULL;
}
