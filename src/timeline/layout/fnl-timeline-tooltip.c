#include "config.h"

/* The words for what is under the pointer. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "state/fnl-timeline-private.h"

#define MAX_LINES 16
#define MAX_CHARACTERS 110

static char *
dup_escaped (const char *text)
{
  g_autofree char *printable = fnl_name_dup_label (text);
  gboolean is_long = g_utf8_strlen (printable, -1) > MAX_CHARACTERS;

  if (is_long)
    *g_utf8_offset_to_pointer (printable, MAX_CHARACTERS) = '\0';

  return g_markup_printf_escaped ("%s%s", printable, is_long ? "…" : "");
}

static void
add_title (GString *markup, const char *title)
{
  g_autofree char *escaped = dup_escaped (title);

  g_string_append_printf (markup, "%s<b>%s</b>", markup->len > 0 ? "\n" : "", escaped);
}

static void
add_line (GString *markup, const char *label, const char *value)
{
  g_autofree char *escaped_label = dup_escaped (label);
  g_autofree char *escaped_value = dup_escaped (value);

  g_string_append_printf (markup, "\n<span alpha=\"70%%\">%s</span>  %s", escaped_label,
                          escaped_value);
}

static void
add_length (GString *markup, const char *label, FnlTime length)
{
  char text[FNL_TIME_TEXT_SIZE];

  add_line (markup, label, fnl_time_format ((double) length, text));
}

static void
add_item (FnlTimeline *self, GString *markup, const FnlItem *item)
{
  g_autofree char *title = fnl_item_dup_title (item, self->session);
  g_autoptr (GArray) facts = fnl_item_list_facts (item, self->session);

  add_title (markup, title);
  for (guint i = 0; i < MIN (facts->len, MAX_LINES); i++)
    add_line (markup, g_array_index (facts, FnlFact, i).label,
              g_array_index (facts, FnlFact, i).value);
  if (facts->len > MAX_LINES)
    g_string_append (markup, "\n…");
}

static void
add_merged_fences (FnlTimeline *self, GString *markup, const FnlHit *hit)
{
  const FnlPagedArray *markers = &self->session->tracks[hit->item.track]->fence_markers;
  char text[FNL_NUMBER_TEXT_SIZE];
  guint64 n_signals = 0;

  for (guint64 i = hit->first_marker; i < hit->end_marker; i++)
    n_signals += fnl_paged_array_at (markers, FnlFenceMarker, i)->operation == FNL_FENCE_SIGNAL;

  add_line (markup, _ ("Signals in this box"), fnl_text_format_count (n_signals, text));
  add_line (markup, _ ("Waits in this box"),
            fnl_text_format_count (hit->end_marker - hit->first_marker - n_signals, text));
}

static void
add_values (FnlTimeline *self, GString *markup, const FnlHit *hit)
{
  guint n_series;
  const FnlCounter *series = fnl_strip_get_series (hit->strip, self->session, &n_series);

  for (guint i = 0, n_lines = 0; i < n_series && n_lines < MAX_LINES; i++)
    {
      double value = fnl_counter_get_value_at (&series[i], hit->time);
      char text[FNL_VALUE_TEXT_SIZE];

      if (isnan (value))
        continue;

      if (n_lines++ == 0)
        add_title (markup, fnl_strip_get_name (hit->strip, self->session));
      add_line (markup, n_series > 1 ? series[i].name : _ ("Value"),
                fnl_unit_format (series[i].unit, value, text));
    }
}

static void
add_header (FnlTimeline *self, GString *markup, const FnlStrip *strip)
{
  const char *group = fnl_strip_get_group (strip, self->session);
  char text[FNL_NUMBER_TEXT_SIZE];

  add_title (markup, fnl_strip_get_name (strip, self->session));
  if (group != NULL)
    add_line (markup, _ ("Group"), group);
  if (strip->kind == FNL_STRIP_TRACK)
    add_line (markup, _ ("Spans"),
              fnl_text_format_count (self->session->tracks[strip->id]->n_spans, text));
}

char *
fnl_timeline_dup_frame_tooltip (FnlTimeline *self, guint64 index)
{
  GString *markup = g_string_new (NULL);
  const FnlCategory *category = fnl_timeline_get_frame_category (self, index);
  const FnlFrame *frame;
  FnlFrameKind kind;
  char text[FNL_TIME_TEXT_SIZE];
  g_autofree char *title = NULL;

  fnl_timeline_get_frame_kind (self, &kind);
  frame = fnl_paged_array_get (&self->session->frames[kind], index);
  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, frame->number);
  title = g_strdup_printf (_ ("Frame %s"), text);

  add_title (markup, title);
  add_length (markup, frame->is_unfinished ? _ ("Unfinished, at least") : _ ("Length"),
              frame->end - frame->start);
  if (!frame->is_unfinished && frame->end - frame->start > self->budget)
    add_length (markup, _ ("Over budget by"), frame->end - frame->start - self->budget);
  add_line (markup, _ ("Start"),
            fnl_time_format_moment (frame->start - self->session->origin, FNL_MICROSECOND, text));
  if (category != NULL)
    add_line (markup, _ ("Limited by"), category->title);

  return g_string_free (markup, FALSE);
}

char *
fnl_timeline_dup_tooltip (FnlTimeline *self, const FnlHit *hit)
{
  g_autoptr (GString) markup = g_string_new (NULL);

  if (hit->area == FNL_AREA_FRAMES)
    return fnl_timeline_dup_frame_tooltip (self, hit->frame);

  if (hit->area == FNL_AREA_HEADER)
    add_header (self, markup, hit->strip);
  else if (hit->area == FNL_AREA_ARROW)
    {
      g_autofree char *title = fnl_item_dup_title (&hit->item, self->session);

      add_title (markup, hit->label);
      if (hit->item.kind != FNL_ITEM_NONE)
        add_line (markup, _ ("Click to go to"), title);
    }
  else if (hit->label != NULL || fnl_range_length (hit->range) > 0)
    {
      add_title (markup, hit->label != NULL ? hit->label : _ ("The queue waits"));
      add_length (markup, _ ("Length"), fnl_range_length (hit->range));
    }
  else if (hit->item.kind != FNL_ITEM_NONE)
    {
      add_item (self, markup, &hit->item);
      if (hit->end_marker - hit->first_marker > 1)
        add_merged_fences (self, markup, hit);
    }
  else if (hit->area == FNL_AREA_STRIP
           && (hit->strip->kind == FNL_STRIP_COUNTER || hit->strip->kind == FNL_STRIP_PLOT))
    add_values (self, markup, hit);

  return markup->len > 0 ? g_string_free (g_steal_pointer (&markup), FALSE) : NULL;
}

char *
fnl_timeline_dup_description (FnlTimeline *self)
{
  GString *text = g_string_new (_ ("Timeline"));
  char length[FNL_TIME_TEXT_SIZE];
  char start[FNL_TIME_TEXT_SIZE];
  FnlRange range;

  if (fnl_timeline_is_dropped (self, fnl_timeline_get_view (self)))
    g_string_append_printf (text, ", %s", _ ("Dropped by the flight recorder"));
  if (self->current_strip != NULL)
    g_string_append_printf (text, ", %s", fnl_strip_get_name (self->current_strip, self->session));

  if (self->session != NULL && fnl_item_get_range (&self->selection, self->session, &range))
    {
      g_autofree char *title = fnl_item_dup_title (&self->selection, self->session);

      g_string_append (text, ", ");
      g_string_append_printf (
          /* Translators: the name of what is selected, its length, and when it starts. */
          text, _ ("selected: %s, %s, at %s"), title,
          fnl_time_format ((double) fnl_range_length (range), length),
          fnl_time_format_moment (range.start - self->session->origin, FNL_MICROSECOND, start));
    }
  if (self->session != NULL && fnl_timeline_has_range (self))
    {
      g_string_append (text, ", ");
      g_string_append_printf (
          /* Translators: the length of the selected range, and when it starts. */
          text, _ ("range: %s from %s"),
          fnl_time_format ((double) fnl_range_length (self->range), length),
          fnl_time_format_moment (self->range.start - self->session->origin, FNL_MICROSECOND,
                                  start));
    }

  return g_string_free (text, FALSE);
}
