#include "config.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-load.h"
#include "readers.h"

/* Enough for several of the loader's blocks. */
#define N_SPANS 70000

typedef struct
{
  guint n_calls;
  double fraction;
  GCancellable *cancellable; /* cancelled at the first call */
} Progress;

static GString *
make_trace (void)
{
  GString *text = g_string_new ("[");

  for (int i = 0; i < N_SPANS; i++)
    g_string_append_printf (
        text, "{\"ph\":\"X\",\"name\":\"Tick\",\"cat\":\"%100d\",\"ts\":%d,\"dur\":1},\n", i,
        2 * i);

  return text;
}

static char *
save (gconstpointer data, gsize size)
{
  char *path = fnl_test_dup_scratch_path ("trace");

  g_assert_true (g_file_set_contents (path, data, (gssize) size, NULL));

  return path;
}

static void
note_progress (double fraction, gpointer data)
{
  Progress *progress = data;

  g_assert_cmpfloat (fraction, >=, progress->fraction);
  progress->fraction = fraction;
  progress->n_calls++;
  g_cancellable_cancel (progress->cancellable);
}

static void
assert_loads (gconstpointer data, gsize size)
{
  g_autofree char *path = save (data, size);
  Progress progress = { 0 };
  g_autoptr (FnlSession) session =
      fnl_load (path, &(FnlReadOptions){ .frame_marker = "Tick" },
                &(FnlLoadObserver){ note_progress, NULL, &progress }, NULL, NULL);

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, N_SPANS);
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, N_SPANS - 1);
  g_assert_false (fnl_session_is_lossy (session));
  g_assert_cmpuint (progress.n_calls, >=, 3);
  g_assert_cmpfloat (progress.fraction, ==, 1);
}

static void
test_whole (void)
{
  g_autoptr (GString) text = make_trace ();
  g_autoptr (GByteArray) packed = compress_zstd (text->str, text->len);

  assert_loads (text->str, text->len);
  assert_loads (packed->data, packed->len);
}

static void
test_cut_gzip (void)
{
  g_autoptr (GString) text = make_trace ();
  g_autoptr (GByteArray) packed = compress_gzip (text->str, text->len / 10);
  g_autofree char *path = save (packed->data, packed->len / 2);
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, >, N_SPANS / 25);
  g_assert_cmpuint (count_problems (session, "damaged-compression"), ==, 1);
}

static void
test_cancel (void)
{
  g_autoptr (GString) text = make_trace ();
  g_autofree char *path = save (text->str, text->len);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Progress progress = { .cancellable = cancellable };
  g_autoptr (GError) error = NULL;

  g_assert_null (fnl_load (path, NULL, &(FnlLoadObserver){ note_progress, NULL, &progress },
                           cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (progress.n_calls, ==, 1);
}

/* The writer stays, and sends no more. */
static void
test_cancel_silent_pipe (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("pipe");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Progress progress = { .fraction = -1, .cancellable = cancellable };
  g_autoptr (GError) error = NULL;
  int fd;

  g_assert_no_errno (mkfifo (path, 0600));
  fd = open (path, O_RDWR);
  g_assert_cmpint (write (fd, "[{", 2), ==, 2);
  g_assert_null (fnl_load (path, NULL, &(FnlLoadObserver){ note_progress, NULL, &progress },
                           cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpfloat (progress.fraction, <, 0);
  close (fd);
}

static void
assert_load_fails (const char *path, const FnlReadOptions *options, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (fnl_load (path, options, NULL, NULL, &error));
  g_assert_error (error, domain, code);
  g_assert_true (g_str_has_prefix (error->message, path));
}

static void
test_errors (void)
{
  g_autofree char *missing = fnl_test_dup_scratch_path ("missing");
  g_autofree char *folder = g_path_get_dirname (missing);
  g_autofree char *path = save ("[]", 2);

  assert_load_fails (missing, NULL, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  assert_load_fails (folder, NULL, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY);
  assert_load_fails (path, &(FnlReadOptions){ .frame_marker = "Tock" }, FNL_ERROR,
                     FNL_ERROR_NO_DATA);
  assert_load_fails ("/dev/zero", NULL, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT);
}

void
add_load_tests (void)
{
  g_test_add_func ("/load/whole", test_whole);
  g_test_add_func ("/load/cut-gzip", test_cut_gzip);
  g_test_add_func ("/load/cancel", test_cancel);
  g_test_add_func ("/load/cancel-silent-pipe", test_cancel_silent_pipe);
  g_test_add_func ("/load/errors", test_errors);
}
