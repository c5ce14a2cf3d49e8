#include "config.h"

#include "test-timeline.h"

#include <math.h>

#include "build/fnl-row-writer.h"
#include "fnl-packings.h"
#include "layout/fnl-boxes.h"

static void
add_marker (FnlPagedArray *markers, FnlTime time, char kind, guint64 value)
{
  fnl_paged_array_push (markers, FnlFenceMarker, .time = time, .value = value,
                        .operation = kind == 'S' ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT);
}

static void
describe_box (GString *text,
              FnlFenceOperation operation,
              int left,
              int right,
              const FnlFenceMarker *label)
{
  g_string_append_printf (text, "%c%d-%d", operation == FNL_FENCE_SIGNAL ? 'S' : 'W', left,
                          right - 1);
  if (label != NULL)
    g_string_append_printf (text, "=%d", (int) label->value);
  g_string_append_c (text, ' ');
}

static char *
describe_fences (const FnlPagedArray *markers, const FnlViewport *viewport)
{
  g_autofree FnlFenceBox *boxes = g_new (FnlFenceBox, viewport->width);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  guint n_boxes = fnl_boxes_of_fences (markers, viewport, samples, boxes);
  GString *text = g_string_new (NULL);

  for (const FnlFenceBox *box = boxes; box < boxes + n_boxes; box++)
    describe_box (text, box->latest.operation, box->left, box->right,
                  box->label_room > 0 ? &box->latest : NULL);

  return g_string_free (text, FALSE);
}

static void
test_fence_example (void)
{
  static const struct
  {
    int column;
    char kind;
    int value;
  } example[] = { { 10, 'S', 1 }, { 10, 'S', 2 }, { 11, 'S', 3 }, { 12, 'W', 7 },
                  { 12, 'S', 4 }, { 13, 'W', 8 }, { 40, 'W', 9 }, { 45, 'S', 5 } };
  g_auto (FnlPagedArray) markers = { 0 };
  g_autofree char *text = NULL;

  fnl_paged_array_init_packed (&markers, &fnl_fence_marker_packing);
  for (guint i = 0; i < G_N_ELEMENTS (example); i++)
    add_marker (&markers, example[i].column * 100 - 3 + (int) i, example[i].kind, example[i].value);
  text = describe_fences (&markers, &(FnlViewport){ .scale = 100, .width = 100 });

  g_assert_cmpstr (text, ==, "S10-12 W13-13=8 W40-40 S45-45=5 ");
}

static char *
describe_fences_by_brute_force (const FnlPagedArray *markers, const FnlViewport *viewport)
{
  g_autofree const FnlFenceMarker **latest = g_new0 (const FnlFenceMarker *, viewport->width);
  g_autofree FnlFenceMarker *copies = g_new (FnlFenceMarker, viewport->width);
  GString *text = g_string_new (NULL);

  for (guint64 i = 0; i < markers->end; i++)
    {
      double column =
          floor (fnl_viewport_get_x (viewport, fnl_paged_array_get_time (markers, i)) + 0.5);

      if (column >= 0 && column < viewport->width)
        latest[(int) column] = fnl_paged_array_read (markers, i, &copies[(int) column]);
    }

  for (int left = 0, right; left < viewport->width; left = right)
    {
      int next;

      for (right = left + 1; latest[left] != NULL && right < viewport->width
                             && latest[right] != NULL
                             && latest[right]->operation == latest[left]->operation;)
        right++;
      for (next = right; next < viewport->width && latest[next] == NULL;)
        next++;
      if (latest[left] != NULL)
        describe_box (text, latest[left]->operation, left, right,
                      next - right > 6 ? latest[right - 1] : NULL);
    }

  return g_string_free (text, FALSE);
}

static void
test_fences_against_brute_force (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 300; round++)
    {
      g_auto (FnlPagedArray) markers = { 0 };
      FnlViewport viewport = { g_rand_int_range (rand, -500, 5000), g_rand_double (rand),
                               exp (g_rand_double_range (rand, -2, round % 2 == 0 ? 7 : 11)),
                               g_rand_int_range (rand, 1, round % 2 == 0 ? 300 : 12) };
      g_autofree char *expected = NULL;
      g_autofree char *found = NULL;
      FnlTime time = 0;

      fnl_paged_array_init_packed (&markers, &fnl_fence_marker_packing);
      for (int i = g_rand_int_range (rand, 0, 3000); i > 0; i--)
        add_marker (&markers,
                    time += g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 0, 9)),
                    g_rand_boolean (rand) ? 'S' : 'W', i);
      expected = describe_fences_by_brute_force (&markers, &viewport);
      found = describe_fences (&markers, &viewport);

      g_assert_cmpstr (found, ==, expected);
    }
}

static void
test_hitch_stays_visible (void)
{
  g_autoptr (FnlRowWriter) writer = fnl_row_writer_new ();
  FnlViewport viewport = { .width = 100 };
  FnlSpanBox boxes[101];
  FnlTime time = 0;
  guint n_hitches = 0;
  guint n_boxes;
  FnlRow row;

  /* The hitch is a twentieth of a column, and a hundred times its neighbours. */
  for (guint i = 0; i < 100000; i++)
    {
      FnlSpan span = { time, time + (i == 54321 ? 1000 : 10), i == 54321 };

      fnl_row_writer_append (writer, span, 0);
      time = span.end + 10;
    }
  fnl_row_writer_snapshot (writer, NULL, 0, &row);
  fnl_viewport_set_range (&viewport, (FnlRange){ 0, time });

  n_boxes = fnl_boxes_of_row (&row, &viewport, boxes);
  for (guint i = 0; i < n_boxes; i++)
    {
      g_assert_cmpint (boxes[i].left, ==, i > 0 ? boxes[i - 1].right : 0);
      g_assert_cmpint (boxes[i].right - boxes[i].left, <=, 2);
      n_hitches += boxes[i].span.timer == 1 && boxes[i].left >= 52 && boxes[i].left <= 55;
    }
  g_assert_cmpint (boxes[n_boxes - 1].right, >=, 99);
  g_assert_cmpuint (n_hitches, ==, 1);
  fnl_row_clear (&row);
}

/* Where nothing is merged, a column shows the longest span that starts in it, and else the one that
 * covers it to its right edge. */
static void
test_spans_against_brute_force (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (guint round = 0; round < 2000; round++)
    {
      g_autoptr (FnlRowWriter) writer = fnl_row_writer_new ();
      FnlViewport viewport = { g_rand_int_range (rand, -50, 200), 0, 16,
                               g_rand_int_range (rand, 1, 20) };
      FnlSpan expected[20] = { { 0 } };
      FnlTimerId found[20] = { 0 };
      FnlSpanBox boxes[21];
      FnlTime time = 0;
      guint n_boxes;
      FnlRow row;

      for (FnlTimerId timer = 1; timer < 2 * FNL_ROW_FAN_OUT; timer++)
        {
          FnlSpan span = { time + g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 0, 7)),
                           .timer = timer };
          double from = fnl_viewport_get_x (&viewport, span.start), to;

          time = span.end =
              span.start + g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 0, 8));
          to = fnl_viewport_get_x (&viewport, span.end);
          fnl_row_writer_append (writer, span, 0);

          for (int x = 0; x < viewport.width; x++)
            if (((from >= 0 || to > 0) && x == (int) MAX (from, 0)) || (x > from && x + 1 <= to))
              if (expected[x].timer == 0
                  || span.end - span.start > expected[x].end - expected[x].start)
                expected[x] = span;
        }

      fnl_row_writer_snapshot (writer, NULL, 0, &row);
      n_boxes = fnl_boxes_of_row (&row, &viewport, boxes);
      for (guint i = 0; i < n_boxes; i++)
        {
          g_assert_cmpint (boxes[i].left, >=, i > 0 ? boxes[i - 1].right : 0);
          g_assert_cmpint (boxes[i].right, <=, viewport.width);
          for (int x = boxes[i].left; x < boxes[i].right; x++)
            found[x] = boxes[i].span.timer;
        }

      for (int x = 0; x < viewport.width; x++)
        g_assert_cmpuint (found[x], ==, expected[x].timer);
      fnl_row_clear (&row);
    }
}

/* From hours down to nanoseconds, on a clock that counts from 1970. */
static void
test_zoom_holds_still (void)
{
  const FnlTime target = G_GINT64_CONSTANT (1700000000123456789);
  FnlViewport viewport = { .width = 1000 };
  double x;

  fnl_viewport_set_range (&viewport,
                          (FnlRange){ target - 7000 * FNL_SECOND, target + 4000 * FNL_SECOND });
  x = fnl_viewport_get_x (&viewport, target);
  while (viewport.scale > 0.01)
    {
      fnl_viewport_set_scale (&viewport, viewport.scale / 1.3, x);
      g_assert_cmpfloat_with_epsilon (fnl_viewport_get_x (&viewport, target), x, 0.001);
      x = fnl_viewport_get_x (&viewport, target);
    }

  for (guint i = 1; i <= 300; i++)
    {
      fnl_viewport_pan (&viewport, 1);
      g_assert_cmpfloat_with_epsilon (fnl_viewport_get_x (&viewport, target), x - i, 1e-6);
    }
}

void
add_boxes_tests (void)
{
  g_test_add_func ("/boxes/fence-example", test_fence_example);
  g_test_add_func ("/boxes/fences-against-brute-force", test_fences_against_brute_force);
  g_test_add_func ("/boxes/spans-against-brute-force", test_spans_against_brute_force);
  g_test_add_func ("/boxes/hitch-stays-visible", test_hitch_stays_visible);
  g_test_add_func ("/viewport/zoom-holds-still", test_zoom_holds_still);
}
