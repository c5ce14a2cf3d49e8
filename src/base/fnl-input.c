#include "config.h"

#include "fnl-input.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-error.h"

struct _FnlInput
{
  char *path;
  struct stat original; /* the file's status when it was opened; all zeros if it did not exist */
};

G_LOCK_DEFINE_STATIC (inputs);
static GList *inputs;

/* Fills @status for @path, or for @standard_fd if @path is "-". Returns TRUE only for a regular
 * file, since writing to a terminal, a pipe or /dev/null cannot destroy an input. */
static gboolean
find_regular_file (const char *path, int standard_fd, struct stat *status)
{
  return (g_str_equal (path, "-") ? fstat (standard_fd, status) : stat (path, status)) == 0
         && S_ISREG (status->st_mode);
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

FnlInput *
fnl_input_new (const char *path)
{
  FnlInput *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_new0 (FnlInput, 1);
  self->path = g_strdup (path);
  find_regular_file (path, STDIN_FILENO, &self->original);

  G_LOCK (inputs);
  inputs = g_list_append (inputs, self);
  G_UNLOCK (inputs);

  return self;
}

void
fnl_input_free (FnlInput *self)
{
  G_LOCK (inputs);
  inputs = g_list_remove (inputs, self);
  G_UNLOCK (inputs);

  g_free (self->path);
  g_free (self);
}

/* Whether @file is this input, which may have been renamed since it was read. The modification time
 * is compared too, because a new file can reuse the inode number of a deleted one. */
static gboolean
is_file (const FnlInput *self, const struct stat *file)
{
  struct stat current;

  return (find_regular_file (self->path, STDIN_FILENO, &current) && is_same_file (&current, file))
         || (is_same_file (&self->original, file)
             && self->original.st_mtim.tv_sec == file->st_mtim.tv_sec
             && self->original.st_mtim.tv_nsec == file->st_mtim.tv_nsec);
}

static gboolean
refuse (const FnlInput *input, const char *output, GError **error)
{
  g_autofree char *input_name = g_str_equal (input->path, "-")
                                    ? g_strdup (_ ("standard input"))
                                    : g_filename_display_name (input->path);
  g_autofree char *output_name = g_str_equal (output, "-") ? g_strdup (_ ("standard output"))
                                                           : g_filename_display_name (output);

  if (g_str_equal (input_name, output_name))
    g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                 _ ("Will not write to %s: it is an input. Choose another name."), output_name);
  else
    g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                 _ ("Will not write to %s: it is the same file as an input, %s. Choose another."),
                 output_name, input_name);

  return FALSE;
}

gboolean
fnl_inputs_check_output (const char *output, GError **error)
{
  gboolean is_allowed = TRUE;
  struct stat file;

  if (!find_regular_file (output, STDOUT_FILENO, &file))
    return TRUE;

  G_LOCK (inputs);
  for (const GList *link = inputs; link != NULL && is_allowed; link = link->next)
    if (is_file (link->data, &file))
      is_allowed = refuse (link->data, output, error);
  G_UNLOCK (inputs);

  return is_allowed;
}
