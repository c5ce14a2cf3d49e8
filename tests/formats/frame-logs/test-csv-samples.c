/* The CSV files that other software wrote, against their expected figures. */

#include "config.h"

#include "fnl-test-sheet.h"
#include "frames/fnl-frame-rate.h"
#include "readers.h"

#define EPSILON 2e-6

static void
check_frame_times (const FnlSession *session, JsonObject *parent)
{
  JsonObject *expected = json_object_get_object_member (parent, "frame_time_ms");
  g_autoptr (FnlFrameRate) rate = fnl_frame_rate_new (session, FNL_RANGE_ALL, 0, 10);
  const struct
  {
    const char *key;
    FnlFigure figure;
  } figures[] = { { "mean", FNL_FIGURE_MEAN }, { "median", FNL_FIGURE_MEDIAN },
                  { "p99", FNL_FIGURE_P99 },   { "min", FNL_FIGURE_MIN },
                  { "max", FNL_FIGURE_MAX },   { "sum", FNL_FIGURE_TOTAL } };

  g_assert_cmpint (rate->lengths.count, ==, json_object_get_int_member (parent, "frames"));
  g_assert_true (rate->is_sampled
                 == !json_object_get_boolean_member_with_default (parent, "row_per_frame", TRUE));

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    g_assert_cmpfloat_with_epsilon (
        fnl_summary_get_figure (&rate->lengths, figures[i].figure) / FNL_MILLISECOND,
        json_object_get_double_member (expected, figures[i].key), EPSILON);
}

static void
check_metadata (const FnlSession *session, JsonObject *expected)
{
  g_autoptr (GList) keys = json_object_get_members (expected);
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_FRAME_STATS);

  for (GList *link = keys; link != NULL; link = link->next)
    {
      g_autofree char *value = g_strdup (json_object_get_string_member (expected, link->data));
      g_autofree char *line =
          g_strdup_printf ("stat metadata %s=%s\n", (char *) link->data, g_strstrip (value));

      if (value[0] != '\0' && !g_str_equal (link->data, "hasheaderrowatend"))
        g_assert_nonnull (strstr (dump, line));
    }
}

static void
check_unreal (FnlSession *session, JsonObject *expected)
{
  g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, 0, NULL, NULL);
  JsonObject *sums = json_object_get_object_member (expected, "sum_by_name");
  JsonArray *events = json_object_get_array_member (expected, "events");
  g_autoptr (GList) names = json_object_get_members (sums);

  check_frame_times (session, expected);
  check_metadata (session, json_object_get_object_member (expected, "metadata"));
  g_assert_cmpint (sheet->n_series + 1, ==, json_object_get_int_member (expected, "widest_row"));
  g_assert_true (fnl_session_is_lossy (session)
                 == json_object_get_boolean_member (expected, "dropped_partial_row"));

  for (GList *link = names; link != NULL; link = link->next)
    {
      double total = 0;

      for (guint i = 0; i < sheet->n_series; i++)
        if (g_str_equal (sheet->series[i].counter.name, link->data))
          total += fnl_stat_sheet_summarize (sheet, &sheet->series[i], FNL_RANGE_ALL).total;

      g_assert_cmpfloat_with_epsilon (total, json_object_get_double_member (sums, link->data),
                                      EPSILON);
    }

  g_assert_cmpuint (sheet->n_events, ==, json_array_get_length (events));
  for (guint i = 0; i < sheet->n_events; i++)
    {
      g_assert_cmpint (sheet->events[i].row, ==,
                       json_array_get_int_element (json_array_get_array_element (events, i), 0));
      g_assert_cmpstr (sheet->events[i].text, ==,
                       json_array_get_string_element (json_array_get_array_element (events, i), 1));
    }
}

static void
check_presentmon (const FnlSession *session, JsonObject *expected, const char *name)
{
  JsonArray *chains = json_object_get_array_member (expected, "swap_chains");
  g_autofree char *path = fnl_test_dup_sample_path (name);
  g_autofree char *text = NULL;
  gboolean has_checked_default = FALSE;
  gsize size;

  g_assert_true (g_file_get_contents (path, &text, &size, NULL));
  g_assert_cmpuint (session->frame_stats.swap_chains.end, ==, json_array_get_length (chains));
  g_assert_false (fnl_session_is_lossy (session));

  for (guint i = 0; i < json_array_get_length (chains); i++)
    {
      JsonObject *chain = json_array_get_object_element (chains, i);
      const char *application = json_object_get_string_member (chain, "application");
      g_autofree char *selector =
          g_strdup_printf ("%s:%d:%s", application, (int) json_object_get_int_member (chain, "pid"),
                           json_object_get_string_member (chain, "address"));
      g_autoptr (FnlSession) chosen = decode_log (text, size, selector, NULL);

      check_frame_times (chosen, chain);
      if (!has_checked_default && (has_checked_default = !g_str_equal (application, "dwm.exe")))
        check_frame_times (session, chain);
    }
}

static void
check_memory (const FnlGpuMemorySnapshot *snapshot, JsonObject *expected)
{
  JsonObject *heaps = json_object_get_object_member (expected, "heaps");

  g_assert_cmpint (snapshot->pools->len, ==, json_object_get_int_member (expected, "pools"));
  g_assert_cmpuint (snapshot->heaps->len, ==, json_object_get_size (heaps));

  for (guint i = 0; i < snapshot->heaps->len; i++)
    {
      const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i);
      JsonObject *figures = json_object_get_object_member (heaps, heap->name);
      guint counts[FNL_GPU_ALLOCATION_UNKNOWN + 1] = { 0 };

      for (guint j = 0; j < snapshot->allocations->len; j++)
        {
          const FnlGpuMemoryAllocation *allocation =
              &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, j);

          counts[allocation->kind] +=
              g_array_index (snapshot->pools, FnlGpuMemoryPool, allocation->pool).heap == i;
        }

      g_assert_cmpint (heap->used, ==, json_object_get_int_member (figures, "allocation_bytes"));
      g_assert_cmpint (counts[FNL_GPU_ALLOCATION_BUFFER], ==,
                       json_object_get_int_member (figures, "buffers"));
      g_assert_cmpint (counts[FNL_GPU_ALLOCATION_IMAGE], ==,
                       json_object_get_int_member_with_default (figures, "images", 0));
    }
}

static void
check_file (const char *name, JsonObject *expected)
{
  g_autofree char *path = g_build_filename ("captures", name, NULL);
  g_autoptr (FnlSession) session = fnl_test_load_sample (path);

  g_assert_cmpstr (session->format, ==, json_object_get_string_member (expected, "format"));

  if (g_str_equal (session->format, "unreal-csv"))
    check_unreal (session, expected);
  else if (g_str_equal (session->format, "presentmon"))
    check_presentmon (session, expected, path);
  else if (g_str_equal (session->format, "o3de-gpu-memory-csv"))
    check_memory (session->memory_snapshots->pdata[0], expected);
  else if (g_str_equal (session->format, "mangohud-summary"))
    g_assert_cmpint (session->frames[FNL_FRAME_GAME].end, ==,
                     json_object_get_int_member (expected, "frames"));
  else
    {
      check_frame_times (session, expected);
      check_metadata (session, json_object_get_object_member (expected, "system"));
    }
}

static void
test_samples (void)
{
  g_autoptr (JsonObject) files = fnl_test_load_expected ("captures");
  g_autoptr (GList) names = files != NULL ? json_object_get_members (files) : NULL;
  guint n_checked = 0;

  for (GList *link = names; link != NULL; link = link->next)
    if (g_str_has_suffix (link->data, ".csv"))
      {
        check_file (link->data, json_object_get_object_member (files, link->data));
        n_checked++;
      }

  g_assert_true (files == NULL || n_checked >= 15);
}

void
add_csv_sample_tests (void)
{
  g_test_add_func ("/csv/samples", test_samples);
}
