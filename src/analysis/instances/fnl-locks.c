#include "config.h"

#include "fnl-locks.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-instances.h"
#include "fnl-record-table-private.h"
#include "fnl-waits.h"
#include "math/fnl-summary-private.h"
#include "triggers/fnl-trigger-private.h"

#define MAX_NAMED_HOLDERS 3

/* The search for the flow that handed a lock over looks at no more than this many flows. */
#define MAX_FLOWS_BACK 256

/* The search for a lock's holder skips at most this many threads that were waiting too. */
#define MAX_THREADS_IN_LINE 64

/* The totals of the waits for one lock: of all waits if `holder` is FNL_ID_NONE, otherwise of those
 * while that thread held the lock. */
typedef struct
{
  char *lock;
  FnlTrackId holder;
  guint64 count;
  FnlTime total;
  FnlItem longest;
  const char *held_in; /* the name of the holder's span during the longest wait, or NULL */
  GString *holders;    /* the holders' names; set only if `holder` is FNL_ID_NONE */
  guint n_holders;
  gboolean is_lock; /* a wait had a known holder, or was named like an Android lock wait */
} Tally;

static void
tally_free (gpointer data)
{
  g_autofree Tally *tally = data;

  g_free (tally->lock);
  g_string_free (tally->holders, TRUE);
}

static GArray *
list_candidates (const FnlSession *session, const char *wait_pattern)
{
  g_autoptr (FnlWaits) waits = fnl_waits_new (session, wait_pattern);
  g_autoptr (FnlWordPattern) conditions = fnl_word_pattern_new (FNL_CONDITION_WAIT_PATTERN);
  GArray *timers = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (session, id);

      if (timer->canonical == id && fnl_waits_has (waits, id)
          && !fnl_word_pattern_matches (conditions, timer->name))
        g_array_append_val (timers, id);
    }

  return timers;
}

/* Returns the thread that held the lock for most of @wait, or FNL_ID_NONE. A thread that spent most
 * of that time waiting for the same lock is skipped in favour of the holder before it. Sets @work
 * to the name of the span that the holder was in, or NULL. */
static FnlTrackId
find_chief_holder (const FnlSession *session, FnlSpanRef wait, FnlSpan span, const char **work)
{
  FnlTimerId lock = fnl_session_get_timer (session, span.timer)->canonical;
  FnlMoment release = fnl_wait_find_lock_release (session, wait, MAX_FLOWS_BACK, NULL);
  FnlTime start = span.start;

  *work = NULL;
  for (guint i = 0; i < MAX_THREADS_IN_LINE && release.track != FNL_ID_NONE && release.time > start;
       i++)
    {
      FnlSpanRef chief = fnl_track_find_chief_span (session->tracks[release.track],
                                                    (FnlRange){ start, release.time });

      if (!fnl_session_get_span (session, chief, &span))
        break;
      if (fnl_session_get_timer (session, span.timer)->canonical != lock)
        *work = fnl_session_get_timer (session, span.timer)->name;
      if (*work != NULL || span.end > release.time)
        break;

      release = fnl_wait_find_lock_release (session, chief, MAX_FLOWS_BACK, NULL);
    }

  return release.track;
}

static Tally *
ensure_tally (GHashTable *by_key, GPtrArray *tallies, const char *lock, FnlTrackId holder)
{
  g_autofree char *key = g_strdup_printf ("%u %s", holder, lock);
  Tally *tally = g_hash_table_lookup (by_key, key);

  if (tally != NULL)
    return tally;

  tally = g_new (Tally, 1);
  *tally = (Tally){ g_strdup (lock), holder, .holders = g_string_new (NULL) };
  g_hash_table_insert (by_key, g_steal_pointer (&key), tally);
  g_ptr_array_add (tallies, tally);

  return tally;
}

static void
count_wait (Tally *tally, const FnlItem *wait, const char *held_in)
{
  tally->total = fnl_length_add (tally->total, fnl_range_length (wait->range));
  if (tally->count++ == 0
      || fnl_range_length (wait->range) > fnl_range_length (tally->longest.range))
    {
      tally->longest = *wait;
      tally->held_in = held_in;
    }
}

static void
add_wait (const FnlSession *session,
          GHashTable *by_key,
          GPtrArray *tallies,
          const FnlItem *wait,
          const FnlSpan *span)
{
  const char *name = fnl_session_get_timer (session, span->timer)->name;
  g_autofree char *lock = fnl_wait_dup_lock_name (name);
  Tally *whole = ensure_tally (by_key, tallies, lock, FNL_ID_NONE);
  const char *held_in;
  FnlTrackId holder = find_chief_holder (session, wait->span, *span, &held_in);

  count_wait (whole, wait, held_in);
  whole->is_lock |= holder != FNL_ID_NONE || !g_str_equal (lock, name);
  if (holder != FNL_ID_NONE)
    count_wait (ensure_tally (by_key, tallies, lock, holder), wait, held_in);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE ((*(Tally *const *) b)->total, (*(Tally *const *) a)->total);
}

static FnlTable *
make_table (FnlSession *session, const GPtrArray *tallies, FnlLockTable which)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Lock"), FNL_COLUMN_TEXT },
    { "waits", N_ ("Waits"), FNL_COLUMN_COUNT },
    { "total_ns", N_ ("Total"), FNL_COLUMN_DURATION },
    { "longest_ns", N_ ("Longest"), FNL_COLUMN_DURATION },
    { "held_by", N_ ("Held By"), FNL_COLUMN_TEXT },
    { "held_in", N_ ("Held In"), FNL_COLUMN_TEXT },
    { "longest_at_ns", N_ ("Longest At"), FNL_COLUMN_MOMENT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_PTR_ARRAY_FOREACH (const Tally, tally, tallies)
    if (which == FNL_LOCKS_BY_LOCK ? tally->is_lock : tally->holder != FNL_ID_NONE)
      fnl_findings_add (
          findings, tally->longest, FNL_CELL_TEXT (tally->lock), FNL_CELL_INTEGER (tally->count),
          FNL_CELL_NUMBER (tally->total), FNL_CELL_NUMBER (fnl_range_length (tally->longest.range)),
          which == FNL_LOCKS_BY_LOCK ? FNL_CELL_TEXT (tally->holders->str)
                                     : fnl_cell_of_track (session, tally->holder),
          FNL_CELL_TEXT (tally->held_in), fnl_cell_of_moment (session, tally->longest.range.start));

  return fnl_findings_free_to_table (findings);
}

/* Fills in the `holders` text of each lock. @tallies are sorted by total wait, so the
 * MAX_NAMED_HOLDERS that are named are those that caused the most waiting. */
static void
name_holders (const FnlSession *session, GHashTable *by_key, GPtrArray *tallies)
{
  FNL_PTR_ARRAY_FOREACH (const Tally, tally, tallies)
    {
      Tally *whole = ensure_tally (by_key, tallies, tally->lock, FNL_ID_NONE);

      if (tally != whole && whole->n_holders++ <= MAX_NAMED_HOLDERS)
        g_string_append_printf (
            whole->holders, "%s%s", whole->n_holders > 1 ? ", " : "",
            whole->n_holders > MAX_NAMED_HOLDERS ? "…" : session->tracks[tally->holder]->info.name);
    }
}

GPtrArray *
fnl_locks_list_tables (FnlSession *session,
                       const FnlQuery *query,
                       const char *wait_pattern,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GArray) timers = list_candidates (session, wait_pattern);
  g_autoptr (FnlInstances) waits = fnl_instances_new (
      session, query, (const FnlTimerId *) timers->data, timers->len, NULL, cancellable, error);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) tallies = g_ptr_array_new_with_free_func (tally_free);
  GPtrArray *tables;

  if (waits == NULL)
    return NULL;

  for (guint i = 0; i < fnl_instances_get_count (waits); i++)
    {
      FnlItem wait = fnl_instances_get_item (waits, i);
      FnlSpan span;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (fnl_session_get_span (session, wait.span, &span))
        add_wait (session, by_key, tallies, &wait, &span);
    }

  g_ptr_array_sort (tallies, compare_totals);
  name_holders (session, by_key, tallies);

  tables = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_table_unref);
  for (FnlLockTable which = 0; which < FNL_N_LOCK_TABLES; which++)
    g_ptr_array_add (tables, make_table (session, tallies, which));

  return tables;
}
