/* The summaries of a complete session. The builder only allocates their holder, which
 * fnl_session_summarize() fills later. */

#include "config.h"

#include "fnl-part.h"
#include "fnl-race-notes.h"
#include "totals/fnl-summaries-private.h"

static void
copy (FnlSession *copy, const FnlSession *source)
{
  if (copy->summaries != NULL)
    g_atomic_rc_box_acquire (copy->summaries);
}

static void
summaries_clear (gpointer data)
{
  FnlSummaries *self = data;

  fnl_note_last_unref (self);
  g_clear_pointer (&self->stretches, g_array_unref);
}

static void
clear (FnlSession *session)
{
  if (session->summaries == NULL)
    return;

  fnl_note_unref (session->summaries);
  g_atomic_rc_box_release_full (session->summaries, summaries_clear);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  const GArray *stretches = fnl_session_get_stretches (session);

  for (guint i = 0; stretches != NULL && i < stretches->len; i++)
    *size +=
        sizeof (FnlStretch) + g_bytes_get_size (g_array_index (stretches, FnlStretch, i).packed);
}

static void
publish (FnlBuilder *builder, FnlSession *snapshot)
{
  if (snapshot->is_complete)
    snapshot->summaries = g_atomic_rc_box_new0 (FnlSummaries);
}

FNL_ASSERT_MEMBERS (FnlStretch, starts, reach, track, lane, n_timers, packed, store, blob);

static void
archive_stretch (FnlArchive *archive, FnlStretch *stretch)
{
  fnl_archive_value (archive, &stretch->starts);
  fnl_archive_value (archive, &stretch->reach);
  fnl_archive_value (archive, &stretch->track);
  fnl_archive_value (archive, &stretch->lane);
  fnl_archive_value (archive, &stretch->n_timers);
  fnl_archive_unverified (archive, &stretch->packed, &stretch->store, &stretch->blob);
}

static void
archive (FnlArchive *archive, FnlSession *session)
{
  GArray *stretches = (GArray *) fnl_session_get_stretches (session);
  gboolean is_summarized = fnl_archive_count (archive, stretches != NULL);
  guint count = fnl_archive_count (archive, stretches != NULL ? stretches->len : 0);

  if (fnl_archive_is_restoring (archive))
    publish (NULL, session);
  if (fnl_archive_is_restoring (archive) && is_summarized)
    stretches = session->summaries->stretches = g_array_set_size (fnl_stretch_array_new (), count);

  for (guint i = 0; stretches != NULL && i < count; i++)
    archive_stretch (archive, &g_array_index (stretches, FnlStretch, i));
}

const FnlPart fnl_summaries_part = {
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .publish = publish,
};
