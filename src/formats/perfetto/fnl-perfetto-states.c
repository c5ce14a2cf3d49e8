#include "config.h"

#include "fnl-perfetto-states.h"

typedef struct
{
  FnlTime time;
  FnlScopeList *track;
  FnlArgs args;
  FnlNameId name;
} Change;

struct _FnlPerfettoStates
{
  FnlPagedArray changes;
  GStringChunk *args;
};

FnlPerfettoStates *
fnl_perfetto_states_new (void)
{
  FnlPerfettoStates *self = g_new0 (FnlPerfettoStates, 1);

  fnl_paged_array_init (&self->changes, sizeof (Change));
  self->args = g_string_chunk_new (4096);

  return self;
}

void
fnl_perfetto_states_free (FnlPerfettoStates *self)
{
  fnl_paged_array_clear (&self->changes);
  g_string_chunk_free (self->args);
  g_free (self);
}

void
fnl_perfetto_states_add (FnlPerfettoStates *self,
                         FnlScopeList *track,
                         FnlTime time,
                         FnlNameId name,
                         FnlArgs args)
{
  fnl_paged_array_push (&self->changes, Change, time, track, fnl_args_keep (args, self->args),
                        name);
}

void
fnl_perfetto_states_finish (FnlPerfettoStates *self)
{
  g_auto (FnlIdMap) current = { 0 }; /* from a track to the name of its state */

  fnl_paged_array_sort (&self->changes);

  FNL_FOR_ALL (Change, change, &self->changes)
    {
      guint64 known = fnl_id_map_lookup (&current, (guintptr) change->track);
      FnlNameId before = known != FNL_ID_MAP_MISSING ? known : FNL_NAME_EMPTY;

      if (change->name == before)
        continue;

      if (before != FNL_NAME_EMPTY)
        fnl_scope_list_add (change->track, FNL_SCOPE_END, change->time, FNL_NAME_EMPTY,
                            FNL_NO_ARGS);
      if (change->name != FNL_NAME_EMPTY)
        fnl_scope_list_add (change->track, FNL_SCOPE_BEGIN, change->time, change->name,
                            change->args);
      fnl_id_map_insert (&current, (guintptr) change->track, change->name);
    }
}
