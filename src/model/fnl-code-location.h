/* A place in a program's code, as a frame of a sampled stack has it. */

#pragma once

#include <glib.h>

/* Recordings store these numbers. */
typedef enum
{
  FNL_CODE_INLINED = 1 << 0, /* the compiler merged the function into its caller */
  FNL_CODE_SYSTEM = 1 << 1,  /* of a system library, a driver or the language's own library */

  /* Frames that are no functions. A location with one of these flags needs no texts. */
  FNL_CODE_KERNEL = 1 << 2,  /* the innermost frame of time in the kernel */
  FNL_CODE_CUT = 1 << 3,     /* the outermost frame of a stack whose further callers are unknown */
  FNL_CODE_UNKNOWN = 1 << 4, /* an address in no known module, or a stack that was lost */
} FnlCodeFlags;

#define FNL_CODE_NO_FUNCTION (FNL_CODE_KERNEL | FNL_CODE_CUT | FNL_CODE_UNKNOWN)

typedef struct
{
  const char *function; /* without parameters; "module+0x1a40" for one that has no name */
  const char *module;   /* the file's name without its folder; or NULL */
  const char *file;     /* or NULL */
  guint32 line;         /* or 0 */
  FnlCodeFlags flags;
} FnlCodeLocation;
