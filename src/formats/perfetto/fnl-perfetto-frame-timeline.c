/* Android's frame timeline: when each layer on the screen, and the compositor, was expected to draw
 * a frame and when it did. The actual frames of one layer become the session's game frames. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-perfetto-private.h"
#include "fnl-text.h"
#include "frames/fnl-frame-sources.h"
#include "trace-events/fnl-event-hash.h"

#define MAX_LISTED_LAYERS 8

enum
{
  EXPECTED_DISPLAY_FRAME = 1,
  ACTUAL_DISPLAY_FRAME = 2,
  EXPECTED_SURFACE_FRAME = 3,
  ACTUAL_SURFACE_FRAME = 4,
  FRAME_END = 5,
};

enum
{
  FRAME_COOKIE = 1,
  FRAME_TOKEN = 2,
  DISPLAY_PID = 3,
  DISPLAY_PRESENT_TYPE = 4,
  DISPLAY_JANK_TYPE = 7,
  SURFACE_PID = 4,
  SURFACE_LAYER = 5,
  SURFACE_PRESENT_TYPE = 6,
  SURFACE_JANK_TYPE = 9,
};

enum
{
  PRESENT_DROPPED = 4
};

enum
{
  JANK_NONE = 1,
  JANK_APP_DEADLINE = 64,
  JANK_BUFFER_STUFFING = 128,
  JANK_DROPPED = 1024,
  JANK_SYSTEM = 2 | 4 | 8 | 16 | 32 | 512, /* jank caused by the compositor or the display */
};

typedef struct
{
  gint32 pid;
  FnlNameId name;
  gboolean is_display; /* not an app's layer, but the compositor's frames of the whole screen */
  guint64 n_frames;    /* how many actual (not expected) frames have ended */
  char *selector;      /* NAME:PID:LAYER, as for --process; set at the end of the input */
} Layer;

typedef struct
{
  FnlRange range; /* `range.end` is FNL_TIME_NONE until the frame's end event is read */
  Layer *layer;
  gint64 token;
  guint32 present_type;
  guint32 jank_type;
  gboolean is_actual;
} Frame;

struct _FnlFrameTimeline
{
  char *wanted;
  GPtrArray *layers;
  FnlIdMap layer_indices;
  FnlPagedArray frames;
  FnlIdMap open_frames; /* cookie of a frame that has not ended -> index in `frames` */
};

static void
free_layer (gpointer data)
{
  g_free (((Layer *) data)->selector);
  g_free (data);
}

FnlFrameTimeline *
fnl_frame_timeline_new (const char *wanted)
{
  FnlFrameTimeline *timeline = g_new0 (FnlFrameTimeline, 1);

  timeline->wanted = g_strdup (wanted);
  timeline->layers = g_ptr_array_new_with_free_func (free_layer);
  fnl_paged_array_init (&timeline->frames, sizeof (Frame));

  return timeline;
}

void
fnl_frame_timeline_free (FnlFrameTimeline *timeline)
{
  g_free (timeline->wanted);
  g_ptr_array_unref (timeline->layers);
  fnl_id_map_clear (&timeline->layer_indices);
  fnl_paged_array_clear (&timeline->frames);
  fnl_id_map_clear (&timeline->open_frames);
  g_free (timeline);
}

/* Packets */

static guint64
hash_layer (const Layer *layer)
{
  return fnl_hash_pair (fnl_hash_pair ((guint32) layer->pid, layer->name), layer->is_display);
}

static Layer *
get_layer (FnlFrameTimeline *timeline, const Layer *like)
{
  guint64 key = hash_layer (like);

  return fnl_id_map_find_item (&timeline->layer_indices, key, timeline->layers)
             ?: fnl_id_map_add_item (&timeline->layer_indices, key, timeline->layers,
                                     g_memdup2 (like, sizeof *like));
}

static void
start_frame (FnlPerfetto *self, guint kind, FnlMessage start, FnlTime time)
{
  FnlFrameTimeline *timeline = self->frame_timeline;
  gboolean is_display = kind <= ACTUAL_DISPLAY_FRAME;
  Layer layer = { fnl_message_get_int32 (start, is_display ? DISPLAY_PID : SURFACE_PID),
                  is_display ? FNL_NAME_EMPTY : fnl_perfetto_get_name (self, start, SURFACE_LAYER),
                  is_display };

  fnl_id_map_insert (&timeline->open_frames, fnl_message_get_uint (start, FRAME_COOKIE),
                     timeline->frames.end);
  *(Frame *) fnl_paged_array_append (&timeline->frames) = (Frame){
    .range = { time, FNL_TIME_NONE },
    .layer = get_layer (timeline, &layer),
    .token = (gint64) fnl_message_get_uint (start, FRAME_TOKEN),
    .present_type =
        fnl_message_get_uint (start, is_display ? DISPLAY_PRESENT_TYPE : SURFACE_PRESENT_TYPE),
    .jank_type = fnl_message_get_uint (start, is_display ? DISPLAY_JANK_TYPE : SURFACE_JANK_TYPE),
    .is_actual = kind == ACTUAL_DISPLAY_FRAME || kind == ACTUAL_SURFACE_FRAME,
  };
}

static void
end_frame (FnlPerfetto *self, guint64 cookie, FnlTime time)
{
  FnlFrameTimeline *timeline = self->frame_timeline;
  guint64 index = fnl_id_map_lookup (&timeline->open_frames, cookie);
  Frame *frame;

  if (index == FNL_ID_MAP_MISSING)
    {
      fnl_perfetto_report (self, FNL_STRAY_END, FNL_PROBLEM_NOTE,
                           N_ ("It ends a frame that began before the recording."));
      return;
    }

  fnl_id_map_remove (&timeline->open_frames, cookie);
  frame = fnl_paged_array_edit (&timeline->frames, index);

  if (time < frame->range.start)
    {
      fnl_perfetto_report (self, "bad-time", FNL_PROBLEM_LOSS,
                           N_ ("It ends a frame before its start, so the frame was left out."));
      return;
    }

  frame->range.end = time;
  frame->layer->n_frames += frame->is_actual;
}

void
fnl_perfetto_read_frame_event (FnlPerfetto *self, FnlMessage event)
{
  FnlTime time = fnl_perfetto_get_time (self);
  FnlField field;

  while (time != FNL_TIME_NONE && fnl_message_next (&event, &field))
    if (field.tag == FNL_BYTES (FRAME_END))
      end_frame (self, fnl_message_get_uint (fnl_field_get_message (&field, &event), FRAME_COOKIE),
                 time);
    else if ((field.tag & 7) == FNL_BYTES (0) && field.tag >= FNL_BYTES (EXPECTED_DISPLAY_FRAME)
             && field.tag <= FNL_BYTES (ACTUAL_SURFACE_FRAME))
      start_frame (self, field.tag >> 3, fnl_field_get_message (&field, &event), time);
}

/* Layers */

static const char *
get_text (const FnlPerfetto *self, FnlNameId name)
{
  return fnl_name_table_get (self->events->names, name).data;
}

static FnlProcess *
get_process (FnlPerfetto *self, const Layer *layer)
{
  return fnl_track_set_get_process (self->events->tracks, fnl_owner_id (layer->pid));
}

/* The layer's name, without the "TX - " that Android puts before most of them. */
static const char *
get_layer_name (const FnlPerfetto *self, const Layer *layer)
{
  const char *name = layer->is_display ? "Display" : get_text (self, layer->name);

  return g_str_has_prefix (name, "TX - ") ? name + strlen ("TX - ") : name;
}

static int
compare_layers (gconstpointer a, gconstpointer b)
{
  guint64 x = (*(Layer *const *) a)->n_frames, y = (*(Layer *const *) b)->n_frames;

  return FNL_COMPARE (y, x);
}

/* The layers that have frames, the one with the most first. */
static GPtrArray *
list_candidates (FnlPerfetto *self)
{
  const GPtrArray *layers = self->frame_timeline->layers;
  GPtrArray *candidates = g_ptr_array_new ();

  FNL_PTR_ARRAY_FOREACH (Layer, layer, layers)
    {
      if (layer->n_frames == 0)
        continue;

      layer->selector =
          g_strdup_printf ("%s:%d:%s", get_text (self, get_process (self, layer)->name), layer->pid,
                           get_layer_name (self, layer));
      g_ptr_array_add (candidates, layer);
    }

  g_ptr_array_sort (candidates, compare_layers);

  return candidates;
}

static gboolean
is_system_layer (const Layer *layer)
{
  static const char *const signs[] = { "com.android.systemui", "system_server:", "animation-leash",
                                       "Splash Screen",        "StatusBar",      "NavigationBar",
                                       "NotificationShade",    "Taskbar",        "ScreenDecor" };

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (strstr (layer->selector, signs[i]) != NULL)
      return TRUE;

  return layer->is_display;
}

/* Whether @layer matches the user's NAME[:PID[:LAYER]]. NAME is also looked for in the layer's
 * name, which contains the app's package, because many traces name no processes. */
static gboolean
is_wanted (FnlPerfetto *self, const Layer *layer, const char *wanted)
{
  g_auto (GStrv) parts = g_strsplit (wanted, ":", 3);
  g_autofree char *pid = g_strdup_printf ("%d", layer->pid);
  const char *name = get_layer_name (self, layer);

  if (parts[0] == NULL || g_str_equal (wanted, layer->selector))
    return TRUE;

  if (!g_str_equal (parts[0], get_text (self, get_process (self, layer)->name))
      && strstr (name, parts[0]) == NULL)
    return FALSE;

  return parts[1] == NULL
         || ((parts[1][0] == '\0' || g_str_equal (parts[1], pid))
             && (parts[2] == NULL || strstr (name, parts[2]) != NULL));
}

/* The layer whose frames become the session's, or NULL. Finding none is an error only if the user
 * asked for a layer. */
static const Layer *
choose_layer (FnlPerfetto *self, const GPtrArray *candidates, GError **error)
{
  const char *wanted = self->frame_timeline->wanted;
  g_autoptr (GString) list = g_string_new (NULL);

  /* If the game has its own spans called "Frame", use those and no layer: the game's layer may be
   * missing from the frame timeline. */
  if (wanted == NULL
      && fnl_name_table_find (self->events->names, fnl_slice ("Frame")) != FNL_ID_NONE)
    return NULL;

  for (guint i = 0; i < candidates->len; i++)
    {
      const Layer *layer = candidates->pdata[i];

      if (wanted != NULL ? is_wanted (self, layer, wanted) : !is_system_layer (layer))
        return layer;

      if (i <= MAX_LISTED_LAYERS)
        g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                                i < MAX_LISTED_LAYERS ? layer->selector : "…");
    }

  if (wanted != NULL)
    {
      g_autofree char *printable = fnl_text_dup_printable (list->str);

      g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                   _ ("No layer matches “%s”. The trace has %s."), wanted, printable);
    }

  return NULL;
}

/* Adding the frames of the chosen layer */

/* The name of @frame's kind of jank, or NULL if it was on time. */
static const char *
get_jank_name (const Frame *frame)
{
  if ((frame->jank_type & JANK_APP_DEADLINE) != 0)
    return FNL_MISSED_DEADLINE_BOOKMARK;
  if ((frame->jank_type & JANK_DROPPED) != 0 || frame->present_type == PRESENT_DROPPED)
    return "Dropped";
  if ((frame->jank_type & JANK_SYSTEM) != 0)
    return "Late in the compositor or display";
  if ((frame->jank_type & JANK_BUFFER_STUFFING) != 0)
    return "Buffer stuffing";

  return frame->jank_type > JANK_NONE ? "Late for an unknown reason" : NULL;
}

/* Adds @frame, and marks any jank with a bookmark or an instant. A span would show up in the
 * statistics of the game's timers. */
static void
add_actual_frame (FnlPerfetto *self, const Frame *frame)
{
  FnlTrackSet *tracks = self->events->tracks;
  const char *jank = get_jank_name (frame);
  GByteArray *args = g_byte_array_set_size (self->args, 0);
  FnlEventTrack *track;

  fnl_builder_add_frame (self->builder, FNL_FRAME_GAME, frame->range, FNL_FRAME_NONE);
  if (jank == NULL)
    return;

  fnl_args_add_int (args, "token", -1, frame->token);
  fnl_args_add_uint (args, "jank_type", -1, frame->jank_type);

  if ((frame->jank_type & JANK_APP_DEADLINE) != 0)
    {
      fnl_builder_add_bookmark (self->builder, frame->range.start, jank, -1, fnl_args_view (args));
      return;
    }

  track = fnl_track_set_get_track (tracks, get_process (self, frame->layer), FNL_TRACK_ASYNC,
                                   hash_layer (frame->layer));
  track->name = fnl_name_table_add (tracks->names, fnl_slice ("Jank"));
  fnl_track_writer_add_instant (fnl_track_set_open (tracks, track), frame->range.start, jank, -1,
                                fnl_args_view (args));
}

/* Adds the frames of @layer, and returns how many of them missed the app's deadline. */
static guint64
add_frames (FnlPerfetto *self, const Layer *layer)
{
  const FnlPagedArray *frames = &self->frame_timeline->frames;
  FnlCounterId deadline = FNL_ID_NONE;
  guint64 n_missed = 0;

  FNL_FOR_ALL (Frame, frame, frames)
    {
      if (frame->layer != layer || frame->range.end == FNL_TIME_NONE)
        continue;

      if (frame->is_actual)
        {
          add_actual_frame (self, frame);
          n_missed += (frame->jank_type & JANK_APP_DEADLINE) != 0;
          continue;
        }

      if (deadline == FNL_ID_NONE)
        deadline = fnl_builder_add_counter (self->builder, "Expected frame time", "Frame timeline",
                                            FNL_UNIT_MILLISECONDS);

      fnl_builder_add_counter_value (self->builder, deadline, frame->range.start,
                                     (double) fnl_range_length (frame->range) / FNL_MILLISECOND);
    }

  return n_missed;
}

static void
describe_choice (FnlPerfetto *self,
                 const GPtrArray *candidates,
                 const Layer *chosen,
                 guint64 n_missed)
{
  FNL_PTR_ARRAY_FOREACH (const Layer, layer, candidates)
    fnl_builder_add_swap_chain (
        self->builder, &(FnlSwapChain){ layer->selector, layer->n_frames, layer == chosen });

  fnl_builder_set_detail (self->builder, "Process", chosen->selector);
  fnl_builder_set_detail (self->builder, FNL_FRAME_TIME_DETAIL, FNL_FRAME_TIME_DRAWN_TEXT);
  fnl_builder_set_number_detail (self->builder, NC_ ("detail", "Missed deadlines"), n_missed);

  if (self->frame_timeline->wanted == NULL && candidates->len > 1)
    fnl_builder_add_problem (
        self->builder, "layer-chosen", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        N_ ("The frames are those of %s: the layer that has the most, the system’s own aside."),
        chosen->selector);
}

gboolean
fnl_perfetto_add_frame_timeline (FnlPerfetto *self, GError **error)
{
  g_autoptr (GPtrArray) candidates = list_candidates (self);
  const Layer *chosen;

  if (candidates->len == 0)
    return TRUE;

  chosen = choose_layer (self, candidates, error);
  if (chosen == NULL && self->frame_timeline->wanted != NULL)
    return FALSE;

  if (chosen != NULL)
    describe_choice (self, candidates, chosen, add_frames (self, chosen));
  else
    fnl_builder_add_problem (
        self->builder, "layer-chosen", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        N_ ("The frame timeline is not shown, since the trace marks its own frames or has only the system’s layers. Choose a layer with --process, such as %s."),
        ((const Layer *) candidates->pdata[0])->selector);

  return TRUE;
}
