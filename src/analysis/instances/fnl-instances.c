#include "config.h"

#include "fnl-instances-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-text.h"
#include "scan/fnl-lane-slices-private.h"

/* Takes the place of an FnlNameVerdict for a timer whose spans are not to be listed. */
#define NOT_LISTED 0xFF

typedef struct
{
  FnlInstances *result;
  FnlRange range;
  const FnlSpanSearch *search;
  guint8 *verdicts; /* FnlNameVerdict or NOT_LISTED, by timer id */
  FnlTimerMask mask;
  GCancellable *cancellable;
} Listing;

static FnlColumnType
get_column_type (const FnlArg *arg)
{
  if (arg->type == FNL_ARG_STRING || arg->type == FNL_ARG_JSON)
    return FNL_COLUMN_TEXT;

  return arg->type != FNL_ARG_DOUBLE && fnl_arg_get_number (arg) >= 0 ? FNL_COLUMN_ID
                                                                      : FNL_COLUMN_NUMBER;
}

static void
note_keys (FnlInstances *self, FnlArgs args)
{
  FnlArg arg;

  while (fnl_args_next (&args, &arg))
    {
      const char *key = fnl_arg_get_label (&arg);
      FnlColumnType type = get_column_type (&arg);
      guint index = self->keys->len;

      if (key == NULL || *key == '\0')
        continue;

      if (g_ptr_array_find_with_equal_func (self->keys, key, g_str_equal, &index))
        type = self->types[index] == FNL_COLUMN_TEXT || type == FNL_COLUMN_ID ? self->types[index]
                                                                              : type;
      else if (index < FNL_MAX_ARGUMENT_COLUMNS)
        g_ptr_array_add (self->keys, (char *) key);
      else
        continue;

      self->types[index] = type;
    }
}

static void
list_row (const Listing *listing, const FnlTrack *track, guint lane, guint depth)
{
  FnlInstances *self = listing->result;
  const FnlRow *row = fnl_track_get_row (track, lane, depth);
  guint64 index = fnl_row_search (row, listing->range.start);
  guint64 end = fnl_row_search_start (row, listing->range.end);
  guint64 first = index, cursor = 0;
  FnlSpan spans[FNL_CHUNK_LENGTH];

  g_array_append_vals (self->rows, &(FnlSpanRef){ track->id, lane, depth, first }, 1);

  while ((index = fnl_row_skip_to_timers (row, index, &listing->mask)) < end
         && self->records->len <= FNL_MAX_INSTANCES
         && !g_cancellable_is_cancelled (listing->cancellable))
    {
      guint n_spans = fnl_row_read (row, index, spans, MIN (end - index, G_N_ELEMENTS (spans)));
      FnlInstance found[FNL_CHUNK_LENGTH];
      guint n_found = 0;

      if (index + n_spans - first > G_MAXUINT32)
        g_array_append_vals (self->rows, &(FnlSpanRef){ track->id, lane, depth, first = index }, 1);

      for (const FnlSpan *span = spans; span < spans + n_spans; span++, index++)
        {
          FnlTime length = fnl_span_get_length_in (span, listing->range);
          FnlArgs args;

          if (listing->verdicts[span->timer] == NOT_LISTED
              || !fnl_span_is_in_range (span, listing->range))
            continue;

          args = fnl_track_next_span_args (track, row, index, &cursor);
          if (!fnl_span_search_passes (listing->search,
                                       fnl_session_get_timer (self->session, span->timer)->name,
                                       listing->verdicts[span->timer], length, args))
            continue;

          note_keys (self, args);
          found[n_found++] = (FnlInstance){ MAX (span->start, listing->range.start), length,
                                            self->rows->len - 1, (guint32) (index - first) };
        }

      g_array_append_vals (self->records, found, n_found);
    }
}

static void
pick_timers (Listing *listing, const FnlTimerId *timers, guint n_timers)
{
  const FnlSession *session = listing->result->session;

  memset (listing->verdicts, NOT_LISTED, session->timers.end);
  for (guint i = 0; i < n_timers; i++)
    if (timers[i] != FNL_ID_NONE)
      listing->verdicts[timers[i]] = fnl_span_search_judge_name (
          listing->search, fnl_session_get_timer (session, timers[i])->name);

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    if ((listing->verdicts[id] = listing->verdicts[fnl_session_get_timer (session, id)->canonical])
        != NOT_LISTED)
      fnl_timer_mask_add (&listing->mask, id);
}

FNL_DEFINE_ASCENDING (compare_starts, FnlInstance, start)

FnlInstances *
fnl_instances_new (FnlSession *session,
                   const FnlQuery *query,
                   const FnlTimerId *timers,
                   guint n_timers,
                   const FnlSpanSearch *search,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (FnlInstances) self = g_atomic_rc_box_new0 (FnlInstances);
  g_autofree guint8 *verdicts = g_malloc (session->timers.end + 1);
  Listing listing = { self, query->range, search, verdicts, .cancellable = cancellable };
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (session, query, NULL);
  char limit[FNL_NUMBER_TEXT_SIZE];

  self->session = fnl_session_ref (session);
  self->rows = g_array_new (FALSE, FALSE, sizeof (FnlSpanRef));
  self->records = g_array_new (FALSE, FALSE, sizeof (FnlInstance));
  self->keys = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  pick_timers (&listing, timers, n_timers);

  FNL_ARRAY_FOREACH (const FnlLaneSlice, slice, lanes)
    for (guint depth = 0; depth < slice->track->lanes[slice->lane].n_rows; depth++)
      list_row (&listing, slice->track, slice->lane, depth);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (self->records->len > FNL_MAX_INSTANCES)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_LIMIT,
          _ ("There are more than %s instances. Choose a shorter range, or add a condition such as >1ms."),
          fnl_text_format_count (FNL_MAX_INSTANCES, limit));
      return NULL;
    }

  g_array_sort (self->records, compare_starts);

  return g_steal_pointer (&self);
}

static void
instances_clear (gpointer data)
{
  FnlInstances *self = data;

  g_array_unref (self->rows);
  g_array_unref (self->records);
  g_ptr_array_unref (self->keys);
  fnl_session_unref (self->session);
}

FnlInstances *
fnl_instances_ref (FnlInstances *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
fnl_instances_unref (FnlInstances *self)
{
  g_atomic_rc_box_release_full (self, instances_clear);
}

guint
fnl_instances_get_count (const FnlInstances *self)
{
  return self->records->len;
}

FnlItem
fnl_instances_get_item (const FnlInstances *self, guint index)
{
  const FnlInstance *record = &g_array_index (self->records, FnlInstance, index);
  FnlItem item = fnl_item_of_span (fnl_instances_get_ref (self, index));

  item.range = (FnlRange){ record->start, record->start + record->length };

  return item;
}

const char *const *
fnl_instances_get_keys (const FnlInstances *self)
{
  return (const char *const *) self->keys->pdata;
}
