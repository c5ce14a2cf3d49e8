/* The lock on a file that is being recorded into. It names the game's process, because it outlives
 * the game by a moment: the keeper writes the last events of a crashed game after its end. */

#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Locks @fd for the process @game until it is closed. Fails only if another holds the lock. */
bool fnl_wire_lock_file (int fd, pid_t game);

/* Returns whether the file of @fd is unlocked. If it is locked for a game that has ended, or for
 * @replaced_game, this first waits for the rest to be written, for up to three seconds. */
bool fnl_wire_wait_for_file (int fd, pid_t replaced_game);
