/* The sources that attach to a Tracy client. */

#pragma once

#include "fnl-tracy-discovery.h"
#include "fnl-tracy-handshake.h"
#include "sources/fnl-source.h"

/* A source that attaches to the Tracy client at @address, which is "HOST" or "HOST:PORT". */
FnlSource *fnl_source_new_for_tracy (const char *address, GError **error);

/* A source that attaches to the discovered @game. Fails if its protocol version is not known. */
FnlSource *fnl_source_new_for_tracy_game (const FnlTracyGame *game, GError **error);

/* Attaches to whichever listens at @address: the trace library, or else a Tracy client. Only Tracy
 * has a usual port, and only the trace library takes a @token, which may be NULL. */
FnlSource *fnl_source_new_for_any_tcp (const char *address, const char *token, GError **error);
