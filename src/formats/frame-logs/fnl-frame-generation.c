/* Works out which rows of a frame log are generated frames, as from DLSS or FSR. */

#include "config.h"

#include <math.h>

#include "fnl-presents.h"

/* The most frames that a generator shows for each rendered one. */
#define MAX_MULTIPLIER 8

/* Two rows of a frame log can come from one present only if their display times add up to at most
 * this many times its interval. With a present each, they would add up to about two intervals. */
#define DISPLAY_SLACK 1.25

/* Frame generators present several frames in a quick burst. A present continues a burst if it
 * follows the previous one within MAX_BURST_INTERVAL milliseconds, and within MAX_BURST_SHARE of
 * the shortest display time in the burst. */
#define MAX_BURST_INTERVAL 3.0
#define MAX_BURST_SHARE 0.4

/* Any game presents a quick burst of frames when it refills its swap chain after a hitch. So bursts
 * count as frame generation only if at least MIN_REGULAR_BURSTS of one size come in a row, and such
 * runs make up MIN_REGULAR_SHARE of the log's rows. */
#define MIN_REGULAR_BURSTS 8
#define MIN_REGULAR_SHARE 0.1

static guint
count_generated (const FnlPresent *rows, guint n_rows)
{
  guint count = 0;

  for (guint i = 0; i < n_rows; i++)
    count += rows[i].is_generated;

  return count;
}

/* Several rows from one present */

static gboolean
are_shown_within_interval (const FnlPresent *a, const FnlPresent *b)
{
  return a->display_time + b->display_time <= DISPLAY_SLACK * a->interval;
}

/* Whether @row came from the same present as @other. PresentMon writes a row for each displayed
 * frame, and may repeat the present's interval in each. Unless @row is known to be generated, the
 * two must also have the same timestamp, and display times that fit into that interval. */
static gboolean
repeats_present (const FnlPresent *row, const FnlPresent *other)
{
  if (row->interval != other->interval)
    return FALSE;

  if (!row->is_generated)
    return row->clock == other->clock && are_shown_within_interval (row, other);

  return row->clock == other->clock || are_shown_within_interval (row, other)
         || (isnan (row->clock) && isnan (row->display_time));
}

static void
mark_repeated_presents (FnlPresent *rows, guint n_rows)
{
  for (guint i = n_rows; i-- > 1;)
    if (!rows[i].is_generated && !rows[i - 1].is_generated
        && repeats_present (&rows[i], &rows[i - 1]))
      rows[i].is_generated = TRUE;
}

static void
mark_shared_presents (FnlPresent *rows, guint n_rows)
{
  for (guint i = 0; i < n_rows; i++)
    rows[i].shares_present = rows[i].is_generated
                             && ((i > 0 && repeats_present (&rows[i], &rows[i - 1]))
                                 || (i + 1 < n_rows && repeats_present (&rows[i], &rows[i + 1])));
}

/* Bursts of presents in quick succession */

/* How many presents follow each other in a quick burst from the first of @rows on; at least 1. */
static guint
measure_burst (const FnlPresent *rows, guint n_rows)
{
  double shown = rows[0].display_time;
  guint size = 1;

  for (; size < n_rows && rows[size].interval < MAX_BURST_INTERVAL; size++)
    {
      /* A frame that was not shown has a display time of NAN, which fmin() ignores. */
      shown = fmin (shown, rows[size].display_time);
      if (rows[size].interval >= MAX_BURST_SHARE * shown)
        break;
    }

  return size;
}

/* Whether all @rows were displayed. This tells a generator's burst of presents from a game that
 * outruns its display, which also presents in quick succession but drops those frames. */
static gboolean
is_displayed (const FnlPresent *rows, guint n_rows)
{
  for (guint i = 0; i < n_rows; i++)
    if (isnan (rows[i].display_time))
      return FALSE;

  return TRUE;
}

static gboolean
has_regular_bursts (const FnlPresent *rows, guint n_rows)
{
  guint n_regular_rows = 0, n_alike = 0, last_size = 0;

  for (guint i = 0; i < n_rows; i += last_size)
    {
      guint size = measure_burst (rows + i, n_rows - i);

      if (size != last_size)
        n_alike = 0;
      last_size = size;

      /* A burst with a dropped frame does not count as evidence of frame generation. It does not
       * reset the count either, since generators drop a frame now and then. */
      if (size == 1 || size > MAX_MULTIPLIER || !is_displayed (rows + i, size))
        continue;

      if (++n_alike >= MIN_REGULAR_BURSTS)
        n_regular_rows += n_alike == MIN_REGULAR_BURSTS ? n_alike * size : size;
    }

  return n_regular_rows > 0 && n_regular_rows >= MIN_REGULAR_SHARE * n_rows;
}

/* A frame generator presents its frames in a quick burst with the one that the game rendered. Marks
 * the rows of each burst as generated, except the rendered one: the last whose present interval is
 * above 0. */
static void
mark_bursts (FnlPresent *rows, guint n_rows)
{
  for (guint first = 0, size; first < n_rows; first += size)
    {
      guint rendered = first;

      if ((size = measure_burst (rows + first, n_rows - first)) > MAX_MULTIPLIER)
        continue;

      for (guint i = first; i < first + size; i++)
        {
          rows[i].is_generated = TRUE;
          rendered = rows[i].interval > 0 ? i : rendered;
        }

      rows[rendered].is_generated = FALSE;
    }
}

gboolean
fnl_presents_start_in_burst (const FnlPresent *rows, guint n_rows)
{
  return n_rows > 0 && !rows->shares_present && rows->interval < MAX_BURST_INTERVAL
         && rows->interval < MAX_BURST_SHARE * rows->display_time;
}

/* Marks generated frames by the multiplier N that the log states. Generated frames are
 * interpolated, so in each group of N presents the rendered frame comes last. */
static void
mark_by_multiplier (FnlPresent *rows, guint n_rows)
{
  guint position = 0;

  for (guint i = 0; i < n_rows; i++)
    {
      double multiplier = rows[i].multiplier;
      gboolean is_multiplied = multiplier > 1 && multiplier <= MAX_MULTIPLIER;

      /* A log may start in the middle of a group of generated frames, or lack a row, so restart the
       * count wherever a burst of exactly `multiplier` presents begins. */
      if (position > 0 && is_multiplied
          && measure_burst (rows + i, MIN (n_rows - i, MAX_MULTIPLIER + 1)) == multiplier)
        {
          rows[i - 1].is_generated = FALSE;
          position = 0;
        }

      rows[i].is_generated = ++position < multiplier && is_multiplied;
      position = rows[i].is_generated ? position : 0;
    }
}

guint
fnl_mark_generated_frames (FnlPresent *rows, guint n_rows)
{
  mark_repeated_presents (rows, n_rows);
  mark_shared_presents (rows, n_rows);

  if (count_generated (rows, n_rows) == 0)
    mark_by_multiplier (rows, n_rows);

  if (count_generated (rows, n_rows) == 0 && has_regular_bursts (rows, n_rows))
    mark_bursts (rows, n_rows);

  for (guint i = 0; i < n_rows; i++)
    rows[i].shares_present |= rows[i].is_generated && rows[i].interval == 0;

  return count_generated (rows, n_rows);
}
