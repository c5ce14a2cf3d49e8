#include "fnl-trace-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-wire-lock.h"
#include "fnl-wire-parse.h"
#include "system/fnl-trace-process.h"
#include "system/fnl-trace-warn.h"

#define OPEN_FLAGS (O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

static bool
fits_path (int length)
{
  if (length >= PATH_MAX)
    errno = ENAMETOOLONG;
  return length < PATH_MAX;
}

/* Writes NAME-@number.fnl into @path, where @name is NAME.fnl. */
static bool
add_number (char *path, const char *name, unsigned int number)
{
  const char *base = strrchr (name, '/') + 1;
  const char *dot = strrchr (base, '.');
  const char *suffix = dot != NULL && dot != base ? dot : base + strlen (base);

  return fits_path (
      snprintf (path, PATH_MAX, "%.*s-%u%s", (int) (suffix - name), name, number, suffix));
}

/* Sets `name` to the absolute path for the output file name @setting. A symbolic link is resolved,
 * so that later renames affect its target, and it always leads to the newest recording. */
static bool
resolve_name (FnlTraceFile *self, const char *setting)
{
  const char *pattern = strstr (setting, "%p");
  char folder[PATH_MAX] = "", pid[16] = "", target[PATH_MAX];
  pid_t process = fnl_trace_process_get_id ();

  if (self->process == process && strcmp (self->setting, setting) == 0)
    return true;

  self->process = 0;
  if (pattern != NULL)
    snprintf (pid, sizeof pid, "%d", (int) process);
  if ((*setting != '/' && getcwd (folder, sizeof folder) == NULL)
      || !fits_path (snprintf (self->name, PATH_MAX, "%s%s%.*s%s%s", folder, *folder ? "/" : "",
                               pattern ? (int) (pattern - setting) : PATH_MAX, setting, pid,
                               pattern ? pattern + 2 : "")))
    return false;

  if (realpath (self->name, target) != NULL)
    memcpy (self->name, target, PATH_MAX);
  snprintf (self->setting, PATH_MAX, "%s", setting);
  self->process = process;
  return true;
}

static bool
lock (int fd)
{
  pid_t process = fnl_trace_process_get_id ();

  return fnl_wire_wait_for_file (fd, process) && fnl_wire_lock_file (fd, process);
}

/* Whether the file starts with a FNL_WIRE_PROGRAM record of this process. */
static bool
is_own_recording (int fd)
{
  uint8_t bytes[256];
  const uint8_t *payload = bytes + FNL_WIRE_HEADER_SIZE + FNL_WIRE_BLOCK_HEADER_SIZE;
  ssize_t size = pread (fd, bytes, sizeof bytes, 0);
  FnlWireBlockHeader header;
  FnlWireFields record = { 0 };

  return size > payload - bytes
         && fnl_wire_parse_block_header (bytes + FNL_WIRE_HEADER_SIZE, &header)
         && header.type == FNL_WIRE_BLOCK_PROGRAM
         && fnl_wire_parse_record (payload, bytes + size, &record) != NULL
         && memcmp (record.numbers, fnl_trace_process_get_identity (),
                    FNL_TRACE_IDENTITY_PROGRAM * sizeof (uint64_t))
                == 0;
}

/* Opens @path if it is this process's recording. After an exec, the earlier program's keeper may
 * still be writing, renaming or removing the file, so this waits for its lock. */
static int
open_if_own (const char *path)
{
  struct stat opened, named;
  int fd;

  if (stat (path, &opened) != 0 || !S_ISREG (opened.st_mode)
      || (fd = open (path, O_RDWR | OPEN_FLAGS)) < 0)
    return -1;

  if (fnl_wire_wait_for_file (fd, fnl_trace_process_get_id ()) && is_own_recording (fd) && lock (fd)
      && stat (path, &named) == 0 && named.st_ino == opened.st_ino)
    return fd;

  close (fd);
  return -1;
}

/* Opens a recording that this process began before a shutdown or an exec. Tries the names in the
 * order in which a recording gets them: NAME-PID.fnl, NAME.fnl, NAME-N.fnl. */
static int
open_own_recording (FnlTraceFile *self)
{
  int fd = -1;

  self->state = FNL_TRACE_FILE_WAITING;
  if (add_number (self->path, self->name, (unsigned int) self->process)
      && (fd = open_if_own (self->path)) >= 0)
    return fd;

  self->state = FNL_TRACE_FILE_SETTLED;
  fd = open_if_own (self->name);
  for (unsigned int n = 1;
       fd < 0 && add_number (self->path, self->name, n) && access (self->path, F_OK) == 0; n++)
    fd = open_if_own (self->path);
  return fd;
}

/* Opens NAME.fnl if it exists and is empty. The program that made an empty file, such as a shell
 * for a redirection, expects the recording in that very file. */
static int
borrow_if_empty (FnlTraceFile *self)
{
  struct stat status;
  int fd = open (self->name, O_WRONLY | OPEN_FLAGS);

  if (fd < 0)
    return -1;
  if (lock (fd) && fstat (fd, &status) == 0 && status.st_size == 0)
    {
      self->state = FNL_TRACE_FILE_BORROWED;
      return fd;
    }

  close (fd);
  return -1;
}

/* Creates NAME-PID.fnl. Process ids are not unique, so if that exists, a later number is used. */
static int
create_beside (FnlTraceFile *self)
{
  for (unsigned int n = (unsigned int) self->process; add_number (self->path, self->name, n); n++)
    {
      int fd = open (self->path, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666);

      if (fd >= 0)
        {
          fnl_wire_lock_file (fd, self->process);
          self->state = FNL_TRACE_FILE_WAITING;
        }
      if (fd >= 0 || errno != EEXIST)
        return fd;
    }
  return -1;
}

/* Opens a pipe or a device. Two writers would garble a pipe, so if another process has locked a
 * named pipe, this creates NAME-PID.fnl instead. */
static int
open_stream (FnlTraceFile *self, bool is_pipe)
{
  int fd = open (self->name, O_WRONLY | OPEN_FLAGS);
  struct stat name;

  if (fd < 0 || !is_pipe || lock (fd))
    return fd;

  close (fd);
  errno = EBUSY;
  return lstat (self->name, &name) == 0 && S_ISFIFO (name.st_mode) ? create_beside (self) : -1;
}

static int
open_resolved (FnlTraceFile *self)
{
  struct stat status;
  int fd;

  /* If the name is still a symbolic link after realpath(), it leads to a shell's pipe, a deleted
   * file, or a file that does not exist yet. In the last case, create that file. */
  if (lstat (self->name, &status) == 0 && S_ISLNK (status.st_mode)
      && stat (self->name, &status) != 0)
    return open (self->name, O_WRONLY | O_CREAT | OPEN_FLAGS, 0666);
  if (lstat (self->name, &status) == 0 && !S_ISREG (status.st_mode))
    return open_stream (self, stat (self->name, &status) == 0 && S_ISFIFO (status.st_mode));

  if ((fd = open_own_recording (self)) >= 0)
    self->is_continued = true;
  else if ((fd = borrow_if_empty (self)) < 0)
    fd = create_beside (self);
  return fd;
}

int
fnl_trace_file_open (FnlTraceFile *self, const char *setting)
{
  int fd = -1;

  self->state = FNL_TRACE_FILE_SETTLED;
  self->is_continued = false;
  if (!resolve_name (self, setting) || (fd = open_resolved (self)) < 0)
    fnl_trace_warn (errno, "cannot record into %s", setting);
  return fd;
}

/* Renames @from, but fails with EEXIST if @to exists. Some file systems, such as NFS, lack
 * RENAME_NOREPLACE, and need a fallback. */
static bool
rename_to_free (const char *from, const char *to)
{
  struct stat status;

  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return true;
  if (errno != EINVAL && errno != ENOSYS)
    return false;
  if (lstat (to, &status) != 0)
    return rename (from, to) == 0;

  errno = EEXIST;
  return false;
}

static bool
move_aside (const char *name)
{
  char path[PATH_MAX];

  for (unsigned int n = 1; add_number (path, name, n); n++)
    {
      if (rename_to_free (name, path) || errno == ENOENT)
        return true;
      if (errno != EEXIST)
        break;
    }
  return false;
}

static bool
is_in_use (const char *name)
{
  struct stat status;
  bool is_free;
  int fd;

  if (lstat (name, &status) == 0 && !S_ISREG (status.st_mode))
    return true;
  if ((fd = open (name, O_RDONLY | OPEN_FLAGS)) < 0)
    return false;

  is_free = fnl_wire_wait_for_file (fd, 0);
  close (fd);
  return !is_free;
}

void
fnl_trace_file_take_name (FnlTraceFile *self)
{
  bool is_waiting = self->state == FNL_TRACE_FILE_WAITING;

  self->state = FNL_TRACE_FILE_SETTLED;
  while (is_waiting && !rename_to_free (self->path, self->name))
    {
      bool is_taken = errno == EEXIST;

      if (is_taken && is_in_use (self->name))
        return;
      if (!is_taken || !move_aside (self->name))
        {
          fnl_trace_warn (errno, "the recording is in %s, as it cannot be named %s", self->path,
                          self->name);
          return;
        }
    }
}

void
fnl_trace_file_settle (FnlTraceFile *self, bool has_events)
{
  bool is_empty = !has_events && !self->is_continued;

  if (self->state == FNL_TRACE_FILE_BORROWED && is_empty && truncate (self->name, 0) != 0)
    fnl_trace_warn (errno, "cannot leave %s empty", self->name);
  else if (self->state == FNL_TRACE_FILE_WAITING && is_empty)
    unlink (self->path);
  else if (self->state == FNL_TRACE_FILE_WAITING && !rename_to_free (self->path, self->name))
    fnl_trace_warn (0, "this process had no frame and no scope, so its recording is in %s",
                    self->path);
  self->state = FNL_TRACE_FILE_SETTLED;
}
