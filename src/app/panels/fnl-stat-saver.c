#include "config.h"

#include "fnl-stat-saver.h"

#include "fnl-stat-export.h"
#include "fnl-stat-tables.h"
#include "fnl-window.h"

typedef struct
{
  FnlSession *session;
  FnlRange range;
  GArray *tracks;
  guint capture;
  FnlFilter *timers;
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;

  fnl_session_unref (request->session);
  g_array_unref (request->tracks);
  g_clear_pointer (&request->timers, fnl_filter_free);
  g_free (request);
}

static gboolean
save (gconstpointer data, const char *path, GError **error)
{
  const Request *request = data;
  g_autoptr (GArray) series = NULL;
  g_autoptr (FnlStatSheet) sheet =
      fnl_stat_sheet_count (request->session) > 0
          ? fnl_stat_sheet_new (request->session, request->capture, NULL, error)
          : fnl_stat_sheet_new_for_export (request->session,
                                           &(FnlQuery){ request->range, request->tracks },
                                           request->timers, NULL, error);

  if (sheet == NULL)
    return FALSE;

  series = fnl_stat_sheet_list_series (sheet, NULL);

  return fnl_stat_sheet_export (sheet, request->range, series, path, NULL, error);
}

void
fnl_stat_saver_start (FnlPanel *panel, guint capture, const char *timers, GFile *file)
{
  FnlTimeline *timeline = fnl_panel_get_timeline (panel);
  Request request = {
    fnl_session_ref (fnl_timeline_get_session (timeline)),
    fnl_timeline_get_range (timeline),
    fnl_timeline_list_visible_tracks (timeline),
    capture,
    fnl_filter_new (timers),
  };

  fnl_window_save_file (fnl_window_of (panel), file, save, g_memdup2 (&request, sizeof request),
                        free_request);
}
