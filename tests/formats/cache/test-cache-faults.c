/* Indexes that are damaged, and disks that take none. */

#include "config.h"

#include "test-cache.h"

#include <signal.h>
#include <unistd.h>

#include "spans/fnl-span-walker.h"

/* Enough for chunks of the second tier, and for more than one block of input. */
#define N_SPANS 1000000
#define N_PLACES 24

static void
add_to_digest (const FnlSpan *spans, guint n_spans, gpointer data)
{
  guint64 *digest = data;

  for (guint i = 0; i < n_spans; i++)
    *digest = ((*digest * 31 + spans[i].start) * 31 + spans[i].end) * 31 + spans[i].timer;
}

/* Reads every chunk: in order, as a tree, and at each level of detail. */
static guint64
digest_spans (const FnlSession *session)
{
  guint64 digest = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      const FnlLane *lane = &session->tracks[i]->lanes[0];
      g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, FNL_RANGE_ALL);
      FnlSpan spans[256];
      guint n_spans;

      while ((n_spans = fnl_span_walker_read (walker, spans, G_N_ELEMENTS (spans))) > 0)
        add_to_digest (spans, n_spans, &digest);

      for (guint depth = 0; depth < lane->n_rows; depth++)
        for (FnlTime resolution = FNL_SECOND; resolution > FNL_MILLISECOND; resolution /= 8)
          fnl_row_visit (&lane->rows[depth], session->extent, resolution, add_to_digest, &digest);
    }

  return digest;
}

static guint64
digest_load (Origin origin, const char *path)
{
  g_autoptr (FnlSession) session = load_from (origin, path, NULL);

  return digest_spans (session);
}

static void
test_damage_found_on_use (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  guint64 expected = digest_load (FROM_TRACE, path);
  guint n_reported = 0;

  for (guint place = 0; place <= N_PLACES; place++)
    {
      g_autoptr (GCancellable) damaged = g_cancellable_new ();
      g_autoptr (FnlSession) session = NULL;
      guint64 digest;

      fnl_test_damage_index ((double) place / N_PLACES);
      session = fnl_load_cached (path, NULL, NULL, damaged, NULL, NULL);
      g_assert_false (g_cancellable_is_cancelled (damaged));

      digest = digest_spans (session);
      if (g_cancellable_is_cancelled (damaged))
        {
          n_reported++;
          assert_loads_from (FROM_TRACE, path);
        }
      else
        g_assert_cmpuint (digest, ==, expected);
    }

  g_assert_cmpuint (n_reported, >, N_PLACES / 2);
  g_assert_cmpuint (n_reported, <, N_PLACES);
}

static void
test_damage_found_at_once (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS / 10);
  guint64 expected = digest_load (FROM_TRACE, path);
  g_autofree char *index = fnl_test_dup_index_path ();
  const double places[] = { 0, 0.5, 0.99, 1 };
  const off_t sizes[] = { 0, 7, 300000 };

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      fnl_test_damage_index (places[i]);
      g_assert_cmpuint (digest_load (FROM_TRACE, path), ==, expected);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_assert_no_errno (truncate (index, sizes[i]));
      g_assert_cmpuint (digest_load (FROM_TRACE, path), ==, expected);
    }

  g_assert_cmpuint (digest_load (FROM_INDEX, path), ==, expected);
}

/* The limit comes after the index was started, so that writes to it really fail. */
static void
fill_disk (double fraction, gpointer data)
{
  fnl_test_limit_file_size (1000000);
}

static void
test_full_disk (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (FnlSession) plain = fnl_load (path, NULL, NULL, NULL, NULL);
  g_autoptr (FnlSession) after_failure = NULL;
  g_autoptr (FnlSession) within_limit = NULL;

  signal (SIGXFSZ, SIG_IGN);
  after_failure = fnl_load_cached (path, NULL, &(FnlLoadObserver){ fill_disk }, NULL, NULL, NULL);
  signal (SIGXFSZ, SIG_DFL);
  within_limit = load_from (FROM_TRACE, path, NULL);
  fnl_test_limit_file_size (G_MAXUINT64);

  g_assert_cmpuint (digest_spans (after_failure), ==, digest_spans (plain));
  g_assert_cmpuint (digest_spans (within_limit), ==, digest_spans (plain));
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

/* Permissions would not stop the superuser; a file in place of the folder stops anyone. */
static void
test_unwritable_folder (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS / 10);
  g_autofree char *obstacle = g_build_filename (g_get_user_cache_dir (), "fenceline", NULL);
  g_autoptr (FnlSession) plain = fnl_load (path, NULL, NULL, NULL, NULL);

  g_assert_no_errno (g_mkdir_with_parents (g_get_user_cache_dir (), 0700));
  g_assert_true (g_file_set_contents (obstacle, "", 0, NULL));
  g_assert_cmpuint (digest_load (FROM_TRACE, path), ==, digest_spans (plain));
}

static void
cancel (double fraction, gpointer cancellable)
{
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 1);
  g_cancellable_cancel (cancellable);
}

static void
test_cancelled_load (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_assert_null (fnl_load_cached (path, NULL, &(FnlLoadObserver){ cancel, NULL, cancellable }, NULL,
                                  cancellable, NULL));
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

void
add_fault_tests (void)
{
  g_test_add_func ("/cache/damage/found-on-use", test_damage_found_on_use);
  g_test_add_func ("/cache/damage/found-at-once", test_damage_found_at_once);
  g_test_add_func ("/cache/full-disk", test_full_disk);
  g_test_add_func ("/cache/unwritable-folder", test_unwritable_folder);
  g_test_add_func ("/cache/cancelled-load", test_cancelled_load);
}
