/* An open ELF file. It is read and never mapped, because a mapped file that somebody truncates
 * would end this process with SIGBUS. */

#pragma once

#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>

typedef struct
{
  int fd;
  struct stat status; /* the result of fstat() when the file was opened */
  GBytes *build_id;   /* or NULL */
} FnlElfFile;

/* Opens @path if it is a regular file, even one that is not ELF. Sets errno on failure. */
FnlElfFile *fnl_elf_file_open (const char *path);

/* A copy of this process's vDSO, or NULL. */
FnlElfFile *fnl_elf_file_open_vdso (void);
void fnl_elf_file_free (FnlElfFile *self);

/* A new libelf handle, which only one thread may use, or NULL if the file is not ELF. */
Elf *fnl_elf_file_begin (const FnlElfFile *self);

/* Whether the file still has the content that it was opened with. Call it after reading. */
gboolean fnl_elf_file_is_intact (const FnlElfFile *self);

gboolean fnl_elf_file_has_build_id (const FnlElfFile *self, const void *id, gsize size);

/* The name of @section, or "" if the section has no content in the file. */
const char *fnl_elf_get_section_name (Elf *elf, Elf_Scn *section);

/* The section called @name, or NULL. */
Elf_Scn *fnl_elf_find_section (Elf *elf, const char *name);

/* Whether the ELF header refers to section headers that cannot be read, as in a truncated file. */
gboolean fnl_elf_has_lost_sections (Elf *elf);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlElfFile, fnl_elf_file_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Elf, elf_end)
