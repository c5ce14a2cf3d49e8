/* The state that a recording's thread shares with the thread that owns the recording. */

#pragma once

#include "fnl-intake.h"
#include "fnl-recording.h"
#include "sources/fnl-source-private.h"

typedef enum
{
  FNL_NEWS_SPIKE,
  FNL_NEWS_WARNING,
  FNL_NEWS_NOTICE,
} FnlNewsKind;

struct _FnlRecording
{
  FnlSource *source;
  FnlTime duration;
  gboolean disk_only;
  GCancellable *stopping;
  GThread *thread;
  GSource *wakeup;

  /* Only the owner's thread uses `funcs`, `owner` and `is_closed`. */
  FnlRecordingFuncs funcs;
  gpointer owner;
  gboolean is_closed;

  GMutex mutex; /* guards the members after it */
  FnlRecordingStatus status;
  FnlSession *session;
  FnlIntake *intake;
  GQueue commands; /* FnlTraceCommand not sent yet, each allocated together with its text */
  FnlFlightSettings flight;
  gboolean flight_changed;
  GQueue news;
  char *last_warning;
  GError *error;
  char *outcome;
};

/* fnl_recording_wake_owner() and fnl_recording_post_news() schedule the owner's callbacks in its
 * main context. Both are thread-safe. */
void fnl_recording_wake_owner (FnlRecording *self);
void fnl_recording_post_news (FnlRecording *self, FnlNewsKind kind, const char *text);

/* The GThreadFunc of the recording's thread. */
gpointer fnl_recording_run (gpointer recording);
