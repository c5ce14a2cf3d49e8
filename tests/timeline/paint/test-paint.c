#include "config.h"

#include "test-timeline.h"

#include "fnl-test-scene.h"
#include "state/fnl-timeline-controls.h"

#define MS FNL_MILLISECOND
#define WIDTH (FNL_HEADER_WIDTH + 800)
#define HEIGHT 400

typedef struct
{
  FnlSession *session;
  FnlTimeline *timeline;
  const FnlTheme *theme;
  cairo_surface_t *surface;
  int scale;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  *fixture =
      (Fixture){ fnl_test_scene_new (), fnl_timeline_new (), fnl_theme_get (FALSE), .scale = 1 };
  fnl_timeline_set_size (fixture->timeline, WIDTH, HEIGHT);
  fnl_timeline_set_session (fixture->timeline, fixture->session);
  fnl_timeline_set_view (fixture->timeline, (FnlRange){ 0, 40 * MS });
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_clear_pointer (&fixture->surface, cairo_surface_destroy);
  g_object_unref (fixture->timeline);
  fnl_session_unref (fixture->session);
}

static void
paint (Fixture *fixture)
{
  cairo_t *cr;

  while (fnl_timeline_is_busy (fixture->timeline))
    g_main_context_iteration (NULL, TRUE);

  g_clear_pointer (&fixture->surface, cairo_surface_destroy);
  fixture->surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH * fixture->scale,
                                                 HEIGHT * fixture->scale);
  cairo_surface_set_device_scale (fixture->surface, fixture->scale, fixture->scale);
  cr = cairo_create (fixture->surface);
  fnl_scene_paint (fnl_timeline_lay_out (fixture->timeline), cr, 0);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (cr);
}

static FnlColor
get_device_pixel (const Fixture *fixture, int x, int y)
{
  FnlColor color;

  memcpy (&color,
          cairo_image_surface_get_data (fixture->surface)
              + y * cairo_image_surface_get_stride (fixture->surface) + x * 4,
          sizeof color);

  return color;
}

static FnlColor
get_pixel (const Fixture *fixture, double milliseconds, int y)
{
  return get_device_pixel (fixture,
                           (int) (fnl_scene_get_x (fnl_timeline_get_scene (fixture->timeline),
                                                   (FnlTime) (milliseconds * MS))
                                  * fixture->scale),
                           y * fixture->scale);
}

static FnlRect
get_bounds (const Fixture *fixture, FnlSpanRef span)
{
  FnlItem item = fnl_item_of_span (span);
  FnlRect bounds;

  g_assert_true (
      fnl_scene_get_item_bounds (fnl_timeline_lay_out (fixture->timeline), &item, &bounds));

  return bounds;
}

static FnlColor
get_color (const Fixture *fixture, const char *name)
{
  return fnl_theme_get_timer_color (
      fixture->theme,
      fnl_session_get_timer (fixture->session,
                             fnl_session_find_timer (fixture->session, FNL_TRACK_THREAD, name)));
}

static guint
count_other_pixels (const Fixture *fixture, FnlRect rect, FnlColor color)
{
  guint count = 0;

  for (int y = rect.y * fixture->scale; y < (rect.y + rect.height) * fixture->scale; y++)
    for (int x = rect.x * fixture->scale; x < (rect.x + rect.width) * fixture->scale; x++)
      count += get_device_pixel (fixture, x, y) != color;

  return count;
}

static const FnlSpanRef long_physics = { FNL_SCENE_GAME, 0, 1, 2 };

static void
test_covers_every_pixel (Fixture *fixture, gconstpointer data)
{
  for (fixture->scale = 1; fixture->scale <= 2; fixture->scale++)
    {
      FnlRect bounds = get_bounds (fixture, long_physics);

      paint (fixture);
      for (int y = 0; y < HEIGHT * fixture->scale; y++)
        for (int x = 0; x < WIDTH * fixture->scale; x++)
          g_assert_cmphex (get_device_pixel (fixture, x, y) >> 24, ==, 0xFF);

      /* The gap between neighbours is one device pixel at any scale. */
      g_assert_cmphex (get_device_pixel (fixture, (bounds.x + bounds.width) * fixture->scale - 2,
                                         bounds.y * fixture->scale),
                       ==, get_color (fixture, "Physics"));
      g_assert_cmphex (get_device_pixel (fixture, (bounds.x + bounds.width) * fixture->scale - 1,
                                         bounds.y * fixture->scale),
                       ==, fixture->theme->background);
    }
}

static void
test_labels_fade_out (Fixture *fixture, gconstpointer data)
{
  for (int height = 8; height >= 7; height--)
    {
      FnlRect bounds;

      g_object_set (fixture->timeline, "row-height", height, NULL);
      paint (fixture);
      bounds = get_bounds (fixture, long_physics);
      g_assert_cmpint (count_other_pixels (fixture,
                                           (FnlRect){ bounds.x, bounds.y, 200, height - 1 },
                                           get_color (fixture, "Physics"))
                           > 0,
                       ==, height > 7);
    }
}

static void
test_search_fades_the_rest (Fixture *fixture, gconstpointer data)
{
  int y = get_bounds (fixture, long_physics).y;

  g_object_set (fixture->timeline, "search", "phys", NULL);
  paint (fixture);

  g_assert_cmphex (get_pixel (fixture, 31, y), ==, get_color (fixture, "Physics"));
  g_assert_cmphex (get_pixel (fixture, 1.5, y), ==,
                   fnl_color_over (fnl_color_with_alpha (get_color (fixture, "Input"), 0.12),
                                   fixture->theme->background));
}

static void
test_waits_are_grey (Fixture *fixture, gconstpointer data)
{
  int y = get_bounds (fixture, long_physics).y;

  paint (fixture);
  g_assert_cmphex (get_pixel (fixture, 31, y), ==, get_color (fixture, "Physics"));

  g_object_set (fixture->timeline, "wait-pattern", "physics", NULL);
  paint (fixture);
  g_assert_cmphex (get_pixel (fixture, 31, y), ==, fixture->theme->idle);
  g_assert_cmphex (get_pixel (fixture, 1.5, y), ==, get_color (fixture, "Input"));

  g_object_set (fixture->timeline, "dark", TRUE, NULL);
  paint (fixture);
  g_assert_cmphex (get_pixel (fixture, 31, y), ==, fnl_theme_get (TRUE)->idle);
}

/* Two frames of the same colour still look different. */
static void
test_categories_have_stripes (Fixture *fixture, gconstpointer data)
{
  const FnlColor color = 0xFF102030;
  const FnlCategory legend[] = { { "CPU", color }, { "GPU", color } };
  FnlRect foot = { FNL_HEADER_WIDTH + 5, FNL_FRAME_BARS_HEIGHT - 10, 1, 8 };
  cairo_t *cr;

  fnl_timeline_set_frame_categories (fixture->timeline, 0, (const guint8[]){ 0, 1 }, 2, legend, 2);
  paint (fixture);
  cr = cairo_create (fixture->surface);
  fnl_scene_paint_frame_bars (fnl_timeline_get_scene (fixture->timeline), cr, 0);
  cairo_destroy (cr);

  g_assert_cmpuint (count_other_pixels (fixture, foot, color), ==, 0);
  foot.x += 14;
  g_assert_cmpuint (count_other_pixels (fixture, foot, color), ==, 2);
}

/* Of the overlay on black. Only badges and the legend, which is at the right, have a background. */
static guint
count_badge_pixels (Fixture *fixture)
{
  FnlRect left = { FNL_HEADER_WIDTH, 0, 400, HEIGHT };
  cairo_t *cr;

  paint (fixture);
  cr = cairo_create (fixture->surface);
  cairo_paint (cr);
  fnl_scene_paint_overlay (fnl_timeline_lay_out (fixture->timeline), cr, 0);
  cairo_destroy (cr);

  return left.width * left.height - count_other_pixels (fixture, left, fixture->theme->background);
}

static void
test_kinds_of_arrow_have_badges (Fixture *fixture, gconstpointer data)
{
  FnlArrow arrows[2] = { { FNL_ARROW_LAUNCH }, { FNL_ARROW_LAUNCH } };
  const FnlStep step = { { 0, MS }, FNL_STEP_RUNNING, "Step", FNL_NO_ITEM };

  for (guint i = 0; i < G_N_ELEMENTS (arrows); i++)
    {
      fnl_arrow_end_init (&arrows[i].from, fixture->session,
                          (FnlMoment){ (1 + 8 * i) * MS, FNL_SCENE_GAME });
      fnl_arrow_end_init (&arrows[i].to, fixture->session,
                          (FnlMoment){ (5 + 8 * i) * MS, FNL_SCENE_WORKER_2 });
    }

  fnl_timeline_set_path (fixture->timeline, "Path", &step, 1, arrows, 2);
  g_assert_cmpuint (count_badge_pixels (fixture), ==, 0);

  /* It has the same colour. */
  arrows[1].kind = FNL_ARROW_COMPLETE;
  fnl_timeline_set_path (fixture->timeline, "Path", &step, 1, arrows, 2);
  g_assert_cmpuint (count_badge_pixels (fixture), >, 80);
}

static void
test_queue_switches (Fixture *fixture, gconstpointer data)
{
  int pass_y = get_bounds (fixture, (FnlSpanRef){ FNL_SCENE_GRAPHICS }).y + 3;
  int line_y =
      fnl_scene_get_strip_top (
          fnl_timeline_get_scene (fixture->timeline),
          fnl_scene_get_track_strip (fnl_timeline_get_scene (fixture->timeline), FNL_SCENE_COMPUTE))
      + 4;
  FnlColor background = fixture->theme->background;

  for (guint switches = 0; switches < 8; switches++)
    {
      gboolean has_overlays = (switches & 1) != 0;
      gboolean has_lines = (switches & 2) != 0;
      gboolean has_fence_lines = (switches & 4) != 0;

      g_object_set (fixture->timeline, "gpu-overlays", has_overlays, "gpu-lines", has_lines,
                    "fence-lines", has_fence_lines, NULL);
      paint (fixture);
      g_assert_cmpint (get_pixel (fixture, 8.5, pass_y) != background, ==, has_overlays);
      g_assert_cmpint (get_pixel (fixture, 8.97, pass_y) != get_pixel (fixture, 8.5, pass_y), ==,
                       has_lines);
      g_assert_cmphex (get_pixel (fixture, 9, pass_y), ==,
                       has_fence_lines ? fnl_color_over (
                           fnl_color_with_alpha (FNL_COLOR_SIGNAL, 0.25), background)
                                       : background);
    }

  g_assert_cmphex (get_pixel (fixture, 7.2, line_y), ==, fixture->theme->stalled);
  g_assert_cmphex (get_pixel (fixture, 11.2, line_y), ==, fixture->theme->busy);

  /* The wait that nothing releases. */
  g_assert_cmphex (get_pixel (fixture, 15, line_y + 10), ==, fixture->theme->bad);
}

static gboolean
is_live_wait_red (Fixture *fixture, FnlBuilder *builder)
{
  g_autoptr (FnlSession) session = fnl_builder_snapshot (builder);
  FnlStrip *strip;

  fnl_timeline_set_session (fixture->timeline, session);
  fnl_timeline_set_view (fixture->timeline, (FnlRange){ 0, 40 * MS });
  strip = fnl_scene_get_track_strip (fnl_timeline_get_scene (fixture->timeline), FNL_SCENE_COMPUTE);
  paint (fixture);

  return get_pixel (fixture, 15,
                    fnl_scene_get_strip_top (fnl_timeline_get_scene (fixture->timeline), strip)
                        + 14)
         == fixture->theme->bad;
}

static void
test_live_signal_may_be_late (Fixture *fixture, gconstpointer data)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();

  g_assert_false (is_live_wait_red (fixture, builder));
  fnl_track_writer_add_work (fnl_builder_get_track (builder, FNL_SCENE_GRAPHICS),
                             &(FnlGpuWork){ 300 * MS, 301 * MS, FNL_MOMENT_NONE, 0 });
  g_assert_true (is_live_wait_red (fixture, builder));
}

static void
test_sections_clip (Fixture *fixture, gconstpointer data)
{
  FnlStrip *worker =
      fnl_scene_get_track_strip (fnl_timeline_get_scene (fixture->timeline), FNL_SCENE_WORKER_1);
  FnlRect before;

  fnl_timeline_set_strip_section (fixture->timeline, worker, FNL_SECTION_TOP);
  fnl_timeline_set_size (fixture->timeline, WIDTH, 160);
  before = get_bounds (fixture, (FnlSpanRef){ FNL_SCENE_WORKER_1 });
  fnl_timeline_scroll_to (fixture->timeline, 110);
  paint (fixture);

  g_assert_cmpint (fnl_timeline_get_scroll (fixture->timeline)->scroll, ==, 110);
  g_assert_cmphex (get_pixel (fixture, 2.1, before.y), ==, get_color (fixture, "Animate"));
  g_assert_cmphex (get_pixel (fixture, 31, before.y + 12), ==, fixture->theme->background);
}

static void
test_cut_text (Fixture *fixture, gconstpointer data)
{
  FnlFont *fonts[FNL_N_FONTS] = { fnl_font_new ("Sans", PANGO_WEIGHT_NORMAL, 1, 1) };
  const char *number = "18446744073709551615";
  FnlCanvas canvas;
  cairo_t *cr;
  int width;

  paint (fixture);
  cr = cairo_create (fixture->surface);
  fnl_canvas_begin (&canvas, cr, (FnlRect){ 0, 0, WIDTH, HEIGHT }, fonts, 1, FALSE);
  width = (int) fnl_canvas_measure_text (&canvas, FNL_FONT_REGULAR, number) + 1;

  /* One pixel less costs a digit, and more to make room for the ellipsis. */
  g_assert_cmpuint (fnl_canvas_fit_text (&canvas, FNL_FONT_REGULAR, number, width), ==,
                    strlen (number));
  g_assert_cmpuint (fnl_canvas_fit_text (&canvas, FNL_FONT_REGULAR, number, width - 2), <,
                    strlen (number) - 1);
  g_assert_cmpuint (fnl_canvas_fit_text (&canvas, FNL_FONT_REGULAR, "äöüäöüäöü", 40) % 2, ==, 0);
  fnl_canvas_end (&canvas);
  cairo_destroy (cr);
  fnl_font_free (fonts[0]);
}

static void
test_every_script_is_cut (Fixture *fixture, gconstpointer data)
{
  static const char *const words[] = { "עדכון ", "อัปเดต",   "تحديث ",      "अद्यतन ",
                                       "更新",   "Update ", "Tick עדכון ", "e\u0301" };
  const FnlColor paper = 0xFFFFFFFF;
  FnlFont *fonts[FNL_N_FONTS] = { fnl_font_new ("Sans", PANGO_WEIGHT_NORMAL, 1, 1) };

  paint (fixture);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (words); i++)
    for (int width = 60; width < 600; width += 173)
      {
        g_autoptr (GString) text = g_string_new (NULL);
        cairo_t *cr = cairo_create (fixture->surface);
        FnlCanvas canvas;

        while (text->len < 2000)
          g_string_append (text, words[i / 2]);

        fnl_canvas_begin (&canvas, cr, (FnlRect){ 0, 0, WIDTH, HEIGHT }, fonts, 1, i % 2);
        fnl_canvas_fill (&canvas, (FnlRect){ 0, 0, WIDTH, 20 }, paper);
        g_assert_cmpint (fnl_canvas_draw_text (&canvas, (FnlRect){ 0, 0, width, 20 },
                                               FNL_FONT_REGULAR, 0xFF000000, text->str),
                         ==, width);
        fnl_canvas_end (&canvas);
        cairo_destroy (cr);
        cairo_surface_flush (fixture->surface);

        /* The text reaches nearly to the end of its box, and no further. */
        g_assert_cmpuint (count_other_pixels (fixture, (FnlRect){ width - 36, 0, 36, 20 }, paper),
                          >, 0);
        g_assert_cmpuint (count_other_pixels (fixture, (FnlRect){ width + 1, 0, 200, 20 }, paper),
                          ==, 0);
      }

  fnl_font_free (fonts[0]);
}

static guint
count_label_pixels (Fixture *fixture)
{
  FnlRect box;

  paint (fixture);
  box = get_bounds (fixture, long_physics);
  box = (FnlRect){ box.x + 2, box.y, box.width - 4, box.height - 1 };

  return count_other_pixels (fixture, box, get_color (fixture, "Physics"));
}

static void
test_text_scale (Fixture *fixture, gconstpointer data)
{
  guint normal = count_label_pixels (fixture);

  g_assert_cmpuint (normal, >, 0);
  g_object_set (fixture->timeline, "text-scale", 1.5, NULL);
  g_assert_cmpuint (count_label_pixels (fixture), >, normal * 3 / 2);
  g_assert_cmpint (get_bounds (fixture, long_physics).height, ==, FNL_ROW_HEIGHT * 3 / 2);
}

static void
test_pictures (Fixture *fixture, gconstpointer data)
{
  g_autofree char *png = fnl_test_dup_scratch_path ("scene.png");
  g_autofree char *svg = fnl_test_dup_scratch_path ("scene.SVG");
  g_autofree char *text = NULL;
  int y = get_bounds (fixture, long_physics).y + FNL_FRAME_BARS_HEIGHT;

  g_assert_true (fnl_scene_save_picture (fnl_timeline_lay_out (fixture->timeline), png, NULL));
  fixture->surface = cairo_image_surface_create_from_png (png);
  g_assert_cmpint (cairo_image_surface_get_height (fixture->surface), ==,
                   HEIGHT + FNL_FRAME_BARS_HEIGHT);
  g_assert_cmphex (get_pixel (fixture, 31, y), ==, get_color (fixture, "Physics"));

  g_assert_true (fnl_scene_save_picture (fnl_timeline_lay_out (fixture->timeline), svg, NULL));
  g_assert_true (g_file_get_contents (svg, &text, NULL, NULL));
  g_assert_true (g_str_has_suffix (text, "</svg>\n"));
  g_assert_null (strstr (text, "<image"));
}

/* Times at both ends of what a session can hold, at both ends of the zoom. */
static void
test_extreme_times (Fixture *fixture, gconstpointer data)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlSession) session = NULL;

  fnl_track_writer_add_span (fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Far"),
                             -FNL_TIME_LIMIT + 1, FNL_TIME_LIMIT - 1, 2, FNL_NO_ARGS);
  fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ 40 * MS, FNL_TIME_LIMIT - 1 }, 2);
  fnl_builder_add_counter_value (builder, 0, 30 * MS, G_MAXDOUBLE);
  fnl_builder_add_counter_value (builder, 0, 35 * MS, -G_MAXDOUBLE);
  session = fnl_builder_finish (builder);
  fnl_timeline_set_session (fixture->timeline, session);

  for (guint i = 0; i < 12; i++)
    {
      FnlRange view;

      paint (fixture);
      view = fnl_timeline_get_view (fixture->timeline);
      g_assert_cmpint (view.start, <=, view.end);
      fnl_scene_hit_test (fnl_timeline_lay_out (fixture->timeline), WIDTH - 1, 200);
      fnl_timeline_zoom (fixture->timeline, i % 4 == 3 ? 1e-30 : 1e7, i < 6 ? 0 : WIDTH);
      fnl_timeline_pan (fixture->timeline, i < 6 ? -1e4 : 1e4);
    }
}

/* Spans of 50 ns, with one of 20 µs in each millisecond of the second half. A column is 50 µs. */
static void
test_merged_spans_by_length (Fixture *fixture, gconstpointer data)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Step", -1);
  guint n_short = 0, n_long = 0;
  int y;

  for (FnlTime time = 0; time < 40 * MS; time += 500)
    {
      fnl_track_writer_begin (track, time, timer, FNL_NO_ARGS);
      time += time >= 20 * MS && time % MS == MS / 2 ? 20 * FNL_MICROSECOND : 0;
      fnl_track_writer_end (track, time + 50);
    }
  fnl_session_unref (fixture->session);
  fixture->session = fnl_builder_finish (builder);
  fnl_timeline_set_session (fixture->timeline, fixture->session);
  fnl_timeline_set_view (fixture->timeline, (FnlRange){ 0, 40 * MS });
  g_object_set (fixture->timeline, "color-by-length", TRUE, NULL);
  paint (fixture);

  y = get_bounds (fixture, (FnlSpanRef){ 0 }).y;
  for (int x = 0; x < 800; x++)
    {
      FnlColor color = get_device_pixel (fixture, FNL_HEADER_WIDTH + x, y);

      n_short += x < 390 && color == fnl_theme_get_length_color (fixture->theme, 50);
      n_long += color == fnl_theme_get_length_color (fixture->theme, 20 * FNL_MICROSECOND);
    }
  g_assert_cmpuint (n_short, >=, 385);
  g_assert_cmpuint (n_long, >=, 20);
  g_assert_cmpuint (n_long, <=, 3 * 20);
}

void
add_paint_tests (void)
{
#define ADD(name, func) g_test_add ("/paint/" name, Fixture, NULL, set_up, func, tear_down)
  ADD ("covers-every-pixel", test_covers_every_pixel);
  ADD ("labels-fade-out", test_labels_fade_out);
  ADD ("search-fades-the-rest", test_search_fades_the_rest);
  ADD ("merged-spans-by-length", test_merged_spans_by_length);
  ADD ("waits-are-grey", test_waits_are_grey);
  ADD ("categories-have-stripes", test_categories_have_stripes);
  ADD ("kinds-of-arrow-have-badges", test_kinds_of_arrow_have_badges);
  ADD ("queue-switches", test_queue_switches);
  ADD ("live-signal-may-be-late", test_live_signal_may_be_late);
  ADD ("sections-clip", test_sections_clip);
  ADD ("cut-text", test_cut_text);
  ADD ("every-script-is-cut", test_every_script_is_cut);
  ADD ("text-scale", test_text_scale);
  ADD ("pictures", test_pictures);
  ADD ("extreme-times", test_extreme_times);
#undef ADD
}
