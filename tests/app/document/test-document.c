/* FnlDocument by itself: how its loads and saves end. */

#include "config.h"

#include "test-app.h"

#include "fnl-test-game.h"
#include "fnl-test-scene.h"

static void
keep_result (GObject *source, GAsyncResult *result, gpointer data)
{
  *(GAsyncResult **) data = g_object_ref (result);
}

static void
log_message (FnlDocument *document, FnlMessageKind kind, const char *text, GString *log)
{
  if (text != NULL)
    g_string_append_printf (log, "%s: %s\n", kind == FNL_MESSAGE_ERROR ? "error" : "other", text);
}

static FnlDocument *
new_document_with_scene (void)
{
  g_autoptr (FnlSession) session = fnl_test_scene_new ();
  FnlDocument *document = fnl_document_new ();

  fnl_document_set_session (document, session, "Scene");

  return document;
}

static GFile *
new_scratch_file (const char *name)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);

  return g_file_new_for_path (path);
}

static gboolean
save (FnlDocument *document, GFile *file)
{
  g_autoptr (GAsyncResult) result = NULL;
  gboolean is_whole;

  fnl_document_save_async (document, file, FNL_RANGE_ALL, keep_result, &result);
  fnl_ui_wait_until (result != NULL);

  return fnl_document_save_finish (document, result, &is_whole, NULL) && is_whole;
}

static void
test_save_and_load (FnlWindow *window)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (FnlDocument) document = new_document_with_scene ();
  g_autoptr (GFile) file = new_scratch_file ("scene.fnl");
  g_autoptr (GFile) missing = new_scratch_file ("missing.fnl");
  g_autoptr (GAsyncResult) replaced = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *title = NULL;

  g_signal_connect (document, "message", G_CALLBACK (log_message), log);
  g_assert_true (save (document, file));
  g_assert_cmpstr (log->str, ==, "other: Saved scene.fnl\n");

  fnl_document_load_async (document, missing, NULL, keep_result, &replaced);
  fnl_document_load_async (document, file, NULL, keep_result, &result);
  fnl_ui_wait_until (replaced != NULL && result != NULL);
  g_assert_false (fnl_document_load_finish (document, replaced, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (fnl_document_load_finish (document, result, NULL, NULL));
  title = fnl_document_dup_title (document);
  g_assert_cmpstr (title, ==, "scene.fnl");

  g_assert_false (save (document, file));
  g_assert_nonnull (strstr (log->str, "error: Will not write to "));

  /* A reload that fails keeps the trace, and says why. */
  g_string_truncate (log, 0);
  g_assert_true (g_file_delete (file, NULL, NULL));
  fnl_document_reload (document, NULL);
  fnl_ui_wait_until (log->len > 0);
  g_assert_true (g_str_has_prefix (log->str, "error: "));
  g_assert_cmpuint (fnl_session_get_counts (fnl_document_get_session (document)).game_frames, ==,
                    2);
}

static void
test_close (FnlWindow *window)
{
  g_autoptr (FnlDocument) document = new_document_with_scene ();
  g_autoptr (GFile) file = new_scratch_file ("closing.fnl");
  g_autoptr (GFile) missing = new_scratch_file ("missing.fnl");
  g_autoptr (GAsyncResult) loaded = NULL;
  g_autoptr (GAsyncResult) saved = NULL;
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GError) error = NULL;
  gboolean is_whole;

  fnl_document_save_async (document, file, FNL_RANGE_ALL, keep_result, &saved);
  fnl_document_load_async (document, missing, NULL, keep_result, &loaded);
  fnl_document_close (document);
  fnl_ui_wait_until (saved != NULL && loaded != NULL);

  g_assert_false (fnl_document_load_finish (document, loaded, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (fnl_document_save_finish (document, saved, &is_whole, NULL));
  session = fnl_test_load (g_file_peek_path (file));
  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 2);
}

void
add_document_tests (void)
{
  fnl_ui_add_test ("/document/save-and-load", test_save_and_load);
  fnl_ui_add_test ("/document/close", test_close);
}
