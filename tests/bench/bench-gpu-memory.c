/* The memory view with 200,000 allocations, against the same work with 20,000. */

#include "config.h"

#include <time.h>

#include "fnl-bench.h"
#include "fnl-test-gpu-scene.h"
#include "fnl-treemap-painter.h"

#define TARGET_RATIO 15
#define N_RUNS 5

typedef struct
{
  FnlGpuMemorySnapshot *snapshot;
  FnlTable *table;
  FnlTreemap *treemap;
} Subject;

static void
list_rows (const Subject *subject, const char *filter_text, int column, guint n_expected)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (filter_text);
  g_autoptr (GArray) rows = fnl_table_list_rows (subject->table, filter, column, TRUE);

  g_assert_cmpuint (rows->len, ==, n_expected);
}

static void
make_table (gpointer data)
{
  fnl_table_unref (fnl_gpu_allocation_table_new (((Subject *) data)->snapshot, 0));
}

static void
sort_by_size (gpointer data)
{
  list_rows (data, NULL, FNL_GPU_ALLOCATION_COLUMN_SIZE,
             ((Subject *) data)->snapshot->allocations->len);
}

static void
sort_by_name (gpointer data)
{
  list_rows (data, NULL, FNL_GPU_ALLOCATION_COLUMN_NAME,
             ((Subject *) data)->snapshot->allocations->len);
}

static void
filter_rows (gpointer data)
{
  list_rows (data, "level7/, level8/", -1, ((Subject *) data)->snapshot->allocations->len / 25);
}

static void
make_treemap (gpointer data)
{
  fnl_treemap_unref (fnl_treemap_new (((Subject *) data)->snapshot, FNL_GPU_MEMORY_DEVICE, 0));
}

static void
paint_treemap (gpointer data)
{
  const Subject *subject = data;
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 1280, 720);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (PangoLayout) layout = pango_cairo_create_layout (cr);
  g_autoptr (GArray) cells =
      fnl_treemap_lay_out (subject->treemap, FNL_TREEMAP_ROOT, (FnlTreemapRect){ 0, 0, 1280, 720 },
                           FNL_TREEMAP_TITLE_HEIGHT);

  fnl_treemap_paint (subject->treemap, cells, FALSE, layout, cr);
  g_assert_cmpuint (cells->len, >, 1000);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

/* In milliseconds of processor time, since other programs slow a long job more than a short one. */
static FnlBenchSpread
measure (FnlBenchFunc func, Subject *subject)
{
  double spent[N_RUNS];

  for (guint i = 0; i < N_RUNS; i++)
    {
      clock_t start = clock ();

      func (subject);
      spent[i] = 1000.0 * (clock () - start) / CLOCKS_PER_SEC;
    }

  return fnl_bench_find_spread (spent, N_RUNS);
}

int
main (void)
{
  static const struct
  {
    const char *title;
    FnlBenchFunc func;
  } jobs[] = {
    { "200,000 allocations: make the table", make_table },
    { "200,000 allocations: sort by size", sort_by_size },
    { "200,000 allocations: sort by name", sort_by_name },
    { "200,000 allocations: filter", filter_rows },
    { "200,000 allocations: make the treemap", make_treemap },
    { "200,000 allocations: lay it out and paint it at 1280 x 720", paint_treemap },
  };
  Subject subjects[2];

  for (guint i = 0; i < 2; i++)
    {
      FnlGpuMemorySnapshot *snapshot = gpu_scene_new_random_snapshot (1, i == 0 ? 20000 : 200000);

      subjects[i] = (Subject){ snapshot, fnl_gpu_allocation_table_new (snapshot, 0),
                               fnl_treemap_new (snapshot, FNL_GPU_MEMORY_DEVICE, 0) };
    }

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    {
      FnlBenchSpread baseline = measure (jobs[i].func, &subjects[0]);

      fnl_bench_report_spreads (jobs[i].title, measure (jobs[i].func, &subjects[1]), baseline,
                                "ms of CPU", TARGET_RATIO);
    }

  for (guint i = 0; i < 2; i++)
    {
      fnl_table_unref (subjects[i].table);
      fnl_treemap_unref (subjects[i].treemap);
      fnl_gpu_memory_snapshot_unref (subjects[i].snapshot);
    }

  return 0;
}
