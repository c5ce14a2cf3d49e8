/* A recording in a window: starting it, showing it, and commanding its game. */

#include "config.h"

#include "fnl-window-live.h"

#include <glib/gi18n-lib.h>

#include "fnl-attach-dialog.h"
#include "fnl-flight-dialog.h"
#include "fnl-launch-dialog.h"
#include "fnl-settings.h"
#include "window/fnl-window-private.h"

static const struct
{
  const char *action;
  guint32 kind;
} kinds[] = {
  { "record-scopes", FNL_TRACE_KIND_SCOPES },
  { "record-tasks", FNL_TRACE_KIND_TASKS },
  { "record-flows", FNL_TRACE_KIND_FLOWS },
  { "record-counters", FNL_TRACE_KIND_COUNTERS },
  { "record-messages", FNL_TRACE_KIND_MESSAGES },
  { "record-frame-stats", FNL_TRACE_KIND_FRAME_STATS },
  { "record-cpu-time", FNL_TRACE_KIND_CPU_TIME },
  { "record-gpu", FNL_TRACE_KIND_GPU },
  { "gpu-statistics", FNL_TRACE_KIND_GPU_STATISTICS },
};

static FnlLiveView
get_live_view (FnlTimeline *timeline)
{
  if (fnl_timeline_get_following (timeline))
    return FNL_LIVE_VIEW_FOLLOWING;

  return fnl_timeline_is_dropped (timeline, fnl_timeline_get_view (timeline))
             ? FNL_LIVE_VIEW_DROPPED
             : FNL_LIVE_VIEW_PAUSED;
}

void
fnl_window_update_live (FnlWindow *self)
{
  FnlRecordingStatus status = { FNL_RECORDING_ENDED };

  if (self->recording != NULL)
    status = fnl_recording_get_status (self->recording);

  fnl_live_bar_update (self->live_bar, self->recording, get_live_view (self->timeline),
                       self->is_saved);
  fnl_window_set_action_enabled (self, "stop-recording", status.state != FNL_RECORDING_ENDED);
  fnl_window_set_action_enabled (self, "capture-memory", status.takes_commands);

  /* The game has the say on what is on. */
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      fnl_window_set_action_enabled (self, kinds[i].action, status.takes_commands);
      g_simple_action_set_state (
          G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), kinds[i].action)),
          g_variant_new_boolean ((status.kinds & kinds[i].kind) != 0));
    }
}

static void
on_changed (gpointer owner)
{
  FnlWindow *self = owner;
  g_autoptr (FnlSession) session = fnl_recording_ref_session (self->recording);
  const FnlSession *shown = fnl_timeline_get_session (self->timeline);

  if (session != NULL && session != shown)
    {
      gboolean is_new = shown == NULL || shown->lineage != session->lineage;

      fnl_window_show_session (
          self, session, fnl_source_get_title (fnl_recording_get_source (self->recording)), NULL);
      if (is_new && !session->is_complete)
        fnl_timeline_set_following (self->timeline, TRUE);
    }

  fnl_window_update_live (self);
}

static void
remember_spike (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  fnl_settings_add_recent (FNL_RECENT_FILES, file);
}

static void
on_spike_saved (gpointer owner, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *text = g_strdup_printf (_ ("Saved a spike as %s"), name);

  remember_spike (path);
  if (fnl_recording_get_status (FNL_WINDOW (owner)->recording).n_spikes == 1)
    fnl_window_show_toast (owner, text);
}

static void
on_warning (gpointer owner, const char *message)
{
  fnl_window_show_error (owner, message);
}

static void
on_closed (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (GApplication) application = data;
  g_auto (GStrv) spikes = fnl_recording_close_finish (result);

  for (guint i = 0; spikes[i] != NULL; i++)
    remember_spike (spikes[i]);
  g_application_release (application);
}

/* The application goes on running, even without a window, until the last spike is saved. */
void
fnl_window_close_recording (FnlWindow *self)
{
  GApplication *application = g_application_get_default ();

  if (self->recording == NULL)
    return;

  g_application_hold (application);
  fnl_recording_close_async (g_steal_pointer (&self->recording), on_closed,
                             g_object_ref (application));
}

static void
on_ended (gpointer owner, const GError *error, const char *outcome)
{
  FnlWindow *self = owner;
  FnlSession *session = fnl_timeline_get_session (self->timeline);

  if (session == NULL)
    fnl_window_close_recording (self);
  else
    {
      fnl_timeline_set_following (self->timeline, FALSE);
      fnl_window_show_losses (self, session);
    }

  if (error != NULL)
    fnl_window_show_error (self, error->message);
  if (outcome != NULL && session != NULL)
    fnl_window_show_toast (self, outcome);

  fnl_window_update_live (self);
}

static void
apply_flight_settings (FnlWindow *self)
{
  FnlFlightSettings settings;

  if (self->recording == NULL)
    return;

  settings =
      fnl_flight_settings_load (fnl_source_get_title (fnl_recording_get_source (self->recording)));
  fnl_recording_set_flight (self->recording, &settings);
  g_free ((char *) settings.spike_stem);
  fnl_window_update_live (self);
}

void
fnl_window_record (FnlWindow *self, FnlSource *source)
{
  static const FnlRecordingFuncs funcs = { on_changed, on_spike_saved, on_warning, on_ended };

  if (self->recording != NULL || self->loader != NULL
      || fnl_timeline_get_session (self->timeline) != NULL)
    {
      self = fnl_window_new (gtk_window_get_application (GTK_WINDOW (self)));
      gtk_window_present (GTK_WINDOW (self));
    }

  fnl_notice_hide (self->notice);
  self->recording = fnl_recording_new (source, &(FnlRecordingOptions){ 0 }, &funcs, self);
  apply_flight_settings (self);
}

FnlRecording *
fnl_window_get_recording (FnlWindow *self)
{
  return self->recording;
}

static void
on_attach (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_dialog_present (FNL_TYPE_ATTACH_DIALOG, data);
}

static void
on_launch (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_dialog_present (FNL_TYPE_LAUNCH_DIALOG, data);
}

static void
on_flight_recorder (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_dialog_present (FNL_TYPE_FLIGHT_DIALOG, data);
}

static void
on_try_demo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path = fnl_source_find_demo ();
  g_autoptr (GError) error = NULL;
  /* The demo's window needs X11, which a Wayland session may lack. */
  const char *argv[] = { path, g_getenv ("DISPLAY") == NULL ? "--headless" : NULL, "--fps=60",
                         NULL };
  FnlSource *source =
      fnl_source_new_for_launch (&(FnlLaunch){ argv, .ends_with_recording = TRUE }, &error);

  if (source != NULL)
    fnl_window_record (data, source);
  else
    fnl_window_show_error (data, error->message);
}

static void
on_stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_recording_stop (FNL_WINDOW (data)->recording);
}

static void
on_capture_memory (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_recording_send_command (FNL_WINDOW (data)->recording,
                              &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_MEMORY_SNAPSHOT });
}

static void
on_switch_kind (GSimpleAction *action, GVariant *state, gpointer data)
{
  FnlWindow *self = data;

  for (guint i = 0; self->recording != NULL && i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i].action, g_action_get_name (G_ACTION (action))))
      fnl_recording_send_command (self->recording,
                                  &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_SET_KINDS,
                                                      .kinds = kinds[i].kind,
                                                      .enabled = g_variant_get_boolean (state) });
}

void
fnl_window_init_live (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "attach", on_attach },       { "launch", on_launch },
    { "try-demo", on_try_demo },   { "flight-recorder", on_flight_recorder },
    { "stop-recording", on_stop }, { "capture-memory", on_capture_memory },
  };
  g_autoptr (GPropertyAction) follow =
      g_property_action_new ("follow", self->timeline, "following");

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (follow));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_action_map_add_action_entries (
        G_ACTION_MAP (self),
        &(GActionEntry){ kinds[i].action, .state = "false", .change_state = on_switch_kind }, 1,
        self);

  g_signal_connect_swapped (self->timeline, "notify::following",
                            G_CALLBACK (fnl_window_update_live), self);
  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_FLIGHT_KEY,
                           G_CALLBACK (apply_flight_settings), self, G_CONNECT_SWAPPED);
  fnl_window_update_live (self);
}
