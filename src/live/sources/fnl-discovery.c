#include "config.h"

#include "fnl-discovery.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-text.h"
#include "fnl-wire.h"
#include "sampling/fnl-proc.h"
#include "system/fnl-trace-process.h"

/* The flags of a listening socket in /proc/net/unix. */
#define LISTENING "00010000"

static void
game_free (gpointer data)
{
  FnlGame *game = data;

  g_free (game->name);
  g_free (game->address);
  g_free (game);
}

static FnlGame *
parse_line (const char *line, const char *prefix)
{
  const char *address = strstr (line, " @");
  g_auto (GStrv) parts = NULL;
  char flags[16], number[24];
  guint64 pid, inode;

  if (address == NULL || !g_str_has_prefix (address + 2, prefix)
      || sscanf (line, "%*s %*s %*s %15s %*s %*s %23s", flags, number) != 2
      || !g_ascii_string_to_unsigned (number, 10, 0, G_MAXUINT64, &inode, NULL)
      || !g_str_equal (flags, LISTENING))
    return NULL;

  address += 2;
  parts = g_strsplit (address + strlen (prefix), "/", 3);
  if (g_strv_length (parts) != 3
      || !g_ascii_string_to_unsigned (parts[0], 10, 1, G_MAXINT, &pid, NULL))
    return NULL;

  return g_memdup2 (&(FnlGame){ pid, fnl_text_dup_printable (parts[2]), g_strdup (address), inode },
                    sizeof (FnlGame));
}

static int
compare_games (gconstpointer a, gconstpointer b)
{
  const FnlGame *x = *(FnlGame *const *) a, *y = *(FnlGame *const *) b;

  return g_utf8_collate (x->name, y->name) ?: FNL_COMPARE (x->pid, y->pid);
}

GPtrArray *
fnl_discover_games (void)
{
  const char *group = g_getenv ("FENCELINE_NAMESPACE");
  g_autofree char *prefix = g_strdup_printf (FNL_WIRE_SOCKET_PREFIX "%.32s/%u/",
                                             group != NULL ? group : "", (guint) geteuid ());
  GPtrArray *games = g_ptr_array_new_with_free_func (game_free);
  g_autofree char *table = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents ("/proc/net/unix", &table, NULL, NULL))
    return games;

  lines = g_strsplit (table, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      FnlGame *game = parse_line (*line, prefix);

      if (game != NULL)
        g_ptr_array_add (games, game);
    }

  g_ptr_array_sort (games, compare_games);
  return games;
}

/* Looks for the game's socket among the descriptors of the trace library's sender thread, since
 * that thread has a descriptor table of its own. */
gboolean
fnl_game_is_process (const FnlGame *game, GPid pid)
{
  g_autoptr (GArray) threads = NULL;
  g_autofree char *socket = NULL;
  FnlThreadStatus status;

  g_return_val_if_fail (game != NULL, FALSE);

  threads = fnl_proc_list_threads (pid);
  socket = g_strdup_printf ("socket:[%" G_GUINT64_FORMAT "]", game->inode);
  FNL_ARRAY_FOREACH (const guint32, thread, threads)
    if (fnl_proc_read_status (pid, *thread, &status)
        && g_str_equal (status.name, FNL_TRACE_SENDER_NAME)
        && fnl_proc_has_descriptor (pid, *thread, socket))
      return TRUE;

  return FALSE;
}

/* Whether @pid is another process of this user and is called @name. Linux keeps only the start of a
 * long name, so only that is compared. */
static gboolean
is_own_process_named (GPid pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d", pid);
  FnlThreadStatus status;
  struct stat folder;

  return pid > 0 && pid != getpid () && stat (path, &folder) == 0 && folder.st_uid == geteuid ()
         && fnl_proc_read_status (pid, pid, &status)
         && strncmp (status.name, name, FNL_THREAD_NAME_SIZE - 1) == 0;
}

GPid
fnl_discover_process (const char *text, GError **error)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  g_autoptr (GString) ids = g_string_new (NULL);
  guint64 pid;

  if (g_ascii_string_to_unsigned (text, 10, 1, G_MAXINT, &pid, NULL))
    return pid;

  for (const char *id; processes != NULL && (id = g_dir_read_name (processes)) != NULL;)
    if (is_own_process_named (atoi (id), text))
      g_string_append_printf (ids, "%s%s", ids->len > 0 ? ", " : "", id);

  if (g_ascii_string_to_unsigned (ids->str, 10, 1, G_MAXINT, &pid, NULL))
    return pid;

  if (ids->len == 0)
    g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("You have no process named “%s”"), text);
  else
    g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                 _ ("Several processes are named “%s”. Give one of their ids: %s"), text, ids->str);
  return 0;
}
