/* Tells the frames that a frame generator made from those that the game rendered. */

#include "config.h"

#include <math.h>

#include "fnl-presents.h"

/* The most frames that a generator shows for each rendered one. */
#define MAX_MULTIPLIER 8

/* Two frames of one present are on the screen for at most this many times the present's interval.
 * Two frames with presents of their own would take twice the interval. */
#define DISPLAY_SLACK 1.25

/* A present belongs to the burst of the previous one if it follows within MAX_BURST_INTERVAL
 * milliseconds, and within MAX_BURST_SHARE of the time that the burst's frames are each on the
 * screen. */
#define MAX_BURST_INTERVAL 3.0
#define MAX_BURST_SHARE 0.4

/* Any game presents a burst when it refills its swap chain after a hitch. Bursts show a generator
 * only in runs of MIN_REGULAR_BURSTS of one size, which must make up MIN_REGULAR_SHARE of the log's
 * rows. */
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

/* Rows of one present */

static gboolean
are_shown_within_interval (const FnlPresent *a, const FnlPresent *b)
{
  return a->display_time + b->display_time <= DISPLAY_SLACK * a->interval;
}

/* Whether @row came with the same present as @other. PresentMon writes a row for each displayed
 * frame, and may give them all the interval of their one present. A row that is not known to be
 * generated must have both the same clock and display times that fit the interval. */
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

/* Bursts */

/* The number of presents in the burst that starts at @rows; 1 for a present on its own. */
static guint
measure_burst (const FnlPresent *rows, guint n_rows)
{
  double shown = rows[0].display_time;
  guint size = 1;

  for (; size < n_rows && rows[size].interval < MAX_BURST_INTERVAL; size++)
    {
      /* fmin() passes over the NAN of a frame that was not shown. */
      shown = fmin (shown, rows[size].display_time);
      if (rows[size].interval >= MAX_BURST_SHARE * shown)
        break;
    }

  return size;
}

/* Whether all @rows were displayed. A game that outruns its display presents in quick succession
 * too, but drops those frames. */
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

      /* A burst with a dropped frame is no evidence. Nor does it end the run, since generators drop
       * a frame now and then. */
      if (size == 1 || size > MAX_MULTIPLIER || !is_displayed (rows + i, size))
        continue;

      if (++n_alike >= MIN_REGULAR_BURSTS)
        n_regular_rows += n_alike == MIN_REGULAR_BURSTS ? n_alike * size : size;
    }

  return n_regular_rows > 0 && n_regular_rows >= MIN_REGULAR_SHARE * n_rows;
}

/* A frame generator presents its frames in a quick burst with the one that the game rendered. Marks
 * all rows of each burst as generated, except the last with an interval above 0. */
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

/* Marks generated frames by the multiplier that the log states. They lie between two rendered
 * frames, so they are presented before the newer of those. */

static void
mark_by_multiplier (FnlPresent *rows, guint n_rows)
{
  guint position = 0;

  for (guint i = 0; i < n_rows; i++)
    {
      double multiplier = rows[i].multiplier;
      gboolean is_multiplied = multiplier > 1 && multiplier <= MAX_MULTIPLIER;

      /* A log may start anywhere in a group of frames, or lack a row, so counting starts afresh at
       * each whole burst. */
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
