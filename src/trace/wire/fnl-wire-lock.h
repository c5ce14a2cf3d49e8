/* The lock on a file that is being recorded into. It holds the game's process id, so that others
 * can tell a running game from one that has just ended, whose keeper is still writing the last
 * events. */

#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Locks @fd for the process @game, until it is closed. Fails only if another holds the lock. */
bool fnl_wire_lock_file (int fd, pid_t game);

/* Returns whether the file of @fd is unlocked. If it is locked for a game that has ended, or for
 * the process @replaced_game, which has called exec, this first waits up to three seconds for the
 * keeper to finish writing. */
bool fnl_wire_wait_for_file (int fd, pid_t replaced_game);
