/* The timers of a session: the names of its spans. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

/* A flight recorder never frees the timer ids below this, so that a plot of a rarely used timer
 * keeps a valid id. */
#define N_LASTING_TIMERS 1024

#define PLACEHOLDER_NAME NC_ ("placeholder", "[unnamed]")

static FnlTimerId
add_timer (FnlBuilder *self, FnlTimer timer)
{
  FnlTimerId id = fnl_builder_take_id (self, FNL_ID_TIMER, &self->session->timers);

  *(FnlTimer *) fnl_paged_array_edit (&self->session->timers, id) = timer;

  return id;
}

void
fnl_builder_rename_timer (FnlBuilder *self, FnlTimerId id, const char *interned_name)
{
  FnlTimer *timer = fnl_paged_array_edit (&self->session->timers, id);

  timer->name = interned_name;
  timer->name_hash = g_str_hash (interned_name);
  timer->canonical = id;
}

FnlTimerId
fnl_builder_intern_timer (FnlBuilder *self, FnlTrackKind kind, const char *name, gssize length)
{
  const char *interned = fnl_builder_intern (self, name, length);
  guint64 id = fnl_id_map_lookup (&self->timers_by_name[kind], (guintptr) interned);

  if (id == FNL_ID_MAP_MISSING)
    {
      id = add_timer (self, (FnlTimer){ .kind = kind });
      fnl_builder_rename_timer (self, id, interned);
      fnl_id_map_insert (&self->timers_by_name[kind], (guintptr) interned, id);
    }

  return id;
}

FnlTimerId
fnl_builder_reserve_timer (FnlBuilder *self, FnlTrackKind kind)
{
  FnlTimerId placeholder = fnl_builder_intern_timer (self, kind, PLACEHOLDER_NAME, -1);

  return add_timer (self, *fnl_session_get_timer (self->session, placeholder));
}

void
fnl_builder_define_timer (FnlBuilder *self,
                          FnlTimerId id,
                          const char *name,
                          const char *file,
                          guint32 line,
                          FnlTimerFlags flags)
{
  FnlTimer reserved = *fnl_session_get_timer (self->session, id);
  FnlIdMap *by_name = &self->timers_by_name[reserved.kind];
  guint64 canonical;
  FnlTimer *timer;

  if (reserved.canonical == id || !g_str_equal (reserved.name, PLACEHOLDER_NAME))
    return;

  name = fnl_builder_intern (self, name, -1);
  canonical = fnl_id_map_lookup (by_name, (guintptr) name);
  if (canonical == FNL_ID_MAP_MISSING)
    {
      canonical = id;
      fnl_id_map_insert (by_name, (guintptr) name, id);
    }

  fnl_builder_rename_timer (self, id, name);
  timer = fnl_paged_array_edit (&self->session->timers, id);
  timer->canonical = canonical;
  timer->file = file != NULL && *file != '\0' ? fnl_builder_intern (self, file, -1) : NULL;
  timer->line = line;
  timer->flags = flags;
  if (flags != 0)
    ((FnlTimer *) fnl_paged_array_edit (&self->session->timers, canonical))->flags |= flags;
}

/* If any timer is flagged as a wait, analyses trust the flags and do not guess waits from names. So
 * one such timer is always marked as used, and a saved range is analysed like the whole trace. */
static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (timer->kind == FNL_TRACK_THREAD && (timer->flags & FNL_TIMER_IS_WAIT) != 0)
      {
        fnl_usage_add (usage, FNL_ID_TIMER, timer_index);
        return;
      }
}

static void
clear_builder (FnlBuilder *self)
{
  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    fnl_id_map_clear (&self->timers_by_name[kind]);
}

static void
hold (FnlBuilder *self, FnlUsage *usage)
{
  for (FnlTimerId id = 0; id < N_LASTING_TIMERS; id++)
    fnl_usage_add (usage, FNL_ID_TIMER, id);
}

static void
vacate_timer (FnlBuilder *self, guint32 id)
{
  *(FnlTimer *) fnl_paged_array_edit (&self->session->timers, id) =
      (FnlTimer){ .name = "", .canonical = id };
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    {
      fnl_usage_prune_map (usage, FNL_ID_TIMER, &self->timers_by_name[kind], 0);
      fnl_builder_move_keys (self, &self->timers_by_name[kind]);
    }
  fnl_builder_vacate_unused (self, usage, FNL_ID_TIMER, vacate_timer);
}

static guint64
count_timers (const FnlSession *session)
{
  return session->timers.end;
}

static guint32
follow_timer (FnlUsage *usage, const FnlSession *session, guint32 id)
{
  return fnl_session_get_timer (session, id)->canonical;
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_TIMER,
      .size_in_snapshot = sizeof (FnlTimer),
      .size_in_all = 2 * sizeof (FnlTimer) + 128,
      .count = count_timers,
      .follow = follow_timer,
  },
};

static const FnlPartArray arrays[] = {
  FNL_ARRAY (timers, LIST, FnlTimer, name, file, line, name_hash, canonical, kind, flags),
};

const FnlPart fnl_timers_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_usage = add_usage,
  .clear_builder = clear_builder,
  .hold = hold,
  .forget = forget,
};
