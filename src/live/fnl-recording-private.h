#pragma once

#include "fnl-intake.h"
#include "fnl-recording.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_NEWS_SPIKE,
  FNL_NEWS_WARNING,
} FnlNewsKind;

struct _FnlRecording
{
  FnlSource *source;
  FnlTime duration;
  gboolean disk_only;
  GCancellable *stopping;
  GThread *thread;
  GSource *wakeup;

  /* The owner's thread. */
  FnlRecordingFuncs funcs;
  gpointer owner;
  gboolean is_closed;

  GMutex mutex;
  FnlRecordingStatus status;
  FnlSession *session;
  FnlIntake *intake;
  GByteArray *commands; /* blocks that are still to be sent */
  FnlFlightSettings flight;
  gboolean flight_changed;
  GQueue news;
  char *last_warning;
  GError *error;
  char *outcome;
};

/* These two are safe from any thread. */
void fnl_recording_wake_owner (FnlRecording *self);
void fnl_recording_post_news (FnlRecording *self, FnlNewsKind kind, const char *text);

/* fnl-recording-thread.c */
gpointer fnl_recording_run (gpointer recording);

G_END_DECLS
