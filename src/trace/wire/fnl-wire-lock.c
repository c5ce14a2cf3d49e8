#include "fnl-wire-lock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

/* The start of the locked byte range. It lies past all data, since on some file systems a lock
 * blocks reads. The range's length holds the game's process id, because an open file description
 * lock does not report its owner. */
#define LOCK_START ((off_t) 1 << (8 * sizeof (off_t) - 2))

#define PATIENCE_MS 3000

bool
fnl_wire_lock_file (int fd, pid_t game)
{
  struct flock lock = { .l_type = F_WRLCK, .l_start = LOCK_START, .l_len = game };

  return fcntl (fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

/* Returns the process id of the game that the file is locked for, or 0. */
static pid_t
find_game (int fd)
{
  struct flock lock = { .l_type = F_RDLCK, .l_start = LOCK_START, .l_len = 1 };

  if (fcntl (fd, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK || lock.l_start != LOCK_START)
    return 0;
  return (pid_t) (lock.l_len & INT32_MAX);
}

bool
fnl_wire_wait_for_file (int fd, pid_t replaced_game)
{
  pid_t game;

  for (int waited_ms = 0; (game = find_game (fd)) != 0; waited_ms++)
    {
      bool has_ended = game == replaced_game || (kill (game, 0) != 0 && errno == ESRCH);

      if (!has_ended || waited_ms == PATIENCE_MS)
        return false;
      usleep (1000);
    }
  return true;
}
