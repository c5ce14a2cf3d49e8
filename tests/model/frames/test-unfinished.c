/* When a frame that never ends counts, in the model and for each kind of source. */

#include "config.h"

#include "test-frames.h"

#include "build/fnl-builder.h"
#include "export/fnl-export.h"
#include "fnl-test-utrace.h"

#define N_FRAMES 20

static FnlBuilder *
game_new (FnlTime frame_length)
{
  FnlBuilder *builder = fnl_builder_new ();

  for (int i = 0; i < N_FRAMES; i++)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                           (FnlRange){ i * frame_length, (i + 1) * frame_length }, FNL_FRAME_NONE);

  return builder;
}

static FnlSession *
snapshot_with_open_frame (FnlBuilder *builder, FnlTime start, FnlTime length)
{
  fnl_builder_extend (builder, start + length);
  fnl_builder_set_open_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, start + length },
                              FNL_FRAME_NONE);

  return fnl_builder_snapshot (builder);
}

static void
test_longer_than_a_hitch (void)
{
  static const struct
  {
    FnlTime usual, open, counted;
  } cases[] = {
    { 2 * MS, 16 * MS, 0 },
    { 2 * MS, 17 * MS, 17 * MS },
    { 100 * MS, 199 * MS, 0 },
    { 100 * MS, 201 * MS, 201 * MS },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlBuilder) builder = game_new (cases[i].usual);
      g_autoptr (FnlSession) session =
          snapshot_with_open_frame (builder, N_FRAMES * cases[i].usual, cases[i].open);

      g_assert_cmpint (get_hang_length (session), ==, cases[i].counted);
      g_assert_cmpuint (session->frames[FNL_FRAME_GAME].end, ==, N_FRAMES + (cases[i].counted > 0));
    }
}

static void
test_grows_and_ends (void)
{
  g_autoptr (FnlBuilder) builder = game_new (10 * MS);
  g_autoptr (FnlSession) early = snapshot_with_open_frame (builder, 200 * MS, 100 * MS);
  g_autoptr (FnlSession) late = snapshot_with_open_frame (builder, 200 * MS, 900 * MS);
  g_autoptr (FnlSession) ended = NULL;

  fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ 200 * MS, 1200 * MS },
                         FNL_FRAME_NONE);
  ended = fnl_builder_finish (builder);

  g_assert_cmpint (get_hang_length (early), ==, 100 * MS);
  g_assert_cmpint (get_hang_length (late), ==, 900 * MS);
  g_assert_cmpint (fnl_session_get_unfinished_frame (late, FNL_FRAME_GAME)->number, ==, N_FRAMES);
  g_assert_cmpint (get_hang_length (ended), ==, 0);
  g_assert_cmpuint (ended->frames[FNL_FRAME_GAME].end, ==, N_FRAMES + 1);
}

static void
test_outlasts_what_is_kept (void)
{
  g_autoptr (FnlBuilder) builder = game_new (10 * MS);
  g_autoptr (FnlSession) before = snapshot_with_open_frame (builder, 200 * MS, 4000 * MS);
  g_autoptr (FnlSession) after = NULL;

  fnl_builder_drop_before (builder, 3200 * MS);
  after = fnl_builder_snapshot (builder);

  g_assert_cmpint (get_hang_length (before), ==, 4000 * MS);
  g_assert_cmpint (get_hang_length (after), ==, 1000 * MS);
}

static void
test_saved (gconstpointer name)
{
  g_autoptr (FnlBuilder) builder = game_new (10 * MS);
  g_autoptr (FnlSession) session = snapshot_with_open_frame (builder, 200 * MS, 3500 * MS);
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (FnlSession) whole = NULL;
  g_autoptr (FnlSession) part = NULL;
  FnlExportFormat format;

  g_assert_true (fnl_export_guess_format (path, &format, NULL));
  g_assert_true (fnl_export (session, FNL_RANGE_ALL, format, path, NULL, NULL));
  whole = fnl_test_load (path);
  fnl_test_assert_same_session (session, whole, FNL_DUMP_FRAMES);
  g_assert_cmpint (get_hang_length (whole), ==, 3500 * MS);

  g_assert_true (fnl_export (session, (FnlRange){ 100 * MS, 1200 * MS }, format, path, NULL, NULL));
  part = fnl_test_load (path);
  g_assert_cmpint (get_hang_length (part), ==, 1000 * MS);
}

/* A thread's frames of 10 ms, each marked by @mark, then @ending. Another thread is heard from at
 * 3.7 s. */
static FnlTime
get_marked_hang (const char *mark, const char *ending)
{
  g_autoptr (GString) json =
      g_string_new ("[{\"ph\":\"i\",\"name\":\"Alive\",\"tid\":2,\"ts\":3700000}");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlSession) marked = NULL;

  for (int i = 0; i < N_FRAMES; i++)
    g_string_append_printf (json, ",{'name':'Tick','tid':1,'ts':%d,%s}", i * 10000, mark);
  g_string_append_printf (json, "%s]", ending);
  session = fnl_test_decode_text (g_strdelimit (json->str, "'", '"'));
  marked = fnl_session_new_with_frame_marker (session, "Tick", NULL);

  return get_hang_length (marked);
}

static void
test_markers (void)
{
  static const char whole[] = "'ph':'X','dur':10000", part[] = "'ph':'X','dur':100",
                    instant[] = "'ph':'i'";
  static const char open_marker[] = ",{'ph':'B','name':'Tick','tid':1,'ts':200000}";
  static const char open_span[] = ",{'ph':'B','name':'Load','tid':1,'ts':201000}";

  g_assert_cmpint (get_marked_hang (whole, open_marker), ==, 3500 * MS);
  g_assert_cmpint (get_marked_hang (part, open_marker), ==, 3500 * MS);
  g_assert_cmpint (get_marked_hang (part, open_span), ==, 3510 * MS);
  g_assert_cmpint (get_marked_hang (instant, open_span), ==, 3510 * MS);
  g_assert_cmpint (
      get_marked_hang (part, ",{'ph':'X','name':'Tick','tid':1,'ts':200000,'dur':900000}"), ==,
      900 * MS);

  /* The game has left its loop. */
  g_assert_cmpint (get_marked_hang (whole, ""), ==, 0);
  g_assert_cmpint (get_marked_hang (whole, open_span), ==, 0);
  g_assert_cmpint (get_marked_hang (part, ""), ==, 0);
  g_assert_cmpint (get_marked_hang (instant, ",{'ph':'B','name':'Idle','tid':2,'ts':201000}"), ==,
                   0);
}

/* The render thread ends a frame at @last_event. */
static FnlTime
get_unreal_hang (gboolean begins_another, FnlTime last_event)
{
  static const char mark[] = "%d Misc.%sFrame Cycle:u64=@%" G_GINT64_FORMAT " FrameType:u8=%d\n";
  g_autoptr (GString) script = g_string_new (NULL);
  g_autoptr (FnlSession) session = NULL;

  for (int i = 0; i < N_FRAMES + begins_another; i++)
    {
      g_string_append_printf (script, mark, 2, "Begin", i * 10 * MS, 0);
      if (i < N_FRAMES)
        g_string_append_printf (script, mark, 2, "End", (i + 1) * 10 * MS, 0);
    }
  g_string_append_printf (script, mark, 3, "Begin", last_event - MS, 1);
  g_string_append_printf (script, mark, 3, "End", last_event, 1);
  session = fnl_test_utrace_load (7, script->str);

  return get_hang_length (session);
}

static void
test_unreal (void)
{
  g_assert_cmpint (get_unreal_hang (TRUE, 3700 * MS), ==, 3500 * MS);
  g_assert_cmpint (get_unreal_hang (FALSE, 3700 * MS), ==, 0);

  /* The game thread's last packet may be all that is missing. */
  g_assert_cmpint (get_unreal_hang (TRUE, 230 * MS), ==, 0);
}

static void
test_unreal_cut_anywhere (void)
{
  g_autofree char *path = fnl_test_dup_sample_path ("unreal/ue58-game.utrace");
  g_autofree char *data = NULL;
  gsize size;

  if (path == NULL)
    return;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  for (gsize cut = 1600000; cut < size; cut += 100000)
    {
      g_autoptr (FnlSession) session = fnl_test_decode (data, cut, 0, NULL);

      g_assert_cmpint (get_hang_length (session), ==, 0);
      g_assert_null (fnl_test_find_problem (session, "frames-from-loop"));
    }
}

void
add_unfinished_tests (void)
{
  g_test_add_func ("/unfinished/longer-than-a-hitch", test_longer_than_a_hitch);
  g_test_add_func ("/unfinished/grows-and-ends", test_grows_and_ends);
  g_test_add_func ("/unfinished/outlasts-what-is-kept", test_outlasts_what_is_kept);
  g_test_add_data_func ("/unfinished/saved/fnl", "hang.fnl", test_saved);
  g_test_add_data_func ("/unfinished/saved/json", "hang.json", test_saved);
  g_test_add_func ("/unfinished/markers", test_markers);
  g_test_add_func ("/unfinished/unreal", test_unreal);
  g_test_add_func ("/unfinished/unreal-cut-anywhere", test_unreal_cut_anywhere);
}
