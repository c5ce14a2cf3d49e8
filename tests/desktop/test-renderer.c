/* With GTK's GL or Vulkan renderer, one of which most users get, the timeline is a texture. It must
 * put the same pixels on the screen as the cairo renderer, which most other tests use. */

#include "config.h"

#include <cairo-xlib.h>
#include <dlfcn.h>
#include <gdk/x11/gdkx.h>

#include "fnl-settings.h"
#include "fnl-test-scene.h"
#include "fnl-ui.h"
#include "state/fnl-timeline-controls.h"
#include "timeline/fnl-painting.h"

#define TRACKS "timeline_slot/tracks"
#define FRAME_BARS "FnlFrameBarsArea"

typedef struct
{
  const char *name;
  GskRenderNodeType node_type; /* of the timeline's pictures */
} Renderer;

static const Renderer cairo = { "cairo", GSK_CAIRO_NODE };

#ifdef __SANITIZE_ADDRESS__

/* Keeps Mesa's driver loaded. Once it is unloaded, what its globals point to looks leaked. */
__attribute__ ((visibility ("default"))) int
dlclose (void *handle)
{
  return 0;
}

#endif

/* What the X server shows of the widget. */
static cairo_surface_t *
capture (const char *path)
{
  GtkWidget *widget = fnl_ui_find (path);
  Display *display = gdk_x11_display_get_xdisplay (gtk_widget_get_display (widget));
  int scale = gtk_widget_get_scale_factor (widget);
  FnlUiPoint corner = fnl_ui_point_in (widget, 0, 0);
  cairo_surface_t *image =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, gtk_widget_get_width (widget) * scale,
                                  gtk_widget_get_height (widget) * scale);
  cairo_surface_t *screen =
      cairo_xlib_surface_create (display, DefaultRootWindow (display), DefaultVisual (display, 0),
                                 DisplayWidth (display, 0), DisplayHeight (display, 0));
  cairo_t *cr = cairo_create (image);

  /* Without a window manager, a window is in the screen's corner. */
  cairo_set_source_surface (cr, screen, -corner.x * scale, -corner.y * scale);
  cairo_paint (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (screen);

  return image;
}

static guint
count_different_pixels (cairo_surface_t *a, cairo_surface_t *b)
{
  const guint32 *a_pixels = (const guint32 *) cairo_image_surface_get_data (a);
  const guint32 *b_pixels = (const guint32 *) cairo_image_surface_get_data (b);
  int width = cairo_image_surface_get_width (a);
  int height = cairo_image_surface_get_height (a);
  guint count = 0;

  g_assert_cmpint (cairo_image_surface_get_width (b), ==, width);
  g_assert_cmpint (cairo_image_surface_get_height (b), ==, height);
  for (int i = 0; i < width * height; i++)
    count += a_pixels[i] != b_pixels[i];

  return count;
}

static void
assert_drawn_by (FnlWindow *window, const Renderer *renderer)
{
  g_autoptr (GtkSnapshot) snapshot = gtk_snapshot_new ();
  FnlPainting painting = { 0 };

  fnl_ui_assert_renderer (window, renderer->name);

  fnl_snapshot_append_painting (snapshot, fnl_ui_find (FRAME_BARS), &painting,
                                (FnlPaintingFunc) fnl_scene_paint_frame_bars,
                                fnl_timeline_get_scene (fnl_ui_get_timeline (window)));
  g_assert_cmpint (gsk_render_node_get_node_type (painting.node), ==, renderer->node_type);
  fnl_painting_clear (&painting);
}

static void
add_pictures (GPtrArray *pictures)
{
  fnl_ui_settle ();
  g_ptr_array_add (pictures, capture (TRACKS));
  g_ptr_array_add (pictures, capture (FRAME_BARS));
}

/* The tracks and the frame bars of a new window: first of the whole scene, then zoomed in. */
static GPtrArray *
take_pictures (GtkApplication *application, const Renderer *renderer, int scale)
{
  GPtrArray *pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) cairo_surface_destroy);
  g_autofree char *name = g_strdup_printf ("renderer-%s-%dx", renderer->name, scale);
  FnlWindow *window;

  /* GTK reads GSK_RENDERER only once. This is how its inspector gets a renderer of its own. */
  g_object_set_data (G_OBJECT (gdk_display_get_default ()), "gsk-renderer",
                     (gpointer) renderer->name);
  g_settings_set (fnl_settings_get (), "window-size", "(ii)", 940, 520);
  window = fnl_window_new (application);
  gtk_window_present (GTK_WINDOW (window));
  fnl_ui_wait_until (gtk_widget_get_mapped (GTK_WIDGET (window)));
  fnl_ui_show_session (window, fnl_test_scene_new ());
  assert_drawn_by (window, renderer);
  g_assert_cmpint (gtk_widget_get_scale_factor (GTK_WIDGET (window)), ==, scale);

  add_pictures (pictures);
  fnl_timeline_set_view (fnl_ui_get_timeline (window), (FnlRange){ 0, 13 * FNL_MILLISECOND });
  add_pictures (pictures);
  fnl_ui_screenshot (name);
  gtk_window_destroy (GTK_WINDOW (window));

  return pictures;
}

/* One lies over the tracks, and the two renderers round its colours differently. */
static void
hide_scrollbars (void)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_data (provider, "scrollbar { opacity: 0; }", -1);
  gtk_style_context_add_provider_for_display (
      gdk_display_get_default (), GTK_STYLE_PROVIDER (provider), GTK_STYLE_PROVIDER_PRIORITY_USER);
}

static void
test_same_pixels (gconstpointer data)
{
  GtkApplication *application = GTK_APPLICATION (g_application_get_default ());
  const Renderer gpu = { fnl_ui_get_renderer_name (), GSK_TEXTURE_NODE };
  int scale = GPOINTER_TO_INT (data);
  g_autoptr (GPtrArray) expected = NULL;
  g_autoptr (GPtrArray) actual = NULL;

  /* Beside the window, so that nothing is hovered. */
  fnl_ui_move ((FnlUiPoint){ 1919, 1079 });
  hide_scrollbars ();
  actual = take_pictures (application, &gpu, scale);
  expected = take_pictures (application, &cairo, scale);

  /* Two blank screens would be equal too. */
  g_assert_cmpuint (count_different_pixels (actual->pdata[0], actual->pdata[2]), >, 1000);

  for (guint i = 0; i < actual->len; i++)
    g_assert_cmpuint (count_different_pixels (actual->pdata[i], expected->pdata[i]), ==, 0);
}

/* The argument is the display's scale, which GTK reads once. */
int
main (int argc, char **argv)
{
  const char *scale = argc > 1 && g_ascii_isdigit (*argv[1]) ? argv[1] : "1";

  g_setenv ("GDK_SCALE", scale, TRUE);
  g_setenv ("FENCELINE_TEST_RENDERER", "gl", FALSE);
  fnl_ui_init (&argc, &argv);
  g_test_add_data_func ("/renderer/same-pixels", GINT_TO_POINTER (g_ascii_digit_value (*scale)),
                        test_same_pixels);

  return fnl_ui_run ();
}
