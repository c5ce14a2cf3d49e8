/* .tracy files that Tracy's own tools saved, against what those tools and another reader make of
 * them.
 */

#include "config.h"

#include "fnl-test-tracy.h"
#include "test-tracy.h"

static const FnlTrack *
find_track (const FnlSession *session, FnlTrackKind kind, const char *name)
{
  for (guint i = 0; i < session->n_tracks; i++)
    if (session->tracks[i]->kind == kind && g_str_equal (session->tracks[i]->info.name, name))
      return session->tracks[i];

  g_error ("No track is named “%s”", name);
}

static const FnlCounter *
find_counter (const FnlSession *session, const char *name)
{
  for (guint i = 0; i < session->n_counters; i++)
    if (g_str_equal (session->counters[i].name, name))
      return &session->counters[i];

  g_error ("No counter is named “%s”", name);
}

static void
check_plot (JsonObject *plots, const char *name, JsonNode *node, gpointer session)
{
  const FnlCounter *counter =
      find_counter (session, g_str_equal (name, "(cpu usage)") ? "CPU load of the machine" : name);
  double sum = 0;

  FNL_FOR_ALL (FnlCounterValue, value, &counter->values)
    sum += value->value;

  g_assert_cmpint (counter->values.end, ==,
                   json_object_get_int_member (json_node_get_object (node), "count"));
  g_assert_cmpfloat_with_epsilon (
      sum, json_object_get_double_member (json_node_get_object (node), "sum"), 0.001);
}

/* Each rise of a pool's counter is an allocation. */
static void
check_pool (JsonObject *pools, const char *name, JsonNode *node, gpointer session)
{
  const FnlCounter *counter = find_counter (session, *name != '\0' ? name : "Default pool");
  double allocated = 0, before = 0;

  FNL_FOR_ALL (FnlCounterValue, value, &counter->values)
    {
      g_assert_cmpfloat (value->value, >=, 0);
      allocated += MAX (value->value - before, 0);
      before = value->value;
    }

  g_assert_cmpint ((gint64) allocated, ==,
                   json_object_get_int_member (json_node_get_object (node), "bytes"));
}

/* The expected figures count marks. In the samples, only the set “Audio” has begins and ends. */
static void
check_frames (const FnlSession *session, JsonObject *oracle)
{
  JsonObject *sets = json_object_get_object_member (oracle, "frames");
  gint64 n_marks = json_object_get_int_member (sets, "")
                   - (json_object_get_boolean_member (oracle, "on_demand") ? 3 : 2);
  gboolean has_hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME) != NULL;

  if (n_marks > 0)
    g_assert_cmpint (session->frames[FNL_FRAME_GAME].end - has_hang, ==, n_marks - 1);

  if (json_object_get_size (sets) > 1)
    {
      g_autoptr (FnlSession) chosen = fnl_session_new_with_frame_marker (session, "Physics", NULL);

      g_assert_cmpint (find_track (session, FNL_TRACK_ASYNC, "Audio")->n_spans, ==,
                       json_object_get_int_member (sets, "Audio"));
      g_assert_cmpint (chosen->frames[FNL_FRAME_GAME].end, ==,
                       json_object_get_int_member (sets, "Physics") - 1);
    }
}

static void
check_messages (const FnlSession *session, JsonObject *exported, JsonObject *oracle)
{
  JsonObject *totals = json_object_has_member (exported, "messages") ? exported : oracle;
  JsonArray *first = json_object_get_array_member (oracle, "first_messages");
  FnlTime sum = 0;

  FNL_FOR_ALL (FnlLogLine, line, &session->log)
    {
      sum += line->time;
      g_assert_cmpuint (line->track, <, session->n_tracks);
      if (line_index < json_array_get_length (first))
        g_assert_cmpstr (fnl_session_get_text (session, line->text), ==,
                         json_array_get_string_element (first, line_index));
    }

  g_assert_cmpint (session->log.end, ==, json_object_get_int_member (totals, "messages"));
  g_assert_cmpint (sum, ==, json_object_get_int_member (totals, "message_time_sum"));
}

/* The spans of threads are the zones and the waits for locks, which have an arrow each. */
static void
check_counts (const FnlSession *session, JsonObject *oracle)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  const FnlProblem *crash = fnl_test_find_problem (session, "crashed");
  gint64 n_open = json_object_get_int_member (oracle, "zones_open");

  g_assert_cmpint (counts.cpu_spans - counts.flows + n_open, ==,
                   json_object_get_int_member (oracle, "zones"));
  g_assert_cmpint (counts.gpu_spans, ==, json_object_get_int_member (oracle, "gpu_zones"));
  g_assert_cmpint (counts.gpu_queues, ==,
                   json_array_get_length (json_object_get_array_member (oracle, "gpu_contexts")));

  g_assert_cmpint (crash != NULL, !=, json_object_get_null_member (oracle, "crash"));
  g_assert_cmpint (fnl_session_is_lossy (session), ==, crash != NULL);
  if (crash != NULL)
    g_assert_nonnull (strstr (crash->message, "Invalid memory reference. Address not mapped"));
}

static void
check_sample (JsonObject *files, const char *name, JsonNode *node, gpointer data)
{
  g_autofree char *path = g_strconcat ("tracy/", name, NULL);
  g_autoptr (FnlSession) session = fnl_test_load_sample (path);
  JsonObject *exported = json_object_get_object_member (json_node_get_object (node), "csvexport");
  JsonObject *oracle = json_object_get_object_member (json_node_get_object (node), "oracle");

  g_test_message ("%s", name);
  g_assert_cmpstr (session->format, ==, "tracy");
  fnl_test_tracy_assert_zones (session, exported);
  check_counts (session, oracle);
  check_frames (session, oracle);
  check_messages (session, exported, oracle);
  json_object_foreach_member (json_object_get_object_member (oracle, "plots"), check_plot, session);
  json_object_foreach_member (json_object_get_object_member (oracle, "memory"), check_pool,
                              session);
}

static void
test_expected (void)
{
  g_autoptr (JsonObject) expected = fnl_test_load_expected ("tracy");

  if (expected != NULL)
    json_object_foreach_member (json_object_get_object_member (expected, "files"), check_sample,
                                NULL);
}

static void
test_chunks (void)
{
  static const char *const names[] = { "tracy/ondemand-fibers-0.10.tracy",
                                       "tracy/repacked-lz4x3-0.11.0.tracy",
                                       "tracy/demo-0.14.0.tracy" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = fnl_test_dup_sample_path (names[i]);
      g_autofree char *data = NULL;
      gsize size;

      if (path == NULL)
        return;

      g_assert_true (g_file_get_contents (path, &data, &size, NULL));
      fnl_test_assert_chunks_change_nothing (data, size, 2);
    }
}

static void
test_stack_samples (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("tracy/public-editor-0.8.4.tracy");
  gboolean has_function = FALSE;

  if (session == NULL)
    return;

  FNL_FOR_ALL (FnlLocation, location, &session->samples.locations)
    has_function |= g_str_equal (location->name, "linuxWindowAPI::draw_frame")
                    && fnl_location_is_of_game (location);

  g_assert_true (has_function);
  g_assert_cmpuint (fnl_samples_count (&session->samples), ==, 3543);
}

void
add_tracy_sample_tests (void)
{
  g_test_add_func ("/tracy/samples/expected", test_expected);
  g_test_add_func ("/tracy/samples/chunks", test_chunks);
  g_test_add_func ("/tracy/samples/stacks", test_stack_samples);
}
