#include "config.h"

#include "fnl-notes-block.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fnl-wire-codec.h"
#include "fnl-wire-lock.h"
#include "fnl-wire-parse.h"
#include "fnl/fnl-prologue.h"

#define MAX_TAIL_SIZE (FNL_WIRE_MAX_STRING + 256)
#define END_SIZE FNL_WIRE_BLOCK_HEADER_SIZE

/* An open .fnl file, with the end block and the notes that were found at its end. */
typedef struct
{
  int fd;
  off_t end_of_trace; /* the offset after the trace's end block; 0 if it has none */
  guint8 end_block[END_SIZE];
  char *text;
} Tail;

static void
tail_clear (Tail *tail)
{
  if (tail->fd >= 0)
    close (tail->fd);
  g_free (tail->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tail, tail_clear)

/* Whether a block of @type starts at @bytes and is exactly @size long. */
static gboolean
is_block (const guint8 *bytes, gsize size, FnlWireBlockType type)
{
  FnlWireBlockHeader header;

  return size >= FNL_WIRE_BLOCK_HEADER_SIZE && fnl_wire_parse_block_header (bytes, &header)
         && header.type == type && header.codec == FNL_WIRE_CODEC_NONE
         && header.stored_size == size - FNL_WIRE_BLOCK_HEADER_SIZE
         && (header.stored_size == 0
             || header.checksum
                    == fnl_wire_checksum (bytes + FNL_WIRE_BLOCK_HEADER_SIZE, header.stored_size));
}

/* Finds the block of notes in @bytes, the end of a file. The notes follow the trace's end block and
 * are followed by a copy of it, so that a reader that skips them still sees a complete trace. */
static void
parse_tail (Tail *tail, const guint8 *bytes, gsize size, off_t offset)
{
  const guint8 *last = size >= END_SIZE ? bytes + size - END_SIZE : NULL;
  FnlWireFields record;

  if (last == NULL || !is_block (last, END_SIZE, FNL_WIRE_BLOCK_END))
    return;

  memcpy (tail->end_block, last, END_SIZE);
  tail->end_of_trace = offset + (off_t) size;

  for (const guint8 *at = last; at >= bytes + END_SIZE && tail->text == NULL; at--)
    if (is_block (at, last - at, FNL_WIRE_BLOCK_NOTES)
        && is_block (at - END_SIZE, END_SIZE, FNL_WIRE_BLOCK_END)
        && fnl_wire_parse_record (at + FNL_WIRE_BLOCK_HEADER_SIZE, last, &record) != NULL)
      {
        tail->end_of_trace = offset + (at - bytes);
        tail->text = g_strdup (record.name);
      }
}

/* Opens @path and reads the notes at its end. Only a regular file is opened, since merely opening a
 * pipe disturbs its writer. */
static Tail
open_tail (const char *path, int mode)
{
  Tail tail = { g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, mode | O_CLOEXEC) : -1 };
  char magic[FNL_WIRE_MAGIC_SIZE];
  g_autofree guint8 *bytes = NULL;
  struct stat info;
  gssize size;

  if (tail.fd < 0 || pread (tail.fd, magic, sizeof magic, 0) != sizeof magic
      || memcmp (magic, FNL_WIRE_MAGIC, sizeof magic) != 0
      || (mode == O_RDWR && !fnl_wire_lock_file (tail.fd, getpid ()))
      || fstat (tail.fd, &info) != 0)
    return tail;

  size = MIN (info.st_size, MAX_TAIL_SIZE);
  bytes = g_malloc (size);
  if (pread (tail.fd, bytes, size, info.st_size - size) == size)
    parse_tail (&tail, bytes, size, info.st_size - size);

  return tail;
}

char *
fnl_notes_block_read (const char *path, gboolean *has_end)
{
  g_auto (Tail) tail = open_tail (path, O_RDONLY);

  if (has_end != NULL)
    *has_end = tail.end_of_trace > 0;

  return g_steal_pointer (&tail.text);
}

static gboolean
replace_block (const Tail *tail, const char *text)
{
  g_autoptr (GByteArray) block = g_byte_array_new ();
  FnlWireOutput output = fnl_wire_output_for_bytes (block);

  if (text != NULL)
    {
      fnl_wire_write_record (&output, FNL_WIRE_BLOCK_NOTES, 0,
                             &(FnlWireRecord){ FNL_WIRE_NOTES, .n_strings = 1, .strings = &text });
      g_byte_array_append (block, tail->end_block, END_SIZE);
    }

  return pwrite (tail->fd, block->data, block->len, tail->end_of_trace) == block->len
         && ftruncate (tail->fd, tail->end_of_trace + block->len) == 0 && fdatasync (tail->fd) == 0;
}

gboolean
fnl_notes_block_write (const char *path, const char *text)
{
  g_auto (Tail) tail = open_tail (path, O_RDWR);

  if (tail.end_of_trace == 0 || (text != NULL && strlen (text) >= FNL_WIRE_MAX_STRING))
    return FALSE;
  if (g_strcmp0 (text, tail.text) == 0 || replace_block (&tail, text))
    return TRUE;

  /* After a failed write, as on a full disk, put the old notes back. Half a block would make the
   * trace look cut off. */
  replace_block (&tail, tail.text);

  return FALSE;
}
