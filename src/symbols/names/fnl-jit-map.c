#include "config.h"

#include "fnl-jit-map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-basics.h"

/* The size of one read, which is also the limit on a line's length. */
#define BLOCK_SIZE (1 << 16)

/* The tolerance when a map file's mtime is compared with the process's start, since both are only
 * known to a clock tick or so. */
#define CLOCK_SLACK G_USEC_PER_SEC

typedef struct
{
  guint64 start;
  guint64 end;
  char name[];
} Entry;

struct _FnlJitMap
{
  char *path;
  gint64 started;
  /* The map file, or -1. It is kept open, as some JITs delete the file when they exit. */
  int fd;
  off_t size_seen;      /* the file's size at the last read, which may include an unfinished line */
  off_t offset;         /* the file offset of the next unread line */
  gboolean is_skipping; /* the reader is skipping the rest of a line that is too long */
  GTree *entries;       /* Entry, sorted by start and not overlapping */
};

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer unused)
{
  return FNL_COMPARE (((const Entry *) a)->start, ((const Entry *) b)->start);
}

FnlJitMap *
fnl_jit_map_new (const char *folder, GPid pid, gint64 started)
{
  FnlJitMap *self = g_new0 (FnlJitMap, 1);

  self->path = g_strdup_printf ("%s/perf-%d.map", folder, pid);
  self->started = started;
  self->fd = -1;
  self->entries = g_tree_new_full (compare_entries, NULL, g_free, NULL);

  return self;
}

void
fnl_jit_map_free (FnlJitMap *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_tree_unref (self->entries);
  g_free (self->path);
  g_free (self);
}

/* The last entry that starts at or before @address, or NULL. */
static Entry *
find_before (const FnlJitMap *self, guint64 address)
{
  GTreeNode *after = g_tree_upper_bound (self->entries, &(Entry){ .start = address });
  GTreeNode *node = after != NULL ? g_tree_node_previous (after) : g_tree_node_last (self->entries);

  return node != NULL ? g_tree_node_key (node) : NULL;
}

static void
add_line (FnlJitMap *self, const char *line)
{
  char *size_text;
  char *name;
  guint64 start = g_ascii_strtoull (line, &size_text, 16);
  guint64 end = fnl_size_add (start, g_ascii_strtoull (size_text, &name, 16));
  Entry *entry;

  if (end == start || *size_text != ' ' || *name != ' ' || *g_strstrip (name) == '\0')
    return;

  /* Remove every function that the new one overlaps, even in part. */
  while ((entry = find_before (self, end - 1)) != NULL && entry->end > start)
    g_tree_remove (self->entries, entry);

  entry = g_malloc (sizeof *entry + strlen (name) + 1);
  entry->start = start;
  entry->end = end;
  memcpy (entry->name, name, strlen (name) + 1);
  g_tree_insert (self->entries, entry, NULL);
}

static void
read_lines (FnlJitMap *self)
{
  g_autofree char *block = g_malloc (BLOCK_SIZE);
  gssize size;

  do
    {
      char *line = block;

      if ((size = pread (self->fd, block, BLOCK_SIZE, self->offset)) <= 0)
        return;

      for (char *end; (end = memchr (line, '\n', block + size - line)) != NULL; line = end + 1)
        {
          *end = '\0';
          if (!self->is_skipping)
            add_line (self, line);
          self->is_skipping = FALSE;
        }

      self->is_skipping |= line == block && size == BLOCK_SIZE;
      self->offset += self->is_skipping ? size : line - block;
    }
  while (size == BLOCK_SIZE && self->offset < self->size_seen);
}

static void
start_over (FnlJitMap *self)
{
  g_tree_remove_all (self->entries);
  self->size_seen = 0;
  self->offset = 0;
  self->is_skipping = FALSE;
}

/* Opens the map file, unless it belongs to another user or is older than the process: anybody can
 * write to /tmp, and an earlier process with the same pid may have left its file. */
static void
open_file (FnlJitMap *self)
{
  int fd = open (self->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  struct stat status;

  if (fd < 0)
    return;

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode) || status.st_uid != geteuid ()
      || status.st_mtim.tv_sec < (self->started - CLOCK_SLACK) / G_USEC_PER_SEC)
    {
      close (fd);
      return;
    }

  if (self->fd >= 0)
    close (self->fd);
  self->fd = fd;
  start_over (self);
}

const char *
fnl_jit_map_find (FnlJitMap *self, guint64 address)
{
  struct stat status = { 0 };
  const Entry *entry;

  if (self->fd < 0 || fstat (self->fd, &status) != 0 || status.st_nlink == 0)
    {
      open_file (self);
      if (self->fd < 0 || fstat (self->fd, &status) != 0)
        return NULL;
    }

  if (status.st_size < self->size_seen)
    start_over (self);
  if (status.st_size > self->size_seen)
    {
      self->size_seen = status.st_size;
      read_lines (self);
    }

  entry = find_before (self, address);

  return entry != NULL && address < entry->end ? entry->name : NULL;
}
