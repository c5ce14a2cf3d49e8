#include "config.h"

#include "fnl-descendants.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Places in /proc/PID/stat, counted from the field after the name. */
#define STAT_STATE 0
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

/* The start time of @pid, in clock ticks since the boot; -1 if the process has exited. */
static gint64
read_start_time (GPid pid)
{
  g_autofree char *stat = read_file (pid, "stat", NULL);
  const char *name_end = stat != NULL ? strrchr (stat, ')') : NULL;
  g_auto (GStrv) fields = g_strsplit (name_end != NULL ? name_end + 2 : "", " ", -1);

  if (g_strv_length (fields) <= STAT_START_TIME || *fields[STAT_STATE] == 'Z')
    return -1;

  return g_ascii_strtoll (fields[STAT_START_TIME], NULL, 10);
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
