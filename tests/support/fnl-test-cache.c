#include "config.h"

#include "fnl-test-cache.h"

#include <fcntl.h>
#include <unistd.h>

#include "cache/fnl-cache.h"
#include "fnl-test-recording.h"
#include "fnl-test.h"

char *
fnl_test_dup_recording_path (const char *name, guint64 n_spans)
{
  char *path = fnl_test_dup_scratch_path (name);

  fnl_test_write_recording (path, n_spans);

  return path;
}

static GPtrArray *
list_cache_files (void)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    g_ptr_array_add (paths, g_build_filename (folder, name, NULL));

  return paths;
}

guint
fnl_test_count_cache_files (void)
{
  g_autoptr (GPtrArray) paths = list_cache_files ();

  return paths->len;
}

char *
fnl_test_dup_index_path (void)
{
  g_autoptr (GPtrArray) paths = list_cache_files ();

  g_assert_cmpuint (paths->len, ==, 1);

  return g_ptr_array_steal_index (paths, 0);
}

void
fnl_test_damage_index (double fraction)
{
  g_autofree char *path = fnl_test_dup_index_path ();
  int fd = open (path, O_RDWR | O_CLOEXEC);
  off_t offset = (off_t) (fraction * (double) (lseek (fd, 0, SEEK_END) - 1));
  guint8 byte = 0;

  g_assert_cmpint (pread (fd, &byte, 1, offset), ==, 1);
  byte ^= 0x40;
  g_assert_cmpint (pwrite (fd, &byte, 1, offset), ==, 1);
  close (fd);
}
