/* Loading the game trace as a Perfetto file, against loading it as JSON. */

#include "config.h"

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-output.h"
#include "fnl-test-protobuf.h"
#include "spans/fnl-span-walker.h"

#define RUNS 5

/* Threads take turns, as they do when their buffers fill. */
#define SPANS_PER_TURN 256

enum
{
  PACKET = 1
};
enum
{
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE = 10,
  PACKET_EVENT = 11,
  PACKET_FLAGS = 13
};
enum
{
  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10
};
enum
{
  TYPE_BEGIN = 1,
  TYPE_END = 2
};
enum
{
  FLAG_NEEDS_STATE = 2
};

typedef struct
{
  guint sequence;
  FnlSpanWalker *walker;
  GArray *ends; /* of the spans that are open */
} Thread;

typedef struct
{
  GByteArray *out;
  GByteArray *packet;
  GByteArray *event;
} Writer;

static void
put_event (Writer *writer, const Thread *thread, FnlTime time, FnlTimerId timer)
{
  GByteArray *packet = g_byte_array_set_size (writer->packet, 0);
  GByteArray *event = g_byte_array_set_size (writer->event, 0);

  fnl_test_put_uint (event, EVENT_TYPE, timer != FNL_ID_NONE ? TYPE_BEGIN : TYPE_END);

  if (timer != FNL_ID_NONE)
    fnl_test_put_uint (event, EVENT_NAME_IID, timer + 1);

  fnl_test_put_uint (packet, PACKET_TIMESTAMP, time);
  fnl_test_put_bytes (packet, PACKET_EVENT, event->data, event->len);
  fnl_test_put_uint (packet, PACKET_FLAGS, FLAG_NEEDS_STATE);
  fnl_test_put_uint (packet, PACKET_SEQUENCE, thread->sequence);
  fnl_test_put_bytes (writer->out, PACKET, packet->data, packet->len);
}

/* The thread's track, as the default of a fresh sequence in which all names are interned. */
static void
put_thread (Writer *writer, const FnlSession *session, guint id)
{
  g_autoptr (GString) notation = g_string_new (NULL);

  g_string_printf (notation, "1{10:%u 13:1 60{1:%u 4{1:1 2:%u 5'%s'}} 59{11{11:%u}} 12{", id + 1,
                   id + 1, id + 1, session->tracks[id]->info.name, id + 1);

  for (guint timer = 0; timer < session->timers.end; timer++)
    g_string_append_printf (notation, "2{1:%u 2'%s'}", timer + 1,
                            fnl_session_get_timer (session, timer)->name);

  fnl_test_put_fields (writer->out, g_string_append (notation, "}}")->str);
}

static void
end_spans (Writer *writer, Thread *thread, guint depth)
{
  for (; thread->ends->len > depth; g_array_set_size (thread->ends, thread->ends->len - 1))
    put_event (writer, thread, g_array_index (thread->ends, FnlTime, thread->ends->len - 1),
               FNL_ID_NONE);
}

/* FALSE when the thread has no more. */
static gboolean
put_turn (Writer *writer, Thread *thread)
{
  FnlSpan spans[SPANS_PER_TURN];
  guint n_spans = fnl_span_walker_read (thread->walker, spans, SPANS_PER_TURN);

  for (guint i = 0; i < n_spans; i++)
    {
      end_spans (writer, thread, spans[i].depth);
      put_event (writer, thread, spans[i].start, spans[i].timer);
      g_array_append_val (thread->ends, spans[i].end);
    }

  if (n_spans == 0)
    end_spans (writer, thread, 0);

  return n_spans > 0;
}

static void
convert (const char *json_path, const char *path)
{
  g_autoptr (FnlSession) session = fnl_load (json_path, NULL, NULL, NULL, NULL);
  g_autofree Thread *threads = g_new (Thread, session->n_tracks);
  g_autoptr (GByteArray) out = g_byte_array_new ();
  g_autoptr (GByteArray) packet = g_byte_array_new ();
  g_autoptr (GByteArray) event = g_byte_array_new ();
  Writer writer = { out, packet, event };
  gboolean has_more = TRUE;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      threads[i] =
          (Thread){ i + 1, fnl_span_walker_new (&session->tracks[i]->lanes[0], FNL_RANGE_ALL),
                    g_array_new (FALSE, FALSE, sizeof (FnlTime)) };
      put_thread (&writer, session, i);
    }

  while (has_more)
    {
      has_more = FALSE;

      for (guint i = 0; i < session->n_tracks; i++)
        has_more |= put_turn (&writer, &threads[i]);
    }

  for (guint i = 0; i < session->n_tracks; i++)
    {
      fnl_span_walker_free (threads[i].walker);
      g_array_unref (threads[i].ends);
    }

  g_assert_true (fnl_output_save (path, out->data, out->len, NULL));
}

int
main (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autoptr (FnlSession) session = NULL;
  g_autofree char *path = NULL;
  FnlBenchUsage json;
  FnlBenchUsage perfetto;

  if (game == NULL)
    return FNL_BENCH_SKIPPED;

  path = g_build_filename (game->folder, "game.pftrace", NULL);
  convert (game->path, path);
  json = fnl_bench_run_load (game->path, RUNS);
  perfetto = fnl_bench_run_load (path, RUNS);
  session = fnl_load (path, NULL, NULL, NULL, NULL);
  fnl_bench_game_check (game, session);

  fnl_bench_report_spreads ("Perfetto, 10 million spans, whole process, against JSON",
                            perfetto.wall, json.wall, "s", 1);
  fnl_bench_report_ratio ("Perfetto, CPU time on all cores, against JSON", perfetto.cpu_seconds,
                          json.cpu_seconds, "s", 1);

  return EXIT_SUCCESS;
}
