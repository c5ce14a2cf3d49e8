#include "config.h"

/* Builds the markup of tooltips. */

#include <glib/gi18n-lib.h>

#include "fnl-hit.h"
#include "fnl-placeholder.h"
#include "scene/fnl-item-facts.h"

#define MAX_CHARACTERS 110
#define MAX_FACTS 6

static char *
dup_escaped (const char *text)
{
  g_autofree char *printable = fnl_name_dup_label (text);
  g_autofree char *shortened = fnl_label_dup_shortened (printable, MAX_CHARACTERS);

  return g_markup_escape_text (shortened, -1);
}

void
fnl_tooltip_add_title (GString *markup, const char *title)
{
  g_autofree char *escaped = dup_escaped (title);

  g_string_append_printf (markup, "%s<b>%s</b>", markup->len > 0 ? "\n" : "", escaped);
}

void
fnl_tooltip_add_line (GString *markup, const char *label, const char *value)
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

  fnl_tooltip_add_line (markup, label, fnl_time_format ((double) length, text));
}

static void
add_item (const FnlScene *self, GString *markup, const FnlItem *item)
{
  g_autofree char *title = fnl_item_dup_title (item, self->session);
  g_autoptr (GArray) facts =
      fnl_item_list_facts (item, self->session, fnl_scene_get_wait_names (self));
  guint n_lines = 0;

  fnl_tooltip_add_title (markup, title);
  FNL_ARRAY_FOREACH (const FnlFact, fact, facts)
    if (!fact->is_detail && n_lines++ < MAX_FACTS)
      fnl_tooltip_add_line (markup, fact->label, fact->value);

  if (n_lines > MAX_FACTS)
    g_string_append (markup, "\n…");
}

char *
fnl_scene_dup_frame_tooltip (const FnlScene *self, guint64 index)
{
  GString *markup = g_string_new (NULL);
  const FnlCategory *category = fnl_scene_get_frame_category (self, index);
  const FnlFrame *frame = fnl_paged_array_get (self->frames, index);
  char text[FNL_TIME_TEXT_SIZE];
  g_autofree char *title = NULL;

  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, frame->number);
  title = g_strdup_printf (_ ("Frame %s"), text);

  fnl_tooltip_add_title (markup, title);
  add_length (markup, frame->is_unfinished ? _ ("Unfinished, at least") : _ ("Length"),
              frame->end - frame->start);
  if (!frame->is_unfinished && frame->end - frame->start > self->budget)
    add_length (markup, _ ("Over budget by"), frame->end - frame->start - self->budget);
  fnl_tooltip_add_line (
      markup, _ ("Start"),
      fnl_time_format_moment (frame->start - self->session->origin, FNL_MICROSECOND, text));
  if (category != NULL)
    fnl_tooltip_add_line (markup, _ ("Limited by"), category->title);

  return g_string_free (markup, FALSE);
}

char *
fnl_scene_dup_tooltip (const FnlScene *self, const FnlHit *hit)
{
  g_autoptr (GString) markup = g_string_new (NULL);

  if (hit->area == FNL_AREA_FRAMES)
    return fnl_scene_dup_frame_tooltip (self, hit->frame);

  if (hit->area == FNL_AREA_HEADER)
    {
      fnl_tooltip_add_title (markup, hit->strip->name);
      if (hit->strip->group != NULL && hit->strip->kind != FNL_STRIP_GROUP)
        fnl_tooltip_add_line (markup, _ ("Group"), hit->strip->group);
    }
  else if (hit->area == FNL_AREA_ARROW)
    {
      g_autofree char *title = fnl_item_dup_title (&hit->item, self->session);

      fnl_tooltip_add_title (markup, hit->label);
      if (hit->item.kind != FNL_ITEM_NONE)
        fnl_tooltip_add_line (markup, _ ("Click to go to"), title);
    }
  else if (hit->label != NULL)
    {
      fnl_tooltip_add_title (markup, hit->label);
      add_length (markup, _ ("Length"), fnl_range_length (hit->range));
    }
  else if (hit->item.kind != FNL_ITEM_NONE)
    add_item (self, markup, &hit->item);

  if (hit->strip != NULL && hit->area != FNL_AREA_ARROW && hit->strip->klass->add_tooltip != NULL)
    hit->strip->klass->add_tooltip (self, hit, markup);

  return markup->len > 0 ? g_string_free (g_steal_pointer (&markup), FALSE) : NULL;
}
