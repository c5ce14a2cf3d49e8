#include "config.h"

#include "fnl-cache-key.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "fnl-source-digest.h"

#define N_SAMPLES 16
#define SAMPLE_SIZE 4096

static guint64
add_text (guint64 hash, const char *text)
{
  return XXH3_64bits_withSeed (text, text != NULL ? strlen (text) + 1 : 0, hash);
}

guint64
fnl_cache_hash_request (const char *path, const FnlReadOptions *options)
{
  char *real_path = realpath (path, NULL);
  g_autofree char *options_key = fnl_read_options_dup_key (options);
  guint64 hash = add_text (0, real_path);

  free (real_path);
  hash = add_text (hash, options_key);

  return hash;
}

static guint64
add_status (guint64 hash, const struct stat *status)
{
  /* The device is left out: its number may change from one boot to the next. */
  const guint64 facts[] = {
    sizeof (gpointer),       status->st_ino,          status->st_size,
    status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
    status->st_ctim.tv_nsec,
  };

  return XXH3_64bits_withSeed (facts, sizeof facts, hash);
}

/* Hashes pieces from the start of the file to its end, for file systems with coarse timestamps. */
static gboolean
add_samples (guint64 *hash, int fd, off_t file_size)
{
  off_t last = MAX (file_size - SAMPLE_SIZE, 0);

  for (int i = 0; i < N_SAMPLES; i++)
    {
      guint8 sample[SAMPLE_SIZE];
      gssize size = pread (fd, sample, sizeof sample, last - last / (N_SAMPLES - 1) * i);

      if (size < 0)
        return FALSE;

      *hash = XXH3_64bits_withSeed (sample, size, *hash);
    }

  return TRUE;
}

gboolean
fnl_cache_hash_source (const char *path, guint64 request, guint64 *key)
{
  struct stat status;
  gboolean ok;
  int fd;

  /* Even opening a pipe would disturb whoever writes to it. */
  if (g_str_equal (path, "-") || stat (path, &status) != 0 || !S_ISREG (status.st_mode)
      || (fd = open (path, O_RDONLY | O_CLOEXEC)) < 0)
    return FALSE;

  *key = add_status (add_text (request, PACKAGE_VERSION " " FNL_SOURCE_DIGEST), &status);
  ok = add_samples (key, fd, status.st_size);
  close (fd);

  return ok;
}
