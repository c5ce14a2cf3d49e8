#include "config.h"

#include "fnl-module.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-clock.h"
#include "fnl-phrase.h"

/* An overlay file system may put a layer number into the top bits of st_ino, so ignore those. */
#define INODE_MASK (G_MAXUINT64 >> 16)

#define PE_OFFSET_AT 0x3C

static FnlModule *
module_new (FnlModuleLog *log, const char *path)
{
  FnlModule *self = g_new0 (FnlModule, 1);

  self->log = log;
  self->path = g_strdup (path);
  self->name = g_path_get_basename (path);
  self->segments = g_array_new (FALSE, FALSE, sizeof (FnlCodeSegment));

  return self;
}

void
fnl_module_free (FnlModule *self)
{
  g_clear_pointer (&self->frames, fnl_frame_table_free);
  g_clear_pointer (&self->file, fnl_elf_file_free);
  fnl_id_map_clear (&self->codes);
  fnl_id_map_clear (&self->calls);
  g_array_unref (self->segments);
  g_free (self->path);
  g_free (self->name);
  g_free (self);
}

/* Whether @path is a system library. Containers such as Steam's and Flatpak have the host's drivers
 * under /run/host. Vulkan's loader, drivers and layers, and Fenceline's own libraries, count as
 * system libraries in any folder. */
static gboolean
is_system_path (const char *path)
{
  return g_regex_match_simple ("^(/run/host)?(/usr)?/lib(32|64|x32|exec)?/"
                               "|/lib(vulkan|VkLayer_|fenceline)[^/]*$",
                               path, G_REGEX_RAW, 0);
}

static gboolean
is_mapped_file (const FnlElfFile *file, const FnlMapping *mapping)
{
  if (mapping->build_id_size > 0)
    return fnl_elf_file_has_build_id (file, mapping->build_id, mapping->build_id_size);

  /* Device numbers are not compared: on Btrfs and overlay file systems, stat() reports a different
   * device than the mapping does. */
  return mapping->inode == 0 || ((file->status.st_ino ^ mapping->inode) & INODE_MASK) == 0;
}

/* Opens the file of @mapping. It also tries /proc/PID/root, since the process may have its own root
 * folder, and /proc/PID/exe, which works even after the main program was deleted. */
static void
open_mapped_file (FnlModule *self, GPid pid, const FnlMapping *mapping)
{
  g_autofree char *in_root = g_strdup_printf ("/proc/%d/root%s", pid, self->path);
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", pid);
  const char *paths[] = { in_root, self->path, program };
  gboolean is_checked = mapping->build_id_size > 0 || mapping->inode != 0;

  self->failure = FNL_MODULE_MISSING;

  for (gsize i = 0; i < G_N_ELEMENTS (paths) && self->file == NULL; i++)
    {
      gboolean is_by_name = paths[i] != program;
      g_autoptr (FnlElfFile) file = is_by_name || is_checked ? fnl_elf_file_open (paths[i]) : NULL;

      if (file != NULL && is_mapped_file (file, mapping))
        self->file = g_steal_pointer (&file);
      else if (is_by_name && file != NULL)
        self->failure = FNL_MODULE_REPLACED;
      else if (is_by_name)
        self->failure_errno = errno;
    }
}

/* A PE file starts with "MZ", and has the offset of its own signature at PE_OFFSET_AT. */
static gboolean
is_windows_code (const FnlElfFile *file)
{
  char start[2], signature[4];
  guint32 offset;

  return pread (file->fd, start, sizeof start, 0) == sizeof start && memcmp (start, "MZ", 2) == 0
         && pread (file->fd, &offset, sizeof offset, PE_OFFSET_AT) == sizeof offset
         && pread (file->fd, signature, sizeof signature, GUINT32_FROM_LE (offset))
                == sizeof signature
         && memcmp (signature, "PE\0", sizeof signature) == 0;
}

static void
read_segments (FnlModule *self)
{
  g_autoptr (Elf) elf = fnl_elf_file_begin (self->file);
  GElf_Ehdr header;
  GElf_Phdr segment;

  if (gelf_getehdr (elf, &header) != NULL)
    self->entry = header.e_entry;

  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      g_array_append_vals (self->segments,
                           &(FnlCodeSegment){ segment.p_vaddr, segment.p_offset, segment.p_filesz },
                           1);

  if (self->segments->len == 0)
    {
      self->failure = is_windows_code (self->file) ? FNL_MODULE_FOR_WINDOWS : FNL_MODULE_DAMAGED;
      g_clear_pointer (&self->file, fnl_elf_file_free);
    }
}

FnlModule *
fnl_module_new_file (FnlModuleLog *log,
                     GPid pid,
                     const FnlMapping *mapping,
                     const char *path,
                     gboolean is_main)
{
  FnlModule *self = module_new (log, path);

  self->is_system = !is_main && is_system_path (path);

  open_mapped_file (self, pid, mapping);
  if (self->file != NULL)
    read_segments (self);
  self->has_failed = self->file == NULL;

  return self;
}

FnlModule *
fnl_module_new_vdso (FnlModuleLog *log, gboolean is_like_ours)
{
  FnlModule *self = module_new (log, "[vdso]");

  self->is_system = TRUE;
  self->file = is_like_ours ? fnl_elf_file_open_vdso () : NULL;
  if (self->file != NULL)
    read_segments (self);

  return self;
}

/* When the process @pid started, on the clock of g_get_real_time(). For a process that has ended,
 * it returns the current time. */
static gint64
find_start_time (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *text = NULL;
  const char *field = g_file_get_contents (path, &text, NULL, NULL) ? strrchr (text, ')') : NULL;
  gint64 started;

  /* The start time is field 22 of /proc/PID/stat, and the name in parentheses is field 2. */
  for (int i = 2; i < 22 && field != NULL; i++)
    field = strchr (field + 1, ' ');
  if (field == NULL)
    return g_get_real_time ();

  started = g_ascii_strtoll (field, NULL, 10) * G_USEC_PER_SEC / sysconf (_SC_CLK_TCK);

  return g_get_real_time () - (fnl_clock_read (CLOCK_BOOTTIME) / FNL_MICROSECOND - started);
}

FnlModule *
fnl_module_new_generated (FnlModuleLog *log, GPid pid)
{
  FnlModule *self = module_new (log, "[jit]");

  self->generator = pid;
  self->generator_start = find_start_time (pid);

  return self;
}

gboolean
fnl_module_find_bias (const FnlModule *self, const FnlMapping *mapping, guint64 *bias)
{
  FNL_ARRAY_FOREACH (const FnlCodeSegment, segment, self->segments)
    if (segment->offset < fnl_size_add (mapping->offset, mapping->length)
        && mapping->offset < fnl_size_add (segment->offset, segment->size))
      {
        *bias = mapping->start - mapping->offset + segment->offset - segment->address;
        return TRUE;
      }

  return FALSE;
}

const FnlCodeSegment *
fnl_module_find_segment (const FnlModule *self, guint64 address)
{
  FNL_ARRAY_FOREACH (const FnlCodeSegment, segment, self->segments)
    if (address - segment->address < segment->size)
      return segment;

  return NULL;
}

FnlFrameTable *
fnl_module_get_frames (FnlModule *self)
{
  if (!self->has_read_frames && self->file != NULL)
    {
      self->has_read_frames = TRUE;
      self->frames = fnl_frame_table_new (self->file);

      if (!fnl_elf_file_is_intact (self->file))
        {
          fnl_module_report (self, FNL_MODULE_REPLACED, NULL);
          g_clear_pointer (&self->frames, fnl_frame_table_free);
        }
    }

  return self->frames;
}

static FnlModuleProblem
describe (FnlModuleTrouble trouble, const char *path, const char *detail)
{
  FnlModuleProblem problem = { .severity = FNL_PROBLEM_NOTE };

  switch (trouble)
    {
    case FNL_MODULE_MISSING:
      problem.code = "module-missing";
      problem.phrase = fnl_phrase_new (
          N_ ("%s cannot be opened (%s), so its functions have no names and stacks end there"),
          path, detail);
      break;
    case FNL_MODULE_REPLACED:
      problem.code = "module-replaced";
      problem.phrase = fnl_phrase_new (
          N_ ("%s was replaced after the program loaded it, so its functions have no names"), path);
      break;
    case FNL_MODULE_DAMAGED:
      problem.code = "module-damaged";
      problem.phrase = fnl_phrase_new (
          N_ ("%s is damaged or is not an ELF file, so names or callers are missing"), path);
      break;
    case FNL_MODULE_FOR_WINDOWS:
      problem.code = "module-for-windows";
      problem.phrase = fnl_phrase_new (
          N_ ("%s is Windows code, which Fenceline cannot read, so its functions have no names and stacks end there"),
          path);
      break;
    case FNL_MODULE_DEBUG_DAMAGED:
      problem.code = "debug-info-damaged";
      problem.phrase = fnl_phrase_new (N_ ("The debug information in %s cannot be read, so lines "
                                           "and inlined functions are missing"),
                                       detail);
      break;
    case FNL_MODULE_DEBUG_MISMATCH:
      problem.code = "debug-file-mismatch";
      problem.phrase = fnl_phrase_new (N_ ("%s is not from the same build as %s, and was not used"),
                                       detail, path);
      break;
    default:
      g_assert_not_reached ();
    }

  return problem;
}

static void
clear_problem (gpointer problem)
{
  g_free (((FnlModuleProblem *) problem)->phrase);
}

void
fnl_module_report (FnlModule *self, FnlModuleTrouble trouble, const char *detail)
{
  FnlModuleLog *log = self->log;
  g_autofree char *valid_path = g_utf8_make_valid (self->path, -1);
  g_autofree char *valid_detail = g_utf8_make_valid (detail != NULL ? detail : "", -1);

  pthread_mutex_lock (&log->mutex);

  if ((self->reported & 1U << trouble) == 0)
    {
      FnlModuleProblem problem = describe (trouble, valid_path, valid_detail);

      if (log->problems == NULL)
        {
          log->problems = g_array_new (FALSE, FALSE, sizeof problem);
          g_array_set_clear_func (log->problems, clear_problem);
        }

      g_array_append_val (log->problems, problem);
      self->reported |= 1U << trouble;
    }

  pthread_mutex_unlock (&log->mutex);
}
