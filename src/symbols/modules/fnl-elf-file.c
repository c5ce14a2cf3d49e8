#include "config.h"

#include "fnl-elf-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

Elf *
fnl_elf_file_begin (const FnlElfFile *self)
{
  static gsize has_version;
  g_autoptr (Elf) elf = NULL;

  if (g_once_init_enter (&has_version))
    {
      elf_version (EV_CURRENT);
      g_once_init_leave (&has_version, TRUE);
    }

  elf = elf_begin (self->fd, ELF_C_READ, NULL);

  return elf_kind (elf) == ELF_K_ELF ? g_steal_pointer (&elf) : NULL;
}

static GBytes *
dup_build_id (const FnlElfFile *self)
{
  g_autoptr (Elf) elf = fnl_elf_file_begin (self);
  const void *id = NULL;
  gssize size = elf != NULL ? dwelf_elf_gnu_build_id (elf, &id) : 0;

  return size > 0 ? g_bytes_new (id, size) : NULL;
}

static FnlElfFile *
take_descriptor (int fd)
{
  g_autoptr (FnlElfFile) self = g_new0 (FnlElfFile, 1);

  self->fd = fd;
  if (fstat (fd, &self->status) != 0)
    return NULL;

  self->build_id = dup_build_id (self);

  return g_steal_pointer (&self);
}

FnlElfFile *
fnl_elf_file_open (const char *path)
{
  struct stat status;
  int fd;

  /* Open only regular files: merely opening a device or a pipe can block, or have side effects. */
  if (stat (path, &status) != 0)
    return NULL;
  if (!S_ISREG (status.st_mode))
    {
      errno = ENOEXEC;
      return NULL;
    }

  fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

  return fd >= 0 ? take_descriptor (fd) : NULL;
}

FnlElfFile *
fnl_elf_file_open_vdso (void)
{
  const ElfW (Ehdr) *image = GSIZE_TO_POINTER (getauxval (AT_SYSINFO_EHDR));
  gssize size;
  int fd;

  if (image == NULL || (fd = memfd_create ("vdso", MFD_CLOEXEC)) < 0)
    return NULL;

  /* The section headers come last in the vDSO's image, so their end gives its size. */
  size = image->e_shoff + image->e_shnum * image->e_shentsize;
  if (write (fd, image, size) != size)
    {
      close (fd);
      return NULL;
    }

  return take_descriptor (fd);
}

void
fnl_elf_file_free (FnlElfFile *self)
{
  close (self->fd);
  g_clear_pointer (&self->build_id, g_bytes_unref);
  g_free (self);
}

gboolean
fnl_elf_file_is_intact (const FnlElfFile *self)
{
  g_autoptr (GBytes) build_id = NULL;
  struct stat now;

  if (fstat (self->fd, &now) != 0 || now.st_size != self->status.st_size)
    return FALSE;

  /* Prefer the build id to the modification time: touching a file changes its time, and a quick
   * rewrite may not. */
  if (self->build_id == NULL)
    return now.st_mtim.tv_sec == self->status.st_mtim.tv_sec
           && now.st_mtim.tv_nsec == self->status.st_mtim.tv_nsec;

  build_id = dup_build_id (self);

  return build_id != NULL && g_bytes_equal (build_id, self->build_id);
}

gboolean
fnl_elf_file_has_build_id (const FnlElfFile *self, const void *id, gsize size)
{
  return self->build_id != NULL && g_bytes_get_size (self->build_id) == size
         && memcmp (g_bytes_get_data (self->build_id, NULL), id, size) == 0;
}

const char *
fnl_elf_get_section_name (Elf *elf, Elf_Scn *section)
{
  const char *name = NULL;
  GElf_Shdr header;
  gsize names;

  if (elf_getshdrstrndx (elf, &names) == 0 && gelf_getshdr (section, &header) != NULL
      && header.sh_type != SHT_NOBITS)
    name = elf_strptr (elf, names, header.sh_name);

  return name != NULL ? name : "";
}

Elf_Scn *
fnl_elf_find_section (Elf *elf, const char *name)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (g_str_equal (fnl_elf_get_section_name (elf, section), name))
      return section;

  return NULL;
}

gboolean
fnl_elf_has_lost_sections (Elf *elf)
{
  GElf_Ehdr header;
  gsize n_sections;
  gsize names;

  if (gelf_getehdr (elf, &header) == NULL)
    return TRUE;

  return header.e_shoff != 0
         && (elf_getshdrnum (elf, &n_sections) != 0 || n_sections == 0
             || elf_getshdrstrndx (elf, &names) != 0 || elf_strptr (elf, names, 0) == NULL);
}
