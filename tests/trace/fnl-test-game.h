/* Runs tests/trace/game.c. Its socket is in a namespace of this test process's own. */

#pragma once

#include <gio/gio.h>

#include "fnl-test-session.h"
#include "fnl-test.h"

G_BEGIN_DECLS

#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* As the last part of an environment: a sanitizer leaves the game's signals alone, and a crash
 * leaves no core file. */
#define PLAIN_SIGNALS "ASAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigfpe=0 prlimit --core=0"

/* A command that runs the next as the first process of a container. */
#define CONTAINER "unshare --map-current-user --pid --fork --mount-proc"

typedef struct
{
  GSubprocess *process;
  GDataInputStream *answers;
  guint pid;
  guint port;
  gboolean was_ended;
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

/* Gives an order that ends the game, and returns its status as a shell would. */
int fnl_test_game_end (FnlTestGame *self, const char *order);

/* Whether Linux tells the signal that ended a process to others than its parent. */
gboolean fnl_test_knows_fatal_signals (void);

/* Lets it exit, which it must do cleanly unless it was killed or ended. */
void fnl_test_game_free (FnlTestGame *self);

/* The dump of @parts, with every time as "T". */
char *fnl_test_dump_timeless (const FnlSession *session, FnlDumpParts parts);

/* Each of @lines, which ends with NULL, is in that dump. */
void fnl_test_assert_dump_has (const FnlSession *session,
                               FnlDumpParts parts,
                               const char *const *lines);

void fnl_test_assert_dump_is (const FnlSession *session, FnlDumpParts parts, const char *expected);

/* The spans (FnlSpan) that have @name, track by track, and in each row by time. */
GArray *fnl_test_list_spans (const FnlSession *session, const char *name);

FnlSession *fnl_test_load (const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTestGame, fnl_test_game_free)

G_END_DECLS
