/* A protocol that exists only here, and so shows that a recording needs nothing but an FnlProtocol.
 *
 * The viewer sends "hello". The game answers "toy", and then sends "zone ID START END" for each
 * span. The viewer asks for an unknown id with "name? ID", and gets "name ID NAME". Each message is
 * a line. */

#include "config.h"

#include "fnl-spool.h"
#include "test-live.h"

#define N_IDS 10

typedef struct
{
  FnlBuilder *builder;
  FnlTrackWriter *track;
  GByteArray *replies;
  GString *line;
  FnlTimerId timers[N_IDS];
} ToyReader;

static void
reply (GByteArray *replies, const char *word, const char *text)
{
  g_autofree char *line = g_strdup_printf ("%s %s\n", word, text);

  g_byte_array_append (replies, (const guint8 *) line, strlen (line));
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  ToyReader *self = g_new (ToyReader, 1);

  *self = (ToyReader){ builder, fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Toy"),
                       .line = g_string_new (NULL) };
  for (guint id = 0; id < N_IDS; id++)
    self->timers[id] = FNL_ID_NONE;

  return self;
}

static void
read_line (ToyReader *self, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  FnlTimerId *timer = &self->timers[g_ascii_digit_value (*words[1])];

  if (g_str_equal (words[0], "name"))
    {
      fnl_builder_define_timer (self->builder, *timer, words[2], NULL, 0, 0);
      return;
    }

  if (*timer == FNL_ID_NONE)
    {
      *timer = fnl_builder_reserve_timer (self->builder, FNL_TRACK_THREAD);
      reply (self->replies, "name?", words[1]);
    }
  fnl_track_writer_begin (self->track, g_ascii_strtoll (words[2], NULL, 10), *timer, FNL_NO_ARGS);
  fnl_track_writer_end (self->track, g_ascii_strtoll (words[3], NULL, 10));
}

static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  ToyReader *self = reader;

  for (gsize i = 0; i < size; i++)
    if (data[i] != '\n')
      g_string_append_c (self->line, data[i]);
    else
      {
        if (!g_str_equal (self->line->str, "toy"))
          read_line (self, self->line->str);
        g_string_truncate (self->line, 0);
      }

  return TRUE;
}

static gboolean
finish (gpointer reader, GError **error)
{
  return TRUE;
}

static void
destroy (gpointer reader)
{
  g_string_free (((ToyReader *) reader)->line, TRUE);
  g_free (reader);
}

static void
hello (FnlConnection *connection, const char *token)
{
  ((ToyReader *) connection->reader)->replies = connection->replies;
  reply (connection->replies, "hello", token);
}

static FnlSniffResult
accept_bytes (FnlConnection *connection, const guint8 *data, gsize size, GError **error)
{
  g_byte_array_append (connection->accepted, data, size);
  connection->has_started = TRUE;
  return FNL_SNIFF_YES;
}

static void
send_command (FnlConnection *connection, const FnlTraceCommand *command)
{
  reply (connection->replies, "command", command->text);
}

static const FnlProtocol toy_protocol = {
  .format = &(const FnlFormat){ .id = "toy",
                                .create = create,
                                .feed = feed,
                                .finish = finish,
                                .destroy = destroy },
  .spool_policy = FNL_SPOOL_CHECKPOINTS,
  .hello = hello,
  .accept = accept_bytes,
  .send_command = send_command,
};

static void
say (GSocket *game, const char *lines)
{
  live_send (game, lines, strlen (lines));
}

static void
expect (GSocket *game, const char *lines)
{
  g_autofree char *heard = g_malloc0 (strlen (lines) + 1);

  for (gssize n, done = 0; (gsize) done < strlen (lines); done += n)
    {
      n = g_socket_receive (game, heard + done, strlen (lines) - done, NULL, NULL);
      g_assert_cmpint (n, >, 0);
    }
  g_assert_cmpstr (heard, ==, lines);
}

static FnlSpool *
take_abandoned_spool (void)
{
  g_autoptr (GPtrArray) spools = fnl_spool_list_abandoned ();

  g_assert_cmpuint (spools->len, ==, 1);
  return g_ptr_array_steal_index (spools, 0);
}

static void
test_asks_for_names (void)
{
  const char *expected = "thread -/Toy\n 100..200 Physics\n 300..400 Physics\n";
  guint port;
  g_autoptr (GSocket) listener = live_listen (&port);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);
  FnlSource *source = fnl_source_new_for_tcp (address, "secret", NULL);
  g_autoptr (GSocket) game = NULL;
  g_autoptr (FnlSession) saved = NULL;
  g_autoptr (FnlSession) recovered = NULL;
  g_autoptr (FnlSpool) spool = NULL;
  Viewer *viewer;

  fnl_source_set_protocol (source, &toy_protocol);
  viewer = viewer_new (source, NULL);
  fnl_recording_send_command (viewer->recording, &(FnlTraceCommand){ .text = "early" });

  game = g_socket_accept (listener, NULL, NULL);
  g_socket_set_timeout (game, 60);
  expect (game, "hello secret\ncommand early\n");
  say (game, "toy\nzone 7 100 200\nzone 7 300 400\n");
  expect (game, "name? 7\n");
  say (game, "name 7 Physics\n");
  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, expected);
  g_assert_true (fnl_recording_get_status (viewer->recording).takes_commands);

  g_socket_close (game, NULL);
  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  g_assert_cmpstr (fnl_recording_get_extension (viewer->recording), ==, "fnl");
  saved = viewer_save_and_load (viewer, "saved.fnl");
  fnl_test_assert_dump_is (saved, FNL_DUMP_TRACKS, expected);

  /* The spool has a checkpoint, which may be from before the name came. */
  g_assert_true (fnl_recording_keep_spool (viewer->recording));
  viewer_free (viewer);
  spool = take_abandoned_spool ();
  g_assert_cmpstr (fnl_spool_get_extension (spool), ==, "fnl");
  recovered = fnl_spool_load (spool, NULL);
  fnl_test_assert_dump_has (recovered, FNL_DUMP_TRACKS, LINES ("thread -/Toy\n 100..200 "));
}

/* The names of a spool's files are read by later versions, so they are spelled out here. */
static void
test_spools_on_disk (void)
{
  static const struct
  {
    const char *files[3]; /* each holds its own name */
    const char *extension;
    const char *saved;
  } cases[] = {
    { { "0000000000.fnl" }, "fnl", "0000000000.fnl" },
    { { "0000000000.utrace" }, "utrace", "0000000000.utrace" },
    { { "0000000000.utrace", "0000000001.all.fnl" }, "fnl", "0000000001.all.fnl" },
    { { "0000000000.utrace", "0000000001.all.fnl", "side.fnl" }, "fnl", "0000000001.all.fnl" },
  };
  g_autofree char *folder =
      g_build_filename (g_get_user_state_dir (), "fenceline", "spool", "left", NULL);
  g_autofree char *title = g_build_filename (folder, "title", NULL);
  g_autofree char *path = fnl_test_dup_scratch_path ("saved");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlSpool) spool = NULL;
      g_autofree char *saved = NULL;

      g_mkdir_with_parents (folder, 0700);
      g_file_set_contents (title, "Game\377", -1, NULL);
      for (guint k = 0; k < G_N_ELEMENTS (cases[i].files) && cases[i].files[k] != NULL; k++)
        {
          g_autofree char *file = g_build_filename (folder, cases[i].files[k], NULL);

          g_file_set_contents (file, cases[i].files[k], -1, NULL);
        }

      spool = take_abandoned_spool ();
      g_assert_cmpstr (fnl_spool_get_title (spool), ==, "Game\ufffd");
      g_assert_cmpstr (fnl_spool_get_extension (spool), ==, cases[i].extension);
      g_assert_true (fnl_spool_save (spool, path, NULL, NULL));
      g_file_get_contents (path, &saved, NULL, NULL);
      g_assert_cmpstr (saved, ==, cases[i].saved);
      fnl_spool_discard (spool);
    }
}

void
test_live_add_protocol_tests (void)
{
  g_test_add_func ("/live/protocol/asks-for-names", test_asks_for_names);
  g_test_add_func ("/live/protocol/spools-on-disk", test_spools_on_disk);
}
