/* Paints a track's row of fence markers. Signals are marked at the top of the row and waits at the
 * bottom, so both stay visible where they fall into the same column. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "paint/fnl-painter.h"
#include "scene/fnl-item-facts.h"

#define MAX_VIEW_FOR_FENCE_LINES (3 * FNL_SECOND)
#define BAR_HEIGHT 3

/* In a live trace, a GPU's signal arrives later than the waits that it has released. So a wait
 * within this time of the trace's end is not yet marked "never released". */
#define SIGNAL_DELAY (250 * FNL_MILLISECOND)

/* Whether the marker @index is a wait that no signal reaches. This runs for several markers in each
 * column, so it unpacks only the members that it needs. */
static gboolean
is_unreleased_wait (const FnlSession *session, const FnlPagedArray *markers, guint64 index)
{
  FnlFenceId fence;
  guint64 value;

  if (fnl_paged_array_get_number (markers, index, FNL_FENCE_MEMBER_OPERATION) != FNL_FENCE_WAIT)
    return FALSE;

  fence = fnl_paged_array_get_number (markers, index, FNL_FENCE_MEMBER_FENCE);
  value = fnl_paged_array_get_number (markers, index, FNL_FENCE_MEMBER_VALUE);

  return !fnl_fence_reaches (&session->fences[fence], value)
         && (session->is_complete
             || fnl_paged_array_get_time (markers, index) < session->extent.end - SIGNAL_DELAY);
}

static gboolean
has_unreleased_wait (const FnlPainter *painter, const FnlTrack *track, const FnlFenceBox *box)
{
  guint64 first = box->end - box->first > FNL_MAX_MARKERS_CHECKED ? box->end - 1 : box->first;

  for (guint64 i = first; i < box->end; i++)
    if (is_unreleased_wait (painter->session, &track->fence_markers, i))
      return TRUE;

  return FALSE;
}

static FnlColor
get_color (const FnlPainter *painter, FnlFenceOperation operation, gboolean is_unreleased)
{
  FnlColor color = is_unreleased                   ? painter->theme->bad
                   : operation == FNL_FENCE_SIGNAL ? painter->theme->signal_text
                                                   : painter->theme->wait_text;

  return painter->scene->matches != NULL ? fnl_color_with_alpha (color, 3 * FNL_FADED) : color;
}

/* Draws a signal's or a wait's mark: a bar along @box, with a triangle at its left if @has_room. */
static void
paint_mark (FnlPainter *painter,
            FnlRect box,
            FnlFenceOperation operation,
            FnlColor color,
            gboolean has_room)
{
  int size = has_room ? MIN (fnl_scene_grow (painter->scene, FNL_FENCE_MARK_SIZE), box.height / 2)
                      : BAR_HEIGHT;
  gboolean is_signal = operation == FNL_FENCE_SIGNAL;

  if (!has_room)
    {
      fnl_canvas_fill (
          &painter->canvas,
          (FnlRect){ box.x, is_signal ? box.y : box.y + box.height - size, box.width, size },
          color);
      return;
    }

  for (int i = 0; i < size; i++)
    {
      int left = MAX (box.x + 1 - (size - i), painter->scene->header_width);

      fnl_canvas_fill (&painter->canvas,
                       (FnlRect){ left, is_signal ? box.y + i : box.y + box.height - 1 - i,
                                  box.x + (i < BAR_HEIGHT ? box.width : 1) - left, 1 },
                       color);
    }
}

/* Draws the value of @marker, with the fence's name before it if both fit into @room. */
static void
paint_label (FnlPainter *painter,
             const FnlFenceMarker *marker,
             FnlRect room,
             gboolean is_unreleased)
{
  const char *fence =
      fnl_scene_get_label (painter->scene, painter->session->fences[marker->fence].name);
  g_autofree char *value = g_strdup_printf ("%" G_GUINT64_FORMAT, marker->value);
  g_autofree char *named = fnl_fence_dup_value_text (fence, marker->value);
  g_autofree char *warning = NULL;
  const char *text = *fence != '\0'
                             && fnl_canvas_measure_text (&painter->canvas, FNL_FONT_REGULAR, named)
                                    <= room.width - FNL_FENCE_MARK_SIZE
                         ? named
                         : value;

  if (is_unreleased)
    text = warning = g_strdup_printf (_ ("%s, never released"), text);

  room.width = fnl_canvas_draw_text (&painter->canvas, room, FNL_FONT_REGULAR,
                                     get_color (painter, marker->operation, is_unreleased), text);
  fnl_painter_note_label (painter, room);
}

static void
paint_box (FnlPainter *painter, const FnlTrack *track, const FnlFenceBox *box, int top, int height)
{
  FnlRect bounds = { painter->scene->header_width + box->left, top, box->right - box->left,
                     height };
  gboolean is_unreleased = has_unreleased_wait (painter, track, box);

  /* A box gets a triangle if there is room left of it. Measure from the box before the previous
   * one, so that a close pair, such as a signal and the next wait, both get one. */
  gboolean has_room =
      box - painter->fence_boxes < 2 || box->left - box[-2].right >= FNL_FENCE_MARK_SIZE;

  for (FnlFenceOperation operation = FNL_FENCE_SIGNAL; operation <= FNL_FENCE_WAIT; operation++)
    if (box->latest.operation == operation
        || fnl_fence_box_find (box, &track->fence_markers, operation) < box->end)
      paint_mark (painter, bounds, operation,
                  get_color (painter, operation, is_unreleased && operation == FNL_FENCE_WAIT),
                  has_room);

  if (is_unreleased)
    fnl_canvas_fill (&painter->canvas, bounds, get_color (painter, FNL_FENCE_WAIT, TRUE));
  if (box->label_room > 0)
    paint_label (painter, &box->latest,
                 (FnlRect){ bounds.x + bounds.width + 2, top, box->label_room - 2, height },
                 is_unreleased);
}

void
fnl_paint_fence_row (FnlPainter *painter, const FnlTrack *track, int top, int height)
{
  const FnlScene *scene = painter->scene;
  int scale = painter->canvas.scale;
  guint n_boxes = fnl_boxes_of_fences (&track->fence_markers, &scene->viewport,
                                       fnl_scene_get_track_strip (scene, track->id)->fence_times,
                                       painter->fence_boxes);
  double opacity = scene->matches != NULL ? 0.25 * FNL_FADED : 0.25;

  memcpy (painter->colors, painter->background, painter->viewport.width * sizeof (FnlColor));
  for (const FnlFenceBox *box = painter->fence_boxes; box < painter->fence_boxes + n_boxes; box++)
    fnl_painter_tint (painter, painter->colors, box->left * scale, box->right * scale,
                      fnl_color_with_alpha (box->latest.operation == FNL_FENCE_SIGNAL
                                                ? FNL_COLOR_SIGNAL
                                                : FNL_COLOR_WAIT,
                                            opacity));
  fnl_painter_fill_rows (painter, top, height, painter->colors);

  for (guint i = 0; i < n_boxes; i++)
    paint_box (painter, track, &painter->fence_boxes[i], top, height);

  if (scene->switches[FNL_SWITCH_FENCE_LINES]
      && fnl_range_length (fnl_viewport_get_range (&scene->viewport)) < MAX_VIEW_FOR_FENCE_LINES)
    memcpy (painter->background, painter->colors, painter->viewport.width * sizeof (FnlColor));
}
