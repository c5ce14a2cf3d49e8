#include "config.h"

#include "fnl-builder-private.h"

#include "fnl-track-writer-private.h"
#include "parts/fnl-part.h"

FnlBuilder *
fnl_builder_new (void)
{
  FnlBuilder *self = g_new0 (FnlBuilder, 1);

  self->session = fnl_session_new ();
  self->extent = FNL_NO_EXTENT;
  self->horizon = -FNL_TIME_LIMIT;
  self->origin = FNL_TIME_LIMIT;
  for (guint kind = 0; kind < FNL_N_ID_KINDS; kind++)
    self->vacant_ids[kind] = g_array_new (FALSE, FALSE, sizeof (guint32));
  FNL_CALL_PARTS (init_builder, self);

  return self;
}

void
fnl_builder_free (FnlBuilder *self)
{
  FNL_CALL_PARTS (clear_builder, self);
  for (guint kind = 0; kind < FNL_N_ID_KINDS; kind++)
    g_array_unref (self->vacant_ids[kind]);
  fnl_id_map_clear (&self->bad_names);
  fnl_session_unref (self->session);
  g_clear_pointer (&self->row_options.store, fnl_store_unref);
  g_free (self);
}

void
fnl_builder_set_store (FnlBuilder *self, FnlStore *store)
{
  g_return_if_fail (self->row_options.store == NULL && self->tracks->len == 0);

  self->row_options.store = fnl_store_ref (store);
}

void
fnl_builder_skip_levels (FnlBuilder *self)
{
  g_return_if_fail (self->tracks->len == 0);

  self->row_options.skips_levels = TRUE;
}

void
fnl_builder_resume_levels (FnlBuilder *self)
{
  self->row_options.skips_levels = FALSE;
  FNL_PTR_ARRAY_FOREACH (FnlTrackWriter, track, self->tracks)
    track->changed = TRUE;
}

FnlRange
fnl_builder_get_extent (const FnlBuilder *self)
{
  FnlRange extent = self->extent;

  FNL_PTR_ARRAY_FOREACH (const FnlTrackWriter, track, self->tracks)
    {
      extent.start = MIN (extent.start, track->extent.start);
      extent.end = MAX (extent.end, MAX (track->extent.end, track->scope_time));
    }

  return extent;
}

FnlSession *
fnl_builder_snapshot (FnlBuilder *self)
{
  FnlSession *session;

  g_return_val_if_fail (self != NULL, NULL);

  FNL_CALL_PARTS (update, self);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      if (array->kind != FNL_ARRAY_LIST)
        fnl_paged_array_sort (fnl_session_get_array (self->session, array));
  fnl_builder_cut_at_horizon (self);

  session = fnl_session_copy (self->session);
  session->extent = fnl_builder_get_extent (self);
  if (session->extent.start > session->extent.end)
    session->extent = (FnlRange){ 0, 0 };
  session->origin = MIN (self->origin, session->extent.start);
  FNL_CALL_PARTS (publish, self, session);

  return session;
}

FnlSession *
fnl_builder_finish (FnlBuilder *self)
{
  g_return_val_if_fail (self != NULL && !self->session->is_complete, NULL);

  FNL_CALL_PARTS (finish, self);
  self->session->is_complete = TRUE;

  return fnl_builder_snapshot (self);
}

void
fnl_builder_extend (FnlBuilder *self, FnlTime time)
{
  fnl_builder_accept_time (self, time);
}
