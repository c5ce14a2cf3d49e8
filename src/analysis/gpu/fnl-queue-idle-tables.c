/* The tables of how busy the GPU queues were, and of why they were idle. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-id-map.h"
#include "fnl-queue-batches-private.h"
#include "fnl-queue-idle.h"
#include "fnl-record-table-private.h"

/* The total of one queue's idle stretches that have the same cause, culprit track and fence. */
typedef struct
{
  const FnlIdle *longest;
  FnlTime total;
  guint64 count;
  gboolean has_several_fences; /* the group merges waits on several unnamed fences */
} Group;

static FnlCell
get_fence_cell (const FnlSession *session, const FnlIdle *idle)
{
  return idle->wait.time != FNL_TIME_NONE ? FNL_CELL_TEXT (session->fences[idle->wait.fence].name)
                                          : FNL_CELL_EMPTY;
}

FnlTable *
fnl_queue_table_new (FnlSession *session, FnlRange range, const GArray *idles)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Queue"), FNL_COLUMN_TEXT },
    { "busy_ns", N_ ("Busy"), FNL_COLUMN_DURATION },
    { "waiting_ns", N_ ("Waiting"), FNL_COLUMN_DURATION },
    { "idle_ns", N_ ("Idle"), FNL_COLUMN_DURATION },
    { "busy_share", N_ ("Busy Share"), FNL_COLUMN_SHARE },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  FnlRange within = fnl_range_intersect (range, session->extent);
  guint next = 0;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      FnlTime waiting = 0, idle = 0, busy;

      if (!fnl_track_is_used_queue (session->tracks[id]))
        continue;

      for (; next < idles->len && g_array_index (idles, FnlIdle, next).queue == id; next++)
        {
          const FnlIdle *stretch = &g_array_index (idles, FnlIdle, next);

          *(stretch->cause == FNL_IDLE_FENCE ? &waiting : &idle) +=
              fnl_range_length (stretch->range);
        }

      busy = fnl_range_length (within) - waiting - idle;
      fnl_findings_add (findings, fnl_item_of_range (id, within), fnl_cell_of_track (session, id),
                        FNL_CELL_NUMBER (busy), FNL_CELL_NUMBER (waiting), FNL_CELL_NUMBER (idle),
                        fnl_cell_of_share (busy, fnl_range_length (within)));
    }

  return fnl_findings_free_to_table (findings);
}

/* Whether @name is a default name, such as "Semaphore 12", which the Vulkan layer or a reader gave
 * to a fence that the game did not name. */
static gboolean
is_unnamed (const char *name)
{
  const char *number = strchr (name, ' ');

  return (g_str_has_prefix (name, "Semaphore ") || g_str_has_prefix (name, "Timeline ")
          || g_str_has_prefix (name, "Fence "))
         && g_ascii_string_to_unsigned (number + 1, 10, 0, G_MAXUINT64, NULL, NULL);
}

/* The key that groups idle stretches by queue, cause, culprit and fence. All unnamed fences count
 * as one, since a game may use a new semaphore for each frame. */
static guint64
get_group_key (const FnlSession *session, const FnlIdle *idle)
{
  guint64 fence = idle->wait.time == FNL_TIME_NONE ? 0
                  : is_unnamed (session->fences[idle->wait.fence].name)
                      ? 1
                      : (guint64) idle->wait.fence + 2;
  guint64 culprit = MIN (idle->culprit, 2 * FNL_MAX_TRACKS - 1);

  return ((fence * FNL_N_IDLE_CAUSES + idle->cause) * 2 * FNL_MAX_TRACKS + culprit) * 2
             * FNL_MAX_TRACKS
         + idle->queue;
}

FNL_DEFINE_DESCENDING (compare_totals, Group, total)

static GArray *
list_groups (const FnlSession *session, const GArray *idles)
{
  GArray *groups = g_array_new (FALSE, TRUE, sizeof (Group));
  g_auto (FnlIdMap) indices = { 0 };

  FNL_ARRAY_FOREACH (const FnlIdle, idle, idles)
    {
      Group *group = fnl_id_map_ensure_record (&indices, get_group_key (session, idle), groups);

      group->has_several_fences |= group->count > 0 && idle->wait.time != FNL_TIME_NONE
                                   && idle->wait.fence != group->longest->wait.fence;
      group->total += fnl_range_length (idle->range);

      if (group->count++ == 0
          || fnl_range_length (idle->range) > fnl_range_length (group->longest->range))
        group->longest = idle;
    }

  g_array_sort (groups, compare_totals);

  return groups;
}

static char *
dup_group_text (const FnlSession *session, const Group *group)
{
  FnlTrackId culprit = group->longest->culprit;

  if (!group->has_several_fences)
    return fnl_idle_dup_text (group->longest, session);

  return culprit < session->n_tracks
             ? g_strdup_printf (_ ("Waiting on unnamed fences from %s"),
                                session->tracks[culprit]->info.name)
             : g_strdup (_ ("Waiting on unnamed fences, which nothing released"));
}

FnlTable *
fnl_idle_cause_table_new (FnlSession *session, FnlRange range, const GArray *idles)
{
  static const FnlColumn columns[] = {
    { "queue", N_ ("Queue"), FNL_COLUMN_TEXT },
    { "text", N_ ("Why"), FNL_COLUMN_TEXT },
    { "total_ns", N_ ("Total"), FNL_COLUMN_DURATION },
    { "share", N_ ("Share"), FNL_COLUMN_SHARE },
    { "count", N_ ("Count"), FNL_COLUMN_COUNT },
    { "longest_ns", N_ ("Longest"), FNL_COLUMN_DURATION },
    { "longest_at_ns", N_ ("Longest At"), FNL_COLUMN_MOMENT },
    { "cause", "", FNL_COLUMN_TEXT },
    { "by", "", FNL_COLUMN_TEXT },
    { "fence", "", FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  FnlTime length = fnl_range_length (fnl_range_intersect (range, session->extent));
  g_autoptr (GArray) groups = list_groups (session, idles);

  FNL_ARRAY_FOREACH (const Group, group, groups)
    {
      const FnlIdle *idle = group->longest;
      g_autofree char *text = dup_group_text (session, group);

      fnl_findings_add (
          findings, fnl_idle_get_evidence (idle), fnl_cell_of_track (session, idle->queue),
          FNL_CELL_TEXT (text), FNL_CELL_NUMBER (group->total),
          fnl_cell_of_share (group->total, length), FNL_CELL_INTEGER (group->count),
          FNL_CELL_NUMBER (fnl_range_length (idle->range)),
          fnl_cell_of_moment (session, idle->range.start),
          FNL_CELL_TEXT (fnl_idle_cause_get_key (idle->cause)),
          fnl_cell_of_track (session, idle->culprit),
          group->has_several_fences ? FNL_CELL_EMPTY : get_fence_cell (session, idle));
    }

  return fnl_findings_free_to_table (findings);
}

static void
get_stretch_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);
  const FnlIdle *idle = fnl_record_table_at (data, FnlIdle, row);
  const FnlCell cells[] = {
    fnl_cell_of_track (session, idle->queue),
    fnl_cell_of_moment (session, idle->range.start),
    FNL_CELL_NUMBER (fnl_range_length (idle->range)),
    FNL_CELL_TEXT (fnl_idle_cause_get_key (idle->cause)),
    fnl_cell_of_track (session, idle->culprit),
    get_fence_cell (session, idle),
    idle->wait.time != FNL_TIME_NONE ? FNL_CELL_INTEGER (idle->wait.value) : FNL_CELL_EMPTY,
  };

  *cell = cells[column];
}

FnlTable *
fnl_idle_table_new (FnlSession *session, GArray *idles)
{
  static const FnlColumn columns[] = {
    { "queue", N_ ("Queue"), FNL_COLUMN_TEXT },
    { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
    { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "cause", N_ ("Cause"), FNL_COLUMN_TEXT },
    { "by", N_ ("By"), FNL_COLUMN_TEXT },
    { "fence", N_ ("Fence"), FNL_COLUMN_TEXT },
    { "value", N_ ("Value"), FNL_COLUMN_ID },
  };

  return fnl_record_table_new (session, idles, columns, G_N_ELEMENTS (columns), get_stretch_cell,
                               NULL);
}

FnlItem
fnl_idle_table_get_evidence (const FnlTable *table, guint row)
{
  return fnl_idle_get_evidence (fnl_record_table_at (fnl_table_get_data (table), FnlIdle, row));
}
