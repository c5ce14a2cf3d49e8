/* A module is a program, a library, or the JIT-generated code of one process. Its addresses are
 * those of its ELF file, which do not depend on where it is loaded. */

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

/* The problems that the modules of one FnlModuleSet have reported. Any thread may add to it. */
typedef struct
{
  pthread_mutex_t mutex;
  GArray *problems; /* FnlModuleProblem; NULL while there are none */
} FnlModuleLog;

typedef struct
{
  guint64 address;
  guint64 offset;
  guint64 size;
} FnlCodeSegment;

typedef struct
{
  /* The members from here to `log` never change, so any thread may read them. */
  char *path;
  char *name;
  gboolean is_system;
  FnlElfFile *file; /* NULL for JIT-generated code, and for a file that cannot be used */
  GArray *segments; /* FnlCodeSegment */
  guint64 entry;
  GPid generator;         /* for JIT-generated code, the process that made it; otherwise 0 */
  gint64 generator_start; /* when the process `generator` started, as by g_get_real_time() */
  FnlModuleLog *log;

  /* Guarded by the mutex of the FnlModuleLog. */
  guint32 reported; /* a bit for each FnlModuleTrouble that has been logged */

  /* The members from here on belong to the thread that unwinds. */
  gboolean has_failed; /* the file did not open; `failure` and `failure_errno` say why */
  FnlModuleTrouble failure;
  int failure_errno;
  FnlIdMap codes; /* address in the module -> FnlCodeId */
  FnlIdMap calls; /* address -> the cached result of fnl_code_is_call() */
  FnlFrameTable *frames;
  gboolean has_read_frames;
} FnlModule;

/* Opens the file behind @mapping of the process @pid. @path lacks any suffix "(deleted)". */
FnlModule *fnl_module_new_file (FnlModuleLog *log,
                                GPid pid,
                                const FnlMapping *mapping,
                                const char *path,
                                gboolean is_main);

/* The module of a sampled process's vDSO. With @is_like_ours it is read from our own vDSO;
 * otherwise its content is unknown. */
FnlModule *fnl_module_new_vdso (FnlModuleLog *log, gboolean is_like_ours);
FnlModule *fnl_module_new_generated (FnlModuleLog *log, GPid pid);
void fnl_module_free (FnlModule *self);

/* Finds the load @bias: an address in @mapping minus @bias is the address in the module. */
gboolean fnl_module_find_bias (const FnlModule *self, const FnlMapping *mapping, guint64 *bias);

/* The segment that has @address, or NULL. */
const FnlCodeSegment *fnl_module_find_segment (const FnlModule *self, guint64 address);

/* The module's .eh_frame table, or NULL if the file cannot be used. Only for the thread that
 * unwinds. */
FnlFrameTable *fnl_module_get_frames (FnlModule *self);

/* Logs @trouble, at most once for each module. @detail is the system's error message for a missing
 * file, or the debug file's path if the trouble is with that. Safe from any thread. */
void fnl_module_report (FnlModule *self, FnlModuleTrouble trouble, const char *detail);
