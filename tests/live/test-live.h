#pragma once

#include "fnl-recording.h"
#include "fnl-test-game.h"

G_BEGIN_DECLS

/* A recording, and all that it has told its owner. */
typedef struct
{
  FnlRecording *recording;
  FnlSession *session;
  GPtrArray *spikes;
  GPtrArray *warnings;
  gboolean has_ended;
  GError *error;
  char *outcome;
} Viewer;

/* Takes @source. @flight may be NULL. */
Viewer *viewer_new (FnlSource *source, const FnlFlightSettings *flight);
Viewer *viewer_attach (const FnlTestGame *game, const FnlFlightSettings *flight);
void viewer_free (Viewer *self);

void viewer_wait_for_frames (Viewer *self, guint64 n_more);
void viewer_wait_for_dump (Viewer *self, FnlDumpParts parts, const char *text);
void viewer_wait_for_end (Viewer *self);
FnlSession *viewer_save_and_load (Viewer *self, const char *name);

/* Runs the main loop until @condition holds, for half a minute at most. */
#define WAIT_UNTIL(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND; !(condition);          \
       live_take_turn ())                                                                          \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

void live_take_turn (void);

/* Sockets on loopback. A listener takes a free port. */
GSocket *live_connect (guint port);
GSocket *live_listen (guint *port);
void live_send (GSocket *socket, gconstpointer data, gsize size);

void test_live_add_flight_tests (void);
void test_live_add_unreal_tests (void);
void test_live_add_command_tests (void);
void test_live_add_launcher_tests (void);
void test_live_add_protocol_tests (void);
void test_live_add_instrument_tests (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Viewer, viewer_free)

G_END_DECLS
