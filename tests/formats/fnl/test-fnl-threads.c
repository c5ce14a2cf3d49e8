/* Reading snapshots while a .fnl stream is still being decoded, on all cores. They are handed over
 * under a pthread lock, since ThreadSanitizer cannot look into GLib's. */

#include "config.h"

#include <pthread.h>
#include <sched.h>

#include "fnl-decoder.h"
#include "fnl-wire-writer.h"
#include "spans/fnl-span-walker.h"

enum
{
  N_THREADS = 4,
  N_ROUNDS = 40,
  PAIRS_PER_ROUND = 1500,
  PERIOD = 10,
};

typedef struct
{
  pthread_mutex_t mutex;
  FnlSession *latest;
} Shelf;

static FnlSession *
swap (Shelf *shelf, FnlSession *session)
{
  FnlSession *old;

  pthread_mutex_lock (&shelf->mutex);
  old = shelf->latest;
  shelf->latest = session;
  pthread_mutex_unlock (&shelf->mutex);

  return old;
}

/* Every snapshot has the same pattern, up to some whole round. */
static guint64
check_track (const FnlSession *session, const FnlTrack *track)
{
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (&track->lanes[0], session->extent);
  guint64 count = 0;
  FnlSpan span;

  for (; fnl_span_walker_read (walker, &span, 1) > 0; count++)
    {
      g_assert_cmpint (span.start % PERIOD, ==, span.depth);
      g_assert_cmpint (span.end % PERIOD, ==, 5 - span.depth);
      g_assert_cmpstr (fnl_session_get_timer (session, span.timer)->name, ==,
                       span.depth == 0 ? "Outer" : "Inner");
    }

  return count;
}

static void *
read_snapshots (void *shelf)
{
  while (TRUE)
    {
      g_autoptr (FnlSession) session = swap (shelf, NULL);
      guint64 count = 0;

      for (guint i = 0; session != NULL && i < session->n_tracks; i++)
        count += check_track (session, session->tracks[i]);

      g_assert_cmpuint (count % (2 * N_THREADS * PAIRS_PER_ROUND), ==, 0);
      if (session != NULL && session->is_complete)
        return GSIZE_TO_POINTER (count);
      sched_yield ();
    }
}

static void
feed (const guint8 *bytes, size_t size, void *decoder)
{
  g_assert_true (fnl_decoder_feed (decoder, bytes, size, NULL));
}

static void
write_round (FnlWireOutput *output, guint round)
{
  for (guint thread = 1; thread <= N_THREADS; thread++)
    {
      FnlWireScopes scopes;

      fnl_wire_scopes_init (&scopes, output, thread);
      for (FnlTime i = 0, time = (FnlTime) round * PAIRS_PER_ROUND * PERIOD; i < PAIRS_PER_ROUND;
           i++, time += PERIOD)
        {
          fnl_wire_scopes_begin (&scopes, time, 1);
          fnl_wire_scopes_begin_named (&scopes, time + 1, "Inner", 0);
          fnl_wire_scopes_end (&scopes, time + 4);
          fnl_wire_scopes_end (&scopes, time + 5);
        }
      fnl_wire_scopes_clear (&scopes);
    }
}

static void
publish (Shelf *shelf, FnlSession *session)
{
  FnlSession *unread = swap (shelf, session);

  g_clear_pointer (&unread, fnl_session_unref);
}

static void
test_reading_while_loading (void)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  FnlWireOutput output = { feed, decoder };
  Shelf shelf = { PTHREAD_MUTEX_INITIALIZER };
  pthread_t reader;
  void *count;

  pthread_create (&reader, NULL, read_snapshots, &shelf);
  fnl_wire_write_header (&output);
  fnl_wire_write_record (
      &output, FNL_WIRE_BLOCK_DEFINITIONS, 0,
      FNL_WIRE_RECORD (FNL_WIRE_SITE, FNL_WIRE_NUMBERS (1), FNL_WIRE_STRINGS ("Outer")));

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      write_round (&output, round);
      publish (&shelf, fnl_decoder_snapshot (decoder));
    }
  publish (&shelf, fnl_decoder_finish (decoder, NULL));

  pthread_join (reader, &count);
  g_assert_cmpuint (GPOINTER_TO_SIZE (count), ==, 2 * N_THREADS * PAIRS_PER_ROUND * N_ROUNDS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fnl/reading-while-loading", test_reading_while_loading);

  return g_test_run ();
}
