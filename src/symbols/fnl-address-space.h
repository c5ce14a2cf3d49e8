/* Maps the addresses of one process to modules. The address spaces and the unwinder of an
 * FnlModuleSet may be used by only one thread at a time. */

#pragma once

#include "fnl-module-set.h"

#define FNL_MAX_BUILD_ID_SIZE 20

/* An executable mapping, as perf's mmap2 record or a line of /proc/PID/maps has it. */
typedef struct
{
  guint64 start;
  guint64 length;
  guint64 offset; /* the mapping's offset in the file */

  /* The path as the kernel gives it, including any " (deleted)". "[vdso]" is the vDSO. NULL,
   * "//anon" and other names that are not files mean JIT-generated code. */
  const char *path;

  /* Identifies the mapped file, to detect that it was replaced. Without a build id, the inode is
   * compared instead. */
  guint8 build_id[FNL_MAX_BUILD_ID_SIZE];
  guint build_id_size;
  guint32 device_major;
  guint32 device_minor;
  guint64 inode;
} FnlMapping;

typedef struct _FnlAddressSpace FnlAddressSpace;

/* An empty address space for the process @pid. */
FnlAddressSpace *fnl_address_space_new (FnlModuleSet *modules, GPid pid);
void fnl_address_space_free (FnlAddressSpace *self);

/* A copy, for the child @pid of a fork. */
FnlAddressSpace *fnl_address_space_fork (const FnlAddressSpace *self, GPid pid);

/* Forgets all mappings, for an exec. */
void fnl_address_space_clear (FnlAddressSpace *self);

/* Adds @mapping, in place of whatever was mapped at its addresses. The file is opened now, and
 * stays open. The first file of an empty address space is the main program, which the kernel maps
 * first. */
void fnl_address_space_add (FnlAddressSpace *self, const FnlMapping *mapping);

/* Replaces all mappings by those in /proc/PID/maps. Known files are not opened again. When it
 * fails, as for a process that has ended, the mappings stay as they were. */
gboolean fnl_address_space_read_maps (FnlAddressSpace *self, GError **error);

gboolean fnl_address_space_contains (const FnlAddressSpace *self, guint64 address);

/* The id of the instruction at @address, or FNL_CODE_ID_UNKNOWN. */
FnlCodeId fnl_address_space_get_code (FnlAddressSpace *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlAddressSpace, fnl_address_space_free)
