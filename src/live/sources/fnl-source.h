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

/* Like fnl_source_new_for_pid(), and also takes a process that is no such game. That one sends no
 * stream, so the source needs an instrument that stands alone. */
FnlSource *fnl_source_new_for_process (GPid pid, GError **error);

/* A source that attaches to the game at @address, "HOST:PORT". @token may be NULL. */
FnlSource *fnl_source_new_for_tcp (const char *address, const char *token, GError **error);

/* The same for a @protocol with an FnlTcpAccess. @address is "HOST" or "HOST:PORT". */
FnlSource *fnl_source_new_for_protocol (const FnlProtocol *protocol,
                                        const char *address,
                                        GError **error);

/* Attaches to whichever listens at @address: the trace library, or else a game of another protocol.
 * Only the trace library takes a @token, which may be NULL. It has no usual port, so an address
 * without a port means the first protocol that has one. */
FnlSource *fnl_source_new_for_any_tcp (const char *address, const char *token, GError **error);

/* Fails if the version of the game's protocol is not known. */
FnlSource *fnl_source_new_for_announced_game (const FnlAnnouncedGame *game, GError **error);

/* Listens for an Unreal game on @address: "PORT", on loopback, or "ADDRESS:PORT". Unless it is
 * NULL, the game whose control port is at @control, "HOST" or "HOST:PORT", is asked to connect. */
FnlSource *fnl_source_new_for_unreal (const char *address, const char *control, GError **error);

typedef struct
{
  const char *const *argv;
  const char *folder;             /* or NULL */
  const char *const *environment; /* "NAME=VALUE", added to ours; or NULL */
  gboolean ends_with_recording;   /* stopping the recording ends the program too */
  gboolean keeps_off_stdout;      /* the program's standard output goes to standard error */
  const char *game_name;          /* of the process to follow among those that draw; or NULL */
  FnlTime start_timeout; /* for what an exited program left running to connect; 0 for the default */
  /* The instruments to record with: a NULL-terminated array, or NULL. The call takes them, even if
   * it fails. */
  FnlInstrument *const *instruments;
} FnlLaunch;

/* Starts a program with the Vulkan layer on. The recording includes its very first event. */
FnlSource *fnl_source_new_for_launch (const FnlLaunch *launch, GError **error);

void fnl_source_free (FnlSource *self);

/* For a game that does not speak the source's usual protocol. Call it before recording. */
void fnl_source_set_protocol (FnlSource *self, const FnlProtocol *protocol);

/* Takes @instrument. Call it before recording; for a launch, use FnlLaunch instead. */
void fnl_source_add_instrument (FnlSource *self, FnlInstrument *instrument);

/* The printable name of the game, the program or the address. */
const char *fnl_source_get_title (const FnlSource *self);

/* A sentence on what the recording is waiting for until a stream starts. */
const char *fnl_source_get_activity (const FnlSource *self);

/* The path of fenceline-demo, or its bare name if it is not beside this program. */
char *fnl_source_find_demo (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSource, fnl_source_free)
