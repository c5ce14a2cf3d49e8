#include "config.h"

#include "fnl-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fnl-input.h"

struct _FnlOutput
{
  char *path;
  char *target;    /* the path with its links followed */
  char *temporary; /* the temporary file's path; NULL when writing directly, and once committed */
  FILE *file;
  gboolean is_terminal;
  /* The previous byte, to recognise C1 controls across writes to a terminal. */
  guint8 previous;
  gboolean is_nameless; /* the temporary file is an O_TMPFILE, not yet linked */
  int failure;          /* the errno of the first failure, or 0 */
};

static gboolean
report_failure (const FnlOutput *self, GError **error)
{
  g_autofree char *name = self->file == stdout ? g_strdup (_ ("standard output"))
                                               : g_filename_display_name (self->path);

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (self->failure),
               _ ("Cannot write to %s: %s"), name, g_strerror (self->failure));

  return FALSE;
}

static gboolean
check (FnlOutput *self, gboolean succeeded)
{
  if (!succeeded && self->failure == 0)
    self->failure = errno != 0 ? errno : EIO;

  return self->failure == 0;
}

/* Opens an O_TMPFILE file, which leaves nothing behind however the program ends. Linking it into
 * the folder later needs /proc. */
static int
open_nameless (const char *folder)
{
  return g_access ("/proc/self/fd", F_OK) == 0
             ? open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
             : -1;
}

static gboolean
give_name (FnlOutput *self)
{
  g_autofree char *nameless = g_strdup_printf ("/proc/self/fd/%d", fileno (self->file));

  self->is_nameless =
      linkat (AT_FDCWD, nameless, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0;

  return !self->is_nameless;
}

/* Opens the temporary file that fnl_output_commit() renames into place. @replaced is the status of
 * the existing file, whose permissions are copied, or NULL. */
static FILE *
open_temporary (FnlOutput *self, const GStatBuf *replaced)
{
  char *resolved = realpath (self->path, NULL);
  g_autofree char *folder = NULL;
  g_autofree char *temporary = NULL;
  g_autofree char *unique = g_uuid_string_random ();
  int fd;

  self->target = g_strdup (resolved != NULL ? resolved : self->path);
  free (resolved);
  folder = g_path_get_dirname (self->target);
  temporary = g_strconcat (folder, "/.fenceline-", unique, NULL);

  fd = open_nameless (folder);
  self->is_nameless = fd >= 0;
  if (!self->is_nameless)
    fd = open (temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return NULL;

  self->temporary = g_steal_pointer (&temporary);
  if (replaced != NULL)
    fchmod (fd, replaced->st_mode & 0777);

  return fdopen (fd, "wb");
}

FnlOutput *
fnl_output_new (const char *path, GError **error)
{
  g_autoptr (FnlOutput) self = g_new0 (FnlOutput, 1);
  GStatBuf status;
  gboolean exists;

  g_return_val_if_fail (path != NULL, NULL);

  exists = g_stat (path, &status) == 0;
  if (!fnl_inputs_check_output (path, error))
    return NULL;

  self->path = g_strdup (path);
  if (g_str_equal (path, "-"))
    self->file = stdout;
  else if (exists && !S_ISREG (status.st_mode))
    self->file = fopen (path, "wbe");
  else if (!exists || g_access (path, W_OK) == 0)
    self->file = open_temporary (self, exists ? &status : NULL);

  if (!check (self, self->file != NULL))
    {
      report_failure (self, error);
      return NULL;
    }

  self->is_terminal = isatty (fileno (self->file));

  return g_steal_pointer (&self);
}

/* Writes @data with its control characters replaced, so that names from a trace cannot send escape
 * sequences. Newlines stay, other ASCII controls become ?, and C1 controls become ¿. */
static gboolean
write_to_terminal (FnlOutput *self, const guint8 *data, gsize size)
{
  for (gsize i = 0; i < size; self->previous = data[i++])
    {
      guint8 byte = data[i];

      if (self->previous == 0xc2 && byte >= 0x80 && byte < 0xa0)
        byte = 0xbf;
      else if (g_ascii_iscntrl (byte) && byte != '\n')
        byte = '?';

      if (fputc (byte, self->file) == EOF)
        return FALSE;
    }

  return TRUE;
}

gboolean
fnl_output_write (FnlOutput *self, gconstpointer data, gsize size)
{
  if (self->failure != 0 || size == 0)
    return self->failure == 0;

  return check (self, self->is_terminal ? write_to_terminal (self, data, size)
                                        : fwrite (data, 1, size, self->file) == size);
}

gboolean
fnl_output_commit (FnlOutput *self, GError **error)
{
  if (!check (self, fflush (self->file) == 0))
    return report_failure (self, error);

  if (self->temporary == NULL)
    return TRUE;

  if (!check (self, fsync (fileno (self->file)) == 0 || errno == EINVAL)
      || !check (self, !self->is_nameless || give_name (self))
      || !check (self, g_rename (self->temporary, self->target) == 0))
    return report_failure (self, error);

  g_clear_pointer (&self->temporary, g_free);

  return TRUE;
}

void
fnl_output_free (FnlOutput *self)
{
  if (self->file != NULL && self->file != stdout)
    fclose (self->file);
  if (self->temporary != NULL && !self->is_nameless)
    g_unlink (self->temporary);

  g_free (self->temporary);
  g_free (self->target);
  g_free (self->path);
  g_free (self);
}

gboolean
fnl_output_save (const char *path, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);

  if (output == NULL)
    return FALSE;

  fnl_output_write (output, data, size);

  return fnl_output_commit (output, error);
}
