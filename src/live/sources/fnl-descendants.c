#include "config.h"

#include "fnl-descendants.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fnl-basics.h"

/* Indices of the fields in /proc/PID/stat, counted from the field after the process's name. */
#define STAT_STATE 0
#define STAT_PARENT 1
#define STAT_SESSION 3
#define STAT_START_TIME 19

static const char *const services[] = {
  "dbus-daemon", "dbus-launch",    "explorer.exe", "plugplay.exe", "rpcss.exe",    "services.exe",
  "svchost.exe", "winedevice.exe", "wineserver",   "wineserver32", "wineserver64", NULL,
};

static char *
read_file (GPid pid, const char *name, gsize *size)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
  char *text = NULL;

  return g_file_get_contents (path, &text, size, NULL) ? g_steal_pointer (&text) : NULL;
}

char *
fnl_descendants_dup_name (GPid pid)
{
  char *name = read_file (pid, "comm", NULL);

  return name != NULL ? g_strchomp (name) : g_strdup ("");
}

/* The numeric field at index @place of the stat file of @pid, or -1 if the process has exited. */
static gint64
read_stat (GPid pid, guint place)
{
  g_autofree char *stat = read_file (pid, "stat", NULL);
  const char *name_end = stat != NULL ? strrchr (stat, ')') : NULL;
  g_auto (GStrv) fields = g_strsplit (name_end != NULL ? name_end + 2 : "", " ", -1);

  if (g_strv_length (fields) <= STAT_START_TIME || *fields[STAT_STATE] == 'Z')
    return -1;

  return g_ascii_strtoll (fields[place], NULL, 10);
}

/* Returns the start time of @pid in clock ticks since boot, or -1 if it has exited. */
static gint64
read_start_time (GPid pid)
{
  return read_stat (pid, STAT_START_TIME);
}

static gboolean
is_service (GPid pid)
{
  g_autofree char *name = fnl_descendants_dup_name (pid);

  return g_strv_contains (services, name);
}

GArray *
fnl_descendants_list (const char *variable, gboolean *may_lack_some)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc", 0, NULL);
  GArray *found = g_array_new (FALSE, FALSE, sizeof (GPid));
  gint64 own_start = MAX (read_start_time (getpid ()), 0);

  for (const char *entry; folder != NULL && (entry = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *environment = NULL;
      GPid pid = atoi (entry);
      gsize size;

      if (pid <= 0 || read_start_time (pid) < own_start
          || (environment = read_file (pid, "environ", &size)) == NULL)
        continue;

      if (size == 0 && may_lack_some != NULL)
        *may_lack_some = TRUE;
      if (memmem (environment, size, variable, strlen (variable)) != NULL && !is_service (pid))
        g_array_append_val (found, pid);
    }

  return found;
}

void
fnl_descendants_add (GArray *descendants, GPid pid)
{
  FnlDescendant added = { pid, read_start_time (pid) };

  for (guint i = 0; i < descendants->len; i++)
    if (g_array_index (descendants, FnlDescendant, i).pid == pid)
      return;

  if (added.start_time >= 0)
    g_array_append_val (descendants, added);
}

typedef struct
{
  GPid pid;
  GPid parent;
} Child;

/* Returns a Child for each process in our Unix session, except those named in `services`. */
static GArray *
list_session (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc", 0, NULL);
  GArray *found = g_array_new (FALSE, FALSE, sizeof (Child));
  gint64 session = read_stat (getpid (), STAT_SESSION);

  for (const char *entry; folder != NULL && (entry = g_dir_read_name (folder)) != NULL;)
    {
      Child child = { atoi (entry) };

      if (child.pid > 0 && read_stat (child.pid, STAT_SESSION) == session
          && !is_service (child.pid))
        {
          child.parent = (GPid) read_stat (child.pid, STAT_PARENT);
          g_array_append_val (found, child);
        }
    }

  return found;
}

static void
add_children (GArray *descendants, const GArray *all, GPid parent)
{
  FNL_ARRAY_FOREACH (const Child, child, all)
    if (child->parent == parent)
      fnl_descendants_add (descendants, child->pid);
}

void
fnl_descendants_add_attached (GArray *descendants, GPid ancestor)
{
  g_autoptr (GArray) all = NULL;
  guint next;

  g_return_if_fail (descendants != NULL && ancestor > 1);

  all = list_session ();
  next = descendants->len;
  add_children (descendants, all, ancestor);
  for (; next < descendants->len; next++)
    add_children (descendants, all, g_array_index (descendants, FnlDescendant, next).pid);
}

gboolean
fnl_descendants_signal (const GArray *descendants, int signal_number)
{
  gboolean has_any = FALSE;

  FNL_ARRAY_FOREACH (const FnlDescendant, process, descendants)
    if (read_start_time (process->pid) == process->start_time)
      has_any |= kill (process->pid, signal_number) == 0;

  return has_any;
}
