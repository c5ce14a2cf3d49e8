#include "config.h"

#include "fnl-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-basics.h"

#define DRAFT_SUFFIX ".draft"
#define MEGABYTE 1000000
#define DEFAULT_MIN_TRACE_MB 100
#define DEFAULT_MAX_MB 20000

typedef struct
{
  char *path;
  guint64 size;
  struct timespec last_use;
} Entry;

char *
fnl_cache_dup_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "fenceline", "indexes", NULL);
}

static guint64
get_limit (const char *variable, guint64 megabytes)
{
  const char *text = g_getenv (variable);

  if (text != NULL)
    g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64 / MEGABYTE, &megabytes, NULL);

  return megabytes * MEGABYTE;
}

guint64
fnl_cache_get_min_trace_size (void)
{
  return get_limit ("FENCELINE_CACHE_MIN_TRACE_MB", DEFAULT_MIN_TRACE_MB);
}

guint64
fnl_cache_get_max_size (void)
{
  return get_limit ("FENCELINE_CACHE_MAX_MB", DEFAULT_MAX_MB);
}

static void
entry_clear (gpointer data)
{
  g_free (((Entry *) data)->path);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const struct timespec *left = &((const Entry *) a)->last_use;
  const struct timespec *right = &((const Entry *) b)->last_use;

  return FNL_COMPARE (right->tv_sec, left->tv_sec) ?: FNL_COMPARE (right->tv_nsec, left->tv_nsec);
}

/* Lists the cache's files (Entry) that end with @suffix, the newest first. */
static GArray *
list_files (const char *suffix)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const char *name;

  g_array_set_clear_func (entries, entry_clear);
  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      if (g_str_has_suffix (name, suffix) && lstat (path, &status) == 0 && S_ISREG (status.st_mode))
        g_array_append_vals (
            entries, &(Entry){ g_steal_pointer (&path), status.st_size, status.st_mtim }, 1);
    }
  g_array_sort (entries, compare_newest_first);

  return entries;
}

FnlCacheUsage
fnl_cache_get_usage (void)
{
  g_autoptr (GArray) indexes = list_files (FNL_CACHE_INDEX_SUFFIX);
  FnlCacheUsage usage = { .n_indexes = indexes->len };

  FNL_ARRAY_FOREACH (const Entry, index, indexes)
    usage.size += index->size;

  return usage;
}

int
fnl_cache_create_draft (const char *index_path, char **draft_path)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autofree char *path = g_strconcat (index_path, "-XXXXXX" DRAFT_SUFFIX, NULL);
  int fd;

  if (g_mkdir_with_parents (folder, 0700) != 0
      || (fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600)) < 0)
    return -1;

  /* The lock stops other processes from removing this draft as abandoned. The system releases it
   * however the process ends. */
  flock (fd, LOCK_EX | LOCK_NB);
  *draft_path = g_steal_pointer (&path);

  return fd;
}

static void
remove_leftovers (void)
{
  g_autoptr (GArray) drafts = list_files (DRAFT_SUFFIX);

  FNL_ARRAY_FOREACH (const Entry, draft, drafts)
    {
      int fd = open (draft->path, O_RDONLY | O_CLOEXEC);

      if (fd < 0)
        continue;

      if (flock (fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        unlink (draft->path);
      close (fd);
    }
}

/* Removes the least recently used indexes until the rest fit in @max_size. It goes on after a
 * failure, and reports the first. */
static gboolean
shrink (guint64 max_size, GError **error)
{
  g_autoptr (GArray) indexes = list_files (FNL_CACHE_INDEX_SUFFIX);
  gboolean ok = TRUE;
  guint64 size = 0;

  remove_leftovers ();
  FNL_ARRAY_FOREACH (const Entry, index, indexes)
    {
      size += MAX (index->size, 1);
      if (size > max_size && unlink (index->path) != 0 && errno != ENOENT && ok)
        {
          int code = errno;
          g_autofree char *name = g_filename_display_name (index->path);

          g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code),
                       _ ("Cannot remove %s: %s"), name, g_strerror (code));
          ok = FALSE;
        }
    }

  return ok;
}

void
fnl_cache_trim (void)
{
  shrink (fnl_cache_get_max_size (), NULL);
}

gboolean
fnl_cache_clear (GError **error)
{
  return shrink (0, error);
}
