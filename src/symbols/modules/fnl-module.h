/* A program, a library, or the generated code of one process. Its addresses are those of its ELF
 * file, which do not depend on where it is loaded. */

#pragma once

#include <pthread.h>

#include "fnl-address-space.h"
#include "fnl-frame-table.h"
#include "fnl-id-map.h"

typedef enum
{
  FNL_MODULE_MISSING,
  FNL_MODULE_REPLACED,
  FNL_MODULE_DAMAGED,
  FNL_MODULE_FOR_WINDOWS,
  FNL_MODULE_DEBUG_DAMAGED,
  FNL_MODULE_DEBUG_MISMATCH,
} FnlModuleTrouble;

/* The list of problems that the modules of a set add to, from either thread. */
typedef struct
{
  pthread_mutex_t mutex;
  GArray *problems; /* FnlModuleProblem; or NULL */
} FnlModuleLog;

typedef struct
{
  guint64 address;
  guint64 offset;
  guint64 size;
} FnlCodeSegment;

typedef struct
{
  /* The members in this group never change, so both threads may read them. */
  char *path;
  char *name;
  gboolean is_system;
  FnlElfFile *file; /* NULL for generated code, and for a file that cannot be used */
  GArray *segments; /* FnlCodeSegment */
  guint64 entry;
  GPid generator;         /* the process, for generated code; otherwise 0 */
  gint64 generator_start; /* in the microseconds of g_get_real_time() */
  FnlModuleLog *log;

  /* Guarded by the mutex of the FnlModuleLog. */
  guint32 reported; /* a bit for each FnlModuleTrouble */

  /* The members from here on belong to the thread that unwinds. */
  gboolean has_failed; /* the file did not open; `failure` and `failure_errno` say why */
  FnlModuleTrouble failure;
  int failure_errno;
  FnlIdMap codes; /* from addresses to FnlCodeId */
  FnlIdMap calls; /* see fnl-machine-code.c */
  FnlFrameTable *frames;
  gboolean has_read_frames;
} FnlModule;

/* Opens the file that the process @pid has as @mapping. @path is without " (deleted)". */
FnlModule *fnl_module_new_file (FnlModuleLog *log,
                                GPid pid,
                                const FnlMapping *mapping,
                                const char *path,
                                gboolean is_main);

/* The module of a process's vDSO. With @is_like_ours it is a copy of this process's vDSO; otherwise
 * its content is unknown. */
FnlModule *fnl_module_new_vdso (FnlModuleLog *log, gboolean is_like_ours);
FnlModule *fnl_module_new_generated (FnlModuleLog *log, GPid pid);
void fnl_module_free (FnlModule *self);

/* Finds the load @bias: what to subtract from an address in @mapping to get the module's
 * address. */
gboolean fnl_module_find_bias (const FnlModule *self, const FnlMapping *mapping, guint64 *bias);

/* The segment that has @address, or NULL. */
const FnlCodeSegment *fnl_module_find_segment (const FnlModule *self, guint64 address);

/* The module's .eh_frame table, or NULL if the file cannot be used. Only for the thread that
 * unwinds. */
FnlFrameTable *fnl_module_get_frames (FnlModule *self);

/* Logs @trouble unless the module has had it. @detail is the system's error for a missing file, and
 * the debug file's path for trouble with that. Safe from any thread. */
void fnl_module_report (FnlModule *self, FnlModuleTrouble trouble, const char *detail);
