#include "config.h"

#include "fnl-source-file.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "fnl-error.h"
#include "fnl-text.h"

#define MAX_FILE_SIZE (32 << 20)
#define MAX_LINE_LENGTH 1000

/* Whether @path is one of the kernel's interfaces, such as a file of /sys. They look like ordinary
 * files, some even with a size, but a read may block or act on a device. */
static gboolean
is_kernel_file (const char *path)
{
  struct statfs info;

  return statfs (path, &info) == 0
         && (info.f_type == SYSFS_MAGIC || info.f_type == PROC_SUPER_MAGIC
             || info.f_type == DEBUGFS_MAGIC || info.f_type == TRACEFS_MAGIC);
}

/* Empty files are refused, since that is how the files of most other virtual file systems look. */
static gboolean
is_source_file (const char *path)
{
  GStatBuf info;

  return g_stat (path, &info) == 0 && S_ISREG (info.st_mode) && info.st_size > 0
         && info.st_size <= MAX_FILE_SIZE && !is_kernel_file (path);
}

static char *
dup_with_slashes (const char *name)
{
  return g_strdelimit (g_strdup (name), "\\", '/');
}

/* The path of the file @rest under @folder. NULL if it is no source file, or if ".." leads out of
 * @folder. */
static char *
find_under (const char *folder, const char *rest)
{
  g_autofree char *base = g_canonicalize_filename (folder, NULL);
  g_autofree char *joined = g_build_filename (base, rest, NULL);
  g_autofree char *path = g_canonicalize_filename (joined, NULL);
  g_autofree char *start = g_build_filename (base, "/", NULL);

  return g_str_has_prefix (path, start) && is_source_file (path) ? g_steal_pointer (&path) : NULL;
}

char *
fnl_source_file_find (const char *name, const FnlSourceMapping *mappings, guint n_mappings)
{
  g_autofree char *path = dup_with_slashes (name);
  char *found = NULL;

  for (guint i = n_mappings; i-- > 0 && found == NULL;)
    if (g_str_has_prefix (path, mappings[i].prefix))
      found = find_under (mappings[i].folder, path + strlen (mappings[i].prefix));

  if (found != NULL || !g_path_is_absolute (path) || !is_source_file (path))
    return found;

  return g_steal_pointer (&path);
}

char *
fnl_source_file_dup_prefix (const char *name, const char *folder)
{
  g_autofree char *path = dup_with_slashes (name);

  for (const char *rest = path; *rest != '\0'; rest++)
    {
      g_autofree char *found = rest == path || rest[-1] == '/' ? find_under (folder, rest) : NULL;

      if (found != NULL)
        return g_strndup (path, rest - path);
    }

  return NULL;
}

GStrv
fnl_source_file_read_around (const char *path,
                             guint line,
                             guint reach,
                             guint *first,
                             GError **error)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  g_autofree char *text = NULL;
  const char *at, *end;
  guint64 number = 1;
  gsize size;

  if (!g_file_get_contents (path, &text, &size, error))
    return NULL;

  *first = line > reach ? line - reach : 1;
  end = text + size;

  for (at = text + fnl_text_get_mark_length (text, size);
       at < end && number <= (guint64) line + reach; number++)
    {
      const char *stop = memchr (at, '\n', end - at) ?: end;
      g_autofree char *valid =
          number >= *first ? g_utf8_make_valid (at, MIN (stop - at, MAX_LINE_LENGTH)) : NULL;

      if (valid != NULL)
        g_strv_builder_add (lines, g_strchomp (valid));
      at = stop + 1;
    }

  if (number > line)
    return g_strv_builder_end (lines);

  g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA,
               _ ("The file has no line %u, so it is not the version that the game was built from"),
               line);

  return NULL;
}
