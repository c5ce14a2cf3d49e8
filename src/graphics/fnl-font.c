#include "config.h"

#include "fnl-font.h"

#include <math.h>
#include <string.h>

#include "fnl-text.h"

/* The font's size and line height in pixels, at a text scale of 1. */
#define FONT_SIZE 11.5
#define LINE_HEIGHT 14
#define MAX_CACHED 4096
/* Text is cut to this length before shaping, since Pango shapes even what is not shown. */
#define MAX_SHAPED_CHARACTERS 256
/* Shaped text is ellipsized to a multiple of this many pixels, so that its cached bitmap can mostly
 * be reused while zooming. */
#define WIDTH_STEP 8
/* Characters below this (Latin, up to the combining marks) are cached in a plain array. */
#define N_SIMPLE 0x300
#define ELLIPSIS 0x2026

struct _FnlFont
{
  PangoLayout *layout;
  int height;
  FnlGlyph *simple[N_SIMPLE];
  FnlGlyph *ellipsis;
  GHashTable *others; /* gunichar -> FnlGlyph, for characters from N_SIMPLE up */
  GHashTable *shaped; /* "width text" -> FnlGlyph, for whole labels that need shaping */
  GHashTable *widths; /* shaped text -> its width before ellipsizing, in Pango units */
};

static void
glyph_free (gpointer data)
{
  FnlGlyph *glyph = data;

  for (guint phase = 0; glyph != NULL && phase < FNL_FONT_N_PHASES; phase++)
    g_free (glyph->phases[phase].coverage);
  g_free (glyph);
}

FnlFont *
fnl_font_new (const char *family, PangoWeight weight, double text_scale, int scale)
{
  FnlFont *self = g_new0 (FnlFont, 1);
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) description = pango_font_description_new ();
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);
  pango_context_set_round_glyph_positions (context, FALSE);

  pango_font_description_set_family (description, family);
  pango_font_description_set_weight (description, weight);
  pango_font_description_set_absolute_size (description,
                                            FONT_SIZE * text_scale * scale * PANGO_SCALE);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum=1, kern=0, liga=0"));

  self->layout = pango_layout_new (context);
  g_object_unref (context);
  pango_layout_set_font_description (self->layout, description);
  pango_layout_set_attributes (self->layout, attributes);
  pango_layout_set_ellipsize (self->layout, PANGO_ELLIPSIZE_END);
  self->height = (int) lround (LINE_HEIGHT * text_scale) * scale;
  self->others = g_hash_table_new_full (NULL, NULL, NULL, glyph_free);
  self->widths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->shaped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, glyph_free);

  return self;
}

void
fnl_font_free (FnlFont *self)
{
  for (guint i = 0; i < N_SIMPLE; i++)
    glyph_free (self->simple[i]);
  glyph_free (self->ellipsis);
  g_hash_table_unref (self->others);
  g_hash_table_unref (self->shaped);
  g_hash_table_unref (self->widths);
  g_object_unref (self->layout);
  g_free (self);
}

int
fnl_font_get_height (const FnlFont *self)
{
  return self->height;
}

int
fnl_font_get_baseline (const FnlFont *self)
{
  return self->height * 11 / LINE_HEIGHT;
}

PangoLayoutLine *
fnl_font_lay_out (FnlFont *self, const char *text, gsize length, int width)
{
  g_autofree char *piece = g_strndup (text, length);
  g_autofree char *printable = fnl_text_dup_printable (piece);

  pango_layout_set_width (self->layout, width < 0 ? -1 : width * PANGO_SCALE);
  pango_layout_set_text (self->layout, printable, -1);

  return pango_layout_get_line_readonly (self->layout, 0);
}

static int
get_line_width (PangoLayoutLine *line)
{
  PangoRectangle extents;

  pango_layout_line_get_extents (line, NULL, &extents);

  return extents.width;
}

/* Returns the pixels of @surface as a mask, cropped to those that are not blank. */
static FnlMask
crop (cairo_surface_t *surface, int margin)
{
  const guint8 *data = cairo_image_surface_get_data (surface);
  int stride = cairo_image_surface_get_stride (surface);
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
  FnlMask mask = { 0 };

  for (int y = 0; y < cairo_image_surface_get_height (surface); y++)
    for (int x = 0; x < cairo_image_surface_get_width (surface); x++)
      if (data[y * stride + x] != 0)
        {
          left = MIN (left, x);
          top = MIN (top, y);
          right = MAX (right, x + 1);
          bottom = y + 1;
        }
  if (bottom == 0)
    return mask;

  mask = (FnlMask){
    .left = left - margin, .top = top, .width = (right - left + 3) / 4 * 4, .height = bottom - top
  };
  mask.coverage = g_malloc0_n (mask.height, mask.width);
  for (int y = 0; y < mask.height; y++)
    memcpy (mask.coverage + y * mask.width, data + (top + y) * stride + left, right - left);

  return mask;
}

static FnlGlyph *
render (FnlFont *self, PangoLayoutLine *line, guint n_phases)
{
  FnlGlyph *glyph = g_new0 (FnlGlyph, 1);
  int margin = self->height / 2;

  glyph->advance = (double) get_line_width (line) / PANGO_SCALE;

  for (guint phase = 0; phase < n_phases; phase++)
    {
      cairo_surface_t *surface = cairo_image_surface_create (
          CAIRO_FORMAT_A8, (int) glyph->advance + 2 * margin, self->height + margin / 2);
      cairo_t *cr = cairo_create (surface);

      /* Fill the glyphs as paths, because older versions of cairo snap text to whole pixels, which
       * would lose the subpixel offset. */
      cairo_move_to (cr, margin + (double) phase / FNL_FONT_N_PHASES, fnl_font_get_baseline (self));
      pango_cairo_layout_line_path (cr, line);
      cairo_fill (cr);
      cairo_destroy (cr);
      cairo_surface_flush (surface);
      glyph->phases[phase] = crop (surface, margin);
      cairo_surface_destroy (surface);
    }

  return glyph;
}

static void
remember (GHashTable *cache, gpointer key, gpointer value)
{
  if (g_hash_table_size (cache) == MAX_CACHED)
    g_hash_table_remove_all (cache);
  g_hash_table_insert (cache, key, value);
}

/* Whether @c can be drawn without shaping. Greek, Cyrillic, CJK and punctuation do not depend on
 * their neighbours. */
static gboolean
stands_alone (gunichar c)
{
  return !g_unichar_ismark (c)
         && (g_unichar_iswide (c) || g_unichar_ispunct (c) || (c >= 0x370 && c < 0x530));
}

static FnlGlyph *
render_character (FnlFont *self, const char *start, const char *end)
{
  return render (self, fnl_font_lay_out (self, start, end - start, -1), FNL_FONT_N_PHASES);
}

const FnlGlyph *
fnl_font_take_glyph (FnlFont *self, const char **text)
{
  const char *start = *text;
  gunichar c = (guchar) *start < 0x80 ? (guchar) *start : g_utf8_get_char (start);
  FnlGlyph *glyph;

  *text = g_utf8_next_char (start);
  if (G_LIKELY (c < N_SIMPLE || c == ELLIPSIS))
    {
      FnlGlyph **slot = c == ELLIPSIS ? &self->ellipsis : &self->simple[c];

      if (G_UNLIKELY (*slot == NULL))
        *slot = render_character (self, start, *text);

      return *slot;
    }

  if (!stands_alone (c))
    return NULL;

  if ((glyph = g_hash_table_lookup (self->others, GUINT_TO_POINTER (c))) == NULL)
    remember (self->others, GUINT_TO_POINTER (c), glyph = render_character (self, start, *text));

  return glyph;
}

char *
fnl_label_dup_shortened (const char *text, guint max_characters)
{
  const char *end = text;

  for (guint i = 0; *end != '\0' && i < max_characters; i++)
    end = g_utf8_next_char (end);

  return g_strdup_printf ("%.*s%s", (int) (end - text), text, *end != '\0' ? "…" : "");
}

double
fnl_font_measure_shaped (FnlFont *self, const char *text)
{
  g_autofree char *head = fnl_label_dup_shortened (text, MAX_SHAPED_CHARACTERS);
  gpointer width;

  if (!g_hash_table_lookup_extended (self->widths, head, NULL, &width))
    {
      width = GINT_TO_POINTER (get_line_width (fnl_font_lay_out (self, head, strlen (head), -1)));
      remember (self->widths, g_steal_pointer (&head), width);
    }

  return (double) GPOINTER_TO_INT (width) / PANGO_SCALE;
}

const FnlGlyph *
fnl_font_shape (FnlFont *self, const char *text, int width)
{
  int limit =
      fnl_font_measure_shaped (self, text) <= width ? -1 : MAX (width, 0) / WIDTH_STEP * WIDTH_STEP;
  g_autofree char *head = fnl_label_dup_shortened (text, MAX_SHAPED_CHARACTERS);
  g_autofree char *key = g_strdup_printf ("%d %s", limit, head);
  FnlGlyph *glyph = g_hash_table_lookup (self->shaped, key);

  if (glyph == NULL)
    {
      glyph = render (self, fnl_font_lay_out (self, head, strlen (head), limit), 1);
      remember (self->shaped, g_steal_pointer (&key), glyph);
    }

  return glyph->advance <= width ? glyph : NULL;
}
