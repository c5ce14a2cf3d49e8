/* Runs tests/trace/game.c. Its socket is in a namespace of this test process's own. */

#pragma once

#include <gio/gio.h>

#include "fnl-test-session.h"
#include "fnl-test.h"

G_BEGIN_DECLS

#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct
{
  GSubprocess *process;
  GDataInputStream *answers;
  guint pid;
  guint port;
} FnlTestGame;

/* Call this before any thread is started. */
void fnl_test_game_init (void);

const char *fnl_test_game_get_path (void);

/* Runs it to its end with @orders, which are split at spaces, and with @environment ("A=1 B=2")
 * added. @program may be NULL. */
FnlTestRun *fnl_test_game_run (const char *program, const char *orders, const char *environment);

/* The same into a file, which is loaded. It must succeed and say nothing. */
FnlSession *fnl_test_game_record (const char *program, const char *orders, const char *environment);

/* Returns once it has carried out @orders and waits for more. */
FnlTestGame *fnl_test_game_start (const char *orders, const char *environment);
void fnl_test_game_order (FnlTestGame *self, const char *order);

/* Lets it exit, which it must do cleanly unless it was killed. */
void fnl_test_game_free (FnlTestGame *self);

/* The dump of @parts, with every time as "T". */
char *fnl_test_dump_timeless (const FnlSession *session, FnlDumpParts parts);

/* Each of @lines, which ends with NULL, is in that dump. */
void fnl_test_assert_dump_has (const FnlSession *session,
                               FnlDumpParts parts,
                               const char *const *lines);

void fnl_test_assert_dump_is (const FnlSession *session, FnlDumpParts parts, const char *expected);

FnlSession *fnl_test_load (const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestGame, fnl_test_game_free)

G_END_DECLS
