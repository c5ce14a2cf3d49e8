/* A stand-in for a game with Tracy's client, on a port of loopback. It sends its events, and
 * answers the queries that it is really asked. A query that could crash a real game aborts the
 * test. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct _FnlMockTracy FnlMockTracy;

/* A game with ticks of 1 ns from 0 on, and no events yet. @protocol need not be a known one. */
FnlMockTracy *fnl_mock_tracy_new (guint32 protocol);

/* The game of a recorded session, such as "demo-0.14.0". NULL after a skip. */
FnlMockTracy *fnl_mock_tracy_new_for_sample (const char *name, guint32 protocol);

/* Waits for the game to end. */
void fnl_mock_tracy_free (FnlMockTracy *self);

/* Each adds a block of items. Scripts are those of fnl_test_tracy_append(). */
void fnl_mock_tracy_add (FnlMockTracy *self, const char *script);
void fnl_mock_tracy_add_bytes (FnlMockTracy *self, const GByteArray *items);

/* Sets the items that answer a query. With a @script of "" the game never answers it. */
void fnl_mock_tracy_set_answer (FnlMockTracy *self, guint8 query, guint64 key, const char *script);

typedef enum
{
  FNL_MOCK_TRACY_WAITS,     /* after its events, until the viewer lets go */
  FNL_MOCK_TRACY_IS_KILLED, /* it closes after its events, without having answered anything */
} FnlMockTracyEnd;

/* Starts to listen, and returns the "HOST:PORT". Like a real game, it accepts one viewer, and tells
 * any later one so. It sends the blocks between its first and its last @n_rounds times. */
const char *fnl_mock_tracy_start (FnlMockTracy *self, FnlMockTracyEnd end, guint n_rounds);

/* How many handshakes it has answered, and whether the viewer has let go of it. */
guint fnl_mock_tracy_count_handshakes (FnlMockTracy *self);
gboolean fnl_mock_tracy_is_released (FnlMockTracy *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlMockTracy, fnl_mock_tracy_free)

G_END_DECLS
