/* A source says how a recording gets its connection: by attaching to a game, launching one or
 * listening for one. Making a source is quick; the recording's thread does the waiting. */

#pragma once

#include <gio/gio.h>

#include "fnl-announcements.h"
#include "fnl-discovery.h"
#include "fnl-instrument.h"
#include "protocols/fnl-protocol.h"

#define FNL_UNREAL_TRACE_PORT 1981
#define FNL_UNREAL_CONTROL_PORT 1985

#define FNL_DEFAULT_START_TIMEOUT (60 * FNL_SECOND)

FnlSource *fnl_source_new_for_game (const FnlGame *game);
FnlSource *fnl_source_new_for_pid (guint pid, GError **error);

/* Like fnl_source_new_for_pid(), but also accepts a process without the trace library or the layer.
 * Such a process sends no stream, so the source needs an instrument with `stands_alone`, such as
 * the sampler. */
FnlSource *fnl_source_new_for_process (GPid pid, GError **error);

/* A source that attaches to the game at @address, "HOST:PORT". @token may be NULL. */
FnlSource *fnl_source_new_for_tcp (const char *address, const char *token, GError **error);

/* A source that attaches to a game of @protocol, which must have an FnlTcpAccess. @address is
 * "HOST" or "HOST:PORT". */
FnlSource *fnl_source_new_for_protocol (const FnlProtocol *protocol,
                                        const char *address,
                                        GError **error);

/* Attaches to the game at @address. With a @token, only the trace library's protocol is tried. If
 * @token is NULL, the other protocols are tried after it, and an address without a port means the
 * first protocol that has a default port. */
FnlSource *fnl_source_new_for_any_tcp (const char *address, const char *token, GError **error);

/* Fails if the version of the game's protocol is not known. */
FnlSource *fnl_source_new_for_announced_game (const FnlAnnouncedGame *game, GError **error);

/* Listens for an Unreal game on @address, which is "ADDRESS:PORT", or "PORT" for loopback. @control
 * is NULL, or the "HOST" or "HOST:PORT" of a game's control port; that game is then asked to
 * connect. */
FnlSource *fnl_source_new_for_unreal (const char *address, const char *control, GError **error);

typedef struct
{
  const char *const *argv;
  const char *folder;             /* the working directory, or NULL */
  const char *const *environment; /* "NAME=VALUE" to add to our environment; or NULL */
  gboolean ends_with_recording;   /* stopping the recording ends the program too */
  gboolean keeps_off_stdout;      /* the program's standard output goes to standard error */
  const char *game_name;          /* which process is the game, by name; NULL to guess */
  /* How long to wait, after the program exits, for the processes that it left running to connect. 0
   * means the default. */
  FnlTime start_timeout;
  /* The instruments to record with: a NULL-terminated array, or NULL. fnl_source_new_for_launch()
   * takes ownership of them, even if it fails. */
  FnlInstrument *const *instruments;
} FnlLaunch;

/* Starts a program with the Vulkan layer on. The recording includes its very first event. */
FnlSource *fnl_source_new_for_launch (const FnlLaunch *launch, GError **error);

void fnl_source_free (FnlSource *self);

/* Overrides the source's default protocol. Call it before recording. */
void fnl_source_set_protocol (FnlSource *self, const FnlProtocol *protocol);

/* Adds @instrument, and takes ownership of it. Call it before recording. For a launch, use the
 * `instruments` of FnlLaunch instead. */
void fnl_source_add_instrument (FnlSource *self, FnlInstrument *instrument);

/* The printable name of the game, the program or the address. */
const char *fnl_source_get_title (const FnlSource *self);

/* A sentence on what the recording is waiting for until a stream starts. */
const char *fnl_source_get_activity (const FnlSource *self);

/* The path of fenceline-demo, or its bare name if it is not beside this program. */
char *fnl_source_find_demo (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSource, fnl_source_free)
