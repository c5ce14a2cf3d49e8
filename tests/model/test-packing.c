/* The model with enough of each kind of data to fill packed pages. */

#include "config.h"

#include "test-model.h"

#include <fcntl.h>

#include "build/fnl-builder.h"
#include "store/fnl-session-archive.h"

#define N_ITEMS (5 * FNL_PAGE_LENGTH + 37)
#define N_THREADS 3
#define QUEUE N_THREADS
#define STEP 1000
#define STORE_KEY 7

static const char *const names[] = { NULL, "Physics", "Audio", "Äther" };

static FnlTime
get_time (guint item)
{
  return FNL_SECOND + (FnlTime) item * STEP + item % 7;
}

static guint64
get_task_id (guint item)
{
  return item * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

static FnlMoment
get_task_moment (guint item, FnlTaskStage stage)
{
  if (stage == FNL_TASK_SCHEDULED && item % 3 == 0)
    return FNL_MOMENT_NONE;

  return (FnlMoment){ get_time (item) + 10 * (FnlTime) stage, (item + stage / 3) % N_THREADS };
}

static FnlBuilder *
new_builder (void)
{
  FnlBuilder *builder = fnl_builder_new ();

  for (guint i = 0; i < N_THREADS; i++)
    fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Thread");
  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Queue");
  fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1);
  fnl_builder_add_fence (builder, "Fence");

  return builder;
}

static void
add_task (FnlBuilder *builder, guint item)
{
  fnl_builder_set_task_name (builder, get_task_id (item), names[item % 4]);
  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    if (get_task_moment (item, stage).time != FNL_TIME_NONE)
      fnl_builder_set_task_moment (builder, get_task_id (item), stage,
                                   get_task_moment (item, stage));
  if (item > 0)
    fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, get_task_id (item - 1),
                            get_task_id (item), get_time (item));
}

static void
add_item (FnlBuilder *builder, guint item)
{
  g_autoptr (GByteArray) args = g_byte_array_new ();
  FnlTime time = get_time (item);
  FnlMoment cpu = item % 5 != 0 ? (FnlMoment){ time - 3, item % N_THREADS } : FNL_MOMENT_NONE;

  add_task (builder, item);
  fnl_builder_add_fence_marker (
      builder, &(FnlFenceMarker){ time, cpu, item, 0, QUEUE, item % 2, item % 3 == 0 });
  fnl_builder_add_flow (builder, &(FnlFlowEnd){ time, item % N_THREADS, item % 2, FNL_ID_NONE },
                        &(FnlFlowEnd){ time + item % 9, 1, FNL_BIND_TIMER, 0 }, names[item % 4]);
  fnl_track_writer_add_work (fnl_builder_get_track (builder, QUEUE),
                             &(FnlGpuWork){ time, time + item % 11, cpu, item / 100 });
  fnl_builder_add_sample (builder, (FnlMoment){ time, 0 }, item, FNL_ID_NONE);
  fnl_builder_add_sampled_wait (
      builder, 1, &(FnlSampledWait){ time, time + 5, FNL_ID_NONE, cpu.track, item % 2 });
  fnl_args_add_int (args, "item", -1, item);
  fnl_track_writer_add_span (fnl_builder_get_track (builder, 0), time, time + 100, 0,
                             fnl_args_view (args));
}

static void
assert_moment (FnlMoment moment, FnlMoment expected)
{
  g_assert_cmpint (moment.time, ==, expected.time);
  g_assert_cmpuint (moment.track, ==, expected.track);
}

static void
assert_task (const FnlTasks *tasks, guint item, gboolean has_prerequisite)
{
  FnlTaskIndex index =
      fnl_tasks_find_executing (tasks, get_task_moment (item, FNL_TASK_STARTED).track,
                                get_task_moment (item, FNL_TASK_STARTED).time);
  FnlTask task = fnl_tasks_get (tasks, index);
  FnlTaskRelatives relatives;

  g_assert_cmpuint (task.id, ==, get_task_id (item));
  g_assert_cmpstr (task.name, ==, names[item % 4]);
  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    assert_moment (fnl_task_get_moment (&task, stage), get_task_moment (item, stage));

  fnl_task_relatives_init (&relatives, tasks, index, FNL_TASK_PREREQUISITE);
  g_assert_cmpint (fnl_task_relatives_next (&relatives), ==, has_prerequisite);
  if (has_prerequisite)
    g_assert_cmpuint (fnl_tasks_get_id (tasks, relatives.task), ==, get_task_id (item - 1));
}

/* The element at @position among those that @array has. */
#define NTH(array, Type, position) fnl_paged_array_value (array, Type, (array)->first + (position))

static void
assert_item (const FnlSession *session, guint item, guint position)
{
  const FnlTrack *queue = session->tracks[QUEUE];
  FnlFenceMarker marker = NTH (&queue->fence_markers, FnlFenceMarker, position);
  FnlFlow flow = NTH (&session->flows.outgoing, FnlFlow, position);
  FnlSample sample = NTH (&session->samples.threads[0].samples, FnlSample, position);
  FnlSampledWait wait = NTH (&session->samples.threads[1].waits, FnlSampledWait, position);
  FnlTime time = get_time (item);
  FnlMoment cpu = item % 5 != 0 ? (FnlMoment){ time - 3, item % N_THREADS } : FNL_MOMENT_NONE;
  FnlGpuWork work = fnl_track_find_work (queue, time);
  FnlArg arg;

  assert_task (&session->tasks, item, position > 0);

  g_assert_true (
      fnl_fence_marker_equal (&marker, &(FnlFenceMarker){ time, cpu, item, 0, QUEUE, item % 2 }));
  g_assert_cmpint (marker.has_gpu_time, ==, item % 3 == 0);
  assert_moment (marker.cpu, cpu);
  if (marker.operation == FNL_FENCE_SIGNAL)
    g_assert_cmpint (fnl_fence_resolve (session->fences, item).time, ==, time);

  assert_moment ((FnlMoment){ flow.near.time, flow.near.track },
                 (FnlMoment){ time, item % N_THREADS });
  assert_moment ((FnlMoment){ flow.far.time, flow.far.track }, (FnlMoment){ time + item % 9, 1 });
  g_assert_true (flow.near.binding == item % 2 && flow.near.timer == FNL_ID_NONE);
  g_assert_true (flow.far.binding == FNL_BIND_TIMER && flow.far.timer == 0);
  g_assert_cmpstr (flow.name, ==, names[item % 4]);

  g_assert_true (work.start == time && work.end == time + item % 11 && work.frame == item / 100);
  assert_moment (work.submit, cpu);

  g_assert_true (sample.time == time && sample.weight == item && sample.stack == 0);
  g_assert_true (wait.start == time && wait.end == time + 5 && wait.stack == 0);
  g_assert_true (wait.holder == cpu.track && wait.is_guess == (gboolean) (item % 2));

  g_assert_true (
      fnl_args_find (fnl_track_get_span_args (session->tracks[0],
                                              fnl_track_find_innermost (session->tracks[0], time)),
                     FNL_ARG_INT, &arg));
  g_assert_cmpint (arg.int_value, ==, item);
}

static void
assert_items (const FnlSession *session, guint first, guint end)
{
  g_assert_cmpuint (session->tasks.count, ==, end - first);
  g_assert_cmpuint (fnl_paged_array_length (&session->flows.incoming), ==, end - first);
  for (guint item = first; item < end; item++)
    assert_item (session, item, item - first);
}

static FnlSession *
build_in_random_order (void)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree guint *items = g_new0 (guint, N_ITEMS);

  for (guint i = 0; i < N_ITEMS; i++)
    {
      guint other = g_rand_int_range (rand, 0, (int) i + 1);

      items[i] = items[other];
      items[other] = i;
    }

  for (guint i = 0; i < N_ITEMS; i++)
    {
      add_item (builder, items[i]);
      if (i % 700 == 0)
        fnl_session_unref (fnl_builder_snapshot (builder));
    }

  return fnl_builder_finish (builder);
}

static void
test_any_order (void)
{
  g_autoptr (FnlSession) session = build_in_random_order ();

  assert_items (session, 0, N_ITEMS);
}

static FnlSession *
restore (const char *path)
{
  FnlBlob root;
  g_autoptr (FnlStore) store = fnl_store_open (path, STORE_KEY, &root);

  g_assert_nonnull (store);

  return fnl_session_restore (store, &root, FALSE);
}

static void
test_archive (void)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("index");
  g_autoptr (FnlSession) session = build_in_random_order ();
  g_autoptr (FnlStore) store = fnl_store_new ();
  g_autoptr (FnlSession) restored = NULL;
  g_autofree char *contents = NULL;
  const FnlPackedPage *page;
  char *rows;
  gsize size;

  fnl_store_start (store, open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  g_assert_true (fnl_session_save (session, store, STORE_KEY));
  restored = restore (path);
  assert_items (restored, 0, N_ITEMS);

  /* A damaged page is refused before anything reads it. */
  page = fnl_page_get_packed (fnl_paged_array_get_page (&restored->tasks.records, FNL_PAGE_LENGTH));
  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  rows = memmem (contents, size, page->rows, g_bytes_get_size (page->bytes));
  g_assert_nonnull (rows);
  rows[100] ^= 1;
  g_assert_true (g_file_set_contents (path, contents, (gssize) size, NULL));
  g_assert_null (restore (path));
}

static void
hold_all_tracks (gpointer reader, FnlUsage *usage)
{
  for (guint i = 0; i <= QUEUE; i++)
    fnl_usage_add (usage, FNL_ID_TRACK, i);
}

/* Each snapshot is checked only after the builder has dropped more, and moved its names again. */
static void
test_flight_recorder (void)
{
  const guint n_per_round = 700, n_rounds_kept = 2;
  g_autoptr (FnlBuilder) builder = new_builder ();
  g_autoptr (FnlSession) previous = NULL;
  guint first = 0;

  for (guint round = 1; round <= 7; round++)
    {
      guint previous_first = first;

      for (guint item = (round - 1) * n_per_round; item < round * n_per_round; item++)
        add_item (builder, item);
      fnl_track_writer_settle (fnl_builder_get_track (builder, 0), FNL_TIME_LIMIT);

      first = (round - MIN (round, n_rounds_kept)) * n_per_round;
      fnl_builder_drop_before (builder, get_time (first) - STEP / 2);
      fnl_builder_forget_unused (builder, hold_all_tracks, NULL);

      if (previous != NULL)
        assert_items (previous, previous_first, (round - 1) * n_per_round);
      g_clear_pointer (&previous, fnl_session_unref);
      previous = fnl_builder_snapshot (builder);
    }
}

/* Adds an argument of any type to the open span, and its text to @expected. */
static void
add_random_arg (FnlTrackWriter *track, GRand *rand, GString *expected)
{
  g_autoptr (GByteArray) args = g_byte_array_new ();
  guint64 number = (guint64) g_rand_int (rand) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  g_autofree char *key = g_strnfill (number % 4, 'k');
  g_autofree char *text = g_strnfill (number % 997 == 0 ? 3000 : number % 300, 'a' + number % 3);
  FnlPipelineStatistics statistics = { { 1, 0, 2, 3, 4, 5, number } };
  int type = g_rand_int_range (rand, 0, 5);

  number >>= g_rand_int_range (rand, 0, 64);
  if (type == 0)
    fnl_args_add_string (args, key, -1, text, -1);
  else if (type == 1)
    fnl_args_add_int (args, key, -1, (gint64) -number);
  else if (type == 2)
    fnl_args_add_uint (args, key, -1, number);
  else if (type == 3)
    fnl_args_add_double (args, key, -1, (double) (number % 1000) / -7);
  else
    fnl_args_add_statistics (args, &statistics);
  fnl_track_writer_add_args (track, fnl_args_view (args));

  g_string_append_printf (expected, "%s=", type < 4 ? key : "");
  if (type == 0)
    g_string_append (expected, text);
  else if (type == 1)
    g_string_append_printf (expected, "%" G_GINT64_FORMAT, (gint64) -number);
  else if (type == 3)
    g_string_append_printf (expected, "%.15g", (double) (number % 1000) / -7);
  else
    g_string_append_printf (expected, "%" G_GUINT64_FORMAT,
                            type == 2 ? number : statistics.counts[6]);
}

static void
assert_args (const FnlSession *session, guint64 index, const char *expected)
{
  FnlArgs args = fnl_track_get_span_args (session->tracks[0], (FnlSpanRef){ .index = index });
  g_autoptr (GString) text = g_string_new (NULL);

  for (FnlArg arg; fnl_args_next (&args, &arg);)
    {
      g_autofree char *value =
          fnl_arg_dup_text (&arg)
              ?: g_strdup_printf ("%" G_GUINT64_FORMAT, arg.statistics.counts[6]);

      g_string_append_printf (text, "%s=%s", arg.key, value);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_arguments (void)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);
  FnlTrackWriter *track = fnl_builder_get_track (builder, 0);
  g_autoptr (FnlSession) session = NULL;

  for (guint item = 0; item < N_ITEMS; item++)
    {
      GString *text = g_string_new (NULL);

      fnl_track_writer_begin (track, get_time (item), 0, FNL_NO_ARGS);
      for (int n = g_rand_int_range (rand, 0, 4); n > 0; n--)
        {
          /* A snapshot keeps the arguments that the open span had by then. */
          g_autoptr (FnlSession) early = item % 20 == 0 ? fnl_builder_snapshot (builder) : NULL;
          g_autofree char *early_text = g_strdup (text->str);

          add_random_arg (track, rand, text);
          if (early != NULL)
            assert_args (early, item, early_text);
        }
      fnl_track_writer_end (track, get_time (item) + 100);
      g_ptr_array_add (expected, g_string_free (text, FALSE));
    }

  session = fnl_builder_finish (builder);
  for (guint item = 0; item < N_ITEMS; item++)
    assert_args (session, item, expected->pdata[item]);
}

static void
test_repeated_texts_are_shared (void)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTrackWriter *track = fnl_builder_get_track (builder, 0);
  g_autoptr (GByteArray) args = g_byte_array_new ();
  g_autoptr (FnlSession) session = NULL;

  fnl_args_add_string (args, "a long key", -1, "a long text", -1);
  for (guint item = 0; item < N_ITEMS; item++)
    {
      fnl_track_writer_begin (track, get_time (item), 0, fnl_args_view (args));
      fnl_track_writer_add_args (track, fnl_args_view (args));
      fnl_track_writer_end (track, get_time (item) + 100);
    }

  session = fnl_builder_finish (builder);
  assert_args (session, N_ITEMS - 1, "a long key=a long texta long key=a long text");
  g_assert_cmpuint (fnl_blob_arena_get_memory_size (&session->tracks[0]->heap), <, N_ITEMS * 14);
}

void
add_packing_tests (void)
{
  g_test_add_func ("/packing/any-order", test_any_order);
  g_test_add_func ("/packing/archive", test_archive);
  g_test_add_func ("/packing/flight-recorder", test_flight_recorder);
  g_test_add_func ("/packing/arguments", test_arguments);
  g_test_add_func ("/packing/repeated-texts", test_repeated_texts_are_shared);
}
