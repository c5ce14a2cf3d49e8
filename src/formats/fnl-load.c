#include "config.h"

#include "fnl-load.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cache/fnl-index.h"
#include "fnl-decoder.h"
#include "fnl-text.h"
#include "fnl-wire-lock.h"
#include "io/fnl-block-source.h"

#define PARTIAL_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

/* The pause after a partial snapshot is at least this many times as long as the snapshot took, so
 * that slow snapshots do not hold up loading. With a frame marker, each one reads every span. */
#define PAUSE_PER_PARTIAL_TIME 8

/* Gives the observer a partial session, and returns the monotonic time when the next is due. */
static gint64
show_partial (FnlDecoder *decoder, const FnlLoadObserver *observer)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (FnlSession) session = fnl_decoder_snapshot (decoder);
  gint64 end = g_get_monotonic_time ();

  if (fnl_session_fills_tracks (session))
    observer->partial (session, observer->data);

  return end + MAX (PARTIAL_INTERVAL, PAUSE_PER_PARTIAL_TIME * (end - start));
}

static FnlSession *
read_trace (const char *path,
            const FnlReadOptions *options,
            FnlIndex *index,
            const FnlLoadObserver *observer,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (FnlBlockSource) source = fnl_block_source_new (path, error);
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (options);
  gint64 next_partial = g_get_monotonic_time () + PARTIAL_INTERVAL;
  gboolean has_news = FALSE;

  if (source == NULL)
    return NULL;

  if (index != NULL)
    fnl_index_attach (index, fnl_decoder_get_builder (decoder));

  for (;;)
    {
      const FnlInputBlock *block = fnl_block_source_next (source, cancellable, error);

      if (block != NULL && index != NULL)
        fnl_index_count_input (index, block->size);

      if (block == NULL || !fnl_decoder_feed (decoder, block->data, block->size, error))
        return NULL;

      if (fnl_decoder_wants_large_chunks (decoder))
        fnl_block_source_enlarge_blocks (source);

      if (observer->progress != NULL)
        observer->progress (block->fraction, observer->data);

      if (block->is_last)
        return fnl_decoder_finish_inflated (decoder, block->damage, error);

      has_news |= block->size > 0;
      if (observer->partial != NULL && has_news && g_get_monotonic_time () >= next_partial)
        {
          next_partial = show_partial (decoder, observer);
          has_news = FALSE;
        }
    }
}

static FnlSession *
load (const char *path,
      const FnlReadOptions *options,
      FnlIndex *index,
      const FnlLoadObserver *observer,
      GCancellable *cancellable,
      GError **error)
{
  static const FnlLoadObserver nobody = { NULL };
  FnlSession *session =
      read_trace (path, options, index, observer != NULL ? observer : &nobody, cancellable, error);

  if (session == NULL)
    {
      g_autofree char *name = g_filename_display_name (path);
      g_autofree char *printable = fnl_text_dup_printable (name);

      g_prefix_error (error, "%s: ", g_str_equal (path, "-") ? _ ("Standard input") : printable);
    }

  return session;
}

static void
wait_for_file (const char *path)
{
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0)
    return;

  fnl_wire_wait_for_file (fd, 0);
  close (fd);
}

/* Waits until a game that has just crashed has finished writing its last events to @path. After an
 * early crash the trace is still called NAME-PID.fnl, while NAME.fnl is missing or holds the
 * previous run, so files with such names are waited for too. */
static void
wait_for_recorder (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *base = g_path_get_basename (path);
  const char *dot = strrchr (base, '.');
  gsize length = dot != NULL && dot != base ? (gsize) (dot - base) : strlen (base);
  g_autoptr (GDir) siblings = g_dir_open (folder, 0, NULL);

  for (const char *name; siblings != NULL && (name = g_dir_read_name (siblings)) != NULL;)
    if (strncmp (name, base, length) == 0 && name[length] == '-'
        && g_ascii_isdigit (name[length + 1]))
      {
        g_autofree char *sibling = g_build_filename (folder, name, NULL);

        wait_for_file (sibling);
      }

  wait_for_file (path);
}

FnlSession *
fnl_load (const char *path,
          const FnlReadOptions *options,
          const FnlLoadObserver *observer,
          GCancellable *cancellable,
          GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  wait_for_recorder (path);
  return load (path, options, NULL, observer, cancellable, error);
}

FnlSession *
fnl_load_cached (const char *path,
                 const FnlReadOptions *options,
                 const FnlLoadObserver *observer,
                 GCancellable *damaged,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (FnlIndex) index = NULL;
  FnlSession *session;

  g_return_val_if_fail (path != NULL, NULL);

  wait_for_recorder (path);
  index = fnl_index_new (path, options);
  session = index != NULL ? fnl_index_restore (index, damaged) : NULL;
  if (session != NULL)
    return session;

  session = load (path, options, index, observer, cancellable, error);
  if (session != NULL && index != NULL)
    fnl_index_save (index, session, cancellable);

  return session;
}
