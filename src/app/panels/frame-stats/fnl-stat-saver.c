#include "config.h"

#include "fnl-stat-saver.h"

#include <glib/gi18n-lib.h>

#include "frame-stats/fnl-stat-export.h"
#include "frame-stats/fnl-stat-tables.h"

typedef struct
{
  FnlSession *session;
  FnlRange range;
  GArray *tracks;
  guint capture;
  char *timer_filter; /* the timers to export; NULL to export the frame stats of `capture` */
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;

  fnl_session_unref (request->session);
  g_array_unref (request->tracks);
  g_free (request->timer_filter);
  g_free (request);
}

static gboolean
save (gpointer data, const char *path, GError **error)
{
  const Request *request = data;
  g_autoptr (FnlFilter) timers = fnl_filter_new (request->timer_filter);
  g_autoptr (GArray) series = NULL;
  g_autoptr (FnlStatSheet) sheet =
      request->timer_filter == NULL
          ? fnl_stat_sheet_new (request->session, request->capture, NULL, error)
          : fnl_stat_sheet_new_for_export (request->session,
                                           &(FnlQuery){ request->range, request->tracks }, timers,
                                           NULL, error);

  if (sheet == NULL)
    return FALSE;

  series = fnl_stat_sheet_list_series (sheet, NULL);

  return fnl_stat_sheet_export (sheet, request->range, series, path, NULL, error);
}

void
fnl_stat_saver_save (FnlPanel *panel, guint capture, const char *timer_filter, GFile *file)
{
  FnlSelection *selection = fnl_panel_get_selection (panel);
  FnlSession *session = fnl_selection_get_session (selection);
  Request request = { .range = fnl_selection_get_range (selection), .capture = capture };

  /* A load may have replaced the trace while the dialog was open. */
  if (session == NULL || (timer_filter == NULL && capture >= fnl_stat_sheet_count (session)))
    return;

  request.session = fnl_session_ref (session);
  request.tracks = fnl_selection_list_tracks (selection);
  request.timer_filter = g_strdup (timer_filter);
  fnl_document_write_async (fnl_panel_get_document (panel), file, save,
                            g_memdup2 (&request, sizeof request), free_request, NULL, NULL);
}

void
fnl_stat_saver_choose_file (GtkWidget *widget, FnlFileFunc func)
{
  fnl_file_dialog_save (widget, _ ("Export for Unreal’s Report Tools"), "Profile.csv", func);
}
