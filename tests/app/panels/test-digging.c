/* The flame graph, instances, source and notes, as a user works with them. */

#include "config.h"

#include "test-app.h"

#include <glib/gstdio.h>

#include "export/fnl-export.h"
#include "fnl-settings.h"
#include "panels/stacks/fnl-flame-view.h"
#include "timeline/timeline-points.h"

#define SOURCE_NAME "D:\\build\\src\\$(touch x); a.c"

/* 40 frames. Animate is quick for sheep and slow for villagers, and frame 30 has a slow Load. */
static char *
write_game (const char *name)
{
  static const char *const kinds[] = { "sheep", "sheep", "villager" };
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *main = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  FnlTrackWriter *audio = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Audio");
  FnlTimerId tick = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Tick", -1);
  FnlTimerId animate = fnl_builder_reserve_timer (builder, FNL_TRACK_THREAD);
  FnlTimerId load = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Load", -1);
  g_autoptr (FnlSession) session = NULL;
  char *path = fnl_test_dup_scratch_path (name);
  FnlExportFormat format;

  fnl_builder_define_timer (builder, animate, "Animate", SOURCE_NAME, 81, 0);
  fnl_track_writer_add_span (audio, 0, 9 * MS,
                             fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Mix", -1),
                             FNL_NO_ARGS);

  for (FnlTime frame = 0, start = 0, time = 0; frame < 40; frame++, start = time)
    {
      fnl_track_writer_begin (main, time, tick, FNL_NO_ARGS);
      for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
        {
          g_autoptr (GByteArray) args = g_byte_array_new ();

          fnl_args_add_string (args, "kind", -1, kinds[i], -1);
          fnl_track_writer_begin (main, time, animate, fnl_args_view (args));
          fnl_track_writer_end (main, time += (i == 2 ? 6 * MS : MS) + frame * 1000);
        }
      fnl_track_writer_begin (main, time, load, FNL_NO_ARGS);
      fnl_track_writer_end (main, time += frame == 30 ? 7 * MS : MS);
      fnl_track_writer_end (main, time += MS);
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, time }, frame);
    }

  session = fnl_builder_finish (builder);
  g_assert_true (fnl_export_guess_format (path, &format, NULL)
                 && fnl_export (session, FNL_RANGE_ALL, format, path, NULL, NULL));

  return path;
}

static FnlWindow *
replace_window (FnlWindow *window)
{
  FnlWindow *next = fnl_window_new (gtk_window_get_application (GTK_WINDOW (window)));

  gtk_window_destroy (GTK_WINDOW (window));
  gtk_window_present (GTK_WINDOW (next));

  return next;
}

static void
test_histogram_to_note (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.json");
  g_autofree char *saved = fnl_test_dup_scratch_path ("saved.fnl");
  g_autofree char *moved = fnl_test_dup_scratch_path ("moved.fnl");
  g_autofree char *finding = NULL;
  GtkWidget *histogram;
  int width;

  fnl_ui_open (window, path);
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Animate", "name"), FNL_UI_LEFT);
  fnl_ui_settle ();
  histogram = fnl_ui_find ("timers/histogram");
  width = gtk_widget_get_width (histogram);
  fnl_ui_drag (fnl_ui_point_in (histogram, width * 0.6, 20),
               fnl_ui_point_in (histogram, width - 2, 20), FNL_UI_LEFT);
  fnl_ui_find ("instances/Animate · 40 instances");

  fnl_ui_click ("instances/grouping");
  fnl_ui_click ("By kind");
  fnl_ui_assert_table ("instances/table", "value,count,max_ns", "villager|40|6.04 ms\n");
  fnl_ui_click_at (fnl_ui_cell ("instances/table", "villager", "count"), FNL_UI_LEFT);
  fnl_ui_press ("n");
  fnl_ui_type ("Villagers are slow");
  fnl_ui_assert_table ("notes/table", "text,subject", "Villagers are slow|Animate\n");

  fnl_ui_press ("ctrl+s");
  fnl_ui_choose_file (saved);
  fnl_ui_find ("Saved saved.fnl");
  g_assert_cmpint (g_rename (saved, moved), ==, 0);

  for (guint i = 0; i < 2; i++)
    {
      window = replace_window (window);
      fnl_ui_open (window, i == 0 ? path : moved);
      fnl_ui_show_panel ("notes");
      fnl_ui_click_at (fnl_ui_cell ("notes/table", "Villagers are slow", "subject"), FNL_UI_LEFT);
      assert_selected (fnl_ui_get_timeline (window), "Animate");
      fnl_ui_find ("selection/villager");
    }

  fnl_ui_click ("Copy Finding");
  fnl_ui_find ("Finding copied as Markdown");
  finding = fnl_ui_dup_clipboard ();
  g_assert_true (g_pattern_match_simple (
      "## moved.fnl\n\nFrame 39 took *### Animate*- kind: villager*> Villagers are slow*--from*",
      finding));
}

static void
test_search_by_argument (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");

  fnl_ui_open (window, path);
  fnl_ui_press ("ctrl+f");
  fnl_ui_type ("villager");
  fnl_ui_find ("40 matches");
  fnl_ui_type (" >6.0365ms");
  fnl_ui_find ("3 matches");
  fnl_ui_press ("F3 F3");
  fnl_ui_find ("2 of 3");
  fnl_ui_find ("selection/6.04 ms");
}

static const char *
get_selected_name (FnlFlameView *graph)
{
  return fnl_stack_tree_get_name (fnl_flame_view_get_tree (graph),
                                  fnl_flame_view_get_selected (graph));
}

static void
test_flame_graph (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlFlameView *graph;
  FnlRect box;

  fnl_document_set_first_place (fnl_window_get_document (window), (FnlPlace){ TRUE, 30 });
  fnl_ui_open (window, path);
  fnl_ui_show_panel ("flame");
  fnl_ui_settle ();
  graph = fnl_ui_find ("flame/graph");
  g_assert_cmpstr (fnl_ui_get_text ("bottom_dock/scope_label"), ==, "Frame 30");
  g_assert_cmpstr (get_selected_name (graph), ==, "Animate");

  fnl_ui_click ("flame/colors");
  fnl_ui_click ("Against a Usual Frame");
  fnl_ui_wait_until (g_str_equal (get_selected_name (graph), "Load"));

  g_assert_true (fnl_flame_view_get_bounds (graph, fnl_flame_view_get_selected (graph), &box));
  fnl_ui_click_at (fnl_ui_point_in (graph, box.x + 9, box.y + 9), FNL_UI_LEFT);
  g_assert_cmpuint (
      fnl_timeline_get_highlighted_timer (timeline), ==,
      fnl_session_find_timer (fnl_timeline_get_session (timeline), FNL_TRACK_THREAD, "Load"));

  fnl_ui_press ("Left Return");
  g_assert_cmpstr (get_selected_name (graph), ==, "Animate");
  g_assert_true (fnl_flame_view_get_bounds (graph, fnl_flame_view_get_selected (graph), &box));
  g_assert_cmpint (box.width, ==, gtk_widget_get_width (GTK_WIDGET (graph)));
  fnl_ui_press ("Escape");
  g_assert_cmpuint (fnl_flame_view_get_zoomed (graph), ==, FNL_STACK_ROOT);

  fnl_ui_click ("flame/as_table");
  fnl_ui_assert_table ("flame/table", "name,count", "Tick|1\nAnimate|3\nLoad|1\n");
  fnl_ui_click ("flame/inverted");
  fnl_ui_assert_table ("flame/table", "name,exclusive_ns",
                       "Animate|8.09 ms\nLoad|7.00 ms\nTick|7.00 ms\nTick|1.00 ms\n");
  fnl_ui_click ("flame/search");
  fnl_ui_type ("load");
  fnl_ui_find ("flame/43.5%");
}

static gboolean
has_plot (FnlTimeline *timeline, FnlGraphScale scale)
{
  const FnlStrip *first = fnl_timeline_lay_out (timeline)->strips->pdata[0];

  return g_str_equal (first->name, "Load per frame") && first->scale == scale;
}

static void
test_views_come_back (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlRange view;

  fnl_ui_open (window, path);
  fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, 30);
  fnl_timeline_set_strip_hidden (
      timeline, fnl_scene_get_track_strip (fnl_timeline_get_scene (timeline), 1), TRUE);
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Load", "name"), FNL_UI_RIGHT);
  fnl_ui_click ("Plot per Frame");
  fnl_ui_wait_until (has_plot (timeline, FNL_SCALE_LINEAR));
  fnl_timeline_set_strip_scale (timeline, fnl_timeline_get_scene (timeline)->strips->pdata[0],
                                FNL_SCALE_CLAMPED);
  view = fnl_timeline_get_view (timeline);

  fnl_ui_show_panel ("notes");
  fnl_ui_click ("Add View");
  fnl_ui_type ("The hitch");
  fnl_ui_press ("F5");

  for (guint step = 0; step < 3; step++)
    {
      if (step == 1)
        {
          window = replace_window (window);
          timeline = fnl_ui_get_timeline (window);
          fnl_ui_open (window, path);
        }
      else if (step == 2)
        {
          fnl_timeline_set_strip_hidden (timeline,
                                         fnl_timeline_get_scene (timeline)->strips->pdata[0], TRUE);
          fnl_timeline_show_all_tracks (timeline);
          fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, 2);
          fnl_ui_show_panel ("notes");
          fnl_ui_click_at (fnl_ui_cell ("notes/table", "The hitch", "text"), FNL_UI_LEFT);
        }

      fnl_ui_settle ();
      fnl_ui_wait_until (has_plot (timeline, FNL_SCALE_CLAMPED));
      g_assert_cmpstr (fnl_ui_get_text ("side_dock/scope_label"), ==,
                       "Frame 30 · without 1 hidden track");
      g_assert_cmpint (ABS (fnl_timeline_get_view (timeline).start - view.start), <, 10);
    }
}

static guint
count_notes (const char *path, const char *text)
{
  g_autoptr (GPtrArray) notes = fnl_notes_load (path, NULL, NULL);
  guint count = 0;

  for (guint i = 0; i < notes->len; i++)
    count += g_str_equal (((FnlNote *) notes->pdata[i])->text, text);

  return count;
}

static void
test_typing_is_not_lost (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");
  g_autofree char *moved = fnl_test_dup_scratch_path ("moved.fnl");
  g_autofree char *earlier = fnl_test_dup_scratch_path ("moved.fnl.earlier");

  fnl_ui_open (window, path);
  fnl_ui_press ("n");
  fnl_ui_type ("one");
  fnl_ui_press ("F5");
  fnl_ui_settle ();
  fnl_ui_type (" two");
  fnl_ui_wait_until (count_notes (path, "one two") == 1);

  g_assert_cmpint (g_rename (path, moved), ==, 0);
  fnl_ui_type (" three");
  fnl_ui_wait_until (count_notes (moved, "one two three") == 1);

  fnl_ui_open (window, moved);
  g_assert_true (fnl_export (fnl_timeline_get_session (fnl_ui_get_timeline (window)),
                             (FnlRange){ 0, 50 * MS }, FNL_EXPORT_FNL, path, NULL, NULL));
  g_assert_cmpint (g_rename (path, moved), ==, 0);
  fnl_ui_press ("F5");
  fnl_ui_wait_until (count_notes (earlier, "one two three") == 1);
}

static gboolean
is_line_in_view (GtkTextView *view, int index)
{
  GdkRectangle visible, place;
  GtkTextIter line;

  gtk_text_buffer_get_iter_at_line (gtk_text_view_get_buffer (view), &line, index);
  gtk_text_view_get_iter_location (view, &line, &place);
  gtk_text_view_get_visible_rect (view, &visible);

  return gdk_rectangle_contains_point (&visible, visible.x, place.y);
}

static void
test_source (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");
  g_autofree char *folder = fnl_test_dup_scratch_path ("sources");
  g_autofree char *file = g_build_filename (folder, "$(touch x); a.c", NULL);
  g_autofree char *copy = fnl_test_dup_scratch_path ("opened-at-81");
  g_autofree char *command = g_strdup_printf ("cp %%f '%.*s%%l'", (int) strlen (copy) - 2, copy);
  g_autofree char *neighbour = g_build_filename (folder, "main.c", NULL);
  g_autofree char *gap = g_strnfill (80, '\n');
  g_autofree char *code = g_strconcat ("one", gap, "SCOPE (Animate);", gap, NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_mkdir (folder, 0700) == 0 && g_file_set_contents (file, code, -1, NULL));

  /* Else the dialog may complete the folder's path to its only file. */
  g_assert_true (g_file_set_contents (neighbour, "", -1, NULL));

  fnl_ui_open (window, path);
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Animate", "name"), FNL_UI_RIGHT);
  fnl_ui_click ("Show Source");
  fnl_ui_find ("source/failure");

  fnl_ui_click ("Choose Folder…");
  fnl_ui_choose_file (folder);
  g_object_get (gtk_text_view_get_buffer (fnl_ui_find ("source/lines")), "text", &text, NULL);
  g_assert_true (g_pattern_match_simple ("    1  one\n*\n   81  SCOPE (Animate);\n*", text));
  fnl_ui_center_of ("source/lines");
  fnl_ui_wait_until (is_line_in_view (fnl_ui_find ("source/lines"), 80));

  g_settings_set_string (fnl_settings_get (), "editor-command", "sh -c 'cat %f'");
  fnl_ui_click ("Open in Editor");
  fnl_ui_find ("In the editor’s command, %f must be an argument of its own");
  g_settings_set_string (fnl_settings_get (), "editor-command", command);
  fnl_ui_click ("Open in Editor");
  fnl_ui_wait_until (g_file_test (copy, G_FILE_TEST_EXISTS));
}

static void
test_save_finding (FnlWindow *window)
{
  g_autofree char *path = write_game ("game.fnl");
  g_autofree char *markdown = fnl_test_dup_scratch_path ("slow load.md");
  g_autofree char *picture = fnl_test_dup_scratch_path ("slow load.png");
  g_autofree char *text = NULL;

  fnl_ui_open (window, path);
  fnl_ui_click ("main_menu_button");
  fnl_ui_click ("Save Finding with a Picture…");
  fnl_ui_choose_file (markdown);
  fnl_ui_find ("Saved slow load.md");
  g_assert_true (g_file_get_contents (markdown, &text, NULL, NULL)
                 && g_file_test (picture, G_FILE_TEST_EXISTS));
  g_assert_true (g_pattern_match_simple ("*Frame 30 took*“Load”*(slow%20load.png)*", text));
}

void
add_digging_tests (void)
{
  fnl_ui_add_test ("/digging/histogram-to-note", test_histogram_to_note);
  fnl_ui_add_test ("/digging/search-by-argument", test_search_by_argument);
  fnl_ui_add_test ("/digging/flame-graph", test_flame_graph);
  fnl_ui_add_test ("/digging/views-come-back", test_views_come_back);
  fnl_ui_add_test ("/digging/typing-is-not-lost", test_typing_is_not_lost);
  fnl_ui_add_test ("/digging/source", test_source);
  fnl_ui_add_test ("/digging/save-finding", test_save_finding);
}
