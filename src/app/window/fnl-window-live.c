/* The actions of the window that start, stop and command a live recording. */

#include "config.h"

#include "fnl-window-private.h"

#include "fnl-settings.h"
#include "live/fnl-dialog.h"
#include "live/fnl-flight-dialog.h"
#include "live/fnl-sampling-group.h"
#include "widgets/fnl-gtk-basics.h"

/* The toggle actions that switch a kind of data on and off in the game. */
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

static FnlRecording *
get_recording (gpointer window)
{
  return fnl_document_get_recording (FNL_WINDOW (window)->document);
}

void
fnl_window_update_live (FnlWindow *self)
{
  FnlRecordingStatus status = { FNL_RECORDING_ENDED };

  if (get_recording (self) != NULL)
    status = fnl_recording_get_status (get_recording (self));

  /* The demo's window opens on top of ours, so raise ours again after the demo's first frame. */
  if (self->awaits_demo && fnl_document_get_session (self->document) != NULL
      && fnl_session_has_game_frames (fnl_document_get_session (self->document)))
    {
      self->awaits_demo = FALSE;
      gtk_window_present (GTK_WINDOW (self));
    }

  fnl_live_bar_update (self->live_bar, self->document);
  fnl_action_map_enable (self, "stop-recording", status.state != FNL_RECORDING_ENDED);
  fnl_action_map_enable (self, "capture-memory", status.takes_commands);

  /* The toggles show the state that the game reports, not the last command that was sent to it. */
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_simple_action_set_state (fnl_action_map_enable (self, kinds[i].action, status.takes_commands),
                               g_variant_new_boolean ((status.kinds & kinds[i].kind) != 0));
}

static void
apply_flight_settings (FnlWindow *self)
{
  FnlFlightSettings settings;

  if (get_recording (self) == NULL)
    return;

  settings = fnl_flight_settings_load (
      fnl_source_get_title (fnl_recording_get_source (get_recording (self))));
  fnl_recording_set_flight (get_recording (self), &settings);
  g_free ((char *) settings.spike_stem);
  fnl_window_update_live (self);
}

void
fnl_window_record (FnlWindow *self, FnlSource *source)
{
  g_return_if_fail (FNL_IS_WINDOW (self) && source != NULL);

  if (get_recording (self) != NULL || fnl_document_is_loading (self->document)
      || fnl_document_get_session (self->document) != NULL)
    self = fnl_window_present_another (self);

  fnl_document_record (self->document, source);
  apply_flight_settings (self);
}

static void
present_dialog (gpointer window, GType type)
{
  g_signal_connect_object (fnl_dialog_present (type, window), "source-chosen",
                           G_CALLBACK (fnl_window_record), window, G_CONNECT_SWAPPED);
}

static void
on_attach (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  present_dialog (data, fnl_attach_dialog_get_type ());
}

static void
on_launch (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  present_dialog (data, fnl_launch_dialog_get_type ());
}

static void
on_flight_recorder (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  present_dialog (data, FNL_TYPE_FLIGHT_DIALOG);
}

static void
on_try_demo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path = fnl_source_find_demo ();
  g_autoptr (GError) error = NULL;
  /* The demo's window needs X11, so run it headless in a Wayland session without XWayland. */
  const char *argv[] = { path, g_getenv ("DISPLAY") == NULL ? "--headless" : NULL, "--fps=60",
                         NULL };
  FnlInstrument *instruments[] = { NULL, NULL };
  FnlLaunch launch = { argv, .ends_with_recording = TRUE, .instruments = instruments };
  FnlSource *source = fnl_sampling_settings_create_sampler (&instruments[0], &error)
                          ? fnl_source_new_for_launch (&launch, &error)
                          : NULL;

  FNL_WINDOW (data)->awaits_demo =
      source != NULL && fnl_document_get_session (FNL_WINDOW (data)->document) == NULL;
  if (source != NULL)
    fnl_window_record (data, source);
  else
    fnl_document_post_message (FNL_WINDOW (data)->document, FNL_MESSAGE_ERROR, error->message);
}

static void
on_stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_recording_stop (get_recording (data));
}

static void
on_capture_memory (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_recording_send_command (get_recording (data),
                              &(FnlTraceCommand){ .type = FNL_TRACE_COMMAND_MEMORY_SNAPSHOT });
}

static void
on_switch_kind (GSimpleAction *action, GVariant *state, gpointer data)
{
  FnlWindow *self = data;

  for (guint i = 0; get_recording (self) != NULL && i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i].action, g_action_get_name (G_ACTION (action))))
      fnl_recording_send_command (get_recording (self),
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
  FnlTimeline *timeline = fnl_document_get_timeline (self->document);
  g_autoptr (GPropertyAction) follow = g_property_action_new ("follow", timeline, "following");

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (follow));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_action_map_add_action_entries (
        G_ACTION_MAP (self),
        &(GActionEntry){ kinds[i].action, .state = "false", .change_state = on_switch_kind }, 1,
        self);

  g_signal_connect_swapped (timeline, "notify::following", G_CALLBACK (fnl_window_update_live),
                            self);
  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_FLIGHT_KEY,
                           G_CALLBACK (apply_flight_settings), self, G_CONNECT_SWAPPED);
}
