/* Reads the events that describe the traced process: its threads, its build, its trace channels and
 * its context switches. */

#include "config.h"

#include "unreal/fnl-utrace-private.h"

typedef struct
{
  FnlUtrace *reader;
  GHashTable *group_orders;  /* interned group name -> sort hint of the group's first thread */
  GHashTable *channel_names; /* channel id -> interned name */
  GHashTable *used_channels; /* the set of ids of the channels that were ever enabled */
  gboolean channels_changed;
} Process;

static void
on_group (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = ((Process *) data)->reader;
  gboolean is_begin = event->type->handler->variant;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);

  fnl_utrace_get_stream (reader, event->thread)->open_group =
      is_begin ? fnl_utrace_intern (reader, name) : NULL;
}

static gint64
order_group (Process *self, const char *group, int sort_hint)
{
  if (group == NULL)
    return sort_hint;

  group = fnl_utrace_intern (self->reader, group);
  if (!g_hash_table_contains (self->group_orders, group))
    g_hash_table_insert (self->group_orders, (gpointer) group, GINT_TO_POINTER (sort_hint));

  return GPOINTER_TO_INT (g_hash_table_lookup (self->group_orders, group));
}

static void
on_thread_info (gpointer data, const FnlUtraceEvent *event)
{
  Process *self = data;
  guint64 id = fnl_utrace_event_has (event, "ThreadId")
                   ? fnl_utrace_event_get_uint (event, "ThreadId")
                   : event->thread;
  FnlTrackId track =
      id < FNL_UTRACE_N_THREAD_IDS ? fnl_utrace_get_stream (self->reader, id)->track : FNL_ID_NONE;
  const char *group = fnl_utrace_get_stream (self->reader, event->thread)->open_group;
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);
  int sort_hint = (int) fnl_utrace_event_get_int (event, "SortHint");
  FnlTrackInfo info;

  if (track == FNL_ID_NONE)
    return;

  info = fnl_builder_get_track_info (self->reader->builder, track);
  info.name = name[0] != '\0' ? name : info.name;
  info.group = group != NULL && group[0] != '\0' ? group : info.group;
  info.group_order = order_group (self, info.group, sort_hint);
  info.order = (gint64) sort_hint * FNL_UTRACE_N_THREAD_IDS + (gint64) id;
  info.system_id = fnl_utrace_event_get_uint (event, "SystemId");
  fnl_builder_set_track_info (self->reader->builder, track, &info);
}

static void
set_listed_detail (Process *self, const char *key, guint64 value, const char *const names[6])
{
  if (value > 0 && value < 6)
    fnl_builder_set_detail (self->reader->builder, key, names[value]);
}

static void
on_session (gpointer data, const FnlUtraceEvent *event)
{
  static const FnlKeyValue texts[] = {
    { "Application", "AppName" },          { "Project", "ProjectName" }, { "Platform", "Platform" },
    { "Engine version", "EngineVersion" }, { "Build", "BuildVersion" },  { "Branch", "Branch" },
    { "Command line", "CommandLine" },
  };
  static const char *const configurations[] = { NULL,          "Debug",    "DebugGame",
                                                "Development", "Shipping", "Test" };
  static const char *const targets[] = { NULL, "Game", "Server", "Client", "Editor", "Program" };
  Process *self = data;
  guint64 changelist = fnl_utrace_event_get_uint (event, "Changelist");

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = fnl_utrace_event_dup_text (event, texts[i].value);

      if (g_strstrip (text)[0] != '\0')
        fnl_builder_set_detail (self->reader->builder, texts[i].key, text);
    }

  set_listed_detail (self, "Configuration", fnl_utrace_event_get_uint (event, "ConfigurationType"),
                     configurations);
  set_listed_detail (self, "Target", fnl_utrace_event_get_uint (event, "TargetType"), targets);
  if (changelist > 0)
    fnl_builder_set_number_detail (self->reader->builder, "Changelist", changelist);
}

static void
on_channel (gpointer data, const FnlUtraceEvent *event)
{
  Process *self = data;
  gpointer id = GUINT_TO_POINTER ((guint32) fnl_utrace_event_get_uint (event, "Id"));
  g_autofree char *name = fnl_utrace_event_dup_name (event, "Name", 0);

  if (name[0] != '\0' && !g_hash_table_contains (self->channel_names, id))
    g_hash_table_insert (self->channel_names, id,
                         (gpointer) fnl_utrace_intern (self->reader, name));
  if (fnl_utrace_event_get_uint (event, "IsEnabled") != 0)
    g_hash_table_add (self->used_channels, id);

  self->channels_changed = TRUE;
}

static void
on_context_switch (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = ((Process *) data)->reader;
  FnlContextSwitch record = {
    .ready = FNL_TIME_NONE,
    .start = fnl_utrace_get_time (reader, event, "StartTime"),
    .end = fnl_utrace_get_time (reader, event, "EndTime"),
    .thread = fnl_utrace_event_get_uint (event, "ThreadId"),
    .core = fnl_utrace_event_get_uint (event, "CoreNumber"),
  };

  fnl_builder_add_context_switch (reader->builder, &record, NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Lists the trace channels that were ever enabled in the session's details, so that the user can
 * see why some data is missing. */
static void
end_round (gpointer data)
{
  Process *self = data;
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autofree char *text = NULL;
  GHashTableIter iter;
  gpointer id, name;

  for (g_hash_table_iter_init (&iter, self->channel_names);
       self->channels_changed && g_hash_table_iter_next (&iter, &id, &name);)
    if (g_hash_table_contains (self->used_channels, id))
      g_ptr_array_add (names, name);

  self->channels_changed = FALSE;
  if (names->len == 0)
    return;

  g_ptr_array_sort (names, compare_names);
  text = g_strjoinv (", ", (char **) names->pdata);
  fnl_builder_set_detail (self->reader->builder, "Channels", text);
}

static void
init (gpointer data)
{
  Process *self = data;

  self->group_orders = g_hash_table_new (NULL, NULL);
  self->channel_names = g_hash_table_new (NULL, NULL);
  self->used_channels = g_hash_table_new (NULL, NULL);
}

static void
clear (gpointer data)
{
  Process *self = data;

  g_hash_table_unref (self->group_orders);
  g_hash_table_unref (self->channel_names);
  g_hash_table_unref (self->used_channels);
}

static const FnlUtraceHandler handlers[] = {
  { "$Trace.ThreadInfo", on_thread_info },
  { "$Trace.ThreadGroupBegin", on_group, .variant = TRUE },
  { "$Trace.ThreadGroupEnd", on_group, .variant = FALSE },
  { "Diagnostics.Session2", on_session },
  { "Trace.ChannelAnnounce", on_channel },
  { "Trace.ChannelToggle", on_channel },
  { "PlatformEvent.ContextSwitch", on_context_switch },
  { NULL },
};

const FnlUtracePart fnl_utrace_process_part = { handlers, sizeof (Process), init, end_round,
                                                clear };
