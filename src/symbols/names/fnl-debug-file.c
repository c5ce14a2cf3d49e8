#include "config.h"

#include "fnl-debug-file.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/usr/lib/debug/"
#define MAX_UNPACKED_SIZE (64 << 20)
#define MAX_DECODER_MEMORY (96 << 20)
#define BLOCK_SIZE (1 << 16)

void
fnl_debug_file_free (FnlDebugFile *self)
{
  elf_end (self->elf);
  g_clear_pointer (&self->file, fnl_elf_file_free);
  g_clear_pointer (&self->image, g_byte_array_unref);
  g_free (self->path);
  g_free (self);
}

/* Opens a debug file. The result's `elf` is NULL if the file is not ELF. */
static FnlDebugFile *
open_file (const char *path)
{
  FnlElfFile *file = fnl_elf_file_open (path);
  FnlDebugFile *self;

  if (file == NULL)
    return NULL;

  self = g_new0 (FnlDebugFile, 1);
  self->path = g_strdup (path);
  self->file = file;
  self->elf = fnl_elf_file_begin (file);

  return self;
}

static void
add_build_id_paths (GPtrArray *paths, GBytes *build_id, const GPtrArray *folders)
{
  g_autoptr (GString) name = g_string_new (NULL);
  gsize size = 0;
  const guint8 *id = build_id != NULL ? g_bytes_get_data (build_id, &size) : NULL;

  if (size < 2)
    return;

  for (gsize i = 0; i < size; i++)
    g_string_append_printf (name, i == 1 ? "/%02x" : "%02x", id[i]);
  g_string_append (name, ".debug");

  for (guint i = 0; i < folders->len; i++)
    g_ptr_array_add (paths, g_build_filename (folders->pdata[i], ".build-id", name->str, NULL));
}

static void
add_link_paths (GPtrArray *paths,
                const char *module_path,
                const char *link,
                const GPtrArray *folders)
{
  g_autofree char *home = g_path_get_dirname (module_path);

  g_ptr_array_add (paths, g_build_filename (home, link, NULL));
  g_ptr_array_add (paths, g_build_filename (home, ".debug", link, NULL));

  for (guint i = 0; i < folders->len; i++)
    {
      g_ptr_array_add (paths, g_build_filename (folders->pdata[i], home, link, NULL));
      g_ptr_array_add (paths, g_build_filename (folders->pdata[i], link, NULL));
    }
}

static guint32
compute_crc (const FnlElfFile *file)
{
  g_autofree guint8 *block = g_malloc (BLOCK_SIZE);
  guint32 crc = 0;
  gssize size;

  for (off_t at = 0;
       at < file->status.st_size && (size = pread (file->fd, block, BLOCK_SIZE, at)) > 0;
       at += size)
    crc = lzma_crc32 (block, size, crc);

  return crc;
}

FnlDebugFile *
fnl_debug_file_find (FnlModule *module, Elf *elf, const GPtrArray *folders)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  GBytes *build_id = module->file->build_id;
  const char *refused = NULL;
  GElf_Word crc = 0;
  const char *link = dwelf_elf_gnu_debuglink (elf, &crc);

  add_build_id_paths (paths, build_id, folders);
  if (link != NULL && strchr (link, '/') == NULL)
    add_link_paths (paths, module->path, link, folders);

  for (guint i = 0; i < paths->len; i++)
    {
      /* Skip the module itself: .gnu_debuglink often has the module's own name, and means a file in
       * another folder. */
      g_autoptr (FnlDebugFile) self =
          !g_str_equal (paths->pdata[i], module->path) ? open_file (paths->pdata[i]) : NULL;

      if (self == NULL)
        continue;

      if (self->elf != NULL
          && (build_id != NULL && self->file->build_id != NULL
                  ? g_bytes_equal (build_id, self->file->build_id)
                  : link != NULL && compute_crc (self->file) == crc))
        return g_steal_pointer (&self);

      refused = paths->pdata[i];
    }

  if (refused != NULL)
    fnl_module_report (module, FNL_MODULE_DEBUG_MISMATCH, refused);

  return NULL;
}

FnlDebugFile *
fnl_debug_file_find_shared (const char *referrer,
                            const char *name,
                            GBytes *build_id,
                            const GPtrArray *folders)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *real = realpath (referrer, NULL);
  g_autofree char *home = g_path_get_dirname (real != NULL ? real : referrer);

  add_build_id_paths (paths, build_id, folders);
  g_ptr_array_add (paths, g_build_filename (g_path_is_absolute (name) ? "/" : home, name, NULL));

  /* If the path is under /usr/lib/debug, also try it under each of @folders, in case a package of
   * debug files was unpacked there. */
  for (guint i = 0; i < folders->len && g_str_has_prefix (name, SYSTEM_FOLDER); i++)
    g_ptr_array_add (paths,
                     g_build_filename (folders->pdata[i], name + strlen (SYSTEM_FOLDER), NULL));

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (FnlDebugFile) self = open_file (paths->pdata[i]);

      if (self != NULL && self->elf != NULL && self->file->build_id != NULL
          && g_bytes_equal (build_id, self->file->build_id))
        return g_steal_pointer (&self);
    }

  return NULL;
}

static gboolean
decompress (const Elf_Data *data, GByteArray *image)
{
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret result = lzma_stream_decoder (&stream, MAX_DECODER_MEMORY, 0);

  stream.next_in = data->d_buf;
  stream.avail_in = data->d_size;

  while (result == LZMA_OK && stream.total_out + BLOCK_SIZE <= MAX_UNPACKED_SIZE)
    {
      g_byte_array_set_size (image, stream.total_out + BLOCK_SIZE);
      stream.next_out = image->data + stream.total_out;
      stream.avail_out = BLOCK_SIZE;
      result = lzma_code (&stream, LZMA_FINISH);
    }

  g_byte_array_set_size (image, stream.total_out);
  lzma_end (&stream);

  return result == LZMA_STREAM_END;
}

FnlDebugFile *
fnl_debug_file_unpack (FnlModule *module, Elf *elf)
{
  Elf_Scn *section = fnl_elf_find_section (elf, ".gnu_debugdata");
  const Elf_Data *data = elf_rawdata (section, NULL);
  g_autoptr (FnlDebugFile) self = NULL;

  if (section == NULL)
    return NULL;

  self = g_new0 (FnlDebugFile, 1);
  self->path = g_strdup (module->path);
  self->image = g_byte_array_new ();
  if (data != NULL && decompress (data, self->image))
    self->elf = elf_memory ((char *) self->image->data, self->image->len);

  if (elf_kind (self->elf) == ELF_K_ELF)
    return g_steal_pointer (&self);

  fnl_module_report (module, FNL_MODULE_DAMAGED, NULL);

  return NULL;
}
