#include "config.h"

#include "test-model.h"

#include <stdio.h>

#include "build/fnl-row-writer.h"

/* Gaps and lengths of every magnitude up to 2 to the power of @bits. */
static GArray *
make_spans (GRand *rand, guint count, int bits, FnlTime start)
{
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (FnlSpan));

  for (guint i = 0; i < count; i++)
    {
      FnlSpan span = { .timer = g_rand_int_range (rand, 5, 3000) };

      span.start =
          start
          + (FnlTime) (g_rand_double (rand)
                       * (double) (G_GINT64_CONSTANT (1) << g_rand_int_range (rand, 0, bits)));
      start = span.end =
          span.start
          + (FnlTime) (g_rand_double (rand)
                       * (double) (G_GINT64_CONSTANT (1) << g_rand_int_range (rand, 0, bits)));
      g_array_append_val (spans, span);
    }

  return spans;
}

static void
make_row (const GArray *spans, FnlRow *row)
{
  g_autoptr (FnlRowWriter) writer = fnl_row_writer_new ();

  for (guint i = 0; i < spans->len; i++)
    fnl_row_writer_append (writer, g_array_index (spans, FnlSpan, i), 0);
  fnl_row_writer_snapshot (writer, NULL, 0, row);
}

static void
check_round_trip (const GArray *spans)
{
  FnlRowCursor cursor;
  FnlRow row;
  FnlSpan span;

  make_row (spans, &row);
  fnl_row_cursor_init (&cursor, &row, 0);
  for (guint i = 0; i < spans->len; i++)
    {
      const FnlSpan *expected = &g_array_index (spans, FnlSpan, i);

      g_assert_true (fnl_row_cursor_next (&cursor, &span));
      g_assert_cmpmem (&span, sizeof span, expected, sizeof span);
      if (i > 0 && expected[-1].end < expected->end)
        g_assert_cmpuint (fnl_row_search (&row, expected->end), ==, i);
      if (i > 0 && expected[-1].start < expected->start)
        g_assert_cmpuint (fnl_row_search_start (&row, expected->start), ==, i);
    }
  g_assert_false (fnl_row_cursor_next (&cursor, &span));
  fnl_row_clear (&row);
}

static void
test_round_trip (void)
{
  static const struct
  {
    guint count;
    int bits;
  } cases[] = { { 1, 1 }, { 5000, 1 }, { FNL_CHUNK_LENGTH, 20 }, { 9000, 45 }, { 30, 58 } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GArray) spans = make_spans (rand, cases[i].count, cases[i].bits,
                                             i % 2 == 0 ? -1000 : -FNL_TIME_LIMIT + 1);

      check_round_trip (spans);
    }
}

static void
collect (const FnlSpan *spans, guint n_spans, gpointer data)
{
  g_array_append_vals (data, spans, n_spans);
}

static int
count_digits (FnlTime length)
{
  return snprintf (NULL, 0, "%" G_GINT64_FORMAT, length);
}

/* Every span in range is covered, a long one comes as it is, and a merged one has the longest's
 * timer and the size of its length. */
static void
check_visit (const GArray *spans, const FnlRow *row, FnlRange range, FnlTime resolution)
{
  g_autoptr (GArray) seen = g_array_new (FALSE, FALSE, sizeof (FnlSpan));
  guint64 end = fnl_row_search_start (row, range.end + 1);
  guint position = 0;

  fnl_row_visit (row, range, resolution, collect, seen);
  g_assert_cmpuint (seen->len, <, 32 * fnl_range_length (range) / resolution + 64);

  for (guint64 i = fnl_row_search (row, range.start); i < end; i++)
    {
      const FnlSpan *span = &g_array_index (spans, FnlSpan, i);
      const FnlSpan *cover;

      while (position < seen->len && g_array_index (seen, FnlSpan, position).end < span->end)
        position++;
      g_assert_cmpuint (position, <, seen->len);
      cover = &g_array_index (seen, FnlSpan, position);
      g_assert_cmpint (cover->start, <=, span->start);
      if (span->end - span->start >= resolution)
        g_assert_cmpmem (cover, sizeof *cover, span, sizeof *span);
    }

  for (guint i = 0; i < seen->len; i++)
    {
      const FnlSpan *merged = &g_array_index (seen, FnlSpan, i);
      FnlSpan longest;
      guint64 index;

      if (!(merged->flags & FNL_SPAN_MERGED))
        continue;

      g_assert_cmpint (merged->end - merged->start, <, 2 * resolution);
      if (fnl_row_find_longest (row, (FnlRange){ merged->start + 1, merged->end - 1 }, &index)
          && fnl_row_get (row, index, &longest) && longest.end > longest.start)
        {
          g_assert_cmpuint (merged->timer, ==, longest.timer);
          g_assert_cmpint (count_digits (fnl_span_estimate_longest (merged)), ==,
                           count_digits (longest.end - longest.start));
        }
    }
}

static void
test_detail_levels (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (GArray) spans = make_spans (rand, 600000, 16, 0);
  FnlTime whole = g_array_index (spans, FnlSpan, spans->len - 1).end;
  FnlRow row;

  make_row (spans, &row);
  g_assert_cmpuint (row.tiers[3].chunks.end, ==, 1);

  for (FnlTime length = whole; length > 1000; length /= 3)
    {
      FnlTime start = (FnlTime) (g_rand_double (rand) * (double) (whole - length));

      check_visit (spans, &row, (FnlRange){ start, start + length }, length / 200);
    }
  check_visit (spans, &row, (FnlRange){ 0, whole }, whole / 8);
  fnl_row_clear (&row);
}

/* Snapshots on the way, with an open span or after a drop, each show what they hold and no more. */
static void
test_growing (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (GArray) spans = make_spans (rand, 100000, 16, 0);
  g_autoptr (FnlRowWriter) writer = fnl_row_writer_new ();

  for (guint i = 0; i < spans->len; i++)
    {
      const FnlSpan *span = &g_array_index (spans, FnlSpan, i);

      if (i > 1000 && (i % FNL_CHUNK_LENGTH == 0 || i % 3001 == 0))
        {
          g_autoptr (GArray) seen = g_array_new (FALSE, FALSE, sizeof (FnlSpan));
          FnlTime resolution = span->end >> g_rand_int_range (rand, 4, 16);
          FnlRow row;

          if (i > 50000)
            fnl_row_writer_drop_before (writer, span[-30000].start);
          fnl_row_writer_snapshot (writer, i % 3 == 0 ? span : NULL, 0, &row);
          fnl_row_visit (&row, (FnlRange){ 0, span->end }, resolution, collect, seen);

          g_assert_cmpint (g_array_index (seen, FnlSpan, 0).end, >=,
                           g_array_index (spans, FnlSpan, row.first).start);
          g_assert_cmpint (g_array_index (seen, FnlSpan, seen->len - 1).end, ==,
                           g_array_index (spans, FnlSpan, row.end - 1).end);
          check_visit (spans, &row,
                       (FnlRange){ g_array_index (spans, FnlSpan, row.first).start + 4 * resolution,
                                   span->end },
                       resolution);
          fnl_row_clear (&row);
        }
      fnl_row_writer_append (writer, *span, 0);
    }
}

static void
test_touches (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  g_autoptr (GArray) spans = make_spans (rand, 3 * FNL_CHUNK_LENGTH + 5, 12, 0);
  FnlRow row = { 0 };

  g_assert_false (fnl_row_touches (&row, FNL_RANGE_ALL));

  make_row (spans, &row);
  for (guint i = 0; i < spans->len; i++)
    {
      const FnlSpan *span = &g_array_index (spans, FnlSpan, i);
      FnlRange gap = { span->end + 1, i + 1 < spans->len ? span[1].start - 1 : span->end + 9 };

      g_assert_true (fnl_row_touches (&row, (FnlRange){ span->start, span->start }));
      g_assert_true (fnl_row_touches (&row, (FnlRange){ span->end, span->end + 1 }));
      g_assert_false (gap.start <= gap.end && fnl_row_touches (&row, gap));
    }
  fnl_row_clear (&row);
}

void
add_row_tests (void)
{
  g_test_add_func ("/row/growing", test_growing);
  g_test_add_func ("/row/touches", test_touches);
  g_test_add_func ("/row/round-trip", test_round_trip);
  g_test_add_func ("/row/detail-levels", test_detail_levels);
}
