#include "config.h"

#include "fnl-scene.h"

#include "fnl-placeholder.h"
#include "fnl-waits.h"

#define TICKS_HEIGHT 22
#define BAND_HEIGHT 17
#define MAX_CACHED_LABELS 4096

FnlStrip *
fnl_scene_get_track_strip (const FnlScene *self, FnlTrackId track)
{
  const GPtrArray *strips = self->by_id[FNL_STRIP_TRACK];

  return track < strips->len ? g_ptr_array_index (strips, track) : NULL;
}

gboolean
fnl_scene_wants_strip (const FnlScene *self, const FnlStrip *strip)
{
  /* Hide a track or counter that the flight recorder has dropped. Only its id is left. */
  if (strip->is_empty && *strip->name == '\0')
    return FALSE;

  return !strip->is_hidden && strip->passes_filter
         && (strip->family == FNL_FAMILY_NONE
             || self->switches[FNL_SWITCH_SHOW_GPU + strip->family]);
}

void
fnl_scene_update (FnlScene *self)
{
  static const FnlSession no_session;
  const FnlSession *session = self->session ?: &no_session;
  gboolean has_game = fnl_session_has_game_frames (session);
  gboolean has_render = fnl_paged_array_length (&session->frames[FNL_FRAME_RENDER]) > 0;

  self->frame_kind = has_render && (self->switches[FNL_SWITCH_RENDER_FRAMES] || !has_game)
                         ? FNL_FRAME_RENDER
                         : FNL_FRAME_GAME;
  self->frames = has_game || has_render ? &session->frames[self->frame_kind] : NULL;
  self->shows_bookmarks = self->switches[FNL_SWITCH_SHOW_BOOKMARKS] && session->bookmarks.end > 0;
  self->shows_events =
      self->switches[FNL_SWITCH_SHOW_BOOKMARKS] && session->frame_stats.events.end > 0;
  self->shows_log = self->switches[FNL_SWITCH_SHOW_LOG] && session->log.end > 0;

  self->theme = fnl_theme_get (self->switches[FNL_SWITCH_DARK]);
  self->row_height = fnl_scene_grow (self, self->nominal_row_height);
  self->full_row_height = fnl_scene_grow (self, FNL_ROW_HEIGHT);
  self->ticks_height = fnl_scene_grow (self, TICKS_HEIGHT);
  self->band_height = fnl_scene_grow (self, BAND_HEIGHT);
  self->bars_height = self->frames != NULL ? fnl_scene_grow (self, FNL_FRAME_BARS_HEIGHT) : 0;
  self->header_width =
      MIN (self->nominal_header_width, MAX (self->width * 2 / 3, FNL_HEADER_WIDTH));
  fnl_viewport_set_width (&self->viewport, self->width - self->header_width);
}

void
fnl_scene_forget_timer_colors (const FnlScene *self)
{
  g_clear_pointer (&self->cache->wait_names, fnl_word_pattern_free);
  g_free (self->cache->timer_colors);
  self->cache->timer_colors =
      g_new0 (FnlColor, self->session != NULL ? self->session->timers.end : 0);
}

const FnlWordPattern *
fnl_scene_get_wait_names (const FnlScene *self)
{
  if (self->cache->wait_names == NULL)
    self->cache->wait_names = fnl_wait_names_new (self->session, self->wait_pattern);

  return self->cache->wait_names;
}

/* Colours are worked out on first use: matching the wait pattern against all names would hold up
 * every snapshot of a live game. */
FnlColor
fnl_scene_get_timer_color (const FnlScene *self, FnlTimerId id)
{
  if (self->cache->timer_colors[id] == 0)
    {
      const FnlTimer *timer = fnl_session_get_timer (self->session, id);

      self->cache->timer_colors[id] =
          fnl_timer_is_wait (fnl_session_get_timer (self->session, timer->canonical),
                             fnl_scene_get_wait_names (self))
              ? self->theme->idle
              : fnl_theme_get_timer_color (self->theme, timer);
    }

  return self->cache->timer_colors[id];
}

void
fnl_scene_forget_fonts (const FnlScene *self)
{
  for (guint i = 0; i < FNL_N_FONTS; i++)
    g_clear_pointer (&self->cache->fonts[i], fnl_font_free);
  self->cache->font_scale = 0;
}

/* Translations are cached, since gettext is too slow for a picture's thousands of labels. */
const char *
fnl_scene_get_label (const FnlScene *self, const char *name)
{
  gpointer translation;

  if (strnlen (name, FNL_MAX_PLACEHOLDER_LENGTH + 1) > FNL_MAX_PLACEHOLDER_LENGTH)
    return name;

  if (!g_hash_table_lookup_extended (self->cache->labels, name, NULL, &translation))
    {
      if (g_hash_table_size (self->cache->labels) == MAX_CACHED_LABELS)
        g_hash_table_remove_all (self->cache->labels);
      translation = fnl_placeholder_translate (name);
      g_hash_table_insert (self->cache->labels, g_strdup (name), translation);
    }

  return translation ?: name;
}

FnlFont *const *
fnl_scene_get_fonts (const FnlScene *self, int scale)
{
  if (self->cache->font_scale != scale)
    {
      fnl_scene_forget_fonts (self);
      self->cache->fonts[FNL_FONT_REGULAR] =
          fnl_font_new (self->font_family, PANGO_WEIGHT_NORMAL, self->text_scale, scale);
      self->cache->fonts[FNL_FONT_BOLD] =
          fnl_font_new (self->font_family, PANGO_WEIGHT_BOLD, self->text_scale, scale);
      self->cache->font_scale = scale;
    }

  return self->cache->fonts;
}

void
fnl_scene_begin_canvas (const FnlScene *self,
                        FnlCanvas *canvas,
                        cairo_t *cr,
                        int top,
                        int height,
                        gboolean as_paths)
{
  /* Text that is drawn as paths works at any device scale, so keep the scale of the cached fonts
   * and avoid creating them again. */
  int scale =
      as_paths && self->cache->font_scale > 0 ? self->cache->font_scale : fnl_canvas_get_scale (cr);

  fnl_canvas_begin (canvas, cr, (FnlRect){ 0, top, self->width, height },
                    fnl_scene_get_fonts (self, scale), scale, as_paths);
}
